//! The legal forms of a request. Each differs in one way from a request that the server has just served.

pub mod ids;
pub mod omissions;
pub mod sizes;
pub mod spelling;

use crate::client::{Draft, Flow, Session};
use crate::judge::{ONE_RESPONSE, excuse, rests_on};
use crate::trace::Exchange;

/// What the watchers make of a request that the server could not read.
const SYMPTOMS: [&str; 4] = [
    ONE_RESPONSE,
    "jsonrpc.error-id",
    "jsonrpc.notification-no-reply",
    "http.notification-refused",
];

type Change = fn(Draft) -> Draft;
/// Words that complete "a request with", and the change that they describe.
type Form = (&'static str, Change);

/// A request that has to be served in other forms too.
struct Baseline {
    requirement: &'static str,
    request: Draft,
    /// Applied once the request has a new id, since a legacy session may use each id only once.
    prepare: Change,
}

impl Baseline {
    fn new(requirement: &'static str, request: Draft) -> Self {
        Self { requirement, request, prepare: |draft| draft }
    }

    fn prepared(self, prepare: Change) -> Self {
        Self { prepare, ..self }
    }

    fn draft(&self, session: &Session) -> Draft {
        (self.prepare)(self.request.clone().id(session.new_id()))
    }

    /// If it is not, the requirement is left untested.
    async fn is_served(&self, session: &mut Session) -> Flow<bool> {
        let exchange = session.ask(self.draft(session)).await?;
        let is_served = exchange.succeeded() && exchange.has_own_id();
        if !is_served {
            let reason = "The server did not serve the plain request that we sent for comparison.";
            session.findings().untested(self.requirement, reason);
        }
        Ok(is_served)
    }

    /// Tells whether every form was served. It stops at the first that is not, so that one cause is one finding.
    async fn vary(&self, session: &mut Session, forms: &[Form]) -> Flow<bool> {
        if !self.is_served(session).await? {
            return Ok(false);
        }
        let mut last = None;
        for (what, change) in forms {
            let exchange = session.ask(change(self.draft(session))).await?;
            if !(exchange.succeeded() && exchange.has_own_id()) {
                return self.report(session, what, &exchange).await.map(|()| false);
            }
            last = Some(exchange);
        }
        last.inspect(|served| session.findings().held(self.requirement, served));
        Ok(true)
    }

    /// Reports a form that was not served, if the usual one still is.
    async fn report(&self, session: &mut Session, what: &str, exchange: &Exchange) -> Flow {
        if let Some(reason) = excuse::unauthorized(exchange) {
            session.findings().untested(self.requirement, reason);
        } else if exchange.result().is_some() && !exchange.has_own_id() {
            session.findings().untested(self.requirement, rests_on("jsonrpc.result-id"));
        } else if self.is_only_form_refused(session).await? {
            let flaw = flaw(what, exchange);
            if exchange.answer.is_none() && exchange.status().is_none_or(|status| status < 300) {
                session.findings().untested(self.requirement, rests_on(ONE_RESPONSE));
                session.findings().broke(ONE_RESPONSE, flaw, exchange);
            } else if exchange.result().is_some() {
                // The protocol carried it, and we cannot know why the tool itself failed.
                session.findings().warn(self.requirement, flaw, exchange);
            } else {
                session.findings().broke(self.requirement, flaw, exchange);
            }
        }
        Ok(())
    }

    /// If so, the caller reports the cause, in place of what the watchers made of it.
    async fn is_only_form_refused(&self, session: &mut Session) -> Flow<bool> {
        // A server that read the request in pieces sends an error for each.
        session.pump(session.harness.timeouts.grace(), |_| false).await;
        let is_served = self.is_served(session).await?;
        if is_served {
            session.retract(&SYMPTOMS);
        }
        Ok(is_served)
    }
}

fn flaw(what: &str, exchange: &Exchange) -> String {
    let (method, got) = (exchange.sent.method().unwrap_or_default(), exchange.outcome());
    format!("{method} with {what} got {got}, although a plain one is served")
}

/// Sends the request's text as `edit` spells it.
fn respelt(mut draft: Draft, edit: impl FnOnce(String) -> String) -> Draft {
    draft.raw = Some(edit(draft.json.to_string()).into());
    draft
}

/// Makes the id a string that ends in `text`.
fn with_text_id(draft: Draft, text: &str) -> Draft {
    let id = format!("{}-{text}", crate::protocol::json::text_of(&draft.json["id"]));
    draft.id(id)
}

fn with_unicode_id(draft: Draft) -> Draft {
    with_text_id(draft, "🦀-é-例")
}
