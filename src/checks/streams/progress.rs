//! Asks for progress, so that the watchers have reports to judge.

use serde_json::{Value, json};

use super::{Work, listen, new_token, notifications, settle};
use crate::client::{Flow, Session};
use crate::protocol::json::MAX_SAFE_INTEGER;
use crate::protocol::meta::PROGRESS_TOKEN;

/// How many of the requests that report progress are looked at more closely.
const MAX_REPORTING: usize = 3;

pub async fn provoke(session: &mut Session, _: &Value) -> Flow {
    let mut reporting = Vec::new();
    for work in Work::all(session) {
        let token = new_token(session);
        let exchange = work.run_with(session, PROGRESS_TOKEN, token.into()).await?;
        if notifications(&exchange, "notifications/progress").next().is_some() {
            reporting.push(work);
        }
    }
    reporting.truncate(MAX_REPORTING);
    if !reporting.is_empty() {
        listen::to_everything(session).await?;
    }
    for work in &reporting {
        // Digits in a string show a server that turns tokens into numbers.
        let token = new_token(session).to_string();
        work.run_with(session, PROGRESS_TOKEN, token.into()).await?;
        work.run(session).await?;
    }
    if let Some(work) = reporting.first() {
        for token in [json!(0), json!(-MAX_SAFE_INTEGER), json!(""), json!("\"é\\🦀")] {
            work.run_with(session, PROGRESS_TOKEN, token).await?;
        }
    }
    if reporting.iter().any(Work::is_call) {
        settle(session).await?;
    }
    Ok(())
}
