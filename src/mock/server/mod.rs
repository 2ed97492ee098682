//! An incident desk that is correct in every revision. Nothing here knows of faults.

pub(super) mod auth;
mod call;
mod change;
pub mod content;
mod dispatch;
mod endpoint;
mod input;
mod input_request;
mod legacy;
mod legacy_tasks;
mod listen;
mod listing;
mod methods;
mod modern;
mod prompts;
mod request_state;
mod resources;
mod script;
mod session;
mod task_state;
mod tasks;
mod tools;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use indexmap::IndexMap;
use serde_json::Value;
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::auth::Principal;
pub use self::call::TTL_MS;
pub use self::change::Change;
use self::dispatch::Caller;
pub use self::endpoint::is_legacy;
pub use self::methods::{NAME, complete};
pub use self::modern::names_version;
pub use self::resources::DATA_TEMPLATE;
pub use self::script::{Reply, Script};
use self::session::Session;
pub use self::tools::probes;
use super::locked;
use super::parse::parse;
use super::wire::{Handler, Request, Sink};
use crate::protocol::era::Era;
use crate::protocol::{Revision, headers};
use crate::trace::Frame;

/// How long requests in flight may go on after the end of stdin.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(250);
/// The most sessions, and the most tasks, that are kept; the oldest goes first.
const CAPACITY: usize = 4096;

/// Takes the messages that one request causes.
type SendMessage = Arc<dyn Fn(Value) + Send + Sync>;

/// The requests that `notifications/cancelled` can reach, by id.
type InFlight = Mutex<HashMap<String, CancellationToken>>;

pub struct Server {
    era: Era,
    demands_token: bool,
    /// By session id. The one session of a stdio process has the empty id.
    sessions: Mutex<IndexMap<String, Arc<Session>>>,
    tasks: task_state::Tasks,
    /// The modern requests of a stdio process.
    in_flight: Arc<InFlight>,
    running: TaskTracker,
    changes: broadcast::Sender<Change>,
    closing: CancellationToken,
    tool_set: tools::ToolSet,
    script: Option<Arc<Script>>,
}

impl Server {
    pub fn new(era: Era, demands_token: bool) -> Self {
        Self {
            era,
            demands_token,
            sessions: Mutex::default(),
            tasks: Mutex::default(),
            in_flight: Arc::default(),
            running: TaskTracker::new(),
            changes: broadcast::Sender::new(256),
            closing: CancellationToken::new(),
            tool_set: tools::ToolSet::default(),
            script: None,
        }
    }

    /// The legacy session that `request` names, which need not exist; `None` if it is modern.
    fn session_id(&self, request: &Request, json: &Value) -> Option<String> {
        let named = request.http.as_ref().and_then(|http| http.header(headers::SESSION_ID));
        let id = named.unwrap_or_default();
        let legacy = match (self.era, &request.http) {
            (Era::Modern, _) => false,
            (Era::Legacy, _) => true,
            (Era::Dual, Some(http)) => endpoint::is_legacy(http, json, self.session(id).is_some()),
            (Era::Dual, None) => self.session(id).is_some() || legacy::precedes_session(json),
        };
        legacy.then(|| id.to_owned())
    }

    async fn handle(&self, call: &call::Call) -> call::Outcome {
        match &self.script {
            Some(script) => script.handle(call).await,
            None => methods::handle(call).await,
        }
    }

    fn session(&self, id: &str) -> Option<Arc<Session>> {
        locked(&self.sessions).get(id).cloned()
    }

    fn announce(&self, change: Change) {
        // Nobody need be listening.
        let _ = self.changes.send(change);
    }
}

impl Handler for Server {
    fn receive(self: Arc<Self>, request: Request, sink: Sink) {
        if let Some(http) = &request.http {
            return endpoint::serve(&self, &request, http, sink);
        }
        if request.body.trim_ascii().is_empty() {
            return;
        }
        let json = parse(&request.body);
        let caller = Caller {
            principal: Principal::of(request.token.as_deref()),
            session_id: self.session_id(&request, json.as_ref().unwrap_or(&Value::Null)),
            request: &request,
            server: &self,
        };
        caller.deliver(json, Arc::new(move |message| sink(None, Frame::message(message))));
    }

    fn finish(self: Arc<Self>, _: Sink) -> BoxFuture<'static, ()> {
        self.closing.cancel();
        self.running.close();
        Box::pin(
            async move { drop(tokio::time::timeout(SHUTDOWN_TIMEOUT, self.running.wait()).await) },
        )
    }

    fn revision_of(&self, request: &Request, json: &Value) -> Revision {
        match self.session_id(request, json) {
            Some(id) => self.session(&id).map_or(Revision::LEGACY, |session| session.revision),
            None => Revision::MODERN,
        }
    }
}

/// Inserts `value`, and returns the one that had to go for it.
fn insert_bounded<T>(map: &Mutex<IndexMap<String, T>>, key: String, value: T) -> Option<T> {
    let mut map = locked(map);
    let replaced = map.insert(key, value);
    if map.len() > CAPACITY {
        map.shift_remove_index(0).map(|(_, oldest)| oldest)
    } else {
        replaced
    }
}
