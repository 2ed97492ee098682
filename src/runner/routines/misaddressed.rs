//! Uses of a tool, prompt or resource whose headers contradict the body.
//!
//! An item that does not exist runs nothing, but is a second flaw, which a server may report first.
//! Only the same headers on a real item tell that server from one that checks nothing.

use serde::Deserialize;
use serde_json::Value;

use crate::judge::{Evidence, List};
use crate::protocol::{code, headers};
use crate::runner::{Callable, Draft, Flow, Halt, MADE_UP, MADE_UP_URI, Session};
use crate::transcript::Exchange;

const RESPONSE: &str = "http.header-failure-response";
const LISTS: [List; 3] = [List::Resources, List::Tools, List::Prompts];
const LOOKUP_CODES: [i64; 4] =
    [code::METHOD_NOT_FOUND, code::INVALID_PARAMS, code::INTERNAL_ERROR, code::RESOURCE_NOT_FOUND];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Flaw {
    NoName,
    OtherName,
    NameCase,
    OtherMethod,
    OtherVersion,
}

impl Flaw {
    fn requirement(self) -> &'static str {
        match self {
            Self::NoName => "http.name-header-required",
            Self::OtherName | Self::NameCase => "http.name-header-match",
            Self::OtherMethod => "http.method-header-match",
            Self::OtherVersion => "http.version-header-match",
        }
    }

    /// `None` for a name that has no letter whose case could differ.
    fn apply(self, draft: Draft) -> Option<Draft> {
        Some(match self {
            Self::NoName => draft.without_header(headers::NAME),
            Self::OtherName => draft.header(headers::NAME, format!("{MADE_UP}-either")),
            Self::NameCase => {
                let name = headers::name_of(draft.json["method"].as_str()?, &draft.json["params"])?;
                let cases = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
                let other = cases.into_iter().find(|other| other != name)?;
                draft.header(headers::NAME, headers::encode(&other))
            }
            Self::OtherMethod => draft.header(headers::METHOD, "tools/list"),
            Self::OtherVersion => draft.header(headers::PROTOCOL_VERSION, "1900-01-01"),
        })
    }
}

/// `with` maps `tools`, `prompts` or `resources` to the flaws to try there.
pub async fn probe(session: &mut Session, with: &Value) -> Flow {
    for list in LISTS {
        let Some(flaws) = with.get(list.area()) else { continue };
        for flaw in Vec::deserialize(flaws).map_err(|cause| Halt::new(cause.to_string()))? {
            Probe { session, flaw }.judge(list).await?;
        }
    }
    Ok(())
}

struct Probe<'a> {
    session: &'a mut Session,
    flaw: Flaw,
}

impl Probe<'_> {
    async fn judge(&mut self, list: List) -> Flow {
        let id = self.flaw.requirement();
        let Some(missing) = self.on_missing(list).await? else { return Ok(()) };
        if self.is_refusal(&missing) {
            self.judge_refusal(&missing);
            return Ok(());
        }
        let expected = |got: &Exchange| format!("expected error -32020, got {}", got.outcome());
        match self.on_real(list).await? {
            Some(real) if self.is_refusal(&real) => {
                self.judge_refusal(&real);
                return Ok(());
            }
            Some(real) if real.result().is_some() => {
                self.session.findings().broke(id, expected(&real), &real);
                return Ok(());
            }
            _ => {}
        }
        if let Some(evidence) = self.order_shown_beside(list).await? {
            let noun = list.noun();
            let note = format!(
                "The server looks a name up before it checks headers, and no real {noun} could be tried."
            );
            self.session.findings().note(id, note, evidence);
            return Ok(());
        }
        let remedy = match list {
            List::Tools => "allow a tool with --allow-tool",
            List::Prompts => "allow a prompt with --allow-prompt",
            _ => "list a resource",
        };
        let detail = format!(
            "{}: the header is not checked, or only after the name is looked up; {remedy} to tell which",
            expected(&missing)
        );
        self.session.findings().broke(id, detail, &missing);
        Ok(())
    }

    /// Another kind of item, of which a missing one gets past the flaw and a real one does not.
    async fn order_shown_beside(&mut self, list: List) -> Flow<Option<Evidence>> {
        let subject = self.session.subject();
        for other in LISTS.into_iter().filter(|other| *other != list && subject.offers(*other)) {
            if let Some(missing) = self.on_missing(other).await?
                && !self.is_refusal(&missing)
                && let Some(real) = self.on_real(other).await?
                && self.is_refusal(&real)
            {
                self.judge_refusal(&real);
                return Ok(Some([&missing, &real].into()));
            }
        }
        Ok(None)
    }

    async fn on_missing(&mut self, list: List) -> Flow<Option<Exchange>> {
        let name = if list == List::Resources { MADE_UP_URI } else { MADE_UP };
        let draft = self.session.use_item(list, name);
        self.ask(Some(draft)).await
    }

    /// `None` if there is no item that we may use.
    async fn on_real(&mut self, list: List) -> Flow<Option<Exchange>> {
        let (subject, session) = (self.session.subject(), &mut *self.session);
        let draft = match list {
            List::Tools => Callable::all(session).first().map(|tool| tool.draft(session)),
            List::Prompts => {
                let allowed = |name: &&str| subject.circumstances.permissions.allows_prompt(name);
                let name = subject.inventory.of(list).names().find(allowed);
                name.map(|name| Draft { may_be_slow: true, ..session.use_item(list, name) })
            }
            _ => session.small_read(),
        };
        self.ask(draft).await
    }

    async fn ask(&mut self, draft: Option<Draft>) -> Flow<Option<Exchange>> {
        let Some(draft) = draft.and_then(|draft| self.flaw.apply(draft)) else { return Ok(None) };
        let exchange = self.session.ask(draft).await?;
        match exchange.status() {
            Some(status @ (401 | 403)) if !self.is_by_gateway(&exchange) => {
                Err(Halt::new(format!(
                    "The probe was refused with status {status}; give credentials that allow it."
                )))
            }
            _ if exchange.error().is_some_and(|error| error["code"].is_string()) => {
                Err(Halt::new("It rests on jsonrpc.error-code-integer, which did not hold."))
            }
            _ => Ok(Some(exchange)),
        }
    }

    fn is_refusal(&self, exchange: &Exchange) -> bool {
        match exchange.error_code() {
            Some(code::HEADER_MISMATCH) => true,
            Some(code::UNSUPPORTED_VERSION) if self.flaw == Flaw::OtherVersion => true,
            Some(code) if LOOKUP_CODES.contains(&code) => false,
            _ => exchange.status() == Some(400) || self.is_by_gateway(exchange),
        }
    }

    fn is_by_gateway(&self, exchange: &Exchange) -> bool {
        self.session.subject().circumstances.behind_gateway
            && exchange.status().is_some_and(|status| (400..500).contains(&status))
    }

    fn judge_refusal(&mut self, refusal: &Exchange) {
        self.session.findings().held(self.flaw.requirement(), refusal);
        let code = refusal.error_code();
        // A version that the server lacks is a second flaw too.
        if code == Some(code::UNSUPPORTED_VERSION) && self.flaw == Flaw::OtherVersion {
            return;
        }
        let is_proper = (refusal.status(), code) == (Some(400), Some(code::HEADER_MISMATCH));
        let flaw = (!is_proper && !self.is_by_gateway(refusal))
            .then(|| format!("expected status 400 with error -32020, got {}", refusal.outcome()));
        self.session.findings().check(RESPONSE, flaw, refusal);
    }
}
