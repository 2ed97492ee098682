//! The legacy era: the handshake, and what a session remembers.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::call::{Call, Outcome, Stop, notification};
use super::dispatch::InFlight;
use super::listen::{Change, next_change};
use super::{Outbox, Server, insert_bounded, methods, modern};
use crate::protocol::meta::LogLevel;
use crate::protocol::negotiation::counter_offer;
use crate::protocol::{Revision, code};
use crate::reference::locked;

/// How long a request of ours waits for the client.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Session {
    pub revision: Revision,
    pub in_flight: Arc<InFlight>,
    capabilities: Value,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Whether the client has said `notifications/initialized`.
    ready: bool,
    log_floor: Option<LogLevel>,
    watched: HashSet<String>,
    asked: u64,
    waiting: HashMap<String, oneshot::Sender<Value>>,
    /// Ends the stream that carries change notices.
    stream: CancellationToken,
}

/// Whether `json` is something that a legacy client may send before it has a session.
pub fn precedes_session(json: &Value) -> bool {
    json["method"] == "initialize" || (json["method"] == "ping" && !modern::names_version(json))
}

/// Answers `initialize`. A second one starts the session afresh.
pub fn open(call: &Call, id: &str) -> Outcome {
    let offered = call.string("protocolVersion")?;
    let (capabilities, client) = (&call.params["capabilities"], &call.params["clientInfo"]);
    if !(capabilities.is_object() && client["name"].is_string() && client["version"].is_string()) {
        return Err(Stop::invalid("`initialize` needs `capabilities` and `clientInfo`."));
    }
    let revision = counter_offer(offered, Revision::ALL).unwrap_or(Revision::LEGACY);
    let session = Session {
        revision,
        in_flight: Arc::default(),
        capabilities: capabilities.clone(),
        state: Mutex::new(State { log_floor: Some(LogLevel::Info), ..State::default() }),
    };
    insert_bounded(&call.server.sessions, id.to_owned(), Arc::new(session))
        .inspect(|old| old.end());
    Ok(json!({
        "protocolVersion": revision,
        "capabilities": methods::capabilities(revision),
        "serverInfo": methods::identity(),
        "instructions": methods::INSTRUCTIONS,
    }))
}

/// Fills in what the session knows about `call`.
pub fn admit(call: &mut Call) -> Outcome<()> {
    call.optional("_meta", Value::is_object)?;
    let Some(session) = &call.session else {
        return match call.method.as_str() {
            "ping" => Ok(()),
            "server/discover" => Err(Stop::unknown_method()),
            _ => Err(Stop::error(code::INVALID_REQUEST, "Send `initialize` first.")),
        };
    };
    let state = locked(&session.state);
    call.revision = session.revision;
    call.log_floor = state.log_floor;
    if state.ready {
        call.capabilities = session.capabilities.clone();
    }
    Ok(())
}

impl Session {
    pub fn mark_ready(&self) {
        locked(&self.state).ready = true;
    }

    pub fn end(&self) {
        locked(&self.state).stream.cancel();
    }

    pub fn set_level(&self, level: &str) -> Outcome {
        let floor = level.parse().map_err(|_| Stop::invalid("No such log level."))?;
        locked(&self.state).log_floor = Some(floor);
        Ok(json!({}))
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
    pub fn forward_changes(self: Arc<Self>, server: &Server, out: Outbox, stop: CancellationToken) {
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
    pub async fn ask(&self, mut request: Value, out: &Outbox) -> Option<Value> {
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
        tokio::time::timeout(PATIENCE, answer).await.ok()?.ok()?.get("result").cloned()
    }

    pub fn take_answer(&self, answer: &Value) {
        let waiting = answer["id"].as_str().and_then(|id| locked(&self.state).waiting.remove(id));
        if let Some(waiting) = waiting {
            // The request that asked may have been cancelled since.
            let _ = waiting.send(answer.clone());
        }
    }
}
