//! Requests past the usual buffers, but within the 1 MiB above which anything only warns.

use super::{Baseline, flaw};
use crate::client::{Flow, Session};
use crate::judge::Mark;
use crate::protocol::code;
use crate::trace::Exchange;

const PADDING: &str = "org.example/padding";
const REQUIREMENT: &str = "jsonrpc.large-request";
/// Web frameworks set limits from here up by default.
const USUAL_LIMIT: usize = 100_000;
const SIZES: [usize; 3] = [5_000, 70_000, 1_040_000];

pub async fn probe(session: &mut Session) -> Flow {
    let baseline = Baseline::new(REQUIREMENT, session.control().meta(PADDING, "x"));
    if !baseline.is_served(session).await? {
        return Ok(());
    }
    for size in SIZES {
        let exchange = session.ask(baseline.draft(session).meta(PADDING, "x".repeat(size))).await?;
        if !(exchange.succeeded() && exchange.has_own_id()) {
            let what = format!("{} KB in `_meta`", size / 1000);
            let Some(mark) = deliberate_limit(&exchange, size) else {
                return baseline.report(session, &what, &exchange).await;
            };
            if baseline.is_only_form_refused(session).await? {
                let detail = match mark {
                    Mark::Note => format!("A request with {what} got {}.", exchange.outcome()),
                    _ => flaw(&what, &exchange),
                };
                session.findings().record(REQUIREMENT, mark, || (detail, (&exchange).into()));
            }
            return Ok(());
        }
        if size == SIZES[SIZES.len() - 1] {
            session.findings().held(REQUIREMENT, &exchange);
        }
    }
    Ok(())
}

/// How to judge a refusal that may come from a limit which the server set on purpose.
fn deliberate_limit(exchange: &Exchange, size: usize) -> Option<Mark> {
    let is_misread =
        matches!(exchange.error_code(), Some(code::PARSE_ERROR | code::INTERNAL_ERROR));
    let is_refused = (exchange.error().is_some() && exchange.has_own_id())
        || matches!(exchange.status(), Some(400..500));
    // An HTTP server may close the connection while we still write, and its refusal is then lost.
    let is_clear =
        exchange.status() == Some(413) || exchange.is_broken() || (is_refused && !is_misread);
    match size > USUAL_LIMIT {
        true if is_clear => Some(Mark::Note),
        true => (is_refused || exchange.status() >= Some(500)).then_some(Mark::Warn),
        false => is_clear.then_some(Mark::Warn),
    }
}
