//! What passes between a transport and whatever answers it: the server, or a fault around it.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::header::TRANSFER_ENCODING;
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::protocol::{Revision, code};
use crate::trace::{Frame, Head, HttpRequest, Reading};

/// The status with which a hosted handler has the connection closed, with no response.
pub const BREAK_CONNECTION: u16 = 444;

/// One line of stdin, or one HTTP request.
#[derive(Default)]
pub struct Request {
    pub body: Vec<u8>,
    /// Whether the body arrived in pieces that were cut inside a character.
    pub torn: bool,
    /// The bearer token, or `API_TOKEN`.
    pub token: Option<String>,
    pub http: Option<Http>,
    /// Fires when an HTTP client stops listening for the answer.
    pub disconnected: CancellationToken,
}

#[derive(Default)]
pub struct Http {
    pub verb: Method,
    pub path: String,
    /// Without its `?`.
    pub query: String,
    /// The port of ours that it came to.
    pub port: u16,
    pub headers: HeaderMap,
    /// Tells one TCP connection from another.
    pub connection: u16,
}

impl Request {
    /// Adds the next piece of the body.
    pub fn extend(&mut self, piece: &[u8]) {
        self.torn |= matches!(piece.first(), Some(0x80..=0xBF));
        self.body.extend_from_slice(piece);
    }
}

impl Http {
    /// The value of a header, if it is there and is ASCII.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// As a trace holds it, without the headers `left_out`.
    pub fn to_traced(&self, left_out: &[HeaderName]) -> HttpRequest {
        let kept = self.headers.iter().filter(|(name, _)| !left_out.contains(name));
        HttpRequest {
            verb: self.verb.clone(),
            path: Some(self.path.clone()).filter(|path| path != "/mcp"),
            headers: kept
                .map(|(name, it)| (name.to_string(), it.as_bytes().to_vec().into()))
                .collect(),
        }
    }
}

impl Head {
    pub fn empty(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn json(status: u16) -> Self {
        Self::empty(status).with("content-type", "application/json")
    }

    pub fn into_stream(self) -> Self {
        self.with("content-type", "text/event-stream")
            .with("x-accel-buffering", "no")
            .with(TRANSFER_ENCODING.as_str(), "chunked")
    }

    /// Sets a header, unless `value` cannot be one.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            self.headers.insert(name, value);
        }
        self
    }

    /// Whether we write the body as events. The content type cannot tell: a fault may change it.
    pub fn is_chunked(&self) -> bool {
        self.headers.contains_key(TRANSFER_ENCODING)
    }
}

/// The head of a response whose first message is `message`.
pub fn head_of(message: &Value, revision: Revision) -> Head {
    if message.get("method").is_some() {
        return Head::empty(200).into_stream();
    }
    Head::json(match message["error"]["code"].as_i64() {
        None | Some(code::INTERNAL_ERROR) => 200,
        Some(code::PARSE_ERROR | code::INVALID_REQUEST) => 400,
        Some(_) if !revision.is_modern() => 200,
        Some(code::METHOD_NOT_FOUND) => 404,
        Some(_) => 400,
    })
}

impl Frame {
    pub fn message(json: Value) -> Self {
        Self { json, reading: Reading::Json, ..Self::default() }
    }

    /// Bytes that are written as they are, with no delimiter added.
    pub fn raw(bytes: impl Into<Bytes>) -> Self {
        Self { bytes: bytes.into(), ..Self::default() }
    }

    pub fn into_message(self) -> Option<Value> {
        (self.reading == Reading::Json).then_some(self.json)
    }
}

/// What marks the end of a message.
#[derive(Clone, Copy)]
pub enum Delimiter {
    Line,
    Body,
    Event,
}

impl Delimiter {
    pub fn of(head: &Head) -> Self {
        if head.is_chunked() { Self::Event } else { Self::Body }
    }

    pub fn wrap(self, text: &str) -> Vec<u8> {
        match self {
            Self::Line => format!("{text}\n"),
            Self::Body => text.to_owned(),
            Self::Event => format!("data: {}\n\n", text.replace('\n', "\ndata: ")),
        }
        .into_bytes()
    }

    pub fn encode(self, frame: Frame) -> Bytes {
        match frame.reading {
            Reading::Json => self.wrap(&frame.json.to_string()).into(),
            _ => frame.bytes,
        }
    }
}

/// Gives a peer time to read by itself a write that ends in mid-line.
pub async fn pause_after(written: &[u8]) {
    if written.last().is_some_and(|last| *last != b'\n') {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
}

/// Takes the output caused by one request. An HTTP response has its head with its first frame, and
/// ends when the last clone is dropped.
pub type Sink = Arc<dyn Fn(Option<Head>, Frame) + Send + Sync>;

/// What the process of a server can do besides answering.
pub trait Process: Send + Sync {
    /// Writes a line to its standard error.
    fn log(&self, line: &str);

    fn exit(&self, status: i32);
}

/// This very process.
pub struct OwnProcess;

impl Process for OwnProcess {
    fn log(&self, line: &str) {
        eprintln!("{line}");
    }

    fn exit(&self, status: i32) {
        std::process::exit(status);
    }
}

/// Whatever answers a transport.
pub trait Handler: Send + Sync {
    /// Runs once, before the first line of stdin is read.
    fn start(self: Arc<Self>, _stdout: Sink) {}

    /// Answers before it returns if it can, so that answers keep the order of their requests.
    fn receive(self: Arc<Self>, request: Request, sink: Sink);

    /// Runs at the end of stdin; the process exits when it is done.
    fn finish(self: Arc<Self>, stdout: Sink) -> BoxFuture<'static, ()>;

    /// The revision by whose rules `request`, which holds `json`, would be answered.
    fn revision_of(&self, request: &Request, json: &Value) -> Revision;

    /// `result` with the members that this handler adds to every result in `revision`.
    /// By default, those that the reference server adds.
    fn complete(&self, result: Value, revision: Revision) -> Value {
        super::server::complete(result, revision)
    }
}
