//! One entry of a HAR file: a request and its response.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use url::Url;

use crate::jobs::judge::excerpt::Place;
use crate::jobs::judge::log::is_clients_method;
use crate::protocol::{headers, json, sse};
use crate::trace::{Frame, MAX_MESSAGE_BYTES, Reading};

/// The parts of `timings` that pass before a response begins.
const BEFORE_RESPONSE: [&str; 5] = ["blocked", "dns", "connect", "send", "wait"];

pub struct HarExchange {
    pub place: Place,
    pub url: Url,
    pub verb: String,
    /// Seconds since 1970; 0 if the file does not tell.
    pub started: f64,
    pub responded: f64,
    /// 0 if no response came.
    pub status: u16,
    pub request: HttpMessage,
    pub response: HttpMessage,
}

pub struct HttpMessage {
    pub headers: Vec<(String, String)>,
    /// `None` if the file lacks it, or has only its start.
    pub body: Option<Vec<u8>>,
}

impl HarExchange {
    /// `None` for what cannot be MCP's traffic.
    pub fn new(entry: &Value, place: Place) -> Option<Self> {
        let (request, response) = (&entry["request"], &entry["response"]);
        let verb = request["method"].as_str()?.to_ascii_uppercase();
        let status = response["status"].as_u64().and_then(|it| it.try_into().ok()).unwrap_or(0);
        let started = entry["startedDateTime"].as_str().map(chrono::DateTime::parse_from_rfc3339);
        let started = started.and_then(Result::ok).map(|it| it.timestamp_micros() as f64 / 1e6);
        let waits = BEFORE_RESPONSE.iter().filter_map(|part| entry["timings"][part].as_f64());
        let waited = waits.filter(|millis| *millis > 0.0).sum::<f64>() / 1e3;
        let (sent, content) = (&request["postData"], &response["content"]);
        let exchange = Self {
            place,
            url: request["url"].as_str()?.parse().ok()?,
            started: started.unwrap_or_default(),
            responded: started.map(|started| started + waited).unwrap_or_default(),
            status,
            request: HttpMessage::new(request, sent, &request["bodySize"], verb != "POST"),
            response: HttpMessage::new(
                response,
                content,
                &content["size"],
                matches!(status, 202 | 204),
            ),
            verb,
        };
        // A browser also asks an endpoint for a page, and for leave to call it.
        let may_be_mcp = match exchange.verb.as_str() {
            "GET" => exchange.request.has_mcp_header() || exchange.request.accepts_stream(),
            verb => matches!(verb, "POST" | "DELETE"),
        };
        may_be_mcp.then_some(exchange)
    }

    /// Its URL without what may hold a credential.
    pub fn endpoint(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    /// Whether it shows that its URL is an MCP endpoint. Other protocols use JSON-RPC too.
    pub fn is_surely_mcp(&self) -> bool {
        let body = Frame::read(self.request.body.as_deref().unwrap_or_default()).json;
        let message = body.get(0).unwrap_or(&body);
        let is_mcp_call = match message["method"].as_str() {
            Some("initialize") => message["params"].get("protocolVersion").is_some(),
            method => method.is_some_and(is_clients_method),
        };
        self.verb == "POST" && (is_mcp_call || self.request.has_mcp_header())
    }

    /// Whether it posts a message of the HTTP+SSE transport, whose answer comes on another URL.
    pub fn is_of_old_transport(&self) -> bool {
        let is_session = |name: &str| name.replace('_', "").eq_ignore_ascii_case("sessionid");
        self.status == 202
            && self.request.header("mcp-session-id").is_none()
            && self.url.query_pairs().any(|(name, _)| is_session(&name))
    }

    /// The events of a response that is a stream.
    pub fn events(&self) -> Option<Vec<sse::Event>> {
        let stream = self.response.body.as_deref().filter(|_| self.response.is_stream())?;
        Some(sse::Parser::new(MAX_MESSAGE_BYTES).push(stream).unwrap_or_default())
    }
}

impl HttpMessage {
    fn new(message: &Value, content: &Value, size: &Value, is_usually_empty: bool) -> Self {
        let header = |it: &Value| Some((it["name"].as_str()?.into(), it["value"].as_str()?.into()));
        let mut headers: Vec<_> =
            json::items(&message["headers"]).iter().filter_map(header).collect();
        if let (true, Some(media_type)) = (headers.is_empty(), content["mimeType"].as_str()) {
            headers.push(("content-type".to_owned(), media_type.to_owned()));
        }
        let this = Self { headers, body: None };
        let text = content["text"].as_str().unwrap_or_default();
        let body = match content["encoding"].as_str() {
            Some("base64") => {
                BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok()
            }
            _ => Some(text.into()),
        };
        let length = this.header("content-length").and_then(|it| it.parse().ok());
        let is_whole = |body: &Vec<u8>| match size.as_u64().max(length) {
            _ if body.is_empty() => is_usually_empty || length == Some(0),
            Some(size) if size > body.len() as u64 && !this.is_stream() => {
                Frame::read(body).reading != Reading::NotJson
            }
            _ => true,
        };
        Self { body: body.filter(is_whole), ..this }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        headers::find(&self.headers, name)
    }

    pub fn is_stream(&self) -> bool {
        self.mentions_stream("content-type")
    }

    fn accepts_stream(&self) -> bool {
        self.mentions_stream("accept")
    }

    fn mentions_stream(&self, header: &str) -> bool {
        self.header(header).is_some_and(|it| it.to_ascii_lowercase().contains("text/event-stream"))
    }

    fn has_mcp_header(&self) -> bool {
        self.headers.iter().any(|(name, _)| name.to_ascii_lowercase().starts_with("mcp-"))
    }
}
