//! Task handles, polls and acknowledgements of the Tasks extension.

use regex::regex;
use serde_json::Value;

use super::{Watch, asks};
use crate::judge::TASKS_EXTENSION;
use crate::protocol::json::{brief, quoted};
use crate::protocol::shapes::{self, Flaw};

const SHAPE: &str = "tasks.task-shape";

/// Judges a modern result, and tells whether it was the extension's, so that no other shape applies.
pub fn result(watch: &mut Watch, method: &str, result: &Value) -> bool {
    let is_handle = result.get("taskId").or(result["task"].get("taskId")).is_some();
    let is_advertised = is_declared(watch.state.capabilities());
    if result["resultType"] == "task" && watch.state.capabilities().is_object() {
        watch.require(
            "tasks.capability-declared",
            is_advertised,
            || "a result has the resultType \"task\", but the extension is not advertised",
        );
    }
    match method {
        "tasks/get" => poll(watch, result),
        "tasks/update" => acknowledgement(watch, "tasks.update-ack", result),
        "tasks/cancel" => acknowledgement(watch, "tasks.cancel-ack", result),
        _ if result["resultType"] == "task" && (is_handle || result.get("status").is_some()) => {
            handle(watch, method, result)
        }
        _ if result["resultType"] == "task" => watch.broke(
            "tasks.result-type-reserved",
            format!("the result of {method} has resultType \"task\", but is not a task"),
        ),
        "tools/call" if is_advertised && is_handle && result.get("content").is_none() => watch
            .broke(
                "tasks.create-result-type",
                format!(
                    "a result that creates a task has the resultType {}",
                    brief(&result["resultType"])
                ),
            ),
        _ => {
            other(watch, method);
            return false;
        }
    }
    true
}

fn is_declared(capabilities: &Value) -> bool {
    capabilities["extensions"].get(TASKS_EXTENSION).is_some()
}

/// A result that is no task counts for something only where the request invited one.
fn other(watch: &mut Watch, method: &str) {
    if watch.sent().is_some_and(|sent| is_declared(sent.capabilities())) {
        watch.held("tasks.result-type-reserved");
        if method != "tools/call" {
            watch.held("tasks.only-tool-calls");
        }
    }
}

fn handle(watch: &mut Watch, method: &str, task: &Value) {
    let Some(sent) = watch.sent() else { return };
    if method != "tools/call" {
        return watch.broke("tasks.only-tool-calls", format!("{method} was answered with a task"));
    }
    watch.held("tasks.create-result-type");
    if !is_declared(sent.capabilities()) {
        let id = match (sent.params().get("task"), sent.capabilities().get("tasks")) {
            (Some(_), _) => "tasks.task-param-ignored",
            (None, Some(_)) => "tasks.legacy-capability-insufficient",
            (None, None) => "tasks.only-when-declared",
        };
        watch.broke(id, "a request that did not declare the extension got a task");
    }
    if task.get("requestState").is_some() {
        watch
            .broke("tasks.mrtr-first", "the result that creates the task still has a requestState");
    } else if sent.params().get("inputResponses").is_some() {
        watch.held("tasks.mrtr-first");
    }
    shape(watch, task, &shapes::check_task_handle(task));
}

fn shape(watch: &mut Watch, task: &Value, flaws: &[Flaw]) {
    watch.check_shape(SHAPE, flaws);
    // ISO 8601 has many spellings of the time, so only the date is looked at.
    let date = regex!(r"^(\d{4}-\d\d-\d\d|\d{8}T)");
    for member in ["createdAt", "lastUpdatedAt"] {
        if task[member].as_str().is_some_and(|time| !date.is_match(time)) {
            watch.broke(SHAPE, format!("{member} is {}, not ISO 8601", brief(&task[member])));
        }
    }
}

fn result_type(watch: &mut Watch, result: &Value) {
    // A missing one has a requirement of its own.
    if let Some(kind) = result.get("resultType").filter(|kind| kind.is_string()) {
        watch.require("tasks.methods-result-type", kind == "complete", || {
            format!("expected the resultType \"complete\", got {}", brief(kind))
        });
    }
}

fn acknowledgement(watch: &mut Watch, id: &'static str, result: &Value) {
    result_type(watch, result);
    let mut members = result.as_object().into_iter().flat_map(|members| members.keys());
    match members.find(|member| !matches!(member.as_str(), "resultType" | "_meta")) {
        Some(_) if result.get("status").or(result.get("task")).is_some() => {
            watch.broke(id, "expected an empty result, got a task")
        }
        Some(extra) => watch.warn(id, format!("the result is not empty: it has {}", quoted(extra))),
        None => watch.held(id),
    }
}

fn poll(watch: &mut Watch, task: &Value) {
    result_type(watch, task);
    let flaws = shapes::check_result(watch.revision(), "tasks/get", task).unwrap_or_default();
    let is_detail = |flaw: &Flaw| {
        ["inputRequests", "result", "error"].iter().any(|member| flaw.path.starts_with(member))
    };
    let (of_detail, of_task): (Vec<_>, Vec<_>) = flaws.into_iter().partition(is_detail);
    shape(watch, task, &of_task);
    if let Some((sent, found)) = watch.sent().zip(task.get("taskId").filter(|id| id.is_string())) {
        watch.require("tasks.get-status", sent.params()["taskId"] == *found, || {
            format!("the answer is about another task, {}", brief(found))
        });
    }
    match task["status"].as_str() {
        Some("input_required") => waiting(watch, &task["inputRequests"]),
        Some("completed") => completed(watch, &task["result"], &of_detail),
        Some("failed") => failed(watch, task, &of_detail),
        _ => {}
    }
}

fn waiting(watch: &mut Watch, open: &Value) {
    const ID: &str = "tasks.get-input-requests";
    match open.as_object() {
        None => watch.broke(ID, format!("inputRequests: expected an object, got {}", brief(open))),
        Some(asks) if asks.is_empty() => {
            watch.warn(ID, "the task waits for input, but lists no input request")
        }
        Some(_) => {
            watch.held(ID);
            // A poll that should have been refused is one finding, whatever it shows.
            if watch.sent().is_some_and(|poll| is_declared(poll.capabilities())) {
                asks::embedded(watch, open, Some("meta.no-undeclared-capability"));
            }
        }
    }
}

fn completed(watch: &mut Watch, result: &Value, flaws: &[Flaw]) {
    let of_result = shapes::check_result(watch.revision(), "tools/call", result);
    let of_result = of_result.filter(|_| flaws.is_empty());
    watch.check_shape("tasks.get-completed-result", of_result.as_deref().unwrap_or(flaws));
    if result["isError"] == true {
        watch.held("tasks.tool-error-completes");
    }
}

fn failed(watch: &mut Watch, task: &Value, flaws: &[Flaw]) {
    if task["result"]["isError"] == true && task.get("error").is_none() {
        return watch.broke(
            "tasks.tool-error-completes",
            "a task with an isError result has the status failed",
        );
    }
    watch.check_shape("tasks.get-failed-error", flaws);
    let explained = task["statusMessage"].as_str().is_some_and(|why| !why.trim().is_empty());
    watch.require(
        "tasks.failed-status-message",
        explained,
        || "a failed task has no statusMessage",
    );
}

/// Judges a notification on a listen for tasks, and tells whether it has no place there.
pub fn is_misplaced(watch: &mut Watch, method: &str) -> bool {
    const ID: &str = "tasks.no-progress-or-logs";
    let listen = watch.sent().filter(|sent| sent.is_listen());
    if listen.is_none_or(|listen| listen.params()["notifications"].get("taskIds").is_none()) {
        return false;
    }
    let misplaced = matches!(method, "notifications/progress" | "notifications/message");
    if misplaced || method == "notifications/tasks" {
        watch.require(ID, !misplaced, || format!("`{method}` came on a task's subscription"));
    }
    misplaced
}
