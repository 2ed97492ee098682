//! The tasks of 2025-11-25, which belong to a session.

use std::sync::Arc;

use futures_util::FutureExt;
use serde_json::{Value, json};

use super::call::{Call, Outcome, Stop};
use super::task_state::{Task, Tasks};
use crate::mock::locked;
use crate::protocol::{Revision, code};

pub fn exist_in(revision: Revision) -> bool {
    revision == Revision::V2025_11_25
}

fn tasks(call: &Call) -> Outcome<&Tasks> {
    call.session.as_ref().map(|session| &session.tasks).ok_or_else(Stop::unknown_method)
}

/// Does `work` in the background, and returns the handle.
pub fn start(call: &Call, work: impl Future<Output = Outcome> + Send + 'static) -> Outcome {
    let task =
        Task::create(tasks(call)?, call.principal, json!({"ttl": null, "pollInterval": 50}), None);
    let handle = json!({"task": task.view()});
    task.run(work.map(|outcome| match outcome {
        Ok(result) if result["isError"] == true => json!({"status": "failed", "result": result}),
        Ok(result) => json!({"status": "completed", "result": result}),
        Err(Stop::Error(error) | Stop::InputRequired(error)) => {
            json!({"status": "failed", "error": error})
        }
    }));
    Ok(handle)
}

/// What a poll shows. In this revision only `tasks/result` gives the outcome.
fn status(task: &Arc<Task>) -> Value {
    let mut view = task.view();
    if let Some(members) = view.as_object_mut() {
        members.retain(|name, _| name != "result" && name != "error");
    }
    view
}

fn named(call: &Call) -> Outcome<Arc<Task>> {
    let found = locked(tasks(call)?).get(call.string("taskId")?).cloned();
    found.ok_or_else(|| Stop::invalid("No such task."))
}

pub fn get(call: &Call) -> Outcome {
    named(call).map(|task| status(&task))
}

pub fn list(call: &Call) -> Outcome {
    if call.params.get("cursor").is_some() {
        return Err(Stop::invalid("The cursor is not one of this list's."));
    }
    let views: Value = locked(tasks(call)?).values().map(status).collect();
    Ok(json!({ "tasks": views }))
}

pub async fn result(call: &Call) -> Outcome {
    let task = named(call)?;
    task.stopped.cancelled().await;
    let view = task.view();
    if let Some(error) = view.get("error") {
        return Err(Stop::Error(error.clone()));
    }
    let mut result =
        view.get("result").cloned().ok_or_else(|| Stop::invalid("The task expired."))?;
    result["_meta"]["io.modelcontextprotocol/related-task"] =
        json!({"taskId": call.string("taskId")?});
    Ok(result)
}

pub fn cancel(call: &Call) -> Outcome {
    let task = named(call)?;
    let error = json!({"code": code::INVALID_PARAMS, "message": "The task was cancelled."});
    match task.end(json!({"status": "cancelled", "error": error})) {
        true => Ok(status(&task)),
        false => Err(Stop::invalid("The task has finished.")),
    }
}
