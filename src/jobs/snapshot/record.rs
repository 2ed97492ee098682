//! Asks the server for everything that a snapshot holds. What it cannot get in full is a [`Problem`].

use std::rc::Rc;

use serde_json::{Value, json};

use super::normalize;
use super::recorded::{Key, Kind, Recorded, subject_of};
use crate::client::{Callable, Draft, Flow, Halt, Harness, MADE_UP, MADE_UP_VERSION, Session};
use crate::judge::{End, List, Listing, Subject};
use crate::outcome::{Era, Problem};
use crate::protocol::meta::PROTOCOL_VERSION;
use crate::protocol::{code, headers};
use crate::runner::survey;
use crate::trace::Exchange;

/// An answer may quote its id, so ids here do not depend on how many pages came before.
const FIRST_CALL_ID: u64 = 1_000_000;

pub async fn all(harness: &Rc<Harness>) -> Result<Vec<Recorded>, Problem> {
    let survey = survey(harness).await?;
    let mut spare = survey.sessions;
    let mut recorded = match survey.unspoken.first() {
        Some((revision, _)) => Err(Problem::new(format!("The server does not speak {revision}."))),
        None => Ok(Vec::new()),
    };
    let principals = 0..harness.settings.principals.len().max(1);
    for (subject, principal) in
        survey.subjects.iter().flat_map(|it| principals.clone().map(move |at| (it, at)))
    {
        let Ok(recordings) = &mut recorded else { break };
        let at = spare.iter().position(|it| principal == 0 && it.revision() == subject.revision);
        match view(harness, subject, principal, at.map(|at| spare.remove(at))).await {
            Ok(more) => recordings.extend(more),
            Err(problem) => recorded = Err(problem),
        }
    }
    for mut session in spare {
        session.close().await;
    }
    recorded
}

/// What one principal sees in one revision. `warm` is the survey's session, if that is still open.
async fn view(
    harness: &Rc<Harness>,
    subject: &Rc<Subject>,
    principal: usize,
    warm: Option<Session>,
) -> Result<Vec<Recorded>, Problem> {
    let is_warm = warm.is_some();
    let session = match warm {
        Some(session) => session,
        None => Session::open(harness, subject.clone(), principal).await?,
    };
    let mut recorder = Recorder { session, principal, recordings: Vec::new() };
    let recorded = recorder.record(is_warm).await;
    let (stderr, whose) = (recorder.session.stderr(), recorder.principal_name());
    recorder.session.close().await;
    recorded.map(|()| recorder.recordings).map_err(|halt| {
        let whose = whose.map(|name| format!(" as {name}")).unwrap_or_default();
        let message =
            format!("The recording of {}{whose} is incomplete. {}", subject.revision, halt.reason);
        Problem::new(message).hint("Nothing was compared or written.").stderr(stderr)
    })
}

struct Recorder {
    session: Session,
    principal: usize,
    recordings: Vec<Recorded>,
}

impl Recorder {
    async fn record(&mut self, is_warm: bool) -> Flow {
        self.introduction(is_warm).await?;
        for list in List::ALL {
            if self.session.subject().offers(list) {
                self.list(list).await?;
            }
        }
        self.calls().await?;
        match self.session.revision().is_modern() {
            true => self.modern_errors().await,
            false => self.legacy_errors().await,
        }
    }

    fn principal_name(&self) -> Option<String> {
        let principal = self.session.harness.settings.principals.get(self.principal);
        principal.map(|principal| principal.name.clone())
    }

    fn keep(&mut self, subject: String, mut body: Value) {
        let (settings, revision) = (&self.session.harness.settings, self.session.revision());
        let scope = match (settings.selection.revisions.is_empty(), revision.is_modern()) {
            (true, true) => "modern",
            (true, false) => "legacy",
            (false, _) => revision.as_str(),
        };
        let subject = settings.secrets.mask(&subject).into_owned();
        // First, since a secret that has been normalised would no longer be recognised.
        settings.secrets.mask_json(&mut body);
        let key = Key { scope: scope.to_owned(), principal: self.principal_name(), subject };
        let mut recorded = Recorded { key, body };
        normalize::steady(&mut recorded);
        self.recordings.push(recorded);
    }

    async fn introduction(&mut self, is_warm: bool) -> Flow {
        let modern = self.session.revision().is_modern();
        let (method, subject) =
            if modern { ("server/discover", "discover") } else { ("initialize", "initialize") };
        if is_warm && !modern {
            let result = self.session.subject().introduction.clone();
            self.keep(subject.to_owned(), json!({ "result": result }));
            return Ok(());
        }
        let opening = self.session.call(method, Value::Null).await?;
        let lacks_discovery = modern && opening.error_code() == Some(code::METHOD_NOT_FOUND);
        match opening.result() {
            // Principals may differ in what they are offered.
            Some(_) => self.session.adopt_opening(),
            None if lacks_discovery => {}
            None => return Err(unusable(&opening)),
        }
        self.keep(subject.to_owned(), body_of(&opening));
        if modern { Ok(()) } else { self.session.finish_handshake().await }
    }

    /// The first page, with the items of all pages.
    async fn list(&mut self, list: List) -> Flow {
        let first = self.session.call(list.method(), Value::Null).await?;
        let is_refusal = first.status() == Some(403)
            || first.error_code().is_some_and(|code| code != code::INTERNAL_ERROR);
        if is_passing_trouble(&first) || (first.result().is_none() && !is_refusal) {
            return Err(unusable(&first));
        }
        let mut body = body_of(&first);
        let result = body.get_mut("result").and_then(Value::as_object_mut);
        if result.and_then(|result| result.remove("nextCursor")).is_some_and(|it| it.is_string()) {
            let listing = self.session.walk(list).await?;
            if listing.end != End::Complete {
                return Err(Halt::new(format!(
                    "{} could not be followed to its end.",
                    list.method()
                )));
            }
            join_pages(&mut body["result"], list, &listing);
        }
        self.keep(subject_of(list), body);
        Ok(())
    }

    async fn calls(&mut self) -> Flow {
        let harness = self.session.harness.clone();
        let configured = &harness.settings.permissions.calls;
        let wants_more = harness.settings.permissions.read_only;
        let mut read_only = if wants_more { Callable::all(&self.session) } else { Vec::new() };
        read_only.retain(|tool| configured.iter().all(|call| call.tool != tool.name));
        let calls =
            configured.iter().map(|call| (call.tool.clone(), call.arguments.clone().into()));
        let calls = calls.chain(read_only.into_iter().map(|tool| (tool.name, tool.arguments)));
        for (id, (tool, arguments)) in (FIRST_CALL_ID..).zip(calls) {
            let params = json!({"name": tool, "arguments": arguments});
            let draft = self.session.request("tools/call", params).slow();
            let exchange = self.session.ask(draft.id(id)).await?;
            let is_answered = exchange.answer.is_some() || exchange.status() == Some(403);
            if !is_answered || is_passing_trouble(&exchange) {
                return Err(unusable(&exchange));
            }
            let mut body = body_of(&exchange);
            body["arguments"] = arguments;
            self.keep(format!("call.{tool}"), body);
        }
        Ok(())
    }

    async fn modern_errors(&mut self) -> Flow {
        self.error_case("unknown-method", self.session.request(MADE_UP, Value::Null)).await?;
        let draft = self.session.control().meta(PROTOCOL_VERSION, MADE_UP_VERSION);
        self.error_case("unsupported-version", draft).await?;
        if self.session.is_http() {
            let draft = self.session.control().header(headers::METHOD, MADE_UP);
            self.error_case("header-mismatch", draft).await?;
        }
        let mut draft = self.session.control();
        draft.json["params"] = json!({});
        self.error_case("missing-meta", draft).await?;
        // A dual-era server's answer to it is the legacy handshake, which has its own snapshot.
        if self.session.subject().era == Some(Era::Modern) {
            self.session.reopen_cold(self.principal).await?;
            self.error_case("initialize", self.session.request("initialize", Value::Null)).await?;
        }
        Ok(())
    }

    async fn legacy_errors(&mut self) -> Flow {
        self.error_case("unknown-method", self.session.request(MADE_UP, Value::Null)).await?;
        self.session.reopen_cold(self.principal).await?;
        let draft = self.session.request("initialize", json!({"protocolVersion": MADE_UP_VERSION}));
        self.error_case("unsupported-version", draft).await
    }

    /// Here a result, silence and an exit are answers too: they are what such a client would get.
    async fn error_case(&mut self, name: &str, draft: Draft) -> Flow {
        if self.session.exit().is_some() {
            self.session.reopen(self.principal).await?;
        }
        let earlier =
            self.recordings.iter().filter(|it| matches!(it.key.kind(), Kind::ErrorCase(_)));
        let draft = draft.id(earlier.count() + 1);
        let mut body = match self.session.ask(draft).await {
            Ok(exchange) if is_passing_trouble(&exchange) => return Err(unusable(&exchange)),
            Ok(exchange) => body_of(&exchange),
            Err(_) if self.session.exit().is_some() => json!({"outcome": "the server exits"}),
            Err(halt) => return Err(halt),
        };
        if let Some(result) = body.get_mut("result").and_then(Value::as_object_mut) {
            // What it then serves has a snapshot of its own.
            result.retain(|member, _| member == "protocolVersion");
        }
        self.keep(format!("error.{name}"), body);
        Ok(())
    }
}

fn join_pages(result: &mut Value, list: List, listing: &Listing) {
    result[list.member()] = listing.items.iter().map(|item| item.json()).collect();
    if listing.pages.iter().any(|page| page.cache_scope.as_deref() == Some("public")) {
        result["cacheScope"] = "public".into();
    }
}

/// The answer without its envelope, and so without its id.
fn body_of(exchange: &Exchange) -> Value {
    let mut body = match (exchange.result(), exchange.error()) {
        (Some(result), _) => json!({ "result": result }),
        (_, Some(error)) => json!({ "error": error }),
        _ => json!({"outcome": "no answer"}),
    };
    if let Some(status) = exchange.status().filter(|status| *status != 200) {
        body["status"] = status.into();
    }
    body
}

/// An expired token, a rate limit or a gateway without its server says nothing about the server.
fn is_passing_trouble(exchange: &Exchange) -> bool {
    matches!(exchange.status(), Some(401 | 408 | 429 | 502..=504))
}

fn unusable(exchange: &Exchange) -> Halt {
    Halt::new(format!("{}.", exchange.summary()))
}
