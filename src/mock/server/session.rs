//! What a legacy session remembers.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::change::{Change, next_change};
use super::task_state::Tasks;
use super::{InFlight, SendMessage, Server};
use crate::mock::locked;
use crate::protocol::Revision;
use crate::protocol::envelope::notification;
use crate::protocol::meta::LogLevel;

/// How long a request of ours waits for the client.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Session {
    pub revision: Revision,
    pub in_flight: Arc<InFlight>,
    pub tasks: Tasks,
    capabilities: Value,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Whether the client has said `notifications/initialized`.
    ready: bool,
    log_level: Option<LogLevel>,
    watched: HashSet<String>,
    asked: u64,
    waiting: HashMap<String, oneshot::Sender<Value>>,
    /// Ends the stream that carries change notices.
    stream: CancellationToken,
}

impl Session {
    pub fn new(revision: Revision, capabilities: Value) -> Self {
        let state = Mutex::new(State { log_level: Some(LogLevel::Info), ..State::default() });
        Self { revision, in_flight: Arc::default(), tasks: Tasks::default(), capabilities, state }
    }

    /// What the client can do: nothing, until it is ready.
    pub fn capabilities(&self) -> Value {
        if locked(&self.state).ready { self.capabilities.clone() } else { Value::Null }
    }

    pub fn log_level(&self) -> Option<LogLevel> {
        locked(&self.state).log_level
    }

    pub fn mark_ready(&self) {
        locked(&self.state).ready = true;
    }

    pub fn end(&self) {
        locked(&self.state).stream.cancel();
    }

    pub fn set_level(&self, least: LogLevel) -> Value {
        locked(&self.state).log_level = Some(least);
        json!({})
    }

    pub fn watch(&self, uri: &str, wanted: bool) -> Value {
        let watched = &mut locked(&self.state).watched;
        if wanted {
            watched.insert(uri.to_owned());
        } else {
            watched.remove(uri);
        }
        json!({})
    }

    /// Sends change notices to `out` until `stop`, and no longer to an earlier stream.
    pub fn forward_changes(
        self: Arc<Self>,
        server: &Server,
        out: SendMessage,
        stop: CancellationToken,
    ) {
        std::mem::replace(&mut locked(&self.state).stream, stop.clone()).cancel();
        let mut changes = server.changes.subscribe();
        tokio::spawn(async move {
            while let Some(change) = next_change(&mut changes, &stop).await {
                if self.wants(&change) {
                    let (method, params) = change.notice();
                    out(notification(&method, params));
                }
            }
        });
    }

    fn wants(&self, change: &Change) -> bool {
        let state = locked(&self.state);
        state.ready
            && match change {
                Change::List(_) => true,
                Change::Resource(uri) => state.watched.contains(uri),
                Change::Task(_) => false,
            }
    }

    /// Sends `request`, a method with its parameters, and returns the client's result if it gave one.
    pub async fn ask(&self, mut request: Value, out: &SendMessage) -> Option<Value> {
        let (sender, answer) = oneshot::channel();
        {
            let mut state = locked(&self.state);
            state.asked += 1;
            let id = format!("desk-{}", state.asked);
            request["jsonrpc"] = "2.0".into();
            request["id"] = id.as_str().into();
            state.waiting.retain(|_, waiting| !waiting.is_closed());
            state.waiting.insert(id, sender);
        }
        out(request);
        tokio::time::timeout(ANSWER_TIMEOUT, answer).await.ok()?.ok()?.get("result").cloned()
    }

    pub fn take_answer(&self, answer: &Value) {
        let waiting = answer["id"].as_str().and_then(|id| locked(&self.state).waiting.remove(id));
        if let Some(waiting) = waiting {
            // The request that asked may have been cancelled since.
            let _ = waiting.send(answer.clone());
        }
    }
}
