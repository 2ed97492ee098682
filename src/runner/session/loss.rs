//! What it means that an answer did not come: a dropped request, or a blocked, hung or dead server.

use std::time::Duration;

use super::{Flow, Halt, Session};
use crate::judge::{Evidence, Mark, ONE_RESPONSE, SURVIVES};
use crate::outcome::Impact;
use crate::transcript::{Ending, Exchange, Exit, Kind, Standing, Ticket};

/// A wait that was in vain.
pub(super) struct Lapse {
    pub ticket: Ticket,
    /// The message to show if the server is lost.
    pub cause: Ticket,
    /// The request that was sent to see whether the server still answers.
    pub control: Ticket,
    pub wait: Duration,
    /// Whether a real call may simply be slow.
    pub excused: bool,
}

impl Session {
    /// Fails if the run is interrupted or the server has died, of which `cause` is then accused.
    pub fn check_alive(&mut self, cause: Ticket) -> Flow {
        if self.harness.is_interrupted() {
            return Err(Halt::interrupted());
        }
        match self.exit.clone() {
            Some(_) if self.over => Err(Halt::new("The connection was already closed.")),
            Some(exit) => Err(self.lose(&exit.how, self.evidence_of(cause).and(&exit))),
            None => Ok(()),
        }
    }

    /// Finds out now if a stream of this case blocks the server, or the next case would get the blame.
    pub async fn check_not_blocked(&mut self) {
        if !self.over && self.stream_in_the_way().is_some() {
            // A loss is recorded; there is no case left to halt.
            self.sync().await.ok();
        }
    }

    pub(super) async fn give_up(&mut self, lapse: Lapse) -> Flow {
        let Lapse { ticket, cause, control, wait, excused } = lapse;
        let is_alive = self.is_settled(control);
        let stream = self.stream_in_the_way().cloned();
        let Some(exchange) = self.exchanges.get_mut(&ticket) else { return Ok(()) };
        if exchange.is_settled() && !matches!(exchange.ending, Some(Ending::Broken(_))) {
            return Ok(());
        }
        let timed_out = exchange.ending.is_none();
        exchange.ending.get_or_insert(Ending::TimedOut(wait));
        let exchange = exchange.clone();
        if self.is_http() {
            self.abandon(ticket);
        }
        if !is_alive {
            self.harness.endpoint.stop_http_server().await;
        }
        if excused && (is_alive || stream.is_none()) {
            self.over |= !is_alive;
            let got = exchange.outcome();
            return Err(Halt::new(format!("A real call got {got}; raise --timeout.")));
        }
        self.findings().tentative = true;
        if timed_out {
            self.harness.patience.saw_wait_expire();
        }
        if is_alive {
            self.report_dropped(&exchange, cause);
            return Ok(());
        }
        let silence = format!("{}, nor did a later control get one", exchange.outcome());
        let evidence = self.evidence_of(cause).and(Evidence::remark(silence));
        let Some(stream) = stream else { return Err(self.lose("stopped answering", evidence)) };
        let opened = (stream.sent.ticket != cause).then(|| Evidence::from(&stream));
        let evidence = opened.unwrap_or_default().and(evidence);
        // A GET may hold its headers back, but a listen that is being served has been acknowledged.
        let is_served = stream.is_settled() || !stream.sent.is_listen();
        if is_served && self.is_http() && !self.harness.endpoint.takes_several_connections() {
            return Err(self.leave_occupied(stream.sent.ticket, control, evidence).await);
        }
        let what = if stream.sent.is_listen() { "listen" } else { "GET stream" };
        Err(self.lose(&format!("stopped answering once a {what} was open"), evidence))
    }

    /// A listen or a GET that is still open, and after which no request has been answered.
    fn stream_in_the_way(&self) -> Option<&Exchange> {
        let is_stream = |exchange: &&Exchange| {
            let mut request = exchange.sent.http.iter();
            exchange.sent.is_listen()
                || request
                    .any(|request| request.verb == http::Method::GET && request.path.is_none())
        };
        let is_in_the_way = |stream: &&Exchange| {
            let is_open = stream.answer.is_none() && stream.ending.is_none();
            is_open && Some(stream.sent.ticket) > self.judge.read_up_to()
        };
        let streams = self.exchanges.values().filter(is_stream).filter(is_in_the_way);
        streams.min_by_key(|stream| stream.sent.ticket)
    }

    /// Nothing obliges a server to take two connections at once, so this is no hang.
    async fn leave_occupied(
        &mut self,
        stream: Ticket,
        control: Ticket,
        evidence: Evidence,
    ) -> Halt {
        let detail = "the server takes one connection at a time, so an open stream keeps every other request waiting";
        self.findings().warn(SURVIVES, detail, evidence);
        self.forget(stream);
        if !self.harness.owns_server()
            && !self.pump(self.harness.settings.timeout, |it| it.is_settled(control)).await
        {
            self.exit = Some(Exit::unreachable());
        }
        self.over = true;
        Halt::new("The server takes one connection at a time, and this needs a second.")
    }

    fn report_dropped(&mut self, exchange: &Exchange, cause: Ticket) {
        if exchange.sent.kind != Kind::Request || self.is_foreign(&exchange.sent) {
            return;
        }
        let got = exchange.outcome();
        let detail = format!("the request got {got}, although a later one was answered");
        let swallowed_by_junk = exchange.sent.ticket != cause;
        let (mark, evidence) = match swallowed_by_junk {
            true => (Mark::Warn, self.evidence_of(cause).and(exchange)),
            false => (Mark::Broken, exchange.into()),
        };
        self.findings().record(ONE_RESPONSE, mark, || (detail, evidence));
    }

    fn evidence_of(&self, ticket: Ticket) -> Evidence {
        let kept = self.exchange(ticket).map(Evidence::from);
        kept.or_else(|| self.judge.sent(ticket).map(Evidence::from)).unwrap_or_default()
    }

    fn lose(&mut self, how: &str, evidence: Evidence) -> Halt {
        (self.over, self.lost) = (true, true);
        self.harness.patience.saw_loss(self.exit.is_none());
        self.findings().tentative = true;
        let (detail, evidence) = (format!("the server {how}"), evidence.with_impact(Impact::High));
        let reason = format!("The server {how} before this could be judged.");
        if self.left_its_era {
            return Halt { loss: Some((detail, evidence)), ..Halt::new(reason) };
        }
        let (mark, excuse) = match self.judge.worst_sent() {
            Standing::Valid | Standing::Invalid => (Mark::Broken, ""),
            Standing::Junk => (Mark::Warn, " after input that is no JSON-RPC message"),
            Standing::Extreme => (Mark::Warn, " after extreme input"),
        };
        self.findings().record(SURVIVES, mark, || (detail + excuse, evidence));
        Halt::new(reason)
    }
}
