//! The tasks that allowed calls make.

mod follow;
mod probe;

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

pub use self::follow::follow;
pub use self::probe::probe;
use super::call::{Call, Trip, everything, task_id_in, task_request};
use crate::client::{Flow, Session};
use crate::protocol::code;
use crate::trace::{Exchange, SeqNo};

/// Known to end in a tool error, and to run only as a task.
const FAILING_FIXTURE: &str = "failing_job";
/// Known to become tasks.
pub const FIXTURES: &[&str] = &[FAILING_FIXTURE, "slow_compute", "confirm_delete", "multi_input"];

const USUAL_INTERVAL: Duration = Duration::from_millis(100);
const MIN_INTERVAL: Duration = Duration::from_millis(20);

pub struct Task<'a> {
    pub call: &'a Call,
    pub id: String,
    pub handle: Exchange,
    /// The latest poll.
    latest: Exchange,
    due: Instant,
    /// Every ask that it has shown, by key.
    asked: HashMap<String, Value>,
    polls: usize,
}

impl<'a> Task<'a> {
    /// The task that `trip` ended in, if any, which is polled at once.
    pub async fn meet(session: &mut Session, trip: &Trip<'a>) -> Flow<Option<Self>> {
        const ID: &str = "tasks.durable-before-reply";
        let Some(id) = task_id_in(&trip.end) else { return Ok(None) };
        let draft = task_request(session, "tasks/get", id);
        let draft = draft.capabilities(trip.end.sent.capabilities().clone()).on_new_connection();
        let latest = session.ask(draft).await?;
        if latest.result().is_some() {
            session.findings().held(ID, [&trip.end, &latest]);
        } else if matches!(latest.error_code(), Some(code::INVALID_PARAMS | code::METHOD_NOT_FOUND))
        {
            let detail =
                format!("tasks/get right after the task was created got {}", latest.outcome());
            session.findings().broke(ID, detail, [&trip.end, &latest]);
        }
        let (id, handle, due) =
            (id.to_owned(), trip.end.clone(), Instant::now() + interval(&latest));
        Ok(Some(Self { call: trip.call, id, handle, latest, due, asked: HashMap::new(), polls: 0 }))
    }

    /// Another task from the same call.
    pub async fn again(&self, session: &mut Session, capabilities: &Value) -> Flow<Option<Self>> {
        let trip = self.call.make(session, capabilities).await?;
        Self::meet(session, &trip).await
    }

    /// Declares what the call did, so that it is clear what the task may ask for.
    pub async fn poll(&self, session: &mut Session) -> Flow<Exchange> {
        let draft = task_request(session, "tasks/get", &self.id);
        session.ask(draft.capabilities(self.handle.sent.capabilities().clone())).await
    }

    /// Polls for a short while.
    pub async fn poll_while_working(&self, session: &mut Session) -> Flow<Exchange> {
        let deadline = Instant::now() + session.harness.timeouts.short();
        let mut poll = self.latest.clone();
        while status_in(&poll) == "working" && Instant::now() + interval(&poll) < deadline {
            session.pump(interval(&poll), |_| false).await;
            poll = self.poll(session).await?;
        }
        Ok(poll)
    }

    pub async fn cancel(&self, session: &mut Session) -> Flow<Exchange> {
        session.ask(task_request(session, "tasks/cancel", &self.id)).await
    }

    pub fn has_asked(&self) -> bool {
        !self.asked.is_empty()
    }
}

/// The task whose twin is likeliest to be still running when it is probed.
pub fn longest_lived<'a, 'b>(tasks: &'a [Task<'b>]) -> Option<&'a Task<'b>> {
    tasks.iter().max_by_key(|task| (task.has_asked(), task.polls))
}

/// Empty if the poll was refused.
pub fn status_in(poll: &Exchange) -> &str {
    poll.in_result("status").as_str().unwrap_or_default()
}

fn is_running(poll: &Exchange) -> bool {
    matches!(status_in(poll), "working" | "input_required")
}

fn interval(poll: &Exchange) -> Duration {
    let asked = poll.in_result("pollIntervalMs").as_u64();
    let asked = asked.and_then(|millis| u32::try_from(millis).ok());
    asked.map_or(USUAL_INTERVAL, |millis| Duration::from_millis(millis.into())).max(MIN_INTERVAL)
}

/// Subscribes, so that the watchers see what is announced.
async fn listen(session: &mut Session, ids: Vec<&str>) -> Flow<SeqNo> {
    let draft = session.request("subscriptions/listen", json!({"notifications": {"taskIds": ids}}));
    let wait = session.harness.timeouts.grace();
    Ok(session.send_and_watch(draft.capabilities(everything()), wait).await?.sent.seq)
}

fn stop_listening(session: &mut Session, seq: SeqNo) -> Flow {
    if session.exchange(seq).is_some_and(|listen| listen.answer.is_none()) {
        session.cancel(seq)?;
    }
    session.forget(seq);
    Ok(())
}
