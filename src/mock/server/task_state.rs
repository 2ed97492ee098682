//! One task, of the Tasks extension or of 2025-11-25.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use indexmap::IndexMap;
use serde_json::{Value, json};
use tokio::sync::{Notify, broadcast};
use tokio_util::sync::CancellationToken;

use super::auth::Principal;
use super::change::Change;
use super::input_request::{Answers, Ask, collect, take_answers};
use super::insert_bounded;
use crate::mock::{locked, random_id};

pub type Tasks = Mutex<IndexMap<String, Arc<Task>>>;

pub struct Task {
    pub owner: Principal,
    /// Fires at a final status, and when the task is dropped for a newer one.
    pub stopped: CancellationToken,
    /// The members of its view that never change.
    fixed: Value,
    listeners: Option<broadcast::Sender<Change>>,
    state: Mutex<State>,
    answered: Notify,
}

#[derive(Default)]
struct State {
    view: Value,
    asks: Vec<Ask>,
    answers: Answers,
}

impl Task {
    /// Adds a working task to `tasks`.
    pub fn create(
        tasks: &Tasks,
        owner: Principal,
        mut fixed: Value,
        listeners: Option<broadcast::Sender<Change>>,
    ) -> Arc<Self> {
        let id = random_id();
        (fixed["taskId"], fixed["createdAt"]) = (id.as_str().into(), now());
        let (stopped, state, answered) = Default::default();
        let task = Arc::new(Self { owner, stopped, fixed, listeners, state, answered });
        task.set_status(json!({"status": "working"}));
        insert_bounded(tasks, id, task.clone()).inspect(|old| old.stopped.cancel());
        task
    }

    /// Does `work` in the background, and ends in the status that it returns.
    pub fn run(self: Arc<Self>, work: impl Future<Output = Value> + Send + 'static) {
        tokio::spawn(async move {
            self.stopped.run_until_cancelled(work).await.map(|status| self.end(status))
        });
    }

    /// The whole task, with its `result` or `error` once it has one.
    pub fn view(&self) -> Value {
        locked(&self.state).view.clone()
    }

    fn set_status(&self, mut view: Value) {
        for (name, value) in self.fixed.as_object().into_iter().flatten() {
            view[name] = value.clone();
        }
        view["lastUpdatedAt"] = now();
        locked(&self.state).view = view.clone();
        let _ = self.listeners.as_ref().map(|listeners| listeners.send(Change::Task(view)));
    }

    /// Moves to a final status, and tells whether it had none yet.
    pub fn end(&self, status: Value) -> bool {
        let was_running = !self.stopped.is_cancelled();
        if was_running {
            self.set_status(status);
            self.stopped.cancel();
        }
        was_running
    }

    /// Shows the questions that are still open, and returns the answers if none is.
    fn review(&self) -> Option<Vec<Value>> {
        let state = locked(&self.state);
        let collected = collect(&state.asks, &state.answers);
        let shown = state.view.get("inputRequests").cloned();
        drop(state);
        if collected.as_ref().err() != shown.as_ref() && !self.stopped.is_cancelled() {
            self.set_status(match &collected {
                Ok(_) => json!({"status": "working"}),
                Err(open) => json!({"status": "input_required", "inputRequests": open}),
            });
        }
        collected.ok()
    }

    pub async fn ask(&self, asks: &[Ask]) -> Vec<Value> {
        locked(&self.state).asks = asks.to_vec();
        loop {
            match self.review() {
                Some(answers) => return answers,
                None => self.answered.notified().await,
            }
        }
    }

    pub fn answer(&self, responses: &Value) {
        {
            let state = &mut *locked(&self.state);
            take_answers(&state.asks, responses, &mut state.answers);
        }
        self.review();
        self.answered.notify_one();
    }
}

fn now() -> Value {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string().into()
}
