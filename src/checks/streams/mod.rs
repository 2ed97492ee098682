//! Routines for what flows beside the answers: logs, progress, change notices and cancellations.

pub mod cancel;
pub mod changes;
pub mod listen;
pub mod logs;
pub mod progress;

use serde_json::Value;

use crate::client::{Callable, Draft, Flow, Session};
use crate::judge::List;
use crate::protocol::meta::PROGRESS_TOKEN;

/// Keeps our progress tokens apart from our ids, for a server that takes one for the other.
const FIRST_TOKEN: u64 = 1_000_000;

/// Requests that may be repeated, and may cause logs or progress: a list, a read, and each allowed call.
fn repeatable_requests(session: &Session) -> Vec<Draft> {
    let calls = Callable::all(session).into_iter().map(|callable| callable.draft(session));
    [session.control()].into_iter().chain(session.small_read()).chain(calls).collect()
}

fn is_call(request: &Draft) -> bool {
    request.json["method"] == "tools/call"
}

fn listed_uris(session: &Session, most: usize) -> Vec<String> {
    let subject = session.subject();
    let uris = subject.inventory.of(List::Resources).names();
    uris.filter(|uri| !uri.is_empty()).take(most).map(str::to_owned).collect()
}

fn new_token(session: &Session) -> u64 {
    FIRST_TOKEN + session.new_id()
}

fn with_token(request: &Draft, token: impl Into<Value>) -> Draft {
    request.clone().meta(PROGRESS_TOKEN, token)
}

/// A round trip and a grace, after which nothing can still be crossing what we sent.
async fn settle(session: &mut Session) -> Flow {
    session.sync().await?;
    session.pump(session.harness.timeouts.grace(), |_| false).await;
    Ok(())
}
