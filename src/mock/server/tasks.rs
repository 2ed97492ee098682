//! The Tasks extension.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::json;

use super::call::{Call, InputChannel, Outcome, Stop};
use super::task_state::Task;
use crate::mock::locked;

pub const EXTENSION: &str = "io.modelcontextprotocol/tasks";

pub fn is_declared(call: &Call) -> bool {
    call.revision.is_modern() && call.capabilities["extensions"][EXTENSION].is_object()
}

pub fn require(call: &Call) -> Outcome<()> {
    let missing = || Stop::missing_capability(json!({"extensions": {EXTENSION: {}}}));
    is_declared(call).then_some(()).ok_or_else(missing)
}

/// Does `work` as a task if the client knows tasks, and within the call if not.
pub async fn offer(call: &Call, work: impl FnOnce(Call) -> BoxFuture<'static, Outcome>) -> Outcome {
    if !is_declared(call) {
        return work(call.clone()).await;
    }
    let (server, timing) = (&call.server, json!({"ttlMs": 600_000, "pollIntervalMs": 50}));
    let task = Task::create(&server.tasks, call.principal, timing, Some(server.changes.clone()));
    let mut handle = task.view();
    handle["resultType"] = "task".into();
    // Tasks carry neither progress nor logs.
    let work = work(Call {
        input_channel: InputChannel::Task(task.clone()),
        out: Arc::new(drop),
        ..call.clone()
    });
    task.run(work.map(|outcome| match outcome {
        Ok(mut result) => {
            result["resultType"] = "complete".into();
            json!({"status": "completed", "result": result})
        }
        Err(Stop::Error(error) | Stop::InputRequired(error)) => {
            json!({"status": "failed", "statusMessage": error["message"], "error": error})
        }
    }));
    Ok(handle)
}

/// The task `id`. Another principal's does not exist.
pub fn find(call: &Call, id: &str) -> Option<Arc<Task>> {
    locked(&call.server.tasks).get(id).filter(|task| task.owner == call.principal).cloned()
}

fn named(call: &Call) -> Outcome<Arc<Task>> {
    require(call)?;
    find(call, call.string("taskId")?).ok_or_else(|| Stop::invalid("No such task."))
}

pub fn get(call: &Call) -> Outcome {
    named(call).map(|task| task.view())
}

pub fn update(call: &Call) -> Outcome {
    let task = named(call)?;
    let responses = Some(&call.params["inputResponses"]).filter(|responses| responses.is_object());
    task.answer(responses.ok_or_else(|| Stop::invalid("`inputResponses` must be an object."))?);
    Ok(json!({}))
}

pub fn cancel(call: &Call) -> Outcome {
    named(call)?.end(json!({"status": "cancelled"}));
    Ok(json!({}))
}
