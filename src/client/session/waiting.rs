//! Waiting for answers, for as long as each message deserves.

use std::time::Duration;

use futures_util::FutureExt;
use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::{Flow, Halt, Session};
use crate::client::Draft;
use crate::trace::{Ending, Exchange, Kind, SeqNo, Validity};

/// Bounds the time that a flood can take between two messages of ours.
const CATCH_UP_EVENTS: usize = 1024;
/// How often a message is sent again after a rate limit, an outage or the end of its session.
const RETRIES: usize = 2;

impl Session {
    /// Sends a valid request and waits for its answer.
    pub async fn call(&mut self, method: &str, params: Value) -> Flow<Exchange> {
        let draft = self.request(method, params);
        self.ask(draft).await
    }

    /// Sends and waits. The exchange may hold no answer; an error means that the case cannot go on.
    pub async fn ask(&mut self, draft: Draft) -> Flow<Exchange> {
        let seq = self.send_and_follow(draft).await?;
        self.take(seq).await
    }

    /// Like [`Self::ask`], under a new id, for a request that is sent more than once.
    pub async fn ask_anew(&mut self, request: &Draft) -> Flow<Exchange> {
        self.ask(request.clone().id(self.new_id())).await
    }

    /// Sends, and [watches](Self::watch) until the server responds.
    pub async fn send_and_watch(&mut self, draft: Draft, wait: Duration) -> Flow<Exchange> {
        let seq = self.send(draft)?;
        self.watch(seq, wait, Exchange::is_settled).await
    }

    /// Waits for the answer to a message that has been sent.
    pub async fn answer(&mut self, seq: SeqNo) -> Flow<Exchange> {
        self.follow(seq, false).await?;
        self.take(seq).await
    }

    /// Watches a message's exchange until `done`, for at most `wait`. Running out of time is no finding,
    /// but one that follows from it has to be confirmed.
    pub async fn watch(
        &mut self,
        seq: SeqNo,
        wait: Duration,
        done: impl Fn(&Exchange) -> bool,
    ) -> Flow<Exchange> {
        if !self.pump(wait, |session| session.exchange(seq).is_none_or(&done)).await {
            self.findings().tentative = true;
        }
        self.check_alive()?;
        self.check_available(seq).await?;
        self.exchange(seq).cloned().ok_or_else(|| Halt::new("Its answer had already been taken."))
    }

    /// A round trip, after which the server has read all that was sent before.
    pub async fn sync(&mut self) -> Flow<Exchange> {
        let control = self.control();
        self.ask(control).await
    }

    /// Takes in what the server sends until `done` or the end of `wait`, and tells whether it was done.
    pub async fn pump(&mut self, wait: Duration, done: impl Fn(&Self) -> bool) -> bool {
        let (deadline, interrupt) = (Instant::now() + wait, self.harness.interrupt.clone());
        while !done(self) && self.exit.is_none() && !interrupt.is_cancelled() {
            if Instant::now() >= deadline {
                self.catch_up();
                break;
            }
            tokio::select! {
                biased;
                event = self.connection.next() => { self.absorb(event); }
                () = sleep_until(deadline) => {}
                () = interrupt.cancelled() => {}
            }
        }
        done(self)
    }

    /// Takes in what has already arrived, so that it is not mistaken for a response to what comes next.
    pub(super) fn catch_up(&mut self) {
        for _ in 0..CATCH_UP_EVENTS {
            let Some(event) = self.connection.next().now_or_never() else { return };
            self.absorb(event);
        }
    }

    pub fn is_settled(&self, seq: SeqNo) -> bool {
        self.exchange(seq).is_none_or(Exchange::is_settled)
    }

    /// Like [`Self::follow`], and sends again if the service was unavailable or ended the session.
    pub async fn send_and_follow(&mut self, draft: Draft) -> Flow<SeqNo> {
        let mut retries = 0..RETRIES;
        loop {
            self.catch_up();
            let seq = self.enqueue(&draft)?;
            // The answer to a control ends the pause between the two parts.
            let can_overtake =
                self.has_responded && self.harness.endpoint.takes_several_connections();
            if draft.delivery.split_at.is_some() && can_overtake {
                self.send_control().await?;
            }
            let followed = self.follow(seq, draft.may_be_slow).await;
            let may_pass = followed.as_ref().is_err_and(|halt| halt.is_outage);
            if !(may_pass && retries.next().is_some() && self.recover(seq).await?) {
                return followed.map(|()| seq);
            }
        }
    }

    /// Waits as long as the message deserves. One that is owed no answer is followed by a control instead.
    pub async fn follow(&mut self, seq: SeqNo, may_be_slow: bool) -> Flow {
        let Some(sent) = self.exchange(seq).map(|exchange| exchange.sent.clone()) else {
            return Ok(());
        };
        if sent.validity == Validity::Valid && (sent.kind == Kind::Request || self.is_http()) {
            self.wait_for(seq, may_be_slow).await?;
            return self.within_limits(seq).await;
        }
        if self.is_http() {
            self.pump(self.harness.timeouts.short(), |session| session.is_settled(seq)).await;
        }
        self.send_control().await?;
        if sent.validity != Validity::Valid && !self.is_settled(seq) {
            self.let_nameless_answer_come(seq).await;
        }
        self.within_limits(seq).await
    }

    async fn send_control(&mut self) -> Flow {
        let control = self.control();
        self.round_trip(control).await.map(drop)
    }

    /// Sends a valid request once, and takes whatever comes for it.
    pub(super) async fn round_trip(&mut self, draft: Draft) -> Flow<Exchange> {
        let seq = self.send(draft)?;
        self.wait_for(seq, false).await?;
        self.forget(seq).ok_or_else(|| Halt::new("Its answer had already been taken."))
    }

    /// An error without an id that the control overtook would be taken for the next probe's. A server
    /// that has met flawed messages only with silence is not waited for again.
    async fn let_nameless_answer_come(&mut self, seq: SeqNo) {
        if !self.last_flawed_went_unanswered || self.judge.correlator().has_guessed {
            let wait = self.harness.timeouts.straggler();
            self.last_flawed_went_unanswered =
                !self.pump(wait, |session| session.is_settled(seq)).await;
        }
    }

    async fn wait_for(&mut self, seq: SeqNo, may_be_slow: bool) -> Flow {
        let harness = self.harness.clone();
        let (timeouts, began, was_up) =
            (&harness.timeouts, Instant::now(), self.has_responded || self.is_http());
        let full = if may_be_slow { harness.settings.timeout } else { timeouts.answer() };
        let wait = full + if was_up { Duration::ZERO } else { timeouts.start() };
        let is_done = |session: &Self| session.is_settled(seq);
        let has_come = async |session: &mut Self| {
            let has_come = session.pump(wait / 2, is_done).await && !session.is_broken(seq);
            if has_come && was_up && !may_be_slow {
                timeouts.saw_answer(began.elapsed());
            }
            has_come
        };
        if has_come(self).await {
            return Ok(());
        }
        self.check_alive()?;
        // Sent halfway, so that a hang costs one timeout and not two.
        let control = self.send(self.control().on_new_connection())?;
        if has_come(self).await {
            // Before a handshake it is a second `initialize`, whose session must not replace ours.
            if self.exchange(control).is_some_and(|it| it.sent.method() == Some("initialize")) {
                self.forget(control);
            }
            self.exchanges.remove(&control);
            return Ok(());
        }
        let wait_left = if is_done(self) { wait } else { timeouts.short() };
        self.pump(wait_left, |session| session.is_settled(control)).await;
        self.check_alive()?;
        self.check_reachable(control).await;
        self.check_alive()?;
        self.give_up([seq, control], wait, may_be_slow).await
    }

    pub(super) fn is_broken(&self, seq: SeqNo) -> bool {
        self.exchange(seq).is_some_and(Exchange::is_broken)
    }

    async fn within_limits(&mut self, seq: SeqNo) -> Flow {
        let Some(exchange) = self.exchange(seq).cloned() else { return Ok(()) };
        if let Some(Ending::Beyond(limit)) = &exchange.ending {
            return Err(Halt::new(format!("A limit was hit: {limit}.")));
        }
        self.check_available(seq).await?;
        self.check_served(&exchange);
        Ok(())
    }

    /// Hands the exchange over, after a grace for an answer that a control may have overtaken.
    async fn take(&mut self, seq: SeqNo) -> Flow<Exchange> {
        self.pump(self.harness.timeouts.grace(), |session| session.is_settled(seq)).await;
        let exchange = self
            .exchange(seq)
            .cloned()
            .ok_or_else(|| Halt::new("Its answer had already been taken."))?;
        if exchange.answer.is_some()
            && !exchange.sent.is_listen()
            && exchange.sent.kind != Kind::Batch
        {
            self.forget(seq);
        }
        Ok(exchange)
    }
}
