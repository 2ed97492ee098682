//! The Tasks extension.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::auth::Principal;
use super::call::{Call, Outcome, Stop};
use super::change::Change;
use super::input::{self, Ask, Asker};
use super::state::Answers;
use super::{Server, insert_bounded, unguessable};
use crate::reference::locked;

pub const EXTENSION: &str = "io.modelcontextprotocol/tasks";

pub struct Task {
    id: String,
    owner: Principal,
    created: String,
    state: Mutex<State>,
    answered: Notify,
    stopped: CancellationToken,
}

#[derive(Default)]
struct State {
    /// What a poll returns.
    view: Value,
    asks: Vec<Ask>,
    answers: Answers,
}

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
    let task = Arc::new(Task {
        id: unguessable(),
        owner: call.principal,
        created: now(),
        state: Mutex::default(),
        answered: Notify::new(),
        stopped: CancellationToken::new(),
    });
    let server = call.server.clone();
    let mut handle = task.show(&server, json!({"status": "working"}));
    insert_bounded(&server.tasks, task.id.clone(), task.clone())
        .inspect(|old| old.stopped.cancel());
    // Tasks carry neither progress nor logs.
    let work = work(Call { asker: Asker::Task(task.clone()), out: Arc::new(drop), ..call.clone() });
    tokio::spawn(async move {
        match task.stopped.run_until_cancelled(work).await {
            Some(Ok(mut result)) => {
                result["resultType"] = "complete".into();
                task.end(&server, json!({"status": "completed", "result": result}));
            }
            Some(Err(Stop::Error(error) | Stop::InputRequired(error))) => {
                let why = error["message"].clone();
                task.end(
                    &server,
                    json!({"status": "failed", "statusMessage": why, "error": error}),
                );
            }
            None => {}
        }
    });
    handle["resultType"] = "task".into();
    Ok(handle)
}

impl Task {
    /// Moves to the status that `view` holds, tells listeners, and returns the whole task.
    fn show(&self, server: &Server, mut view: Value) -> Value {
        view["taskId"] = self.id.as_str().into();
        view["createdAt"] = self.created.as_str().into();
        view["lastUpdatedAt"] = now().into();
        view["ttlMs"] = 600_000.into();
        view["pollIntervalMs"] = 50.into();
        locked(&self.state).view = view.clone();
        server.announce(Change::Task(view.clone()));
        view
    }

    /// Moves to a final status, unless it has one.
    fn end(&self, server: &Server, view: Value) {
        if !self.stopped.is_cancelled() {
            self.stopped.cancel();
            self.show(server, view);
        }
    }

    /// Shows what is still open, and returns the answers if nothing is.
    fn review(&self, server: &Server) -> Option<Vec<Value>> {
        let state = locked(&self.state);
        let collected = input::collect(&state.asks, &state.answers);
        let shown = state.view.get("inputRequests").cloned();
        drop(state);
        if collected.as_ref().err() != shown.as_ref() && !self.stopped.is_cancelled() {
            self.show(
                server,
                match &collected {
                    Ok(_) => json!({"status": "working"}),
                    Err(open) => json!({"status": "input_required", "inputRequests": open}),
                },
            );
        }
        collected.ok()
    }

    pub async fn ask(&self, server: &Server, asks: &[Ask]) -> Vec<Value> {
        locked(&self.state).asks = asks.to_vec();
        loop {
            match self.review(server) {
                Some(answers) => return answers,
                None => self.answered.notified().await,
            }
        }
    }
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
    named(call).map(|task| locked(&task.state).view.clone())
}

pub fn update(call: &Call) -> Outcome {
    let task = named(call)?;
    let responses = Some(&call.params["inputResponses"]).filter(|responses| responses.is_object());
    let responses =
        responses.ok_or_else(|| Stop::invalid("`inputResponses` must be an object."))?;
    {
        let state = &mut *locked(&task.state);
        input::take_answers(&state.asks, responses, &mut state.answers);
    }
    task.review(&call.server);
    task.answered.notify_one();
    Ok(json!({}))
}

pub fn cancel(call: &Call) -> Outcome {
    named(call)?.end(&call.server, json!({"status": "cancelled"}));
    Ok(json!({}))
}

pub fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}
