//! The traffic of one start of the client, in the form that a scenario's tests read.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::hosting::Recorded;
use crate::judge::Evidence;
use crate::mock::{names_version, show_headers};
use crate::protocol::era::Era;
use crate::protocol::json::{one_or_many, quoted};
use crate::protocol::{Revision, meta};
use crate::trace::file::{Decoded, Decoder, EntryKind};
use crate::trace::{Event, Exit, Frame, Head, HttpRequest, Party, Sent, SeqNo, Transport};

/// The methods that make up a client's tour of the mock.
const STEPS: &[&str] = &[
    "tools/list",
    "tools/call",
    "resources/list",
    "resources/read",
    "prompts/list",
    "prompts/get",
];

/// One thing that either side did.
pub struct Moment {
    pub time: f64,
    pub from: Party,
    /// What a rule would see, and the kind of `event`.
    pub context: Value,
    /// Completes "the client did not send …", if this is a step of its tour.
    pub step: Option<String>,
    shown: Shown,
}

enum Shown {
    Sent(Arc<Sent>),
    Reply(Option<Arc<Sent>>, Option<Arc<Head>>, Option<Arc<Frame>>),
    Remark(String),
}

impl Shown {
    fn step(&self) -> Option<String> {
        let Self::Sent(sent) = self else { return None };
        let (method, params) = (sent.method().filter(|it| STEPS.contains(it))?, sent.params());
        Some(match params["name"].as_str().or(params["uri"].as_str()) {
            Some(name) => format!("`{method}` for {}", quoted(name)),
            None if params["cursor"].is_string() => format!("`{method}` for the next page"),
            None => format!("`{method}`"),
        })
    }
}

impl Moment {
    pub fn evidence(&self) -> Evidence {
        match &self.shown {
            Shown::Sent(sent) => Evidence::default().and(&**sent),
            Shown::Reply(sent, head, frame) => {
                let request = sent.as_deref().map(Evidence::from).unwrap_or_default();
                request.and(Evidence::response(head.as_deref(), frame.as_deref()))
            }
            Shown::Remark(text) => Evidence::remark(text),
        }
    }

    pub fn is_ping(&self) -> bool {
        self.context["request"]["method"] == "ping"
    }

    /// The era of the request that this is, or that it answers.
    pub fn era_of_request(&self) -> Option<Era> {
        let request = &self.context["request"];
        request["method"].as_str().filter(|it| !it.starts_with("notifications/"))?;
        serde_json::from_value(self.context["era"].clone()).ok()
    }
}

#[derive(Default)]
pub struct Timeline {
    pub recorded: Vec<Recorded>,
    pub moments: Vec<Moment>,
    /// That of the first message.
    pub transport: Option<Transport>,
    pub bytes: usize,
    /// What the rules found in `memory` at first.
    memory: Value,
    /// Those that the mock has handed out.
    cursors: HashSet<String>,
    connections: HashMap<String, Connection>,
}

#[derive(Default)]
struct Connection {
    decoder: Decoder,
    /// By the exchange on HTTP, and by the id on stdio.
    requests: HashMap<String, Request>,
    heads: HashMap<SeqNo, Arc<Head>>,
}

/// A message of the client, and its context.
type Request = (Arc<Sent>, Value);

impl Timeline {
    pub fn new(origins: &[String]) -> Self {
        Self { memory: json!({"origins": origins}), ..Self::default() }
    }

    pub fn push(&mut self, recorded: Recorded) {
        let entry = recorded.entry();
        let connection = self.connections.entry(entry.connection.to_string()).or_default();
        let decoded = connection.decoder.decode(&entry, entry.exchange).unwrap_or_default();
        let starts = entry.info.as_ref().is_some_and(|it| it.transport == Transport::Stdio);
        let start = starts.then(|| remark("start", None, "the client started the server"));
        let made = decoded.into_iter().filter_map(|it| connection.take(it, entry.exchange));
        for (from, mut context, shown) in start.into_iter().chain(made) {
            context["memory"] = self.memory.clone();
            context["connection"] = entry.connection.as_ref().into();
            let cursor = context["request"]["params"].get("cursor").filter(|it| !it.is_null());
            if let Some(is_issued) = cursor.map(|it| self.cursors.contains(&it.to_string())) {
                context["issued"] = is_issued.into();
            }
            self.cursors.extend(context["reply"]["result"].get("nextCursor").map(Value::to_string));
            self.moments.push(Moment {
                time: entry.time,
                from,
                context,
                step: shown.step(),
                shown,
            });
        }
        if (entry.from, entry.event) == (Party::Client, EntryKind::Message) {
            let transport = if entry.method.is_some() { Transport::Http } else { Transport::Stdio };
            self.transport.get_or_insert(transport);
        }
        self.bytes += recorded.bytes.len();
        self.recorded.push(recorded);
    }

    /// Notes that the client has ended by itself.
    pub fn end(&mut self, exit: &Exit, time: f64) {
        let (from, mut context, shown) = remark("end", None, &format!("the client {}", exit.how));
        context["text"] = exit.how.as_str().into();
        self.moments.push(Moment { time, from, context, step: None, shown });
    }

    /// The steps of the tour that the client took, in order.
    pub fn steps(&self) -> IndexSet<&str> {
        self.moments.iter().filter_map(|moment| moment.step.as_deref()).collect()
    }

    /// The time from the first moment to the last.
    pub fn span(&self) -> Duration {
        let seconds = self
            .moments
            .first()
            .zip(self.moments.last())
            .map(|(first, last)| last.time - first.time);
        Duration::try_from_secs_f64(seconds.unwrap_or_default()).unwrap_or_default()
    }

    /// The first result of a request in `era`.
    pub fn first_result(&self, era: Era) -> Option<&Value> {
        let answered = self.moments.iter().filter(|it| it.era_of_request() == Some(era));
        answered.filter_map(|it| it.context["reply"].get("result")).next()
    }

    pub fn has_request_in(&self, era: Era) -> bool {
        self.moments.iter().any(|it| it.era_of_request() == Some(era))
    }

    /// What the client calls itself.
    pub fn client_info(&self) -> Option<&Value> {
        let params = self.moments.iter().map(|it| &it.context["request"]["params"]);
        params.filter_map(|it| it["_meta"].get(meta::CLIENT_INFO).or(it.get("clientInfo"))).next()
    }
}

impl Connection {
    fn take(&mut self, decoded: Decoded, exchange: Option<SeqNo>) -> Option<(Party, Value, Shown)> {
        let event = match decoded {
            Decoded::Sent { bytes, http, .. } => {
                let sent = Arc::new(Sent::in_revision(0, bytes, http, revision_of));
                let mut context = context_of(&sent);
                if sent.method() == Some("notifications/cancelled") && sent.http.is_none() {
                    let id = sent.params()["requestId"].to_string();
                    context["issued"] = self.requests.contains_key(&id).into();
                }
                let key = exchange.map(|it| it.to_string()).or(sent.id().map(Value::to_string));
                self.requests.extend(key.map(|key| (key, (sent.clone(), context.clone()))));
                return Some((Party::Client, context, Shown::Sent(sent)));
            }
            Decoded::Event(event) => event,
        };
        let request = exchange.and_then(|exchange| self.requests.get(&exchange.to_string()));
        Some(match event {
            Event::Head(seq, head) => {
                self.heads.insert(seq, head.clone());
                reply(request, Some(head), None)
            }
            Event::Received(seq, frame) => {
                let by_id = || self.requests.get(&frame.json["id"].to_string());
                let request = request.or_else(|| by_id().filter(|_| frame.is_answer()));
                reply(request, seq.and_then(|seq| self.heads.get(&seq).cloned()), Some(frame))
            }
            Event::Abandoned(_) => remark("abandon", request, "the client closed the response"),
            Event::InputClosed => {
                remark("close-input", None, "the client closed the server's input")
            }
            Event::Signalled => remark("signal", None, "the client ended the server with a signal"),
            Event::Exited(exit) => {
                let (_, mut context, shown) =
                    remark("exit", None, &format!("the server {}", exit.how));
                context["text"] = exit.how.into();
                (Party::Server, context, shown)
            }
            _ => return None,
        })
    }
}

/// Only its era matters here.
fn revision_of(json: &Value, _: Option<&HttpRequest>) -> Revision {
    let first = one_or_many(json).first().unwrap_or(json);
    let is_modern = names_version(first) || first["method"] == "server/discover";
    if is_modern && first["method"] != "initialize" { Revision::MODERN } else { Revision::LEGACY }
}

fn context_of(sent: &Sent) -> Value {
    let (text, era) = (String::from_utf8_lossy(&sent.bytes), Era::from(sent.revision));
    let mut context = json!({"event": "request", "text": text, "era": era});
    if !sent.json.is_null() {
        context["request"] = sent.json.clone();
    }
    if let Some(http) = &sent.http {
        let target = http.path.as_deref().unwrap_or("/mcp");
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let header = |(name, value): &(String, bytes::Bytes)| {
            (name.to_ascii_lowercase(), String::from_utf8_lossy(value).into_owned())
        };
        context["verb"] = http.verb.as_str().into();
        context["path"] = path.into();
        context["query"] = url::form_urlencoded::parse(query.as_bytes()).collect();
        context["headers"] = http.headers.iter().map(header).collect();
    }
    context
}

fn about(event: &str, request: Option<&Request>) -> Value {
    let mut context = request.map_or_else(|| json!({}), |(_, context)| context.clone());
    context["event"] = event.into();
    context
}

fn reply(
    request: Option<&Request>,
    head: Option<Arc<Head>>,
    frame: Option<Arc<Frame>>,
) -> (Party, Value, Shown) {
    let mut context = about("reply", request);
    if let Some(head) = &head {
        context["status"] = head.status.into();
        context["reply-headers"] = show_headers(&head.headers);
    }
    if let Some(frame) = &frame {
        let text = || String::from_utf8_lossy(&frame.bytes).into();
        context["reply"] = if frame.json.is_null() { text() } else { frame.json.clone() };
    }
    (Party::Server, context, Shown::Reply(request.map(|(sent, _)| sent.clone()), head, frame))
}

fn remark(event: &str, request: Option<&Request>, text: &str) -> (Party, Value, Shown) {
    (Party::Client, about(event, request), Shown::Remark(text.to_owned()))
}
