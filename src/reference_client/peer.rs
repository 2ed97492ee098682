//! The built-in client's messages: one request from its headers to its answer.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use http::Method;
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::task::spawn_local;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::fault::{ClientFault, Switch};
use super::inputs;
use crate::mock::{Handler, Http, Request, Sink, parse};
use crate::protocol::json::{one_or_many, same};
use crate::protocol::{Revision, envelope, headers, meta, sse};
use crate::trace::{Frame, Head, MAX_MESSAGE_BYTES};

const MAX_RESUMPTIONS: usize = 3;
const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";

pub type Headers = Vec<(String, String)>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the server answered with the error {0}")]
    Error(Value),
    #[error("the server answered with status {0}")]
    Status(u16),
    #[error("the server has ended the session")]
    SessionEnded,
    #[error("the connection ended before the answer")]
    Lost,
    #[error("the server did not answer in time")]
    TimedOut,
    #[error("{0}")]
    Unusable(&'static str),
}

pub struct Peer {
    link: Arc<dyn Handler>,
    pub is_http: bool,
    pub fault: Arc<ClientFault>,
    pub timeout: Duration,
    /// `None` during the handshake.
    pub revision: Cell<Option<Revision>>,
    pub session: RefCell<Option<String>>,
    /// On the old transport with two endpoints: where to post, and the stream of all answers.
    old_path: RefCell<String>,
    old_stream: Cell<Option<Replies>>,
    last_id: Cell<u64>,
}

/// What comes back for one message. Dropping it closes an HTTP response.
pub struct Replies {
    frames: UnboundedReceiver<(Option<Head>, Frame)>,
    head: Option<Head>,
    parser: sse::Parser,
    messages: VecDeque<Value>,
    last_event: Option<String>,
    retry: Duration,
    _open: DropGuard,
}

impl Replies {
    fn new() -> (Self, Sink, CancellationToken) {
        let ((sender, frames), closed) = (mpsc::unbounded_channel(), CancellationToken::new());
        let (parser, _open) = (sse::Parser::new(MAX_MESSAGE_BYTES), closed.clone().drop_guard());
        let (head, messages, last_event, retry) = Default::default();
        let sink: Sink = Arc::new(move |head, frame| drop(sender.send((head, frame))));
        (Self { frames, head, parser, messages, last_event, retry, _open }, sink, closed)
    }

    async fn next(&mut self) -> Option<Value> {
        while self.messages.is_empty() {
            let (head, frame) = self.frames.recv().await?;
            self.head = head.or(self.head.take());
            let mut bodies = vec![frame.bytes.to_vec()];
            if self.head.as_ref().is_some_and(Head::is_chunked) {
                let events = self.parser.push(&bodies.remove(0)).ok()?;
                for event in events {
                    self.last_event = event.id.or(self.last_event.take());
                    self.retry = event.retry.map_or(self.retry, Duration::from_millis);
                    bodies.push(event.data);
                }
            }
            let batches = bodies.iter().filter_map(|body| parse(body));
            self.messages.extend(batches.flat_map(|batch| one_or_many(&batch).to_vec()));
        }
        self.messages.pop_front()
    }
}

impl Peer {
    pub fn new(
        link: Arc<dyn Handler>,
        is_http: bool,
        fault: Arc<ClientFault>,
        timeout: Duration,
    ) -> Self {
        let timeout = if fault.has(Switch::NoTimeout) { Duration::from_hours(1) } else { timeout };
        let (revision, session, old_path, old_stream, last_id) = Default::default();
        Self { link, is_http, fault, timeout, revision, session, old_path, old_stream, last_id }
    }

    pub fn is_modern(&self) -> bool {
        self.revision.get().is_some_and(Revision::is_modern)
    }

    /// Starts to read what a stdio server sends unasked.
    pub fn open(self: &Rc<Self>) {
        let (replies, sink, _) = Replies::new();
        self.link.clone().start(sink);
        self.attend(replies);
    }

    /// Answers the requests among `replies`, in the background.
    pub fn attend(self: &Rc<Self>, mut replies: Replies) {
        let peer = self.clone();
        spawn_local(async move { peer.answer_to(&Value::Null, &mut replies).await });
    }

    /// Returns whether the server has announced where to post, as it does on the old transport.
    pub async fn try_old_transport(&self) -> bool {
        let mut stream = self.send(Method::GET, None, Headers::new());
        let first = timeout(self.timeout, stream.next()).await.ok().flatten().unwrap_or_default();
        let Some(path) = first["endpoint"].as_str() else { return false };
        self.old_path.replace(path.to_owned());
        self.old_stream.set(Some(stream));
        true
    }

    pub async fn close(&self) {
        if self.session.borrow().is_some() {
            self.deliver(Method::DELETE, None).await;
        }
        self.link.clone().finish(Replies::new().1).await;
    }

    pub fn send(&self, verb: Method, message: Option<&Value>, extra: Headers) -> Replies {
        let (replies, sink, disconnected) = Replies::new();
        let http = self.is_http.then(|| {
            let all = self.headers(message).into_iter().chain(extra);
            let headers =
                all.fold(Head::default(), |head, (name, value)| head.with(&name, &value)).headers;
            Http { verb, headers, path: self.old_path.borrow().clone(), ..Http::default() }
        });
        let body = message.map(Value::to_string).unwrap_or_default().into_bytes();
        self.link.clone().receive(Request { body, http, disconnected, ..Request::default() }, sink);
        replies
    }

    fn headers(&self, message: Option<&Value>) -> Headers {
        let method = message.and_then(|it| it["method"].as_str()).filter(|_| self.is_modern());
        let name =
            method.zip(message).and_then(|(method, it)| headers::name_of(method, &it["params"]));
        let all = [
            ("accept", Some("application/json, text/event-stream".to_owned())),
            ("content-type", message.map(|_| "application/json".to_owned())),
            (headers::PROTOCOL_VERSION, self.revision.get().map(|it| it.to_string())),
            (headers::SESSION_ID, self.session.borrow().clone()),
            (headers::METHOD, method.map(str::to_owned)),
            (headers::NAME, name.map(headers::encode)),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    /// Sends what gets no answer. On HTTP, it waits until the server has taken it.
    async fn deliver(&self, verb: Method, message: Option<&Value>) {
        let mut replies = self.send(verb, message, Headers::new());
        if self.is_http {
            timeout(self.timeout, replies.next()).await.ok();
        }
    }

    pub async fn notify(&self, method: &str, params: Value) {
        self.deliver(Method::POST, Some(&envelope::notification(method, params))).await;
    }

    pub fn compose(&self, method: &str, mut params: Value) -> Value {
        self.last_id.update(|id| id + 1);
        let id = self.last_id.get();
        if method != "initialize" {
            params["_meta"] = json!({meta::PROGRESS_TOKEN: id});
        }
        if self.is_modern() {
            params["_meta"][meta::PROTOCOL_VERSION] = json!(self.revision.get());
            params["_meta"][meta::CLIENT_CAPABILITIES] = inputs::capabilities(true);
            params["_meta"][meta::CLIENT_INFO] = inputs::identity();
            params["_meta"][meta::LOG_LEVEL] = "info".into();
        }
        json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
    }

    /// The result, of whatever type. A request that takes too long is cancelled.
    pub async fn request(
        &self,
        method: &str,
        params: Value,
        extra: Headers,
    ) -> Result<Value, Failure> {
        let request = self.compose(method, params);
        let mut replies = self.send(Method::POST, Some(&request), extra);
        let mut old_stream = self.old_stream.take();
        let outcome = self.outcome(&request, old_stream.as_mut().unwrap_or(&mut replies));
        let outcome = timeout(self.timeout, outcome).await;
        self.old_stream.set(old_stream);
        if let Ok(outcome) = outcome {
            return outcome;
        }
        let keeps_open = self.fault.has(Switch::KeepsResponseOpen);
        let opens = ["initialize", "server/discover"].contains(&method)
            && !self.fault.has(Switch::CancelsInitialize);
        if !opens && (keeps_open || !(self.is_http && self.is_modern())) {
            self.notify("notifications/cancelled", json!({"requestId": request["id"]})).await;
        }
        if keeps_open {
            std::mem::forget(replies);
        }
        Err(Failure::TimedOut)
    }

    async fn outcome(&self, request: &Value, replies: &mut Replies) -> Result<Value, Failure> {
        let mut answer = self.answer_to(&request["id"], replies).await;
        let (status, session) = replies
            .head
            .as_ref()
            .map_or((200, None), |it| (it.status, it.header(headers::SESSION_ID)));
        if status == 404 && self.session.take().is_some() {
            return Err(Failure::SessionEnded);
        } else if request["method"] == "initialize" {
            self.session.replace(session);
        }
        for _ in 0..MAX_RESUMPTIONS {
            let Some(last_event) =
                replies.last_event.take().filter(|_| answer.is_none() && !self.is_modern())
            else {
                break;
            };
            sleep(replies.retry).await;
            *replies = self.send(Method::GET, None, vec![("last-event-id".to_owned(), last_event)]);
            answer = self.answer_to(&request["id"], replies).await;
        }
        match answer {
            Some(answer) if answer["error"].is_object() => {
                Err(Failure::Error(answer["error"].clone()))
            }
            Some(mut answer) if answer["result"].is_object() => Ok(answer["result"].take()),
            Some(_) => Err(Failure::Unusable("an answer has neither a result nor an error")),
            None if status >= 400 => Err(Failure::Status(status)),
            None => Err(Failure::Lost),
        }
    }

    /// Serves the server's own requests until the answer with this id comes.
    pub async fn answer_to(&self, id: &Value, replies: &mut Replies) -> Option<Value> {
        loop {
            let message = replies.next().await?;
            let is_refusal =
                message["id"].is_null() && replies.head.as_ref().is_some_and(|it| !it.is_success());
            match (message.get("method"), message.get("id")) {
                (Some(_), Some(own)) if !self.is_modern() => {
                    if let Some(token) = message["params"]["_meta"].get(meta::PROGRESS_TOKEN) {
                        self.notify(
                            "notifications/progress",
                            json!({"progressToken": token, "progress": 1}),
                        )
                        .await;
                    }
                    let response = match inputs::answer(&message, &inputs::capabilities(false)) {
                        Ok(mut result) => {
                            if let Some(task) = message["params"]["_meta"].get(RELATED_TASK) {
                                result["_meta"] = json!({RELATED_TASK: task});
                            }
                            envelope::result(own, result)
                        }
                        Err(error) => envelope::error(Some(own), error),
                    };
                    self.deliver(Method::POST, Some(&response)).await;
                }
                (None, _) if is_refusal => return message["error"].is_object().then_some(message),
                (None, Some(own)) if same(own, id) && !id.is_null() => return Some(message),
                _ => {}
            }
        }
    }
}
