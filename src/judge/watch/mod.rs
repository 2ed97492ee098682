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

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::ledger::{Ledger, Route, Track};
use super::{Evidence, Findings, Mark, Subject};
use crate::outcome::Era;
use crate::protocol::Revision;
use crate::protocol::meta::PROTOCOL_VERSION;
use crate::protocol::schema::Validator;
use crate::protocol::shapes::Flaw;
use crate::transcript::{Event, Frame, Head, Kind, Reading, Sent};

/// What watchers keep between events.
#[derive(Debug, Default)]
pub struct Memory {
    /// That a requirement held is worth saying once on a connection.
    held: HashSet<&'static str>,
    /// A log that came before we knew whether logging is declared.
    early_log: Option<Evidence>,
    legacy: legacy::Seen,
    /// For each listed tool that was called, the usable readings of its `outputSchema`, if it has one.
    output_schemas: HashMap<String, Option<Vec<Validator>>>,
}

/// One event, all that is known about it, and the means to judge it.
pub struct Watch<'a> {
    pub subject: &'a Subject,
    /// As it stood before this event.
    pub ledger: &'a Ledger,
    /// The message of ours that the event belongs to.
    pub track: Option<&'a Track>,
    pub route: Option<Route>,
    pub frame: Option<&'a Frame>,
    pub findings: &'a mut Findings,
    pub memory: &'a mut Memory,
}

impl<'a> Watch<'a> {
    pub fn event(&mut self, event: &'a Event) {
        match event {
            Event::Received(_, frame) => self.received(frame),
            Event::Unterminated => framing::unterminated(self),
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
        if !frame.is_message() || !envelope::message(self, frame) {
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
        self.subject.revision
    }

    pub fn sent(&self) -> Option<&'a Sent> {
        self.track.map(|track| &*track.sent)
    }

    pub fn head(&self) -> Option<&'a Head> {
        self.track?.head.as_deref()
    }

    /// Whether the HTTP layer turned the message away, so that its body is free.
    fn is_http_refusal(&self) -> bool {
        let (Some(head), Some(sent)) = (self.head(), self.sent()) else { return false };
        let off_endpoint = sent.http.as_ref().is_some_and(|request| request.path.is_some());
        off_endpoint
            || head.is_rate_limit()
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
            && (self.subject.era == Some(Era::Modern) || (version.is_some() && !names_legacy))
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

    pub fn warn(&mut self, id: &'static str, detail: impl Into<String>) {
        self.add(id, Mark::Warn, detail.into());
    }

    pub fn note(&mut self, id: &'static str, detail: impl Into<String>) {
        self.add(id, Mark::Note, detail.into());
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
        let (sent, head, frame) = (self.sent(), self.head(), self.frame);
        self.findings.record_watched(id, mark, || (detail, evidence(sent, head, frame)));
    }
}

fn evidence(sent: Option<&Sent>, head: Option<&Head>, frame: Option<&Frame>) -> Evidence {
    sent.map(Evidence::from).unwrap_or_default().and(Evidence::response(head, frame))
}
