//! Watchers: checks on every message of every case.
//!
//! One may name a requirement whatever the revision; an observation that does not apply is dropped.

mod asks;
mod content;
mod envelope;
mod errors;
mod framing;
mod http;
mod legacy;
mod meta;
mod notifications;
mod results;
mod structured;
mod tasks;

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::ledger::{Ledger, Route, Track};
use super::{Evidence, Item, Mark, Origin, Sink, State};
use crate::protocol::Revision;
use crate::protocol::meta::PROTOCOL_VERSION;
use crate::protocol::schema::{Unusable, Validator};
use crate::protocol::shapes::Flaw;
use crate::transcript::{Event, Frame, Head, Kind, Reading, Sent, Standing};

/// How many later messages of ours may leave before the output that one caused has come.
const MAX_OVERTAKEN: usize = 3;

/// What watchers keep between events.
#[derive(Debug, Default)]
pub struct Memory {
    /// That a requirement held is worth saying once on a connection.
    held: HashSet<&'static str>,
    /// A log that came before we knew whether logging is declared, and its mark if it is not.
    early_log: Option<(Mark, Evidence)>,
    legacy: legacy::Seen,
    /// The ids of the server's own requests, newest first.
    server_requests: VecDeque<Value>,
    /// For each listed tool that was called, the readings of its `outputSchema`, if it has one.
    output_schemas: HashMap<String, (Item, Option<Vec<Result<Validator, Unusable>>>)>,
}

/// One event, all that is known about it, and the means to judge it.
pub struct Watch<'a> {
    pub state: &'a State,
    /// As it stood before this event.
    pub ledger: &'a Ledger,
    /// The message of ours that the event belongs to.
    pub track: Option<&'a Track>,
    pub route: Option<Route>,
    pub frame: Option<&'a Frame>,
    pub sink: &'a mut dyn Sink,
    pub memory: &'a mut Memory,
    pub has_finding: bool,
}

impl<'a> Watch<'a> {
    pub fn event(&mut self, event: &'a Event) {
        match event {
            Event::Received(_, frame) => self.received(frame),
            Event::Unterminated(_) => framing::unterminated(self),
            _ => {}
        }
        framing::http(self, event);
        legacy::event(self, event);
        http::event(self, event);
        notifications::early_log(self);
    }

    fn received(&mut self, frame: &'a Frame) {
        if matches!(frame.reading, Reading::Beyond(_)) || self.is_http_refusal() {
            return;
        }
        framing::frame(self, frame);
        if !frame.is_message() || self.lacks_context(frame) || !envelope::message(self, frame) {
            return;
        }
        if let Some(method) = frame.method() {
            return notifications::call(self, method, frame);
        }
        let Some(sent) = self.sent().filter(|sent| self.is_in_era(sent)) else { return };
        notifications::closing(self, frame);
        match (frame.json.get("result"), sent.method()) {
            (Some(result), Some(method)) if self.was_served_in_era(sent) => {
                results::result(self, method, result)
            }
            (Some(_), _) => {}
            (None, _) => errors::error(self, sent, &frame.json["error"]),
        }
    }

    pub fn revision(&self) -> Revision {
        self.state.revision
    }

    pub fn sent(&self) -> Option<&'a Sent> {
        self.track.map(|track| &*track.sent)
    }

    pub fn head(&self) -> Option<&'a Head> {
        self.track?.head.as_deref()
    }

    /// Whether it may belong to a message of the client that the trace lacks.
    fn lacks_context(&self, frame: &Frame) -> bool {
        let is_log = frame.method() == Some("notifications/message") && !self.state.is_http();
        self.ledger.is_partial && (self.route.is_none() || is_log)
    }

    /// Whether the HTTP layer turned the message away, so that its body is free.
    fn is_http_refusal(&self) -> bool {
        let (Some(head), Some(sent)) = (self.head(), self.sent()) else { return false };
        let off_endpoint = sent.http.as_ref().is_some_and(|request| request.path.is_some());
        off_endpoint
            || head.is_unavailable()
            || match head.status {
                200..300 => sent.kind == Kind::Bodiless && !head.is_stream(),
                400 | 404 if self.revision().is_modern() => {
                    sent.id().is_none() && sent.method().is_some() || !self.is_in_era(sent)
                }
                500.. => sent.kind == Kind::Notification,
                _ => true,
            }
    }

    /// Whether the revision's rules govern the answer: a dual-era server may take it for the other era's.
    fn is_in_era(&self, sent: &Sent) -> bool {
        if !self.revision().is_modern() {
            return sent.method() != Some("server/discover");
        }
        let version = sent.meta().get(PROTOCOL_VERSION);
        let names_legacy = version.and_then(Value::as_str).is_some_and(|version| {
            version <= Revision::LEGACY.as_str() && version.parse::<Revision>().is_ok()
        });
        sent.method() != Some("initialize")
            && (self.state.is_modern_only() || (version.is_some() && !names_legacy))
    }

    /// A request that should have been refused for its version is one finding, whatever its result lacks.
    fn was_served_in_era(&self, sent: &Sent) -> bool {
        !self.revision().is_modern() || sent.meta()[PROTOCOL_VERSION] == self.revision().as_str()
    }

    pub fn held(&mut self, id: &'static str) {
        if self.memory.held.insert(id) {
            self.add(id, Mark::Held, String::new());
        }
    }

    pub fn broke(&mut self, id: &'static str, detail: impl Into<String>) {
        self.add(id, Mark::Broken, detail.into());
    }

    /// Broken, if that shows again.
    pub fn timed_out(&mut self, id: &'static str, detail: &str) {
        let shown = evidence(self.sent(), self.head(), None);
        let mut what = || (detail.to_owned(), shown.clone());
        self.sink.observe(id, Mark::Broken, Origin::UnsureRule, &mut what);
    }

    pub fn warn(&mut self, id: &'static str, detail: impl Into<String>) {
        self.add(id, Mark::Warn, detail.into());
    }

    pub fn note(&mut self, id: &'static str, detail: impl Into<String>) {
        self.add(id, Mark::Note, detail.into());
    }

    pub fn untested(&mut self, id: &'static str, reason: String) {
        self.add(id, Mark::Untested, reason);
    }

    /// Held if there is no `flaw`, and otherwise broken by it.
    pub fn check(&mut self, id: &'static str, flaw: Option<String>) {
        match flaw {
            Some(flaw) => self.broke(id, flaw),
            None => self.held(id),
        }
    }

    /// Held if `holds`, and otherwise broken as `detail` says.
    pub fn require<T: Into<String>>(
        &mut self,
        id: &'static str,
        holds: bool,
        detail: impl FnOnce() -> T,
    ) {
        self.check(id, (!holds).then(|| detail().into()));
    }

    pub fn check_shape(&mut self, id: &'static str, flaws: &[Flaw]) {
        let shown: Vec<_> = flaws.iter().take(3).map(ToString::to_string).collect();
        let more = if flaws.len() > shown.len() { "; and more" } else { "" };
        self.require(id, flaws.is_empty(), || format!("{}{more}", shown.join("; ")));
    }

    fn add(&mut self, id: &'static str, mark: Mark, detail: String) {
        let is_junk = |sent: &Sent| sent.standing >= Standing::Junk;
        let junk = (mark == Mark::Broken).then(|| self.possible_cause(is_junk)).flatten();
        let (mark, detail) = match junk.map(|sent| sent.standing) {
            Some(Standing::Extreme) => (Mark::Warn, detail),
            Some(_) => (Mark::Warn, detail + ", after input that is no JSON-RPC message"),
            None => (mark, detail),
        };
        let (sent, head, frame) = (junk.or(self.sent()), self.head(), self.frame);
        // Whatever is wrong with a message that comes as the server shuts down has that one cause.
        let input_closed = self.ledger.input_closed;
        if mark >= Mark::Warn && input_closed && std::mem::replace(&mut self.has_finding, true) {
            return;
        }
        let cancellation = self.track.and_then(|track| track.cancellation.as_deref());
        let shown = || {
            let ours =
                sent.into_iter().chain(cancellation).fold(Evidence::default(), Evidence::and);
            let closed = input_closed
                .then(|| Evidence::remark("the client closed the server's standard input"));
            let ticket = sent.map(|sent| sent.ticket);
            Evidence {
                ticket,
                ..ours.and(closed.unwrap_or_default()).and(Evidence::response(head, frame))
            }
        };
        let origin = if mark >= Mark::Warn && self.rests_on_guess() {
            Origin::UnsureRule
        } else {
            Origin::Rule
        };
        self.sink.observe(id, mark, origin, &mut || (detail.clone(), shown()));
    }

    /// Whether an answer that named no message has been taken for this one's, which blames nobody for sure.
    fn rests_on_guess(&self) -> bool {
        let is_guess = self.route.is_some_and(|route| route.guessed);
        self.track
            .is_some_and(|it| it.was_guessed || (is_guess && it.sent.standing == Standing::Valid))
    }

    /// A message of ours that passes `test` and may have caused this event. On stdio, output that
    /// names no message may be due to any of the last few.
    fn possible_cause(&self, test: impl Fn(&Sent) -> bool) -> Option<&'a Sent> {
        let is_named = self.route.is_some_and(|route| !route.guessed)
            && self.frame.is_none_or(|frame| frame.method() != Some("notifications/message"));
        let suspects = if is_named || self.state.is_http() { 0 } else { 1 + MAX_OVERTAKEN };
        let recent = self.ledger.tracks().take(suspects).map(|track| &*track.sent);
        self.sent().into_iter().chain(recent).find(|sent| test(sent))
    }
}

fn evidence(sent: Option<&Sent>, head: Option<&Head>, frame: Option<&Frame>) -> Evidence {
    sent.map(Evidence::from).unwrap_or_default().and(Evidence::response(head, frame))
}
