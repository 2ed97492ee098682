use std::sync::Arc;
use std::time::{Duration, SystemTime};

use http::HeaderMap;
use serde_json::Value;

use super::{Frame, Kind, Sent};
use crate::protocol::code::{self, Band};
use crate::protocol::json;
use crate::protocol::oauth::Challenge;

/// Enough for any check, and a bound on what a flood can cost.
const MAX_OTHER_FRAMES: usize = 256;
const MAX_OTHER_BYTES: usize = 1 << 20;

/// The status and headers of an HTTP response.
#[derive(Clone, Debug, Default)]
pub struct Head {
    pub status: u16,
    pub headers: HeaderMap,
}

impl Head {
    pub fn header(&self, name: &str) -> Option<String> {
        let values = self.headers.get_all(name).iter();
        let values: Vec<_> =
            values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
        (!values.is_empty()).then(|| values.join(", "))
    }

    /// The content type in lower case, without parameters; empty if there is none.
    pub fn media_type(&self) -> String {
        let full = self.header("content-type").unwrap_or_default();
        full.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
    }

    pub fn is_stream(&self) -> bool {
        self.media_type() == "text/event-stream"
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Whether the server wants other credentials, which says nothing of the message.
    pub fn is_unauthorized(&self) -> bool {
        matches!(self.status, 401 | 403)
    }

    /// Whether the status is that of a rate limit or an outage, which says nothing of the message.
    pub fn is_unavailable(&self) -> bool {
        matches!(self.status, 429 | 502..=504)
    }

    /// How long the server asks us to wait, in seconds or as a date.
    pub fn retry_after(&self) -> Option<Duration> {
        let asked = self.header("retry-after")?;
        let date = || httpdate::parse_http_date(&asked).ok();
        let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
        asked.parse().ok().map(Duration::from_secs).or_else(|| date().map(until))
    }
}

/// Why nothing more is awaited for a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The HTTP response ended as it should.
    Complete,
    /// The connection could not be made, or broke.
    Broken(String),
    /// The answer was past a limit of ours.
    Beyond(String),
    /// We stopped waiting after this long.
    TimedOut(Duration),
}

/// One message of ours and all that the server has said to it so far. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub sent: Arc<Sent>,
    pub head: Option<Arc<Head>>,
    /// The JSON-RPC answer.
    pub answer: Option<Arc<Frame>>,
    /// Everything else, in order: notifications, further answers, a body that is no message.
    pub others: Vec<Arc<Frame>>,
    /// How many frames there were beside the answer, including those not kept.
    pub other_count: usize,
    pub ending: Option<Ending>,
}

impl Exchange {
    pub fn new(sent: Arc<Sent>) -> Self {
        Self { sent, head: None, answer: None, others: Vec::new(), other_count: 0, ending: None }
    }

    pub fn record(&mut self, frame: Arc<Frame>) {
        if frame.is_answer() && self.answer.is_none() {
            self.answer = Some(frame);
            return;
        }
        self.other_count += 1;
        let kept: usize = self.others.iter().map(|other| other.size).sum();
        if self.others.len() < MAX_OTHER_FRAMES && kept < MAX_OTHER_BYTES {
            self.others.push(frame);
        }
    }

    /// Whether the server has responded as far as this kind of message calls for.
    pub fn is_settled(&self) -> bool {
        let stream_opened = match self.sent.kind {
            Kind::Request => self.sent.is_listen() && self.notifications().next().is_some(),
            Kind::Bodiless | Kind::Notification => {
                self.head.as_ref().is_some_and(|head| head.is_stream())
            }
            _ => false,
        };
        self.answer.is_some() || self.ending.is_some() || stream_opened
    }

    pub fn result(&self) -> Option<&Value> {
        self.member("result")
    }

    /// A member of the result; null if either is missing.
    pub fn in_result(&self, member: &str) -> &Value {
        self.result().map_or(&Value::Null, |result| &result[member])
    }

    pub fn asks_for_input(&self) -> bool {
        self.in_result("resultType") == "input_required"
    }

    /// The result, unless it only asks for input or stands for a task.
    pub fn finished(&self) -> Option<&Value> {
        self.result().filter(|it| it["resultType"].as_str().is_none_or(|kind| kind == "complete"))
    }

    /// Whether it got a finished result that reports no failure.
    pub fn succeeded(&self) -> bool {
        self.finished().is_some_and(|result| result["isError"] != true)
    }

    pub fn error(&self) -> Option<&Value> {
        self.member("error")
    }

    /// Whether it got a JSON-RPC error or an HTTP error status.
    pub fn is_error(&self) -> bool {
        self.error().is_some() || self.status() >= Some(400)
    }

    /// A null beside the other member is a flaw of the envelope, which a watcher reports.
    fn member(&self, name: &str) -> Option<&Value> {
        self.answer.as_ref()?.json.get(name).filter(|member| !member.is_null())
    }

    pub fn error_code(&self) -> Option<i64> {
        json::as_integer(&self.error()?["code"])
    }

    /// Whether the error has one of the codes that only a modern server knows.
    pub fn has_modern_error(&self) -> bool {
        self.error_code().is_some_and(|code| Band::of(code) == Band::Mcp)
    }

    /// The versions that the result lists, or that the refusal offers.
    pub fn offered_versions(&self) -> Vec<&str> {
        let listed = self.result().map(|result| &result["supportedVersions"]);
        let listed = listed.or(self.error().map(|error| &error["data"]["supported"]));
        listed.into_iter().flat_map(json::items).filter_map(Value::as_str).collect()
    }

    /// Whether it has an answer that names this very message.
    pub fn has_own_id(&self) -> bool {
        self.answer.as_ref().is_some_and(|answer| self.sent.has_id(&answer.json["id"]))
    }

    /// Whether a rate limit or an outage kept the message from being handled. A 502, 503 or 504 that
    /// answers this very request comes from the server itself.
    pub fn is_unavailable(&self) -> bool {
        self.head.as_ref().is_some_and(|head| {
            let says_later = head.status == 429 || head.headers.contains_key("retry-after");
            head.is_unavailable() && (says_later || !self.has_own_id())
        })
    }

    /// Whether the server says that it has failed, as opposed to finding fault with the request.
    pub fn is_server_error(&self) -> bool {
        match (self.status(), self.error_code()) {
            (Some(300..500), _) => false,
            (_, Some(code)) => !blames_the_request(code),
            (status, None) => status >= Some(500) && self.result().is_none(),
        }
    }

    pub fn is_unauthorized(&self) -> bool {
        self.head.as_ref().is_some_and(|head| head.is_unauthorized())
    }

    /// Whether the server turned the request away, as opposed to failing.
    pub fn is_refusal(&self) -> bool {
        let failed = self.status().is_some_and(|status| status >= 500);
        let denied = self.error_code().is_some_and(|found| found != code::INTERNAL_ERROR);
        self.is_unauthorized() || self.status() == Some(404) || (denied && !failed)
    }

    /// Whether the connection broke where an answer was to come.
    pub fn is_broken(&self) -> bool {
        self.answer.is_none()
            && matches!(self.ending, Some(Ending::Broken(_)))
            && self.status().is_none_or(|status| status < 300)
    }

    pub fn status(&self) -> Option<u16> {
        self.head.as_ref().map(|head| head.status)
    }

    pub fn header(&self, name: &str) -> Option<String> {
        self.head.as_ref()?.header(name)
    }

    /// The Bearer challenge of the response.
    pub fn challenge(&self) -> Option<Challenge> {
        Challenge::in_headers(&self.head.as_ref()?.headers)
    }

    /// The HTTP body, or the first event of a stream.
    pub fn body(&self) -> Option<&Frame> {
        self.answer.as_deref().or(self.others.first().map(Arc::as_ref))
    }

    /// The notifications, and a legacy server's requests, that belong to this message.
    pub fn notifications(&self) -> impl Iterator<Item = &Frame> {
        self.others.iter().map(Arc::as_ref).filter(|frame| frame.is_message() && !frame.is_answer())
    }

    pub fn notifications_of(&self, method: &str) -> impl Iterator<Item = &Frame> {
        self.notifications().filter(move |frame| frame.method() == Some(method))
    }

    /// All that has come, the answer last.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.others.iter().chain(&self.answer).map(Arc::as_ref)
    }

    /// Such as "tools/list got error -32601".
    pub fn summary(&self) -> String {
        format!("{} got {}", self.sent.method().unwrap_or_default(), self.outcome())
    }

    /// Like [`Self::outcome`], with an error's message, which may be all that a user is shown.
    pub fn outcome_with_message(&self) -> String {
        match self.error().and_then(|error| error["message"].as_str()) {
            Some(message) => {
                format!("{} ({})", self.outcome(), Value::from(json::shorten(message, 200)))
            }
            None => self.outcome(),
        }
    }

    /// What came back, in words that complete "got …".
    pub fn outcome(&self) -> String {
        let status = self.status().filter(|status| *status != 200);
        let said = match (self.error(), self.result(), &self.ending) {
            (Some(error), ..) => format!("error {}", json::brief(&error["code"])),
            (_, Some(result), _) if result["isError"] == true => "an isError result".to_owned(),
            (_, Some(_), _) => "a result".to_owned(),
            _ if self.answer.is_some() => "an answer with neither result nor error".to_owned(),
            (.., Some(Ending::Broken(cause))) => format!("a broken connection ({cause})"),
            (.., Some(Ending::TimedOut(wait))) => {
                format!("no answer within {}", humantime::format_duration(*wait))
            }
            _ if self.head.is_some() => "no JSON-RPC answer".to_owned(),
            _ => "no answer".to_owned(),
        };
        match status {
            Some(status) => format!("status {status} with {said}"),
            None => said,
        }
    }
}

/// Whether JSON-RPC or MCP gives the code to a request that is at fault.
fn blames_the_request(error: i64) -> bool {
    let standard =
        [code::PARSE_ERROR, code::INVALID_REQUEST, code::METHOD_NOT_FOUND, code::INVALID_PARAMS];
    standard.contains(&error) || matches!(Band::of(error), Band::Mcp | Band::Retired)
}
