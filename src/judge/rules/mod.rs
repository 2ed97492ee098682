//! The rules on every message, which the manual calls watchers, and the means that they share.
//!
//! One may name a requirement whatever the revision; an observation that does not apply is dropped.

mod client;
mod common;
mod server;

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

pub use self::client::{ClientJudge, SignIn, SignInHistory, SignInJudge};
use super::correlate::{Correlator, Route, Tracked};
use super::item::{concerns_items, requested};
use super::{Evidence, InputSchema, Item, Mark, Origin, Sink, State, concerns_transport};
use crate::outcome::ItemName;
use crate::protocol::Revision;
use crate::protocol::shapes::Flaw;
use crate::trace::{Frame, Head, Sent, SeqNo, Validity};

/// How many later messages of ours may leave before the output that one caused has come.
const MAX_OVERTAKEN: usize = 3;

/// What watchers keep between events.
#[derive(Debug, Default)]
pub struct Memory {
    /// That a requirement held is worth saying once on a connection.
    held: HashSet<&'static str>,
    /// A log that came before we knew whether logging is declared, and its mark if it is not.
    early_log: Option<(Mark, Evidence)>,
    legacy: server::Seen,
    /// A digest of the last page whose items were checked one by one.
    flawed_page: Option<u64>,
    /// The ids of the server's own requests, newest first.
    server_requests: VecDeque<Value>,
    /// The client's latest message when the server last asked it for input.
    last_asked_after: Option<SeqNo>,
    input_schemas: HashMap<String, (Item, InputSchema)>,
    /// For each listed tool that was called, its `outputSchema`, if it has one.
    output_schemas: HashMap<String, (Item, Option<server::OutputSchema>)>,
}

/// One event, all that is known about it, and the means to judge it.
pub struct Watch<'a> {
    pub state: &'a State,
    /// As it stood before this event.
    pub correlator: &'a Correlator,
    /// The message of ours that the event belongs to.
    pub track: Option<&'a Tracked>,
    pub route: Option<Route>,
    pub frame: Option<&'a Frame>,
    pub sink: &'a mut dyn Sink,
    pub memory: &'a mut Memory,
    pub has_finding: bool,
}

impl<'a> Watch<'a> {
    pub fn revision(&self) -> Revision {
        self.state.revision
    }

    pub fn sent(&self) -> Option<&'a Sent> {
        self.track.map(|track| &*track.sent)
    }

    pub fn head(&self) -> Option<&'a Head> {
        self.track?.head.as_deref()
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
        let shown = Evidence::of(self.sent(), self.head(), None);
        self.report(id, Mark::Broken, Origin::UnsureRule, detail, &shown);
    }

    /// For an observation whose evidence is not the event under watch.
    pub fn report(&mut self, id: &str, mark: Mark, origin: Origin, detail: &str, shown: &Evidence) {
        if self.can_judge(id) {
            self.sink.observe(id, None, mark, origin, &mut || (detail.to_owned(), shown.clone()));
        }
    }

    fn can_judge(&self, id: &str) -> bool {
        !(self.state.is_logged && concerns_transport(id))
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

    /// Held, with `remark` if there is `cause` for it.
    pub fn note_if(&mut self, id: &'static str, cause: bool, remark: &str) {
        if cause { self.note(id, remark) } else { self.held(id) }
    }

    pub fn check_shape(&mut self, id: &'static str, flaws: &[Flaw]) {
        self.check(id, describe(flaws));
    }

    fn add(&mut self, id: &'static str, mark: Mark, detail: String) {
        let item = (mark >= Mark::Warn && concerns_items(id)).then(|| self.listed_item()).flatten();
        self.add_about(item, id, mark, detail);
    }

    /// The listed item that the request names, if this event is surely due to that request.
    fn listed_item(&self) -> Option<ItemName> {
        self.route.filter(|route| !route.guessed)?;
        let (list, name) = requested(self.sent()?)?;
        // On stdio, the server's own request may belong to any call that it is working on.
        let is_request = |frame: &Frame| frame.method().is_some() && frame.json.get("id").is_some();
        let mut open = self.correlator.open_tracks().filter_map(|track| requested(&track.sent));
        let is_ambiguous = !self.state.is_http()
            && self.frame.is_some_and(is_request)
            && open.any(|other| other != (list, name));
        (!is_ambiguous && !self.state.listed(list, name).is_empty())
            .then(|| ItemName::new(list, name))
    }

    fn add_about(&mut self, item: Option<ItemName>, id: &'static str, mark: Mark, detail: String) {
        let is_junk = |sent: &Sent| sent.validity >= Validity::Junk;
        let junk = (mark == Mark::Broken).then(|| self.possible_cause(is_junk)).flatten();
        let (mark, detail) = match junk.map(|sent| sent.validity) {
            Some(Validity::Extreme) => (Mark::Warn, detail),
            Some(_) => (Mark::Warn, detail + ", after input that is no JSON-RPC message"),
            None => (mark, detail),
        };
        let (sent, head, frame) = (junk.or(self.sent()), self.head(), self.frame);
        // Whatever is wrong with an error that comes as the server shuts down has that one cause.
        let input_closed = self.correlator.input_closed;
        let is_parting_error =
            input_closed && frame.is_some_and(|it| it.json.get("error").is_some());
        if mark >= Mark::Warn && is_parting_error && std::mem::replace(&mut self.has_finding, true)
        {
            return;
        }
        let cancellation = self.track.and_then(|track| track.cancellation.as_deref());
        let shown = || {
            let ours =
                sent.into_iter().chain(cancellation).fold(Evidence::default(), Evidence::and);
            let closed = input_closed.then(Evidence::input_closed);
            let seq = sent.map(|sent| sent.seq);
            Evidence {
                seq,
                item: item.clone(),
                ..ours.and(closed.unwrap_or_default()).and(Evidence::response(head, frame))
            }
        };
        let origin = if mark >= Mark::Warn && self.rests_on_guess() {
            Origin::UnsureRule
        } else {
            Origin::Rule
        };
        if self.can_judge(id) {
            let item = item.as_ref().filter(|_| mark >= Mark::Warn);
            self.sink.observe(id, item, mark, origin, &mut || (detail.clone(), shown()));
        }
    }

    /// Whether an answer that named no message has been taken for this one's, which blames nobody for sure.
    fn rests_on_guess(&self) -> bool {
        let is_guess = self.route.is_some_and(|route| route.guessed);
        self.track
            .is_some_and(|it| it.was_guessed || (is_guess && it.sent.validity == Validity::Valid))
    }

    /// A message of ours that passes `test` and may have caused this event. On stdio, output that
    /// names no message may be due to any of the last few.
    fn possible_cause(&self, test: impl Fn(&Sent) -> bool) -> Option<&'a Sent> {
        let is_named = self.route.is_some_and(|route| !route.guessed)
            && self.frame.is_none_or(|frame| frame.method() != Some("notifications/message"));
        let suspects = if is_named || self.state.is_http() { 0 } else { 1 + MAX_OVERTAKEN };
        let recent = self.correlator.tracks().take(suspects).map(|track| &*track.sent);
        self.sent().into_iter().chain(recent).find(|sent| test(sent))
    }
}

/// The first few of `flaws`, if there are any.
fn describe<'f>(flaws: impl IntoIterator<Item = &'f Flaw>) -> Option<String> {
    let mut flaws = flaws.into_iter();
    let shown: Vec<_> = flaws.by_ref().take(3).map(ToString::to_string).collect();
    let more = if flaws.next().is_some() { "; and more" } else { "" };
    (!shown.is_empty()).then(|| format!("{}{more}", shown.join("; ")))
}
