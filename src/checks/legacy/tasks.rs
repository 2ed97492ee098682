//! The tasks of 2025-11-25: one followed to its end, and one cancelled. A watcher judges their shape.

use serde_json::json;

use crate::client::{Callable, Flow, Halt, Session};
use crate::judge::{excuse, rests_on};
use crate::protocol::code;
use crate::protocol::json::{brief, items};
use crate::trace::Exchange;

const CREATED: &str = "legacy.task-created";
const CANCEL_FINISHED: &str = "legacy.task-cancel-finished";
const CANCELLED: &str = "legacy.task-cancelled";
const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
const MAX_TOOLS: usize = 3;
const MAX_PAGES: usize = 20;
const TTL_MS: u64 = 60_000;

pub async fn follow(session: &mut Session) -> Flow {
    let mut tools = Callable::all(session);
    tools.retain(|tool| {
        matches!(
            tool.definition["execution"]["taskSupport"].as_str(),
            Some("optional" | "required")
        )
    });
    let mut outcome = Err(Halt::feature_unused("No allowed tool ran as a task."));
    for tool in tools.iter().take(MAX_TOOLS) {
        let Some(id) = create(session, tool).await? else { continue };
        let finished = finish(session, &id).await;
        if finished.is_err() {
            // Leaves no task running.
            cancel(session, &id).await?;
        }
        finished?;
        if can_cancel(session)
            && let Some(id) = create(session, tool).await?
        {
            cancel(session, &id).await?;
        }
        outcome = Ok(());
    }
    outcome
}

fn can_cancel(session: &Session) -> bool {
    session.subject().declares("/tasks/cancel")
}

async fn on_task(session: &mut Session, method: &str, id: &str) -> Flow<Exchange> {
    let draft = session.request(method, json!({ "taskId": id }));
    let exchange = session.ask(if method == "tasks/result" { draft.slow() } else { draft }).await?;
    Halt::on(excuse::unauthorized(&exchange))?;
    Ok(exchange)
}

fn status_of(exchange: &Exchange) -> Option<&str> {
    exchange.in_result("status").as_str()
}

/// The id of the new task; `None` if the server made none.
async fn create(session: &mut Session, tool: &Callable) -> Flow<Option<String>> {
    let call = session.ask(tool.draft(session).param("task", json!({ "ttl": TTL_MS }))).await?;
    let task = call.in_result("task");
    if !task.is_object() {
        if call.succeeded() {
            let flaw = "the tool declares taskSupport, but the result has no `task`";
            session.findings().broke(CREATED, flaw, &call);
            return Err(Halt::new(rests_on(CREATED)));
        }
        return Ok(None);
    }
    session.findings().held(CREATED, &call);
    let id = task["taskId"].as_str().ok_or_else(|| Halt::new(rests_on("legacy.task-shape")))?;
    Ok(Some(id.to_owned()))
}

/// A server may delete a task that is over, so a task that is gone is never a finding.
async fn finish(session: &mut Session, id: &str) -> Flow {
    let outcome = on_task(session, "tasks/result", id).await?;
    if let Some(result) = outcome.result() {
        let named = &result["_meta"][RELATED_TASK]["taskId"];
        let flaw = (named != id).then(|| {
            format!("expected the task's id in `_meta`, under {RELATED_TASK}, got {}", brief(named))
        });
        session.findings().check("legacy.task-result-related", flaw, &outcome);
    }
    let list = search_list(session, id).await?;
    let poll = on_task(session, "tasks/get", id).await?;
    let Some(status) = status_of(&poll) else { return Ok(()) };
    if let Some((is_listed, page)) = list {
        let flaw = (!is_listed).then(|| "tasks/get finds a task that tasks/list omits".to_owned());
        session.findings().check("legacy.task-listed", flaw, [&page, &poll]);
    }
    if outcome.result().is_some() {
        let flaw = matches!(status, "working" | "input_required")
            .then(|| format!("tasks/result was answered, but the task's status is still {status}"));
        session.findings().check("legacy.task-result-waits", flaw, [&outcome, &poll]);
    }
    if can_cancel(session) && matches!(status, "completed" | "failed" | "cancelled") {
        let late = on_task(session, "tasks/cancel", id).await?;
        let flaw = (late.error_code() != Some(code::INVALID_PARAMS))
            .then(|| format!("expected error -32602 for a {status} task, got {}", late.outcome()));
        session.findings().check(CANCEL_FINISHED, flaw, [&poll, &late]);
    }
    Ok(())
}

/// Whether the task is listed, with the last page read; `None` if the list could not be read to its end.
async fn search_list(session: &mut Session, id: &str) -> Flow<Option<(bool, Exchange)>> {
    if !session.subject().declares("/tasks/list") {
        return Ok(None);
    }
    let mut params = json!({});
    for _ in 0..MAX_PAGES {
        let page = session.call("tasks/list", params).await?;
        let Some(result) = page.result() else {
            return Ok((page.error_code() == Some(code::METHOD_NOT_FOUND)).then_some((false, page)));
        };
        let is_listed = items(&result["tasks"]).iter().any(|task| task["taskId"] == id);
        if is_listed || !result["nextCursor"].is_string() {
            return Ok(Some((is_listed, page)));
        }
        params = json!({"cursor": result["nextCursor"]});
    }
    Ok(None)
}

/// The task may have finished first, and then a refusal is right.
async fn cancel(session: &mut Session, id: &str) -> Flow {
    if !can_cancel(session) {
        return Ok(());
    }
    let reply = on_task(session, "tasks/cancel", id).await?;
    let Some(answered) = status_of(&reply) else { return Ok(()) };
    if matches!(answered, "completed" | "failed") {
        let flaw = format!("expected error -32602 for a {answered} task, got a result");
        session.findings().broke(CANCEL_FINISHED, flaw, &reply);
        return Ok(());
    }
    let poll = on_task(session, "tasks/get", id).await?;
    let other = [answered].into_iter().chain(status_of(&poll)).find(|it| *it != "cancelled");
    let flaw = other.map(|status| {
        format!("the cancellation was accepted, but the status is {}", brief(&status.into()))
    });
    session.findings().check(CANCELLED, flaw, [&reply, &poll]);
    Ok(())
}
