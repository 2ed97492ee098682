//! The rules of Streamable HTTP: origins, tokens, sessions, statuses and streams.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use http::Method;
use serde_json::{Value, json};
use url::Url;

use super::auth::{self, Principal};
use super::dispatch::Caller;
use super::{SendMessage, Server, modern};
use crate::mock::parse::parse;
use crate::mock::wire::{Handler, Http, Request, Sink, head_of};
use crate::mock::{locked, random_id};
use crate::protocol::envelope::{self, is_id};
use crate::protocol::era::Era;
use crate::protocol::headers::{PROTOCOL_VERSION, SESSION_ID};
use crate::protocol::{Revision, code};
use crate::trace::{Frame, Head};

pub fn serve(server: &Arc<Server>, request: &Request, http: &Http, sink: Sink) {
    if let Some((head, body)) = http_response(server, request, http) {
        return sink(Some(head), body);
    }
    let json = parse(&request.body);
    let message = json.as_ref().unwrap_or(&Value::Null);
    let mut session_id = server.session_id(request, message);
    let revision = server.revision_of(request, message);
    let opens = session_id.as_deref() == Some("") && message["method"] == "initialize";
    if opens {
        session_id = Some(random_id());
    } else if let Some(id) = &session_id {
        if let Some((status, why)) = session_refusal(server, http, id) {
            let error = json!({"code": code::INVALID_REQUEST, "message": why});
            let refusal = envelope::error(message.get("id").filter(|id| is_id(id)), error);
            return sink(Some(Head::json(status)), Frame::message(refusal));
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
        sink(Some(Head::empty(202)), Frame::default());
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
fn http_response(server: &Server, request: &Request, http: &Http) -> Option<(Head, Frame)> {
    let verbs: &[&str] =
        if server.era == Era::Modern { &["POST"] } else { &["GET", "POST", "DELETE"] };
    let mut origins = http.headers.get_all("origin").iter();
    let head = if origins.any(|origin| !origin.to_str().is_ok_and(is_local)) {
        Head::empty(403)
    } else if let Some(document) = auth::metadata(http).filter(|_| server.demands_token) {
        return Some((Head::json(200), Frame::message(document)));
    } else if http.path != "/mcp" {
        Head::empty(404)
    } else if server.demands_token
        && let Some(head) = auth::challenge(request.token.as_deref(), http)
    {
        head
    } else if !verbs.contains(&http.verb.as_str()) {
        Head::empty(405).with("allow", &verbs.join(", "))
    } else {
        return None;
    };
    Some((head, Frame::default()))
}

fn is_local(origin: &str) -> bool {
    Url::parse(origin)
        .is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
}

fn session_refusal(server: &Server, http: &Http, id: &str) -> Option<(u16, &'static str)> {
    if id.is_empty() {
        Some((400, "Send `initialize` first, then its session id."))
    } else if server.session(id).is_none() {
        Some((404, "No such session."))
    } else if http.headers.contains_key(PROTOCOL_VERSION)
        && http.header(PROTOCOL_VERSION).and_then(legacy_revision).is_none()
    {
        Some((400, "A session cannot use that protocol version."))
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
        return sink(Some(Head::empty(200)), Frame::default());
    }
    sink(Some(Head::empty(200).into_stream()), Frame::raw(": open\n\n"));
    let out: SendMessage = Arc::new(move |message| sink(None, Frame::message(message)));
    session.forward_changes(server, out, request.disconnected.child_token());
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
            head.take_if(|head| head.is_chunked() && self.revision == Revision::V2025_11_25)
        {
            (self.sink)(Some(head), Frame::raw(format!("id: {}\ndata:\n\n", random_id())));
        }
        (self.sink)(head, Frame::message(message));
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
