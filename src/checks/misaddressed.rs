//! Uses of a tool, prompt or resource whose headers contradict the body.
//!
//! An item that does not exist runs nothing, but is a second flaw, which a server may report first.
//! Only the same headers on a real item tell that server from one that checks nothing.

use serde::Deserialize;
use serde_json::Value;

use crate::client::{Callable, Draft, Flow, Halt, MADE_UP, MADE_UP_VERSION, Session};
use crate::judge::{Evidence, List, excuse};
use crate::protocol::{code, headers};
use crate::trace::Exchange;

pub const NAME_MATCHES: &str = "http.name-header-match";
pub const RESPONSE: &str = "http.header-failure-response";
const LISTS: [List; 3] = [List::Resources, List::Tools, List::Prompts];
const LOOKUP_CODES: [i64; 4] =
    [code::METHOD_NOT_FOUND, code::INVALID_PARAMS, code::INTERNAL_ERROR, code::RESOURCE_NOT_FOUND];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mistake {
    NoName,
    OtherName,
    NameCase,
    OtherMethod,
    OtherVersion,
}

impl Mistake {
    fn requirement(self) -> &'static str {
        match self {
            Self::NoName => "http.name-header-required",
            Self::OtherName | Self::NameCase => NAME_MATCHES,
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
            Self::OtherVersion => draft.header(headers::PROTOCOL_VERSION, MADE_UP_VERSION),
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

/// Decides `id` by the answer to a request that would be served but for a wrong header, and tells
/// whether it could. `when` completes "expected error -32020".
pub fn judge_mismatch(session: &mut Session, id: &str, exchange: &Exchange, when: &str) -> bool {
    let is_refused = exchange.error_code() == Some(code::HEADER_MISMATCH)
        || session.subject().is_gateway_refusal(exchange);
    let is_decided = is_refused || exchange.result().is_some();
    if is_decided {
        let detail = format!("expected error -32020{when}, got {}", exchange.outcome());
        session.findings().check(id, (!is_refused).then_some(detail), exchange);
    }
    is_decided
}

struct Probe<'a> {
    session: &'a mut Session,
    flaw: Mistake,
}

impl Probe<'_> {
    async fn judge(&mut self, list: List) -> Flow {
        let id = self.flaw.requirement();
        let Some(missing) = self.on_missing(list).await? else { return Ok(()) };
        if self.is_refusal(&missing) {
            self.judge_refusal(&missing);
            return Ok(());
        }
        match self.on_real(list).await? {
            Some(real) if self.is_refusal(&real) => {
                self.judge_refusal(&real);
                return Ok(());
            }
            Some(real) if judge_mismatch(self.session, id, &real, "") => return Ok(()),
            _ => {}
        }
        if let Some(evidence) = self.order_shown_beside(list).await? {
            let noun = list.noun();
            let note = format!(
                "The server looks up the name before it checks the headers, and no real \
                 {noun} could be tried."
            );
            self.session.findings().note(id, note, evidence);
            return Ok(());
        }
        let remedy = match list {
            List::Tools => "allow a tool with --allow-tool",
            List::Prompts => "allow a prompt with --allow-prompt",
            _ => "list a resource",
        };
        if self.looks_up_before_any_header(list).await? {
            let reason =
                format!("The server looks up the name before it checks the headers; {remedy}.");
            self.session.findings().needs_setup(id, reason);
            return Ok(());
        }
        let detail = format!(
            "expected error -32020, got {}: the header is not checked, or only after the \
             name is looked up; {remedy} to find out which",
            missing.outcome()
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

    /// Whether a missing item gets past the want of the headers for which a list is refused.
    async fn looks_up_before_any_header(&mut self, list: List) -> Flow<bool> {
        let drafts = [self.session.control(), self.session.use_missing_item(list)];
        let [listing, missing] =
            drafts.map(|draft| draft.without_header(headers::METHOD).without_header(headers::NAME));
        let (listing, missing) =
            (self.session.ask(listing).await?, self.session.ask(missing).await?);
        Ok(self.is_refusal(&listing) && !self.is_refusal(&missing))
    }

    async fn on_missing(&mut self, list: List) -> Flow<Option<Exchange>> {
        let draft = self.session.use_missing_item(list);
        self.ask(Some(draft)).await
    }

    /// `None` if there is no item that we may use.
    async fn on_real(&mut self, list: List) -> Flow<Option<Exchange>> {
        let (subject, session) = (self.session.subject(), &mut *self.session);
        let draft = match list {
            List::Tools => Callable::all(session).first().map(|tool| tool.draft(session)),
            List::Prompts => {
                subject.allowed_prompts().next().map(|it| session.use_item(list, &it.name).slow())
            }
            _ => session.small_read(),
        };
        self.ask(draft).await
    }

    async fn ask(&mut self, draft: Option<Draft>) -> Flow<Option<Exchange>> {
        let Some(draft) = draft.and_then(|draft| self.flaw.apply(draft)) else { return Ok(None) };
        let exchange = self.session.ask(draft).await?;
        let subject = self.session.subject();
        if !subject.is_gateway_refusal(&exchange) {
            Halt::on(excuse::unauthorized(&exchange))?;
        }
        Halt::on(excuse::quoted_code(&exchange, &subject))?;
        Ok(Some(exchange))
    }

    fn is_refusal(&self, exchange: &Exchange) -> bool {
        match exchange.error_code() {
            Some(code::HEADER_MISMATCH) => true,
            Some(code::UNSUPPORTED_VERSION) if self.flaw == Mistake::OtherVersion => true,
            Some(code) if LOOKUP_CODES.contains(&code) => false,
            _ => {
                exchange.status() == Some(400)
                    || self.session.subject().is_gateway_refusal(exchange)
            }
        }
    }

    fn judge_refusal(&mut self, refusal: &Exchange) {
        self.session.findings().held(self.flaw.requirement(), refusal);
        let code = refusal.error_code();
        // A version that the server lacks is a second flaw too.
        if code == Some(code::UNSUPPORTED_VERSION) && self.flaw == Mistake::OtherVersion {
            return;
        }
        let is_proper = (refusal.status(), code) == (Some(400), Some(code::HEADER_MISMATCH));
        let flaw = (!is_proper && !self.session.subject().is_gateway_refusal(refusal))
            .then(|| format!("expected status 400 with error -32020, got {}", refusal.outcome()));
        self.session.findings().check(RESPONSE, flaw, refusal);
    }
}
