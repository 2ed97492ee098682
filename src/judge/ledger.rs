//! Which of our messages each piece of the server's output belongs to.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;

use crate::protocol::meta::{LOG_LEVEL, PROGRESS_TOKEN, SUBSCRIPTION_ID};
use crate::protocol::{code, json};
use crate::transcript::{Event, Frame, Head, Kind, Reading, Sent, Standing, Ticket};

/// Far more than are ever in flight.
const REMEMBERED_MESSAGES: usize = 1024;
const REMEMBERED_BYTES: usize = 16 << 20;

/// One of our messages, and what has become of it.
#[derive(Debug)]
pub struct Track {
    pub sent: Arc<Sent>,
    pub head: Option<Arc<Head>>,
    pub answered: bool,
    /// Whether output past our limits has come for it, which may or may not have been its answer.
    pub has_unread: bool,
    pub cancelled: bool,
    /// The notification with which we cancelled it, unless we dropped its stream instead.
    pub cancellation: Option<Arc<Sent>>,
    /// Whether a notification has come for it.
    pub notified: bool,
    pub last_progress: Option<f64>,
}

impl Track {
    pub fn may_be_answered(&self) -> bool {
        self.answered || self.has_unread
    }

    /// A request that the server may still be working on.
    pub fn is_open(&self) -> bool {
        self.sent.kind != Kind::Notification && self.sent.id().is_some() && !self.answered
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub ticket: Ticket,
    /// The output did not name the message; it is merely the likeliest.
    pub guessed: bool,
}

#[derive(Debug, Default)]
pub struct Ledger {
    tracks: VecDeque<Track>,
    bytes: usize,
    /// The latest request that has been answered: the server has read everything before it.
    pub read_up_to: Option<Ticket>,
    pub worst_sent: Standing,
    pub has_guessed: bool,
    pub input_closed: bool,
}

impl Ledger {
    pub fn get(&self, ticket: Ticket) -> Option<&Track> {
        self.tracks.get(self.position(ticket)?)
    }

    fn position(&self, ticket: Ticket) -> Option<usize> {
        self.tracks.binary_search_by_key(&ticket, |track| track.sent.ticket).ok()
    }

    /// Newest first.
    pub fn tracks(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().rev()
    }

    /// The request with this id: one that is still open, or else the latest.
    pub fn by_id(&self, id: &Value) -> Option<&Track> {
        self.latest(|track| track.sent.has_id(id))
    }

    pub fn by_progress_token(&self, token: &Value) -> Option<&Track> {
        self.latest(|track| {
            track.sent.meta().get(PROGRESS_TOKEN).is_some_and(|own| json::same(own, token))
        })
    }

    fn latest(&self, test: impl Fn(&Track) -> bool) -> Option<&Track> {
        let open = self.tracks().find(|track| !track.answered && test(track));
        open.or_else(|| self.tracks().find(|track| test(track)))
    }

    pub fn route(&self, event: &Event) -> Option<Route> {
        let named = |ticket| Route { ticket, guessed: false };
        match event {
            Event::Sent(sent) => Some(named(sent.ticket)),
            Event::Head(ticket, _) | Event::Ended(ticket, _) | Event::Abandoned(ticket) => {
                Some(named(*ticket))
            }
            Event::Received(Some(ticket), _) => Some(named(*ticket)),
            Event::Received(None, frame) if frame.may_be_answer() => {
                let id = &frame.json["id"];
                let by_id = self
                    .by_id(id)
                    .filter(|track| !(id.is_null() || track.answered && self.may_be_coerced(id)));
                let guess = || {
                    self.guess(frame)
                        .map(|track| Route { ticket: track.sent.ticket, guessed: true })
                };
                by_id.map(|track| named(track.sent.ticket)).or_else(guess)
            }
            Event::Received(None, frame) => {
                self.owner_of(frame).map(|track| named(track.sent.ticket))
            }
            Event::Unterminated(ticket) => ticket.map(named),
            Event::InputClosed | Event::Exited(_) => None,
        }
    }

    /// Zero is also what a string id becomes when it is forced into an integer.
    fn may_be_coerced(&self, id: &Value) -> bool {
        let awaits_string = |track: &Track| {
            track.is_open() && !track.sent.is_listen() && track.sent.json["id"].is_string()
        };
        *id == 0 && self.tracks().any(awaits_string)
    }

    /// The likeliest cause of an answer that has no id of ours, blaming a valid request last.
    fn guess(&self, answer: &Frame) -> Option<&Track> {
        let unanswered =
            || self.tracks().filter(|track| !track.answered && track.sent.kind != Kind::Response);
        let is_recent = |track: &&Track| Some(track.sent.ticket) > self.read_up_to;
        let is_flawed = |track: &&Track| track.sent.standing != Standing::Valid;
        let is_notification = |track: &&Track| track.sent.kind == Kind::Notification;
        let is_awaited = |track: &&Track| {
            track.is_open() && !track.cancelled && !(track.sent.is_listen() && track.notified)
        };
        let has_similar_id = |track: &&Track| is_similar_id(&track.sent, &answer.json["id"]);
        let code = json::as_integer(&answer.json["error"]["code"]);
        let blames_the_input = matches!(code, Some(code::PARSE_ERROR | code::INVALID_REQUEST));
        let names_something = |track: &&Track| {
            let not_found = matches!(code, Some(code::INVALID_PARAMS | code::RESOURCE_NOT_FOUND));
            not_found && ["name", "uri"].iter().any(|key| track.sent.params().get(key).is_some())
        };
        let awaited =
            || unanswered().filter(is_recent).filter(is_awaited).filter(|it| !it.has_unread).last();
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
                    .find(|track| is_flawed(track) || is_notification(track) || is_awaited(track))
            })
    }

    /// The request that a notification on stdio concerns.
    fn owner_of(&self, frame: &Frame) -> Option<&Track> {
        let params = frame.params();
        let open = || self.tracks().filter(|track| track.is_open() && !track.sent.is_listen());
        match (frame.method()?, params["_meta"].get(SUBSCRIPTION_ID)) {
            // A wrong stamp is a finding of its own.
            ("notifications/subscriptions/acknowledged", stamp) => {
                let named = stamp.and_then(|id| self.by_id(id)).filter(|it| it.sent.is_listen());
                let waits = |it: &&Track| it.sent.is_listen() && it.is_open() && !it.notified;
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
        let Some(at) = route.and_then(|route| self.position(route.ticket)) else { return };
        self.has_guessed |= route.is_some_and(|route| route.guessed);
        let track = &mut self.tracks[at];
        match event {
            Event::Head(_, head) => track.head = Some(head.clone()),
            Event::Abandoned(_) => track.cancelled = true,
            Event::Received(_, frame) if frame.may_be_answer() => {
                if !(frame.is_answer() || track.sent.has_id(&frame.json["id"])) {
                    track.has_unread = true;
                    return;
                }
                track.answered = true;
                if track.sent.kind == Kind::Request && route.is_some_and(|route| !route.guessed) {
                    self.read_up_to = self.read_up_to.max(Some(track.sent.ticket));
                }
            }
            Event::Received(_, frame) if frame.is_message() => {
                track.notified = true;
                track.last_progress = frame.params()["progress"].as_f64().or(track.last_progress);
            }
            _ => {}
        }
    }

    fn add(&mut self, sent: &Arc<Sent>) {
        if sent.method() == Some("notifications/cancelled")
            && let Some(cancelled) = self.by_id(&sent.params()["requestId"])
            && let Some(at) = self.position(cancelled.sent.ticket)
        {
            self.tracks[at].cancelled = true;
            self.tracks[at].cancellation = Some(sent.clone());
        }
        self.worst_sent = self.worst_sent.max(sent.standing);
        self.bytes += sent.bytes.len();
        let sent = sent.clone();
        self.tracks.push_back(Track {
            sent,
            head: None,
            answered: false,
            has_unread: false,
            cancelled: false,
            cancellation: None,
            notified: false,
            last_progress: None,
        });
        while self.tracks.len() > REMEMBERED_MESSAGES
            || (self.bytes > REMEMBERED_BYTES && self.tracks.len() > 64)
        {
            self.bytes -= self.tracks.pop_front().map_or(0, |track| track.sent.bytes.len());
        }
    }
}

/// Whether `echoed` is the id of `sent` in another type, rounded, or read past bytes that are not UTF-8.
fn is_similar_id(sent: &Sent, echoed: &Value) -> bool {
    let Some(id) = sent.id() else {
        let lenient = || serde_json::from_str::<Value>(&String::from_utf8_lossy(&sent.bytes));
        return sent.kind == Kind::Malformed
            && !echoed.is_null()
            && lenient().is_ok_and(|json| json::same(&json["id"], echoed));
    };
    // Our own counter stays far below the size at which this holds for two different ids.
    let is_rounded = |(id, echoed): (f64, f64)| id.abs() > 1e9 && (echoed / id - 1.0).abs() < 1e-5;
    json::text_of(id) == json::text_of(echoed)
        || id.as_f64().zip(echoed.as_f64()).is_some_and(is_rounded)
}
