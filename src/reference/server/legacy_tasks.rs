//! The tasks of 2025-11-25, which belong to a session.

use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::call::{Call, Outcome, Stop};
use super::tasks::now;
use super::{insert_bounded, unguessable};
use crate::protocol::Revision;
use crate::reference::locked;

pub type Tasks = Mutex<IndexMap<String, Arc<Task>>>;

pub struct Task {
    /// What a poll returns, and the result or error once there is one.
    state: Mutex<(Value, Option<Result<Value, Value>>)>,
    ended: CancellationToken,
}

impl Task {
    fn view(&self) -> Value {
        locked(&self.state).0.clone()
    }

    /// Moves to a final status, and tells whether it had none yet.
    fn end(&self, status: &str, outcome: Outcome) -> bool {
        let (view, kept) = &mut *locked(&self.state);
        if kept.is_some() {
            return false;
        }
        (view["status"], view["lastUpdatedAt"]) = (status.into(), now().into());
        *kept = Some(outcome.map_err(|(Stop::Error(error) | Stop::InputRequired(error))| error));
        self.ended.cancel();
        true
    }
}

pub fn exist_in(revision: Revision) -> bool {
    revision == Revision::V2025_11_25
}

fn tasks(call: &Call) -> Outcome<&Tasks> {
    call.session.as_ref().map(|session| &session.tasks).ok_or_else(Stop::unknown_method)
}

/// Does `work` in the background, and returns the handle.
pub fn start(call: &Call, work: impl Future<Output = Outcome> + Send + 'static) -> Outcome {
    let (id, now) = (unguessable(), now());
    let view = json!({
        "taskId": id,
        "status": "working",
        "createdAt": now,
        "lastUpdatedAt": now,
        "ttl": null,
        "pollInterval": 50,
    });
    let state = Mutex::new((view.clone(), None));
    let task = Arc::new(Task { state, ended: CancellationToken::new() });
    insert_bounded(tasks(call)?, id, task.clone()).inspect(|old| old.ended.cancel());
    tokio::spawn(async move {
        if let Some(outcome) = task.ended.run_until_cancelled(work).await {
            let succeeded = outcome.as_ref().is_ok_and(|result| result["isError"] != true);
            task.end(if succeeded { "completed" } else { "failed" }, outcome);
        }
    });
    Ok(json!({ "task": view }))
}

fn named(call: &Call) -> Outcome<Arc<Task>> {
    let found = locked(tasks(call)?).get(call.string("taskId")?).cloned();
    found.ok_or_else(|| Stop::invalid("No such task."))
}

pub fn get(call: &Call) -> Outcome {
    named(call).map(|task| task.view())
}

pub fn list(call: &Call) -> Outcome {
    if call.params.get("cursor").is_some() {
        return Err(Stop::invalid("The cursor is not one of this list's."));
    }
    let views: Value = locked(tasks(call)?).values().map(|task| task.view()).collect();
    Ok(json!({ "tasks": views }))
}

pub async fn result(call: &Call) -> Outcome {
    let task = named(call)?;
    task.ended.cancelled().await;
    let outcome =
        locked(&task.state).1.clone().ok_or_else(|| Stop::invalid("The task expired."))?;
    let mut result = outcome.map_err(Stop::Error)?;
    result["_meta"]["io.modelcontextprotocol/related-task"] =
        json!({"taskId": call.string("taskId")?});
    Ok(result)
}

pub fn cancel(call: &Call) -> Outcome {
    let task = named(call)?;
    match task.end("cancelled", Err(Stop::invalid("The task was cancelled."))) {
        true => Ok(task.view()),
        false => Err(Stop::invalid("The task has finished.")),
    }
}
