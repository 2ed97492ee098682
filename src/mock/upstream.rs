//! The server behind a gateway: it follows a script, and keeps what reaches it for the checks.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use http::HeaderMap;
use http::header::{CONTENT_LENGTH, HOST};
use indexmap::IndexSet;
use serde_json::Value;

use super::locked;
use super::server::{Change, Reply, Script, Server, probes};
use super::wire::{BREAK_CONNECTION, Handler, Process, Request, Sink};
use crate::protocol::Revision;
use crate::protocol::era::Era;
use crate::secrets::{Collector, Secrets, names_credential};
use crate::trace::{Exchange, Frame, Head, HeaderFlaw, Sent, SessionHeaders};

/// A gateway that floods its server must not exhaust our memory.
const MAX_ARRIVALS: usize = 20_000;
const CHANGES: &str = "Changes to this list so far: ";

#[derive(Default)]
pub struct Upstream {
    pub script: Arc<Script>,
    era: Era,
    /// If not, it is the reference server with the probe tools, and nothing more.
    is_watched: bool,
    /// Whether it lists all the tools of the reference server.
    has_fixtures: bool,
    arrivals: Mutex<Vec<Arrival>>,
    /// Each distinct set of credentials that has been presented.
    credentials: Mutex<IndexSet<Vec<(String, String)>>>,
    instances: AtomicUsize,
    tool_changes: AtomicUsize,
    /// The lifetime of the list of tools, if it is not the usual one.
    tools_ttl: Mutex<Option<i64>>,
}

/// One message from the gateway, and what the server said to it.
#[derive(Clone)]
pub struct Arrival {
    /// Credentials in it are replaced by their number.
    pub exchange: Exchange,
    /// As they came.
    pub headers: HeaderMap,
    /// Tells one stdio process from another.
    pub instance: usize,
    /// The same for all that came with the same credentials, or with none.
    pub caller: usize,
}

impl Upstream {
    /// Before a token of the reference server, so that no gateway has the same one for itself.
    pub const TOKEN_PREFIX: &str = "conform-";

    pub fn new(era: Era, is_watched: bool, has_fixtures: bool) -> Arc<Self> {
        Arc::new(Self { era, is_watched, has_fixtures, ..Self::default() })
    }

    /// A server for one stdio process, or for the HTTP port.
    pub fn instance(self: &Arc<Self>, process: Arc<dyn Process>) -> Arc<dyn Handler> {
        let server = self.script.attach(Server::new(self.era, false), self.has_fixtures);
        if !self.is_watched {
            return server;
        }
        let number = self.instances.fetch_add(1, Ordering::Relaxed);
        Arc::new(Instance { upstream: self.clone(), server, process, number })
    }

    pub fn arrival_count(&self) -> usize {
        locked(&self.arrivals).len()
    }

    /// Those that pass `test`, among all but the first `since`.
    pub fn arrivals(&self, since: usize, test: impl Fn(&Sent) -> bool) -> Vec<Arrival> {
        let arrivals = locked(&self.arrivals);
        arrivals.iter().skip(since).filter(|it| test(&it.exchange.sent)).cloned().collect()
    }

    /// The names and values of the credentials of `caller`.
    pub fn credentials_of(&self, caller: usize) -> Vec<(String, String)> {
        locked(&self.credentials).get_index(caller).cloned().unwrap_or_default()
    }

    /// Every credential that the gateway has presented, but for those that we made up.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = Collector::default();
        let credentials = locked(&self.credentials);
        let real = credentials.iter().flatten().filter(|(_, it)| !it.contains(Self::TOKEN_PREFIX));
        real.for_each(|(name, value)| secrets.setting(name, value));
        secrets.finish()
    }

    /// What the list of tools says if it was made for `caller`.
    pub fn stamp(caller: usize) -> String {
        format!("Listed for credentials {caller}.")
    }

    /// Makes the list of tools differ from all before, since a gateway may compare them.
    pub fn change_tools(&self) {
        self.change_tools_silently();
        self.script.announce(&Change::List("tools"));
    }

    /// Returns how many changes there have been.
    pub fn change_tools_silently(&self) -> usize {
        self.tool_changes.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// How many changes there had been when the list of tools in `text` was made.
    pub fn changes_in(text: &str) -> Option<usize> {
        text.split_once(CHANGES)?.1.split_once('.')?.0.parse().ok()
    }

    pub fn set_tools_ttl(&self, ttl_ms: Option<i64>) {
        *locked(&self.tools_ttl) = ttl_ms;
    }

    fn stamp_tools(&self, message: &mut Value, caller: usize) {
        let is_list = message["result"]["tools"].is_array();
        let ttl = message.pointer_mut("/result/ttlMs").filter(|_| is_list);
        if let Some((ttl, given)) = ttl.zip(*locked(&self.tools_ttl)) {
            *ttl = given.into();
        }
        let first = message.pointer_mut("/result/tools/0").filter(|it| it["name"] == probes::PLAIN);
        if let Some(Value::String(text)) = first.map(|tool| &mut tool["description"]) {
            let changes = self.tool_changes.load(Ordering::Relaxed);
            *text = format!("{text} {} {CHANGES}{changes}.", Self::stamp(caller));
        }
    }
}

struct Instance {
    upstream: Arc<Upstream>,
    server: Arc<Server>,
    process: Arc<dyn Process>,
    number: usize,
}

impl Instance {
    /// Returns the place of the arrival, unless there is no room for it, and its caller.
    fn keep(&self, request: &Request) -> (Option<usize>, usize) {
        let headers = request.http.as_ref().map(|http| http.headers.clone()).unwrap_or_default();
        let text = |value: &http::HeaderValue| String::from_utf8_lossy(value.as_bytes()).into();
        let secret = headers.iter().filter(|(name, _)| names_credential(name.as_str()));
        let mut secret: Vec<_> = secret.map(|(name, it)| (name.to_string(), text(it))).collect();
        let variable = request.token.clone().filter(|_| request.http.is_none());
        secret.extend(variable.map(|token| ("API_TOKEN".to_owned(), token)));
        secret.sort();
        let (caller, _) = locked(&self.upstream.credentials).insert_full(secret);
        let mut http = request.http.as_ref().map(|http| http.to_traced(&[HOST, CONTENT_LENGTH]));
        let shown = http.iter_mut().flat_map(|http| &mut http.headers);
        for (_, value) in shown.filter(|(name, _)| names_credential(name)) {
            *value = format!("(credentials {caller})").into();
        }
        let revision = |json: &Value, _: Option<&_>| self.server.revision_of(request, json);
        let sent = Sent::in_revision(0, request.body.clone().into(), http, revision);
        let mut sent = sent.with_headers_checked(&SessionHeaders::default());
        // The names have lost their spelling by now.
        sent.header_flaws.retain(|flaw| !matches!(flaw, HeaderFlaw::Unusual(_)));
        let exchange = Exchange::new(sent.into());
        let mut arrivals = locked(&self.upstream.arrivals);
        let place = Some(arrivals.len()).filter(|place| *place < MAX_ARRIVALS);
        arrivals.extend(place.map(|_| Arrival {
            exchange,
            headers,
            instance: self.number,
            caller,
        }));
        (place, caller)
    }
}

impl Handler for Instance {
    fn receive(self: Arc<Self>, mut request: Request, out: Sink) {
        let (place, caller) = self.keep(&request);
        request.token = request.token.map(|token| token.replacen(Upstream::TOKEN_PREFIX, "", 1));
        let upstream = self.upstream.clone();
        let sink: Sink = Arc::new(move |mut head, mut frame| {
            upstream.stamp_tools(&mut frame.json, caller);
            // An application's own error is no refusal of the HTTP request.
            if frame.json["error"]["code"].as_i64() > Some(0) {
                head.iter_mut().for_each(|head| head.status = 200);
            }
            if let Some(place) = place {
                let exchange = &mut locked(&upstream.arrivals)[place].exchange;
                let sent = head.as_ref().filter(|head| head.status != BREAK_CONNECTION);
                exchange.head = exchange.head.take().or(sent.cloned().map(Arc::new));
                if frame.is_message() {
                    exchange.record(Frame::message(frame.json.clone()).into());
                }
            }
            out(head, frame);
        });
        let script = &self.upstream.script;
        match script.planned_for(&String::from_utf8_lossy(&request.body)) {
            Some((_, Reply::Refuse(status, challenge))) if request.http.is_some() => {
                let with = |head: Head, challenge| head.with("www-authenticate", challenge);
                sink(Some(challenge.into_iter().fold(Head::empty(status), with)), Frame::default());
            }
            Some((_, Reply::Die)) if request.http.is_none() => self.process.exit(1),
            Some((_, Reply::Die)) => sink(Some(Head::empty(BREAK_CONNECTION)), Frame::default()),
            _ => self.server.clone().receive(request, sink),
        }
        script.activity.send_replace(());
    }

    fn finish(self: Arc<Self>, stdout: Sink) -> BoxFuture<'static, ()> {
        self.server.clone().finish(stdout)
    }

    fn revision_of(&self, request: &Request, json: &Value) -> Revision {
        self.server.revision_of(request, json)
    }
}
