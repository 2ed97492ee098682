//! JSON-RPC batches, which one revision demands.

use serde_json::Value;

use crate::client::{Draft, Flow, Session};
use crate::protocol::json::same;
use crate::trace::Exchange;

pub async fn send(session: &mut Session) -> Flow {
    let requests = [session.control().json, session.control().json];
    let served = |exchange: &Exchange| {
        let has_result = |request: &&Value| {
            exchange
                .frames()
                .any(|it| same(&it.json["id"], &request["id"]) && it.json["result"].is_object())
        };
        requests.iter().filter(has_result).count()
    };
    let is_over = |exchange: &Exchange| {
        served(exchange) == requests.len()
            || exchange.error().is_some()
            || exchange.ending.is_some()
    };
    let seq = session.send_and_follow(Draft::json(requests.to_vec().into())).await?;
    let exchange = session.watch(seq, session.harness.timeouts.short(), is_over).await?;
    session.findings().tentative |= !is_over(&exchange);
    let flaw = match served(&exchange) {
        0 => {
            Some(format!("expected a result for each of two requests, got {}", exchange.outcome()))
        }
        1 => Some("only one of the two requests got a result".to_owned()),
        _ => None,
    };
    session.findings().check("legacy.batch", flaw, &exchange);
    Ok(())
}
