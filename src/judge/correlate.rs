//! Which of the client's messages each piece of the server's output belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::protocol::meta::{LOG_LEVEL, PROGRESS_TOKEN, SUBSCRIPTION_ID};
use crate::protocol::{code, json};
use crate::trace::{Ending, Event, Frame, Head, Kind, Reading, Sent, SeqNo, Validity};

/// How many messages are kept once they are done with, and how many that are still open.
const REMEMBERED_MESSAGES: usize = 1024;
const REMEMBERED_OPEN: usize = 4096;
const REMEMBERED_BYTES: usize = 16 << 20;
/// The newest are kept whatever their size.
const ALWAYS_REMEMBERED: usize = 64;
const MAX_POSSIBLE_IDS: usize = 4;

/// One of the client's messages, and what has become of it.
#[derive(Debug)]
pub struct Tracked {
    pub sent: Arc<Sent>,
    pub head: Option<Arc<Head>>,
    pub ending: Option<Ending>,
    pub answered: bool,
    /// Whether an answer that named no message was taken for its answer.
    pub was_guessed: bool,
    /// Whether its stream has had an event id, after which a legacy server may go on in another.
    pub is_resumable: bool,
    /// Whether output past our limits has come for it, which may or may not have been its answer.
    pub has_unread: bool,
    pub cancelled: bool,
    /// The notification with which the client cancelled it, unless it dropped its stream instead.
    pub cancellation: Option<Arc<Sent>>,
    /// Whether a notification has come for it.
    pub notified: bool,
    pub last_progress: Option<f64>,
    /// If it is no JSON to us, the ids that a more lenient parser may find in it.
    possible_ids: Vec<Value>,
}

impl Tracked {
    fn new(sent: Arc<Sent>) -> Self {
        Self {
            possible_ids: if sent.json.is_null() { ids_in(&sent.bytes) } else { Vec::new() },
            sent,
            head: None,
            ending: None,
            answered: false,
            was_guessed: false,
            is_resumable: false,
            has_unread: false,
            cancelled: false,
            cancellation: None,
            notified: false,
            last_progress: None,
        }
    }

    pub fn may_be_answered(&self) -> bool {
        self.answered || self.has_unread
    }

    /// A request that the server may still be working on.
    pub fn is_open(&self) -> bool {
        self.sent.kind != Kind::Notification && self.sent.id().is_some() && !self.answered
    }

    /// A listen that neither side has ended.
    pub fn is_listening(&self) -> bool {
        self.sent.is_listen() && self.is_open() && !self.cancelled
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub seq: SeqNo,
    /// The output did not name the message; it is merely the likeliest.
    pub guessed: bool,
    /// The answer names a message for which an earlier answer was guessed, perhaps wrongly.
    pub follows_guess: bool,
}

#[derive(Debug, Default)]
pub struct Correlator {
    tracks: BTreeMap<SeqNo, Tracked>,
    /// The requests and GET streams that are neither answered, ended nor cancelled.
    open: BTreeSet<SeqNo>,
    /// All the others.
    done: BTreeSet<SeqNo>,
    bytes: usize,
    /// Whether the client may have sent requests that are not here.
    pub is_partial: bool,
    /// The latest request that has been answered: the server has read everything before it.
    pub read_up_to: Option<SeqNo>,
    /// The lowest validity of any message that the connection has carried.
    pub worst_sent: Validity,
    /// Whether the server has sent an answer that named no message of the client.
    pub has_guessed: bool,
    pub input_closed: bool,
}

impl Correlator {
    pub fn new(is_partial: bool) -> Self {
        Self { is_partial, ..Self::default() }
    }

    pub fn get(&self, seq: SeqNo) -> Option<&Tracked> {
        self.tracks.get(&seq)
    }

    /// Newest first.
    pub fn tracks(&self) -> impl Iterator<Item = &Tracked> {
        self.tracks.values().rev()
    }

    /// The requests that the server is still to answer, newest first.
    pub fn open_tracks(&self) -> impl Iterator<Item = &Tracked> {
        self.open.iter().rev().filter_map(|seq| self.get(*seq)).filter(|it| it.is_open())
    }

    /// The first listen or GET that is still open, and after which no request has been answered.
    pub fn blocking_stream(&self) -> Option<&Tracked> {
        let recent = self.tracks().take_while(|track| Some(track.sent.seq) > self.read_up_to);
        let streams = recent.filter(|track| track.sent.is_listen() || track.sent.is_get());
        streams.filter(|it| !it.answered && !it.cancelled && it.ending.is_none()).last()
    }

    /// The request with this id: one that is still open, or else the latest.
    pub fn by_id(&self, id: &Value) -> Option<&Tracked> {
        self.latest(|it| {
            it.sent.has_id(id) || it.possible_ids.iter().any(|own| json::same(own, id))
        })
    }

    pub fn by_progress_token(&self, token: &Value) -> Option<&Tracked> {
        self.latest(|track| {
            track.sent.meta().get(PROGRESS_TOKEN).is_some_and(|own| json::same(own, token))
        })
    }

    fn latest(&self, test: impl Fn(&Tracked) -> bool) -> Option<&Tracked> {
        let open = self.tracks().find(|track| !track.answered && test(track));
        open.or_else(|| self.tracks().find(|track| test(track)))
    }

    pub fn route(&self, event: &Event) -> Option<Route> {
        let named = |seq| Route { seq, guessed: false, follows_guess: false };
        match event {
            Event::Sent(sent) => Some(named(sent.seq)),
            Event::Head(seq, _) | Event::Ended(seq, _) | Event::Abandoned(seq) => Some(named(*seq)),
            Event::Received(Some(seq), frame) => {
                let is_resumed = self.get(*seq).is_some_and(|it| it.sent.resumes_stream());
                let awaited =
                    (is_resumed && frame.is_answer()).then(|| self.by_id(&frame.json["id"]));
                let awaited = awaited.flatten().filter(|track| !track.answered);
                Some(named(awaited.map_or(*seq, |track| track.sent.seq)))
            }
            Event::Received(None, frame) if frame.may_be_answer() => {
                let id = &frame.json["id"];
                let by_id = self
                    .by_id(id)
                    .filter(|track| !(id.is_null() || track.answered && self.may_be_coerced(id)));
                // In a partial trace it may as well answer a message that is missing.
                let is_likely = |track: &&Tracked| {
                    !self.is_partial || (id.is_null() && track.sent.validity != Validity::Valid)
                };
                let guess = || {
                    self.guess(frame)
                        .filter(is_likely)
                        .map(|track| Route { guessed: true, ..named(track.sent.seq) })
                };
                let route =
                    |it: &Tracked| Route { follows_guess: it.was_guessed, ..named(it.sent.seq) };
                by_id.map(route).or_else(guess)
            }
            Event::Received(None, frame) => self.owner_of(frame).map(|track| named(track.sent.seq)),
            Event::Unterminated(seq) | Event::GaveUp(seq, _) => seq.map(named),
            Event::InputClosed | Event::Signalled | Event::Explained(..) | Event::Exited(_) => None,
        }
    }

    /// Zero is also what a string id becomes when it is forced into an integer.
    fn may_be_coerced(&self, id: &Value) -> bool {
        let awaits_string = |track: &Tracked| {
            track.is_open() && !track.sent.is_listen() && track.sent.json["id"].is_string()
        };
        *id == 0 && self.tracks().any(awaits_string)
    }

    /// The likeliest cause of an answer that names no message, blaming a valid request last.
    fn guess(&self, answer: &Frame) -> Option<&Tracked> {
        let unanswered =
            || self.tracks().filter(|track| !track.answered && track.sent.kind != Kind::Response);
        let is_recent = |track: &&Tracked| Some(track.sent.seq) > self.read_up_to;
        let is_flawed = |track: &&Tracked| track.sent.validity != Validity::Valid;
        let is_notification = |track: &&Tracked| track.sent.kind == Kind::Notification;
        let is_awaited = |track: &&Tracked| {
            track.is_open() && !track.cancelled && !(track.sent.is_listen() && track.notified)
        };
        let has_similar_id = |track: &&Tracked| is_similar_id(&track.sent, &answer.json["id"]);
        let code = json::as_integer(&answer.json["error"]["code"]);
        let blames_the_input = matches!(code, Some(code::PARSE_ERROR | code::INVALID_REQUEST));
        let names_something = |track: &&Tracked| {
            let not_found = matches!(code, Some(code::INVALID_PARAMS | code::RESOURCE_NOT_FOUND));
            not_found && ["name", "uri"].iter().any(|key| track.sent.params().get(key).is_some())
        };
        let awaited =
            || unanswered().filter(is_recent).filter(is_awaited).filter(|it| !it.has_unread).last();
        // The end of the handshake has long been read when the second request after it is answered.
        let is_long_read = |track: &&Tracked| {
            track.sent.method() == Some("notifications/initialized")
                && Some(track.sent.seq + 1) < self.read_up_to
        };
        if matches!(answer.reading, Reading::Beyond(_)) {
            return awaited();
        }
        (unanswered().find(has_similar_id))
            .or_else(|| unanswered().filter(is_recent).filter(is_flawed).last())
            .or_else(|| unanswered().find(is_flawed).filter(|_| blames_the_input))
            .or_else(|| unanswered().filter(is_recent).filter(names_something).last())
            .or_else(|| unanswered().filter(is_recent).filter(is_notification).last())
            .or_else(awaited)
            .or_else(|| {
                unanswered()
                    .filter(|track| !(blames_the_input && is_long_read(track)))
                    .find(|track| is_flawed(track) || is_notification(track) || is_awaited(track))
            })
    }

    /// The request that a notification on stdio concerns.
    fn owner_of(&self, frame: &Frame) -> Option<&Tracked> {
        let params = frame.params();
        let open = || self.tracks().filter(|track| track.is_open() && !track.sent.is_listen());
        match (frame.method()?, params["_meta"].get(SUBSCRIPTION_ID)) {
            // A wrong stamp is a finding of its own.
            ("notifications/subscriptions/acknowledged", stamp) => {
                let named = stamp.and_then(|id| self.by_id(id)).filter(|it| it.sent.is_listen());
                let waits = |it: &&Tracked| it.sent.is_listen() && it.is_open() && !it.notified;
                named.or_else(|| self.tracks().find(waits))
            }
            (_, Some(subscription)) => self.by_id(subscription),
            ("notifications/progress", _) => self.by_progress_token(&params["progressToken"]),
            ("notifications/cancelled", _) => {
                self.by_id(&params["requestId"]).filter(|track| track.sent.is_listen())
            }
            ("notifications/message", _) => open()
                .find(|track| track.sent.meta().get(LOG_LEVEL).is_some())
                .or_else(|| open().find(|track| !track.cancelled)),
            _ if frame.json.get("id").is_some() => open().next(),
            _ => None,
        }
    }

    pub fn record(&mut self, event: &Event, route: Option<Route>) {
        if let Event::Sent(sent) = event {
            return self.add(sent);
        }
        self.input_closed |= matches!(event, Event::InputClosed);
        let Some(Route { seq, guessed, .. }) = route else { return };
        let Some(track) = self.tracks.get_mut(&seq) else { return };
        self.has_guessed |= guessed;
        if let Event::Received(_, frame) = event {
            track.is_resumable |= frame.sse.as_ref().is_some_and(|event| event.id.is_some());
        }
        match event {
            Event::Head(_, head) => track.head = Some(head.clone()),
            Event::Ended(_, ending) => track.ending = Some(ending.clone()),
            Event::Abandoned(_) => track.cancelled = true,
            Event::Received(_, frame) if frame.may_be_answer() => {
                if !(frame.is_answer() || track.sent.has_id(&frame.json["id"])) {
                    track.has_unread = true;
                    return;
                }
                track.answered = true;
                track.was_guessed |= guessed;
                if track.sent.kind == Kind::Request && !guessed {
                    self.read_up_to = self.read_up_to.max(Some(seq));
                }
            }
            Event::Received(_, frame) if frame.is_message() => {
                track.notified = true;
                track.last_progress = frame.params()["progress"].as_f64().or(track.last_progress);
            }
            _ => {}
        }
        if track.answered || track.cancelled || (track.ending.is_some() && !track.is_resumable) {
            self.close(seq);
        }
    }

    fn close(&mut self, seq: SeqNo) {
        self.done.extend(self.open.take(&seq));
    }

    fn add(&mut self, sent: &Arc<Sent>) {
        if sent.method() == Some("notifications/cancelled")
            && let Some(seq) = self.by_id(&sent.params()["requestId"]).map(|it| it.sent.seq)
            && let Some(track) = self.tracks.get_mut(&seq)
        {
            (track.cancelled, track.cancellation) = (true, Some(sent.clone()));
            self.close(seq);
        }
        self.worst_sent = self.worst_sent.max(sent.validity);
        self.bytes += sent.bytes.len();
        let is_open = sent.kind == Kind::Request || sent.is_get();
        (if is_open { &mut self.open } else { &mut self.done }).insert(sent.seq);
        self.tracks.insert(sent.seq, Tracked::new(sent.clone()));
        if self.open.len() > REMEMBERED_OPEN {
            self.done.extend(self.open.pop_first());
            self.is_partial = true;
        }
        while self.done.len() > REMEMBERED_MESSAGES
            || (self.bytes > REMEMBERED_BYTES && self.tracks.len() > ALWAYS_REMEMBERED)
        {
            self.forget_oldest();
        }
    }

    /// Prefers one that is done with: a listen may stay open for as long as the connection does.
    fn forget_oldest(&mut self) {
        let last_old = self.tracks.keys().nth_back(ALWAYS_REMEMBERED);
        let oldest = match self.done.first().is_some_and(|seq| Some(seq) <= last_old) {
            true => self.done.pop_first(),
            false => self.open.pop_first().inspect(|_| self.is_partial = true),
        };
        let forgotten = oldest.and_then(|seq| self.tracks.remove(&seq));
        self.bytes -= forgotten.map_or(0, |track| track.sent.bytes.len());
    }
}

/// The value after each `"id":` in text that may be broken anywhere else.
fn ids_in(bytes: &[u8]) -> Vec<Value> {
    let value = |after_key: &str| {
        let text = after_key.trim_start().strip_prefix(':')?;
        Value::deserialize(&mut serde_json::Deserializer::from_str(text)).ok()
    };
    let text = String::from_utf8_lossy(bytes);
    text.split(r#""id""#)
        .skip(1)
        .filter_map(value)
        .filter(|id| !id.is_null())
        .take(MAX_POSSIBLE_IDS)
        .collect()
}

/// Whether `echoed` is the id of `sent` in another type, or rounded.
fn is_similar_id(sent: &Sent, echoed: &Value) -> bool {
    let Some(id) = sent.id() else { return false };
    // Our own counter stays far below the size at which this holds for two different ids.
    let is_rounded = |(id, echoed): (f64, f64)| id.abs() > 1e9 && (echoed / id - 1.0).abs() < 1e-5;
    json::text_of(id) == json::text_of(echoed)
        || id.as_f64().zip(echoed.as_f64()).is_some_and(is_rounded)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Revision;

    #[test]
    fn an_answer_names_a_message_that_is_no_json_if_it_has_the_id_in_it() {
        let mut correlator = Correlator::default();
        let lines: [&[u8]; 3] = [br#"{"id":1,"#, b"{\"a\":NaN, \"id\" : \"\xff\"}", br#"{"id":3"#];
        for (seq, line) in (0..).zip(lines) {
            correlator.add(&Arc::new(Sent::new(seq, line.into(), None, Revision::MODERN)));
        }
        for (id, expected) in [("3", (2, false)), ("\"\u{fffd}\"", (1, false)), ("null", (0, true))]
        {
            let answer = Frame::read(format!(r#"{{"id":{id},"error":{{}}}}"#).as_bytes());
            let route = correlator.route(&Event::Received(None, Arc::new(answer))).unwrap();
            assert_eq!((route.seq, route.guessed), expected, "{id}");
        }
    }

    #[test]
    fn an_open_request_outlasts_any_number_of_later_messages() {
        let mut correlator = Correlator::default();
        for seq in 0..3 * REMEMBERED_MESSAGES as SeqNo {
            let id = if seq == 0 { r#""id":7,"# } else { "" };
            let line = format!(r#"{{"jsonrpc":"2.0",{id}"method":"a"}}"#);
            correlator.add(&Arc::new(Sent::new(seq, line.into(), None, Revision::MODERN)));
        }
        assert_eq!(correlator.tracks().count(), REMEMBERED_MESSAGES + 1);
        assert!(correlator.by_id(&7.into()).is_some() && !correlator.is_partial);
    }
}
