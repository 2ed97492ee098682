//! Routines for tools, resources, prompts, completion and the pages of their lists.

pub(super) mod calling;
pub mod completion;
pub mod connections;
pub mod definitions;
pub mod lists;
pub mod param_headers;
pub mod prompts;
pub mod reads;
pub mod refusals;
pub mod tool_calls;

use crate::client::{Flow, Halt, Session};
use crate::judge::{List, excuse};
use crate::protocol::code;
use crate::trace::Exchange;

/// Whether the server asks for input, or would have if we had declared that we can give it.
fn wants_input(exchange: &Exchange) -> bool {
    exchange.error_code() == Some(code::MISSING_CAPABILITY) || exchange.asks_for_input()
}

/// Halts on what says nothing of the probe: silence, which is judged elsewhere, or a want of rights.
fn answered(exchange: Exchange) -> Flow<Exchange> {
    Halt::on(excuse::unauthorized(&exchange))?;
    if exchange.answer.is_none() && exchange.status().is_none_or(|status| status < 400) {
        return Err(Halt::new(format!("{}.", exchange.summary())));
    }
    Ok(exchange)
}

fn expect_error(session: &mut Session, id: &str, code: i64, exchange: &Exchange) {
    if let Some(reason) = excuse::quoted_code(exchange, &session.subject()) {
        return session.findings().untested(id, reason);
    }
    let flaw = (exchange.error_code() != Some(code))
        .then(|| format!("expected error {code}, got {}", exchange.outcome()));
    session.findings().check(id, flaw, exchange);
}

/// Halts unless the server has told its capabilities, so that one which it lacks means something.
fn require_capabilities(session: &Session) -> Flow {
    let known = session.subject().capabilities().is_object();
    known.then_some(()).ok_or_else(|| Halt::new("The server did not tell its capabilities."))
}

/// Halts unless the server has served `list`, so that a feature which is missing is one finding.
pub(super) fn require_served(session: &Session, list: List) -> Flow {
    let served = session.subject().inventory.serves(list);
    served.then_some(()).ok_or_else(|| Halt::new(format!("{} was not served.", list.method())))
}
