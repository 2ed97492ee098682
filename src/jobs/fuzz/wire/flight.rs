//! Messages in flight on one session, and which of them drew what.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use crate::client::{Draft, Session};
use crate::jobs::fuzz::model::{Input, Message, Taken, key_of};
use crate::jobs::fuzz::oracle::Oracle;
use crate::jobs::fuzz::trial::{Loss, Sign, Symptom, Trial, kind_of_answer};
use crate::protocol::{code, headers, json};
use crate::trace::{Event, Exchange, Exit, Frame, Reading, SeqNo};

/// For the answer to a flawed message, after a control has overtaken it.
const LINGER: Duration = Duration::from_millis(5);
const WRITE_EVERY: usize = 16;

pub struct Flight<'a> {
    session: &'a mut Session,
    oracle: &'a Oracle<'a>,
    serial: &'a mut u64,
    pub trials: Vec<Trial>,
    /// What the watchers saw in output that names no request.
    pub strays: Vec<Symptom>,
    /// Whether the server said that we are too fast.
    pub was_limited: bool,
    slots: HashMap<SeqNo, Slot>,
    by_id: HashMap<String, SeqNo>,
    taken: Taken,
    /// How many owed answers are yet to come.
    awaited: usize,
    /// How many of those are to real calls.
    awaited_calls: usize,
}

/// Where a message stands in `trials`.
#[derive(Clone, Copy)]
struct Slot {
    trial: usize,
    message: usize,
    is_open: bool,
}

/// How the server came out of a flight.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Landing {
    Sound,
    /// It answers, but no longer serves what it did.
    Changed,
    Lost(Loss),
}

impl<'a> Flight<'a> {
    pub fn new(session: &'a mut Session, oracle: &'a Oracle<'a>, serial: &'a mut u64) -> Self {
        let (trials, strays, slots, by_id, taken) = Default::default();
        Self {
            session,
            oracle,
            serial,
            trials,
            strays,
            was_limited: false,
            slots,
            by_id,
            taken,
            awaited: 0,
            awaited_calls: 0,
        }
    }

    /// Sends `input` with at most `window` answers owed. False if they stopped coming.
    pub async fn carry(&mut self, input: &Input, window: usize) -> bool {
        let sent = Input { messages: Vec::new(), overlapping: input.overlapping };
        self.trials.push(Trial { input: sent, ..Trial::default() });
        for message in &input.messages {
            self.send(message);
            if self.awaited > window && !self.drain(window * 3 / 4).await {
                return false;
            }
        }
        // Nothing is written until we pause, and the server would stand idle meanwhile.
        if self.trials.len().is_multiple_of(WRITE_EVERY) {
            tokio::task::yield_now().await;
        }
        true
    }

    /// Sends without waiting. What could run something that is not allowed is left out.
    fn send(&mut self, message: &Message) {
        let message = message.without_repeats(&mut self.taken);
        *self.serial += 1;
        if !self.oracle.model.is_harmless(&message) {
            return;
        }
        let Ok(seq) = self.session.enqueue(&message.draft(*self.serial)) else { return };
        let Some(sent) = self.session.exchange(seq).map(|open| open.sent.clone()) else {
            return;
        };
        let ruling = self.oracle.rule(&sent);
        // A more lenient parser than ours may find the id in bytes that we cannot read, or mend a damaged one.
        let id = sent.id().map(key_of).or_else(|| message.id_key(*self.serial));
        let mended =
            sent.json.is_null().then(|| Frame::read(&sent.bytes).json.get("id").map(key_of));
        self.by_id.extend(id.into_iter().chain(mended.flatten()).map(|id| (id, seq)));
        self.awaited += usize::from(ruling.is_owed);
        self.awaited_calls += usize::from(ruling.is_owed && ruling.is_real);
        let at = self.trials.len() - 1;
        let trial = &mut self.trials[at];
        self.slots.insert(seq, Slot { trial: at, message: trial.rulings.len(), is_open: true });
        trial.rulings.push(ruling);
        trial.input.messages.push(message);
    }

    /// Takes in answers until at most `most` are owed. False if they stopped coming.
    pub async fn drain(&mut self, most: usize) -> bool {
        while self.awaited > most {
            let (harness, before) = (&self.session.harness, self.awaited);
            let is_real = self.awaited_calls > 0;
            let wait = if is_real { harness.settings.timeout } else { harness.timeouts.short() };
            if !self.pump(wait, |flight| flight.awaited < before).await {
                return false;
            }
        }
        true
    }

    async fn pump(&mut self, wait: Duration, done: impl Fn(&Self) -> bool) -> bool {
        let deadline = Instant::now() + wait;
        while !done(self) {
            let Some(event) = self.session.next_event(deadline).await else { return false };
            self.take(&event);
        }
        true
    }

    /// Asks the server for a sign of life. `alone` says that the flight held one input, which is then
    /// the cause of all that names no other, silence included.
    pub async fn land(&mut self, alone: bool) -> Landing {
        let has_open = |flight: &Self| flight.slots.values().any(|slot| slot.is_open);
        let mut landing = self.control().await;
        if alone && landing == Landing::Sound && has_open(self) {
            self.pump(LINGER, |flight| !has_open(flight)).await;
            landing = self.control().await;
        }
        let mut open: Vec<_> = self.slots.iter().filter(|(_, slot)| slot.is_open).collect();
        open.sort_unstable_by_key(|(seq, _)| **seq);
        let open: Vec<_> = open.into_iter().map(|(seq, slot)| (*seq, *slot)).collect();
        for (seq, slot) in open {
            let exchange = self.session.forget(seq);
            let ruling = &self.trials[slot.trial].rulings[slot.message];
            let is_lost = matches!(landing, Landing::Lost(_));
            if ruling.is_real && ruling.is_owed && self.is_up(exchange.as_ref()) {
                self.trials[slot.trial].add(Symptom::unanswered(Sign::Slow));
            } else if ruling.is_owed && !is_lost {
                // The judge hands an answer that names nothing to the likeliest request.
                let was_answered = alone && exchange.is_some_and(|it| it.answer.is_some());
                let sign = if was_answered { Sign::Misnamed } else { Sign::Silence };
                self.trials[slot.trial].add(Symptom::unanswered(sign));
            } else if let Some(exchange) = exchange.filter(|_| alone && !is_lost) {
                self.judge(slot, &exchange);
            }
        }
        landing
    }

    fn is_up(&self, exchange: Option<&Exchange>) -> bool {
        self.session.exit().is_none() && exchange.is_none_or(|exchange| !exchange.is_broken())
    }

    async fn control(&mut self) -> Landing {
        let opens = self.oracle.model.opens;
        let control =
            if opens { self.session.request("ping", Value::Null) } else { self.session.control() };
        let id = control.json["id"].clone();
        let wait = self.session.harness.timeouts.short();
        let Ok(seq) = self.session.enqueue(&control) else { return self.lost(None) };
        let is_http = self.session.is_http();
        // On stdio, an error that names no request may have been taken for its answer.
        let own_answer = |exchange: &Exchange| {
            let mut frames = exchange.answer.iter().chain(&exchange.others);
            frames.find(|frame| json::same(&frame.json["id"], &id)).cloned()
        };
        let has_come = |flight: &Self| {
            flight.session.exchange(seq).is_none_or(|exchange| {
                (is_http && exchange.is_settled()) || own_answer(exchange).is_some()
            })
        };
        self.pump(wait, has_come).await;
        match self.session.forget(seq) {
            Some(exchange) if exchange.is_settled() && !exchange.is_broken() => {
                let is_served =
                    own_answer(&exchange).is_some_and(|it| it.json["result"].is_object());
                if is_served || opens || self.was_limited {
                    Landing::Sound
                } else {
                    Landing::Changed
                }
            }
            exchange => self.lost(exchange),
        }
    }

    fn lost(&self, control: Option<Exchange>) -> Landing {
        Landing::Lost(match self.session.exit() {
            Some(exit) => Loss::Death(exit.how.clone()),
            None if control.is_some_and(|it| it.is_broken()) => {
                Loss::Death(Exit::unreachable().how)
            }
            None => Loss::Hang,
        })
    }

    fn take(&mut self, event: &Event) {
        let (seq, frame) = match event {
            Event::Received(None, frame) if frame.may_be_answer() => {
                (self.by_id.get(&key_of(&frame.json["id"])).copied(), Some(frame))
            }
            Event::Received(seq, frame) => {
                (*seq, Some(frame).filter(|frame| frame.may_be_answer()))
            }
            Event::Head(seq, _) | Event::Ended(seq, _) => (Some(*seq), None),
            _ => (None, None),
        };
        let slot = seq.and_then(|seq| self.slots.get(&seq)).copied();
        if seq.zip(frame).is_some_and(|(seq, frame)| self.was_mistaken(seq, frame)) {
            self.session.findings().take_findings();
        }
        self.watch(slot, seq.is_some(), frame);
        self.was_limited |= matches!(event, Event::Head(_, head) if head.is_unavailable());
        let is_over = frame.is_some() || matches!(event, Event::Ended(..));
        match (seq, slot) {
            (Some(seq), Some(slot)) if slot.is_open && is_over => self.close(seq, slot, frame),
            _ => {}
        }
    }

    /// Whether an answer that named no request of ours had been taken for the one that `reply` is.
    fn was_mistaken(&self, seq: SeqNo, reply: &Frame) -> bool {
        let first = self.session.exchange(seq).and_then(|exchange| exchange.answer.as_ref());
        first.is_some_and(|first| !json::same(&first.json["id"], &reply.json["id"]))
    }

    /// Hands what the watchers have just seen to the input that drew it.
    fn watch(&mut self, slot: Option<Slot>, is_named: bool, reply: Option<&Arc<Frame>>) {
        for observation in self.session.findings().take_findings() {
            let Some(symptom) = Symptom::of(&observation, self.oracle) else { continue };
            let guessed = observation.seq().map(|seq| self.slots.contains_key(&seq));
            let is_controls =
                slot.is_none() && (is_named || reply.is_some() && guessed == Some(false));
            let is_misplaced = self.trials.len() > 1 && reply.is_some_and(|it| blames_junk(it));
            if let Some(slot) = slot {
                let trial = &mut self.trials[slot.trial];
                if trial.rulings[slot.message].trusts(&symptom.requirement) {
                    trial.add(symptom);
                }
            } else if !is_controls && !is_misplaced && !self.strays.contains(&symptom) {
                self.strays.push(symptom);
            }
        }
    }

    fn close(&mut self, seq: SeqNo, slot: Slot, reply: Option<&Arc<Frame>>) {
        // A broken connection is no answer, and the control will tell whether the server is gone.
        if self.session.exchange(seq).is_some_and(Exchange::is_broken) {
            return;
        }
        let Some(mut exchange) = self.session.forget(seq) else { return };
        self.slots.insert(seq, Slot { is_open: false, ..slot });
        let trial = &mut self.trials[slot.trial];
        let ruling = &trial.rulings[slot.message];
        self.awaited -= usize::from(ruling.is_owed);
        self.awaited_calls -= usize::from(ruling.is_owed && ruling.is_real);
        if reply.is_some_and(|reply| matches!(reply.reading, Reading::Beyond(_))) {
            return;
        }
        exchange.answer = reply.cloned();
        if slot.message + 1 == trial.rulings.len() {
            trial.answer = Some(kind_of_answer(&exchange));
        }
        self.judge(slot, &exchange);
        self.end_session_of(&exchange);
    }

    fn judge(&mut self, slot: Slot, exchange: &Exchange) {
        let trial = &mut self.trials[slot.trial];
        let broken = self.oracle.judge(&trial.rulings[slot.message], exchange);
        broken.iter().filter_map(|it| Symptom::of(it, self.oracle)).for_each(|it| trial.add(it));
    }

    /// Each handshake over HTTP may open a session, which must not pile up on the server.
    fn end_session_of(&mut self, exchange: &Exchange) {
        let opened = exchange.header(headers::SESSION_ID).filter(|_| self.oracle.model.opens);
        if let Some(id) = opened {
            let leave = Draft::bodiless(http::Method::DELETE, None).header(headers::SESSION_ID, id);
            // Only a closed connection refuses it.
            self.session.enqueue(&leave).ok();
        }
    }
}

/// Among many messages, there is no telling which one such an error answers.
fn blames_junk(reply: &Frame) -> bool {
    let found = json::as_integer(&reply.json["error"]["code"]);
    reply.json["id"].is_null() && matches!(found, Some(code::PARSE_ERROR | code::INVALID_REQUEST))
}
