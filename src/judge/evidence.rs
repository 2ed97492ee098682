//! The lines of an exchange that prove a verdict.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::List;
use super::item::requested_name;
use crate::outcome::{Impact, ItemName, Line, Speaker};
use crate::protocol::json::shorten;
use crate::trace::{
    Exchange, Exit, Frame, Framing, Head, Kind, Reading, Sent, SeqNo, Validity, abridge,
    abridge_text,
};

const NOTIFICATIONS_SHOWN: usize = 4;
/// Every request has these, so they tell nothing unless a case changed them.
const ROUTINE_HEADERS: &[&str] = &["content-type", "accept", "accept-encoding", "user-agent"];
const TELLING_RESPONSE_HEADERS: &[&str] = &[
    "content-type",
    "www-authenticate",
    "mcp-session-id",
    "allow",
    "location",
    "x-accel-buffering",
];

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub lines: Vec<Line>,
    /// The last message of ours in it.
    pub seq: Option<SeqNo>,
    /// The same for each refusal of one method in one way; that of the last refusal in it.
    pub(super) refusal: Option<u64>,
    pub of_extreme_input: bool,
    /// Whether the last message of ours in it is one that no correct client sends.
    pub(super) ends_in_odd_input: bool,
    /// Set if what it shows matters more, or less, than its requirement's `impact` says.
    pub impact: Option<Impact>,
    /// The item that it is about, if a check has said so.
    pub item: Option<ItemName>,
    /// The item that the last message of ours in it names, which need not exist.
    pub requested: Option<ItemName>,
}

impl Evidence {
    /// This, then `more`.
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        let more = more.into();
        self.lines.extend(more.lines);
        self.seq = more.seq.or(self.seq);
        self.refusal = more.refusal.or(self.refusal);
        self.of_extreme_input |= more.of_extreme_input;
        if more.seq.is_some() {
            self.ends_in_odd_input = more.ends_in_odd_input;
            self.requested = more.requested;
        }
        self.item = self.item.or(more.item);
        self.impact = self.impact.max(more.impact);
        self
    }

    /// Gives a warning that rests on it this impact, whatever its requirement says.
    pub fn with_impact(self, impact: Impact) -> Self {
        Self { impact: Some(impact), ..self }
    }

    /// Makes a finding that rests on it one on this item, which is reported and excused by itself.
    pub fn about(self, list: List, name: &str) -> Self {
        Self { item: Some(ItemName::new(list, name)), ..self }
    }

    /// A remark of our own, such as "on a second process".
    pub fn remark(text: impl Into<String>) -> Self {
        Self::line(Speaker::Harness, Vec::new(), text.into())
    }

    /// The end of what a process has printed, if anything.
    pub fn stderr(text: &str) -> Self {
        if text.is_empty() {
            Self::default()
        } else {
            Self::line(Speaker::Stderr, Vec::new(), text.to_owned())
        }
    }

    /// A message and what came back, as far as each is known.
    pub(super) fn of(sent: Option<&Sent>, head: Option<&Head>, frame: Option<&Frame>) -> Self {
        sent.map(Self::from).unwrap_or_default().and(Self::response(head, frame))
    }

    pub(super) fn input_closed() -> Self {
        Self::remark("the client closed the server's standard input")
    }

    /// What came back: either part may be missing.
    pub fn response(head: Option<&Head>, frame: Option<&Frame>) -> Self {
        if head.is_none() && frame.is_none() {
            return Self::default();
        }
        Self::line(
            Speaker::Server,
            head.map(response_head).unwrap_or_default(),
            frame.map(text_of).unwrap_or_default(),
        )
    }

    fn line(from: Speaker, head: Vec<String>, text: String) -> Self {
        Self { lines: vec![Line { from, head, text }], ..Self::default() }
    }
}

fn response_head(head: &Head) -> Vec<String> {
    let header = |name: &&str| Some(format!("{name}: {}", shorten(&head.header(name)?, 200)));
    [head.status.to_string()]
        .into_iter()
        .chain(TELLING_RESPONSE_HEADERS.iter().filter_map(header))
        .collect()
}

fn text_of(frame: &Frame) -> String {
    match &frame.reading {
        Reading::Json if frame.framing != Framing::Salvaged && frame.duplicate_keys.is_empty() => {
            abridge(&frame.json)
        }
        _ => abridge_text(&frame.excerpt()),
    }
}

fn request_head(sent: &Sent) -> Vec<String> {
    let Some(request) = &sent.http else { return Vec::new() };
    let telling = |name: &str| {
        sent.has_odd_headers() || !ROUTINE_HEADERS.contains(&name.to_ascii_lowercase().as_str())
    };
    let headers = request.headers.iter().filter(|(name, _)| telling(name));
    let headers = headers
        .map(|(name, value)| format!("{name}: {}", shorten(&String::from_utf8_lossy(value), 200)));
    let verb = format!("{} {}", request.verb, request.path.as_deref().unwrap_or_default());
    [verb.trim_end().to_owned()].into_iter().chain(headers).collect()
}

/// Whether its JSON is spelt as ours usually is, with no further white space or escapes.
fn is_compact(sent: &Sent) -> bool {
    sent.json.to_string().len() == sent.bytes.len()
}

impl From<&Sent> for Evidence {
    fn from(sent: &Sent) -> Self {
        let start = String::from_utf8_lossy(&sent.bytes[..sent.bytes.len().min(4096)]);
        // What is wrong with an odd message may not survive parsing.
        let text = match sent.kind {
            Kind::Bodiless => String::new(),
            _ if sent.validity == Validity::Valid && is_compact(sent) => abridge(&sent.json),
            _ => abridge_text(&start),
        };
        let of_extreme_input = sent.validity == Validity::Extreme;
        Self {
            seq: Some(sent.seq),
            of_extreme_input,
            requested: requested_name(sent),
            ends_in_odd_input: sent.validity != Validity::Valid,
            ..Self::line(Speaker::Client, request_head(sent), text)
        }
    }
}

impl From<&Frame> for Evidence {
    fn from(frame: &Frame) -> Self {
        Self::response(None, Some(frame))
    }
}

impl From<&Exchange> for Evidence {
    fn from(exchange: &Exchange) -> Self {
        let others = exchange.others.iter().filter(|frame| frame.reading != Reading::Blank);
        let mut frames =
            others.take(NOTIFICATIONS_SHOWN).chain(&exchange.answer).map(AsRef::as_ref);
        let first = Self::response(exchange.head.as_deref(), frames.next());
        let shown = frames.fold(Self::from(&*exchange.sent).and(first), Self::and);

        let refusal = (exchange.sent.method(), exchange.status(), exchange.error_code());
        let hash = || BuildHasherDefault::<DefaultHasher>::new().hash_one(refusal);
        Self { refusal: exchange.is_error().then(hash), ..shown }
    }
}

impl<const N: usize> From<[&Exchange; N]> for Evidence {
    fn from(exchanges: [&Exchange; N]) -> Self {
        exchanges.into_iter().fold(Self::default(), Self::and)
    }
}

impl From<&Exit> for Evidence {
    fn from(exit: &Exit) -> Self {
        let ending = Self::remark(format!("the server {}", exit.how)).with_impact(Impact::High);
        Self::stderr(&exit.stderr).and(ending)
    }
}

impl From<&Evidence> for Evidence {
    fn from(evidence: &Evidence) -> Self {
        evidence.clone()
    }
}
