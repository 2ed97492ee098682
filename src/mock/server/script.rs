//! Lets a check decide how the server answers a request that carries a given mark.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use serde_json::{Map, Value, json};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::call::{Call, Outcome, Scope, Stop};
use super::change::Change;
use super::content::text;
use super::input_request::{Answers, Ask};
use super::tools::ToolSet;
use super::{Server, input, listen, methods, request_state, tasks};
use crate::mock::{locked, random_id};
use crate::protocol::code;
use crate::protocol::meta::{LogLevel, PROGRESS_TOKEN, SUBSCRIPTION_ID};

/// How to answer a tool call or a read. A plain result has a text with the mark and a serial number.
#[derive(Clone, Debug)]
pub enum Reply {
    /// A plain result, with these members on top.
    Result(Value),
    Error(Value),
    /// Nothing, until [`Script::release`].
    Hold,
    /// An elicitation whose message is the mark, and then like `Result`.
    Ask(Value),
    /// An `input_required` that asks for nothing but a retry.
    Interim,
    /// A task, if the client knows tasks.
    Task,
    /// A bare HTTP status, with this challenge if there is one.
    Refuse(u16, Option<&'static str>),
    /// The process exits, or the HTTP connection breaks.
    Die,
}

impl Reply {
    pub const PLAIN: Self = Self::Result(Value::Null);
}

/// Shared by all the servers that stand behind one gateway.
#[derive(Default)]
pub struct Script {
    planned: Mutex<HashMap<String, Reply>>,
    held: Mutex<HashMap<String, Held>>,
    servers: Mutex<Vec<Weak<Server>>>,
    end_of_listens: Mutex<CancellationToken>,
    answers: AtomicU64,
    /// Fires whenever something has happened that a check may be waiting for.
    pub activity: watch::Sender<()>,
}

enum Held {
    Waiting(Box<Call>, oneshot::Sender<Reply>),
    Cancelled,
}

impl Script {
    /// Returns a new mark. Each request that holds it gets `reply`.
    pub fn plan(&self, reply: Reply) -> String {
        let mark = format!("mark-{}", &random_id()[..8]);
        locked(&self.planned).insert(mark.clone(), reply);
        mark
    }

    /// The mark in `text`, with the reply that is planned for it.
    pub fn planned_for(&self, text: &str) -> Option<(String, Reply)> {
        let planned = locked(&self.planned);
        let found = planned.iter().find(|(mark, _)| text.contains(*mark));
        found.map(|(mark, reply)| (mark.clone(), reply.clone()))
    }

    pub fn is_holding(&self, mark: &str) -> bool {
        self.held_call(mark).is_some()
    }

    /// Whether the client has called the held request off, or has ended its process or session.
    pub fn is_cancelled(&self, mark: &str) -> bool {
        let has_lost_session = |call: &Call| {
            let sessions = locked(&call.server.sessions);
            call.session.iter().any(|own| !sessions.values().any(|it| Arc::ptr_eq(it, own)))
        };
        match locked(&self.held).get(mark) {
            Some(Held::Waiting(call, _)) => has_lost_session(call),
            held => held.is_some(),
        }
    }

    /// Gives `reply` to the held request, and to any later one with this mark.
    pub fn release(&self, mark: &str, reply: Reply) {
        locked(&self.planned).insert(mark.to_owned(), reply.clone());
        if let Some(Held::Waiting(_, waiting)) = locked(&self.held).remove(mark) {
            waiting.send(reply).ok();
        }
    }

    /// Reports progress on the held request, with the mark as its message, if that has a token.
    pub fn report_progress(&self, mark: &str) -> bool {
        let Some(call) = self.held_call(mark) else { return false };
        let Some(token) = call.params["_meta"].get(PROGRESS_TOKEN) else { return false };
        let report = json!({"progressToken": token, "progress": 1, "total": 2, "message": mark});
        call.notify("notifications/progress", report);
        true
    }

    /// Logs the mark for the held request, if its client wants logs.
    pub fn log(&self, mark: &str) -> bool {
        let call = self.held_call(mark).filter(|call| call.log_level.is_some());
        call.inspect(|call| call.log(LogLevel::Emergency, mark)).is_some()
    }

    /// Pings the legacy client of the held request.
    pub fn ping(&self, mark: &str) {
        if let Some(call) = self.held_call(mark).filter(|call| call.session.is_some()) {
            (call.out)(json!({"jsonrpc": "2.0", "id": mark, "method": "ping"}));
        }
    }

    pub fn announce(&self, change: &Change) {
        self.servers().iter().for_each(|server| server.announce(change.clone()));
    }

    /// Ends each open `subscriptions/listen` with its closing result.
    pub fn end_listens(&self) {
        std::mem::take(&mut *locked(&self.end_of_listens)).cancel();
    }

    pub fn expire_session(&self, id: &str) {
        for server in self.servers() {
            locked(&server.sessions).shift_remove(id).inspect(|session| session.end());
        }
    }

    /// `server`, following this script and offering the probe tools.
    pub fn attach(self: &Arc<Self>, server: Server, has_fixtures: bool) -> Arc<Server> {
        let tool_set = if has_fixtures { ToolSet::ProbesAndFixtures } else { ToolSet::Probes };
        let server = Arc::new(Server { script: Some(self.clone()), tool_set, ..server });
        let mut servers = locked(&self.servers);
        servers.retain(|known| known.strong_count() > 0);
        servers.push(Arc::downgrade(&server));
        server
    }

    fn servers(&self) -> Vec<Arc<Server>> {
        locked(&self.servers).iter().filter_map(Weak::upgrade).collect()
    }

    fn held_call(&self, mark: &str) -> Option<Call> {
        match locked(&self.held).get(mark)? {
            Held::Waiting(call, _) => Some(Call::clone(call)),
            Held::Cancelled => None,
        }
    }

    pub(super) async fn handle(&self, call: &Call) -> Outcome {
        let planned = self.planned_for(&call.params.to_string());
        match (call.method.as_str(), planned) {
            ("tools/call" | "resources/read", Some((mark, reply))) => {
                self.follow(call, &mark, reply).await
            }
            ("subscriptions/listen", _) if call.revision.is_modern() => {
                let end = locked(&self.end_of_listens).clone();
                let closing = || Ok(json!({"_meta": {SUBSCRIPTION_ID: call.id}}));
                end.run_until_cancelled(listen::listen(call)).await.unwrap_or_else(closing)
            }
            _ => methods::handle(call).await,
        }
    }

    async fn follow(&self, call: &Call, mark: &str, mut reply: Reply) -> Outcome {
        if matches!(reply, Reply::Hold) {
            reply = self.hold(call, mark).await?;
        }
        let plain = self.plain(call, mark);
        let members = match reply {
            Reply::Result(members) => members,
            Reply::Error(error) => return Err(Stop::Error(error)),
            Reply::Ask(members) => {
                let ask = Ask::field("conform_key", mark, "name", "string");
                // Passed on, a -32021 would be untrue of a caller who has the capability.
                if !call.can_ask(&ask) {
                    return Err(Stop::error(code::INTERNAL_ERROR, "The client cannot be asked."));
                }
                input::ask_one(call, ask).await?;
                members
            }
            Reply::Interim if call.params.get("requestState").is_none() => {
                let state = request_state::sign(call, &Answers::new());
                let interim = json!({"resultType": "input_required", "requestState": state});
                return Err(Stop::InputRequired(interim));
            }
            Reply::Task => return tasks::offer(call, |_| Box::pin(async { Ok(plain) })).await,
            _ => Value::Null,
        };
        Ok([plain, members].iter().filter_map(Value::as_object).flat_map(Map::clone).collect())
    }

    async fn hold(&self, call: &Call, mark: &str) -> Outcome<Reply> {
        let (release, released) = oneshot::channel();
        locked(&self.held).insert(mark.to_owned(), Held::Waiting(call.clone().into(), release));
        self.activity.send_replace(());
        let _until_released = Holding { script: self, mark };
        let reply = call.server.closing.run_until_cancelled(released).await.and_then(Result::ok);
        reply.ok_or_else(|| Stop::error(code::INTERNAL_ERROR, "The call was given up."))
    }

    fn plain(&self, call: &Call, mark: &str) -> Value {
        let words = format!("{mark} answer {}.", self.answers.fetch_add(1, Ordering::Relaxed));
        if call.method == "tools/call" {
            return json!({"content": [text(&words)]});
        }
        let entry = json!({"uri": call.params["uri"], "mimeType": "text/plain", "text": words});
        call.cacheable(Scope::Private, json!({"contents": [entry]}))
    }
}

/// The server cancels a request by dropping its work, and so this too.
struct Holding<'a> {
    script: &'a Script,
    mark: &'a str,
}

impl Drop for Holding<'_> {
    fn drop(&mut self) {
        if let Some(held) = locked(&self.script.held).get_mut(self.mark) {
            *held = Held::Cancelled;
        }
        self.script.activity.send_replace(());
    }
}
