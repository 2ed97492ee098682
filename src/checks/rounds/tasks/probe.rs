//! A call that is known to make a task, made again: to cancel it, and without the extension.

use indexmap::IndexSet;
use serde_json::json;

use super::{
    FAILING_FIXTURE, Task, is_running, listen, longest_lived, status_in, stop_listening,
    task_id_in, task_request,
};
use crate::checks::rounds::call::{Reaction, attempt, everything};
use crate::client;
use crate::client::{Flow, MADE_UP, Session};
use crate::judge::TASKS_EXTENSION;
use crate::protocol::json::shorten;
use crate::protocol::{code, headers};
use crate::trace::Exchange;

/// Even in Base64, a shorter id holds under 72 bits.
const MIN_ID_CHARS: usize = 12;
/// Ids this alike come from a counter or a clock.
const MAX_EDITS_IN_A_SEQUENCE: usize = 4;
const COMPARED_CHARS: usize = 512;

pub async fn probe(session: &mut Session, tasks: &[Task<'_>]) -> Flow {
    let Some(model) = longest_lived(tasks) else { return Ok(()) };
    let twin = model.again(session, &everything()).await?;
    judge_ids(session, tasks.iter().chain(&twin));
    if let Some(twin) = twin {
        let subscription = listen(session, vec![&twin.id]).await?;
        twin.misroute(session).await?;
        twin.cancel_by_notification(session).await?;
        twin.use_undeclared(session).await?;
        twin.cancel_while_running(session).await?;
        stop_listening(session, subscription)?;
    }
    if model.has_asked() {
        model.withhold_input(session).await?;
    }
    // Without the extension the work may be done within the call, so the quickest is chosen.
    let quickest = tasks.iter().min_by_key(|task| {
        (task.call.name != FAILING_FIXTURE, status_in(&task.latest) != "completed", task.polls)
    });
    quickest.unwrap_or(model).withhold_extension(session).await
}

fn judge_ids<'a>(session: &mut Session, tasks: impl Iterator<Item = &'a Task<'a>>) {
    const ID: &str = "tasks.unguessable-ids";
    // Equal calls may share one task.
    let mut seen = IndexSet::new();
    let tasks: Vec<_> = tasks.filter(|task| seen.insert(&task.id)).collect();
    for pair in tasks.windows(2) {
        let (one, next, evidence) = (&pair[0].id, &pair[1].id, [&pair[0].handle, &pair[1].handle]);
        let comparable = one.len().max(next.len()) <= COMPARED_CHARS;
        if comparable && strsim::levenshtein(one, next) <= MAX_EDITS_IN_A_SEQUENCE {
            let (one, next) = (shorten(one, 60), shorten(next, 60));
            session.findings().broke(
                ID,
                format!("the id {one:?} was followed by {next:?}"),
                evidence,
            );
        } else if one.len() < MIN_ID_CHARS {
            session.findings().warn(
                ID,
                format!("an id has only {} characters", one.len()),
                evidence,
            );
        } else {
            session.findings().held(ID, evidence);
        }
    }
}

impl Task<'_> {
    async fn misroute(&self, session: &mut Session) -> Flow {
        const ID: &str = "tasks.name-header-match";
        if !session.is_http() {
            return Ok(());
        }
        let draft = task_request(session, "tasks/get", &self.id).header(headers::NAME, MADE_UP);
        let mismatched = session.ask(draft).await?;
        let draft = task_request(session, "tasks/get", &self.id).without_header(headers::NAME);
        let omitted = session.ask(draft).await?;
        if mismatched.result().is_some() {
            session.findings().broke(
                ID,
                "tasks/get was served although its Mcp-Name differs from the taskId",
                &mismatched,
            );
        } else if omitted.result().is_some() {
            session.findings().warn(ID, "tasks/get without Mcp-Name was served", &omitted);
        } else if mismatched.error_code() == Some(code::HEADER_MISMATCH) {
            session.findings().held(ID, &mismatched);
        }
        Ok(())
    }

    async fn cancel_by_notification(&self, session: &mut Session) -> Flow {
        const ID: &str = "tasks.no-cancel-notification";
        if session.is_http() || !is_running(&self.latest) {
            return Ok(());
        }
        let params = json!({"requestId": self.handle.sent.id()});
        let seq = session.send(session.notification("notifications/cancelled", params))?;
        session.sync().await?;
        let Some(notice) = session.forget(seq) else { return Ok(()) };
        let poll = self.poll(session).await?;
        match status_in(&poll) {
            "" => {}
            "cancelled" => session.findings().warn(
                ID,
                "notifications/cancelled cancelled the task",
                [&notice, &poll],
            ),
            _ => session.findings().held(ID, [&notice, &poll]),
        }
        Ok(())
    }

    async fn use_undeclared(&self, session: &mut Session) -> Flow {
        for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
            let mut draft = task_request(session, method, &self.id).capabilities(json!({}));
            if method == "tasks/update" {
                draft = draft.param("inputResponses", json!({MADE_UP: {"action": "cancel"}}));
            }
            let exchange = session.ask(draft).await?;
            let flaw = match exchange.error_code() {
                Some(code::MISSING_CAPABILITY) => None,
                // The task may have ended or expired meanwhile, or we may be polling too fast.
                Some(code) if self.explains(session, code).await? => continue,
                _ if exchange.answer.is_none() => continue,
                _ => Some(format!("expected -32021 for {method}, got {}", exchange.outcome())),
            };
            session.findings().check("tasks.methods-need-capability", flaw, &exchange);
        }
        Ok(())
    }

    /// Whether a proper poll shows another reason for the error `code`.
    async fn explains(&self, session: &mut Session, code: i64) -> Flow<bool> {
        let poll = self.poll(session).await?;
        Ok(poll.error_code() == Some(code) || (code == code::INVALID_PARAMS && !is_running(&poll)))
    }

    /// A watcher judges the acknowledgement.
    async fn cancel_while_running(&self, session: &mut Session) -> Flow {
        let cancel = self.cancel(session).await?;
        let poll = self.poll(session).await?;
        if cancel.error().is_some() && is_running(&poll) {
            let detail = format!("cancelling a running task got {}", cancel.outcome());
            session.findings().broke("tasks.cancel-ack", detail, [&cancel, &poll]);
        }
        Ok(())
    }

    /// A watcher reports it if the task asks all the same.
    async fn withhold_input(&self, session: &mut Session) -> Flow {
        let only_tasks = json!({"extensions": {TASKS_EXTENSION: {}}});
        if let Some(task) = self.again(session, &only_tasks).await? {
            task.poll_while_working(session).await?;
            task.cancel(session).await?;
        }
        Ok(())
    }

    /// A watcher reports any handle that comes.
    async fn withhold_extension(&self, session: &mut Session) -> Flow {
        let mut capabilities = client::all_capabilities();
        let draft = self.call.declaring(session, &capabilities);
        let plain = attempt(session, draft.clone()).await?;
        if task_id_in(&plain).is_some() || plain.answer.is_none() {
            return Ok(());
        }
        session.findings().held("tasks.only-when-declared", &plain);
        self.judge_fallback(session, &plain);

        let with_param = draft.clone().id(session.new_id()).param("task", json!({"ttl": 60_000}));
        capabilities["tasks"] =
            json!({"cancel": {}, "list": {}, "requests": {"tools": {"call": {}}}});
        let with_capability = self.call.declaring(session, &capabilities);
        for (id, probe) in [
            ("tasks.task-param-ignored", with_param),
            ("tasks.legacy-capability-insufficient", with_capability),
        ] {
            let old_style = attempt(session, probe).await?;
            if old_style.in_result("task").is_object() {
                session.findings().broke(
                    id,
                    "the call returned a task in the form of 2025-11-25",
                    &old_style,
                );
            } else if task_id_in(&old_style).is_none()
                && old_style.error_code() == plain.error_code()
            {
                session.findings().held(id, &old_style);
            } else if old_style.error().is_some() {
                // A tool with effects may refuse to run twice, so the control comes after.
                let control = attempt(session, draft.clone().id(session.new_id())).await?;
                if control.answer.is_some() && control.error_code() == plain.error_code() {
                    let detail = format!(
                        "a call with a task member of 2025-11-25 got {}",
                        old_style.outcome()
                    );
                    session.findings().broke(id, detail, [&old_style, &control]);
                }
            }
        }
        Ok(())
    }

    fn judge_fallback(&self, session: &mut Session, plain: &Exchange) {
        const FALLBACK: &str = "version.extension-fallback";
        const REQUIRED: &str = "tasks.required-error";
        let findings = session.findings();
        let id = match Reaction::of(plain) {
            _ if plain.error_code() == Some(code::MISSING_CAPABILITY) => {
                let required = plain.error().map(|error| &error["data"]["requiredCapabilities"]);
                // Data of another form is a finding of its own.
                if let Some(required) = required.filter(|required| required.is_object()) {
                    let unnamed = required["extensions"].get(TASKS_EXTENSION).is_none();
                    let flaw = unnamed.then(|| "the error does not name the extension".to_owned());
                    findings.check(REQUIRED, flaw, plain);
                }
                return findings.held(FALLBACK, plain);
            }
            Reaction::Finished | Reaction::Asked | Reaction::ToolError => {
                return findings.held(FALLBACK, plain);
            }
            // The work itself may be what fails.
            _ if status_in(&self.latest) != "completed" => return,
            Reaction::BrokeDown => FALLBACK,
            Reaction::Refused | Reaction::Unanswered => REQUIRED,
        };
        let detail =
            format!("without the extension, expected a result or -32021, got {}", plain.outcome());
        match self.call.name == FAILING_FIXTURE {
            true => findings.broke(id, detail, plain),
            false => findings.warn(id, detail, plain),
        }
    }
}
