//! Routines for tools, resources, prompts, completion and the pages of their lists.

pub mod completion;
pub mod connections;
pub mod definitions;
pub mod lists;
pub mod param_headers;
pub mod prompts;
pub mod reads;
pub mod refusals;
pub mod tool_calls;

use crate::judge::List;
use crate::protocol::code;
use crate::protocol::json::brief;
use crate::runner::{Flow, Halt, Session};
use crate::transcript::Exchange;

/// A server's word, fit to stand in a sentence.
fn quoted(name: &str) -> String {
    brief(&name.into())
}

/// Whether it got a finished result that reports no failure.
fn succeeded(exchange: &Exchange) -> bool {
    exchange.result().is_some_and(|result| {
        result["isError"] != true && result.get("resultType").is_none_or(|kind| kind == "complete")
    })
}

/// Whether the server asks for input, or would have if we had declared that we can give it.
fn wants_input(exchange: &Exchange) -> bool {
    exchange.error_code() == Some(code::MISSING_CAPABILITY)
        || exchange.result().is_some_and(|result| result["resultType"] == "input_required")
}

/// Halts on what says nothing of the probe: silence, which is judged elsewhere, or a want of rights.
fn answered(exchange: Exchange) -> Flow<Exchange> {
    let method = exchange.sent.method().unwrap_or_default();
    match exchange.status() {
        Some(status @ (401 | 403)) => Err(Halt::new(format!(
            "{method} was refused with status {status}; give credentials that allow it."
        ))),
        status if exchange.answer.is_none() && status.is_none_or(|status| status < 400) => {
            Err(Halt::new(format!("{method} got {}.", exchange.outcome())))
        }
        _ => Ok(exchange),
    }
}

fn expect_error(session: &mut Session, id: &str, code: i64, exchange: &Exchange) {
    if exchange.error().is_some_and(|error| error["code"] == code.to_string().as_str()) {
        let reason = "It rests on jsonrpc.error-code-integer, which did not hold.";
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
fn require_served(session: &Session, list: List) -> Flow {
    let served = !session.subject().inventory.of(list).pages.is_empty();
    served.then_some(()).ok_or_else(|| Halt::new(format!("{} was not served.", list.method())))
}
