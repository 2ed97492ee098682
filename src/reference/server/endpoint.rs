//! The rules of Streamable HTTP: origins, tokens, sessions, statuses and streams.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use http::{Method, StatusCode};
use serde_json::{Value, json};
use url::Url;

use super::auth::{self, Principal};
use super::dispatch::Caller;
use super::{Outbox, Server, modern, parse, unguessable};
use crate::protocol::envelope::{self, is_id};
use crate::protocol::headers::{PROTOCOL_VERSION, SESSION_ID};
use crate::protocol::{Revision, code};
use crate::reference::wire::{Frame, Head, Http, Request, Sink};
use crate::reference::{Era, locked};

pub fn serve(server: &Arc<Server>, request: &Request, http: &Http, sink: Sink) {
    if let Some(frame) = gate(server, request, http) {
        return sink(frame);
    }
    let json = parse(&request.body);
    let message = json.as_ref().unwrap_or(&Value::Null);
    let mut session_id = server.session_id(request, message);
    let revision = server.revision_of(request, message);
    let opens = session_id.as_deref() == Some("") && message["method"] == "initialize";
    if opens {
        session_id = Some(unguessable());
    } else if let Some(id) = &session_id {
        if let Some((status, why)) = session_refusal(server, http, id) {
            let error = json!({"code": code::INVALID_REQUEST, "message": why});
            let refusal = envelope::error(message.get("id").filter(|id| is_id(id)), error);
            return sink(Frame::message(Some(Head::json(status)), refusal));
        }
        if http.verb != Method::POST {
            return manage_session(server, request, http, id, sink);
        }
    }
    let response = Response {
        sink: sink.clone(),
        revision,
        new_session: session_id.clone().filter(|_| opens),
        // Clients must take both kinds of answer, so one plain method uses the rarer.
        streamed: message["method"] == "resources/list",
        begun: AtomicBool::new(false),
    };
    let principal = Principal::of(request.token.as_deref());
    let caller = Caller { server, request, principal, session_id };
    if !caller.deliver(json, Arc::new(move |message| response.send(message))) {
        sink(bare(StatusCode::ACCEPTED));
    }
}

/// Whether a dual-era server should take this request for a legacy one.
pub fn is_legacy(http: &Http, json: &Value, has_session: bool) -> bool {
    let version = http
        .headers
        .get(PROTOCOL_VERSION)
        .map(|value| value.to_str().ok().and_then(legacy_revision));
    let (newer_header, modern_body) = (version == Some(None), modern::names_version(json));
    if http.verb != Method::POST {
        true
    } else if has_session || json["method"] == "initialize" {
        !(newer_header && modern_body)
    } else {
        !newer_header
            && !modern_body
            && (version.is_some()
                || http.headers.contains_key(SESSION_ID)
                || json.get("id").is_some())
    }
}

fn legacy_revision(date: &str) -> Option<Revision> {
    date.parse().ok().filter(|revision: &Revision| !revision.is_modern())
}

/// The response to a request that gets no further than the HTTP layer.
fn gate(server: &Server, request: &Request, http: &Http) -> Option<Frame> {
    if http.headers.get_all("origin").iter().any(|origin| !origin.to_str().is_ok_and(is_local)) {
        return Some(bare(StatusCode::FORBIDDEN));
    }
    if http.path != "/mcp" {
        return Some(match auth::metadata(http).filter(|_| server.demands_token) {
            Some(document) => Frame::message(Some(Head::json(StatusCode::OK)), document),
            None => bare(StatusCode::NOT_FOUND),
        });
    }
    if let Some(head) =
        auth::challenge(request.token.as_deref(), http).filter(|_| server.demands_token)
    {
        return Some(Frame::bytes(Some(head), ""));
    }
    let verbs: &[&str] =
        if server.era == Era::Modern { &["POST"] } else { &["GET", "POST", "DELETE"] };
    let head = Head::empty(StatusCode::METHOD_NOT_ALLOWED).with("allow", &verbs.join(", "));
    (!verbs.contains(&http.verb.as_str())).then(|| Frame::bytes(Some(head), ""))
}

fn is_local(origin: &str) -> bool {
    Url::parse(origin)
        .is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
}

fn session_refusal(server: &Server, http: &Http, id: &str) -> Option<(StatusCode, &'static str)> {
    if id.is_empty() {
        Some((StatusCode::BAD_REQUEST, "Send `initialize` first, then its session id."))
    } else if server.session(id).is_none() {
        Some((StatusCode::NOT_FOUND, "No such session."))
    } else if http.headers.contains_key(PROTOCOL_VERSION)
        && http.header(PROTOCOL_VERSION).and_then(legacy_revision).is_none()
    {
        Some((StatusCode::BAD_REQUEST, "A session cannot use that protocol version."))
    } else {
        None
    }
}

/// GET opens the stream of change notices, and DELETE ends the session.
fn manage_session(server: &Server, request: &Request, http: &Http, id: &str, sink: Sink) {
    let Some(session) = server.session(id) else { return };
    if http.verb == Method::DELETE {
        locked(&server.sessions).shift_remove(id);
        session.end();
        return sink(bare(StatusCode::OK));
    }
    sink(Frame::bytes(Some(Head::default().into_stream()), ": open\n\n"));
    let out: Outbox = Arc::new(move |message| sink(Frame::message(None, message)));
    session.forward_changes(server, out, request.disconnected.child_token());
}

fn bare(status: StatusCode) -> Frame {
    Frame::bytes(Some(Head::empty(status)), "")
}

/// The head of a response whose first message is `message`.
pub fn head_of(message: &Value, revision: Revision) -> Head {
    if message.get("method").is_some() {
        return Head::default().into_stream();
    }
    Head::json(match message["error"]["code"].as_i64() {
        None | Some(code::INTERNAL_ERROR) => StatusCode::OK,
        Some(code::PARSE_ERROR | code::INVALID_REQUEST) => StatusCode::BAD_REQUEST,
        Some(_) if !revision.is_modern() => StatusCode::OK,
        Some(code::METHOD_NOT_FOUND) => StatusCode::NOT_FOUND,
        Some(_) => StatusCode::BAD_REQUEST,
    })
}

/// The response to one POST.
struct Response {
    sink: Sink,
    revision: Revision,
    new_session: Option<String>,
    streamed: bool,
    begun: AtomicBool,
}

impl Response {
    fn send(&self, message: Value) {
        let mut head = (!self.begun.swap(true, Ordering::Relaxed)).then(|| self.head(&message));
        // Only this revision asks that a stream begin with an empty event that has an id.
        if let Some(head) =
            head.take_if(|head| head.stream && self.revision == Revision::V2025_11_25)
        {
            (self.sink)(Frame::bytes(Some(head), format!("id: {}\ndata:\n\n", unguessable())));
        }
        (self.sink)(Frame::message(head, message));
    }

    fn head(&self, first: &Value) -> Head {
        let head = head_of(first, self.revision);
        match (first.get("result"), &self.new_session) {
            (Some(_), Some(id)) => head.with(SESSION_ID, id),
            (Some(_), None) if self.streamed => head.into_stream(),
            _ => head,
        }
    }
}
