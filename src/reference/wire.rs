//! What passes between a transport and whatever answers it: the server, or a fault around it.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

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

pub struct Http {
    pub verb: Method,
    pub path: String,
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
}

/// How an HTTP response begins.
#[derive(Clone, Default)]
pub struct Head {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Whether the body is a series of events, and not a single payload.
    pub stream: bool,
}

impl Head {
    pub fn empty(status: StatusCode) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn json(status: StatusCode) -> Self {
        Self::empty(status).with(header::CONTENT_TYPE.as_str(), "application/json")
    }

    pub fn into_stream(self) -> Self {
        Self { stream: true, ..self }
            .with(header::CONTENT_TYPE.as_str(), "text/event-stream")
            .with("x-accel-buffering", "no")
    }

    /// Sets a header, unless `value` cannot be one.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            self.headers.insert(name, value);
        }
        self
    }
}

/// One piece of output. On HTTP the first of each response has the head.
pub struct Frame {
    pub head: Option<Head>,
    pub payload: Payload,
}

pub enum Payload {
    Message(Value),
    /// Written as it is, with no framing added.
    Bytes(Vec<u8>),
}

impl Frame {
    pub fn message(head: Option<Head>, message: Value) -> Self {
        Self { head, payload: Payload::Message(message) }
    }

    pub fn bytes(head: Option<Head>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { head, payload: Payload::Bytes(bytes.into()) }
    }
}

/// What marks the end of a message.
#[derive(Clone, Copy)]
pub enum Framing {
    Line,
    Body,
    Event,
}

impl Framing {
    pub fn of(head: &Head) -> Self {
        if head.stream { Self::Event } else { Self::Body }
    }

    pub fn wrap(self, text: &str) -> Vec<u8> {
        match self {
            Self::Line => format!("{text}\n"),
            Self::Body => text.to_owned(),
            Self::Event => format!("data: {}\n\n", text.replace('\n', "\ndata: ")),
        }
        .into_bytes()
    }

    pub fn encode(self, payload: Payload) -> Vec<u8> {
        match payload {
            Payload::Message(message) => self.wrap(&message.to_string()),
            Payload::Bytes(bytes) => bytes,
        }
    }
}

/// Takes the output caused by one request. An HTTP response ends when the last clone is dropped.
pub type Sink = Arc<dyn Fn(Frame) + Send + Sync>;

/// Whatever answers a transport.
pub trait Service: Send + Sync {
    /// Runs once, before the first line of stdin is read.
    fn start(self: Arc<Self>, _stdout: Sink) {}

    /// Answers before it returns if it can, so that answers keep the order of their requests.
    fn receive(self: Arc<Self>, request: Request, sink: Sink);

    /// Runs at the end of stdin; the process exits when it is done.
    fn finish(self: Arc<Self>, stdout: Sink) -> BoxFuture<'static, ()>;
}
