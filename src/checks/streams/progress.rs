//! Asks for progress, so that the watchers have reports to judge.

use serde_json::json;

use super::{is_call, listen, new_token, repeatable_requests, settle, with_token};
use crate::client::{Flow, Session};
use crate::protocol::json::MAX_SAFE_INTEGER;

/// How many of the requests that report progress are looked at more closely.
const MAX_REPORTING: usize = 3;

pub async fn provoke(session: &mut Session) -> Flow {
    let mut reporting = Vec::new();
    for request in repeatable_requests(session) {
        let exchange = session.ask_anew(&with_token(&request, new_token(session))).await?;
        if exchange.notifications_of("notifications/progress").next().is_some() {
            reporting.push(request);
        }
    }
    reporting.truncate(MAX_REPORTING);
    if !reporting.is_empty() {
        listen::to_everything(session).await?;
    }
    for request in &reporting {
        // Digits in a string show a server that turns tokens into numbers.
        session.ask_anew(&with_token(request, new_token(session).to_string())).await?;
        session.ask_anew(request).await?;
    }
    if let Some(request) = reporting.first() {
        for token in [json!(0), json!(-MAX_SAFE_INTEGER), json!(""), json!("\"é\\🦀")] {
            session.ask_anew(&with_token(request, token)).await?;
        }
    }
    if reporting.iter().any(is_call) {
        settle(session).await?;
    }
    Ok(())
}
