//! Whether the server is alive: a dropped request, a hang, a death, and its exit at the end.

use std::time::Duration;

use super::correlate::{Correlator, Tracked};
use super::rules::Watch;
use super::{Evidence, Mark, ONE_RESPONSE, Origin, SURVIVES, State};
use crate::outcome::Impact;
use crate::trace::{Ending, Event, Exchange, Exit, Kind, Sent, Validity};

#[derive(Default)]
pub struct Liveness {
    /// Set once the server is dead or hung: words that complete "the server …", and the evidence.
    pub loss: Option<(String, Evidence)>,
    /// Whether the client has sent a message that the connection's era does not foresee. The server
    /// then owes it nothing, so a loss is no finding.
    pub left_its_era: bool,
    pub has_answered: bool,
    was_signalled: bool,
}

impl Liveness {
    pub(super) fn observe(&mut self, event: &Event, watch: &mut Watch) {
        match event {
            _ if self.loss.is_some() || self.was_signalled => {}
            Event::Sent(sent) if watch.state.connection.revision.is_some() => {
                self.left_its_era |= is_foreign(sent, watch.state);
            }
            // A real client that falls back to the other era has not left it.
            Event::Sent(sent) => {
                self.left_its_era =
                    !watch.state.server.serves(sent.revision) && sent.revision.is_modern()
            }
            Event::Received(_, frame) if frame.is_answer() => {
                self.has_answered = true;
                watch.held(SURVIVES);
            }
            Event::Signalled => self.was_signalled = true,
            Event::GaveUp(Some(_), wait) => self.on_silence(watch, *wait),
            Event::GaveUp(None, wait) => no_exit(watch, *wait),
            Event::Exited(exit) => self.on_exit(watch, exit),
            _ => {}
        }
    }

    fn on_exit(&mut self, watch: &mut Watch, exit: &Exit) {
        if watch.correlator.input_closed {
            let ended =
                Evidence::input_closed().and(Evidence::remark(format!("the server {}", exit.how)));
            if self.has_answered {
                watch.report(exit_requirement(watch), Mark::Held, Origin::Rule, "", &ended);
            }
            return;
        }
        // A server may shut down by itself. Our jobs leave it no idle time for that.
        let is_owed = |it: &Tracked| {
            let is_ignored_probe = it.sent.revision.is_modern() && !watch.revision().is_modern();
            !it.cancelled && !it.sent.is_listen() && !is_ignored_probe
        };
        let is_busy = watch.correlator.open_tracks().any(is_owed);
        let has_failed = (is_busy || !exit.is_success()) && !was_told_to_stop(exit);
        if has_failed || watch.state.connection.purpose.is_some() {
            self.lose(watch, &exit.how, shown(likely_cause(watch.correlator)).and(exit));
        }
    }

    /// The client's latest request tells a request that was dropped from a server that hangs.
    fn on_silence(&mut self, watch: &mut Watch, wait: Duration) {
        let mut requests =
            watch.correlator.tracks().filter(|track| track.sent.kind == Kind::Request);
        let Some((silent, latest)) = watch.track.zip(requests.next()) else { return };
        let ending = silent.ending.clone().filter(|it| *it != Ending::Complete);
        let exchange = Exchange {
            head: silent.head.clone(),
            ending: Some(ending.unwrap_or(Ending::TimedOut(wait))),
            ..Exchange::new(silent.sent.clone())
        };
        if latest.sent.seq <= silent.sent.seq {
            return;
        }
        if latest.may_be_answered() || latest.ending.is_some() {
            return dropped(watch, &exchange);
        }
        let cause = likely_cause(watch.correlator);
        let silence =
            format!("{}, and a later valid request got no answer either", exchange.outcome());
        let evidence = shown(cause).and(Evidence::remark(silence));
        let Some(stream) = watch.correlator.blocking_stream() else {
            return self.lose(watch, "stopped answering", evidence);
        };
        let opened = Some(stream).filter(|it| cause.is_none_or(|own| own.sent.seq != it.sent.seq));
        let what = if stream.sent.is_listen() { "listen" } else { "GET stream" };
        let how = format!("stopped answering once a {what} was open");
        self.lose(watch, &how, shown(opened).and(evidence));
    }

    /// What it counts as to be lost after such input, with words that complete "the server exited".
    pub fn mark_of_loss(worst_sent: Validity) -> (Mark, &'static str) {
        match worst_sent {
            Validity::Valid | Validity::Invalid => (Mark::Broken, ""),
            Validity::Junk => (Mark::Warn, " after input that is not a JSON-RPC message"),
            Validity::Extreme => (Mark::Warn, " after extreme input"),
        }
    }

    fn lose(&mut self, watch: &mut Watch, how: &str, evidence: Evidence) {
        let evidence = evidence.with_impact(Impact::High);
        let (mark, excuse) = Self::mark_of_loss(watch.correlator.worst_sent);
        if !self.left_its_era {
            let detail = format!("the server {how}{excuse}");
            watch.report(SURVIVES, mark, Origin::Liveness, &detail, &evidence);
        }
        self.loss = Some((how.to_owned(), evidence));
    }
}

/// Whether it was ended by a signal that a person or a supervisor sends, unlike that of a crash.
fn was_told_to_stop(exit: &Exit) -> bool {
    ["SIGTERM", "SIGINT", "SIGHUP"].iter().any(|signal| exit.how.contains(signal))
}

fn dropped(watch: &mut Watch, request: &Exchange) {
    if request.sent.kind != Kind::Request || is_foreign(&request.sent, watch.state) {
        return;
    }
    let detail =
        format!("the request got {}, although a later one was answered", request.outcome());
    // A flawed message may have swallowed the one after it.
    let before = request.sent.seq.checked_sub(1).and_then(|seq| watch.correlator.get(seq));
    let flawed = before.filter(|track| track.sent.validity != Validity::Valid);
    let is_excused = flawed.is_some() || request.sent.validity == Validity::Extreme;
    let mark = if is_excused { Mark::Warn } else { Mark::Broken };
    watch.report(ONE_RESPONSE, mark, Origin::Liveness, &detail, &shown(flawed).and(request));
}

fn no_exit(watch: &mut Watch, wait: Duration) {
    let wait = humantime::format_duration(wait);
    let detail = format!("the server was still running {wait} after its standard input was closed");
    let id = exit_requirement(watch);
    watch.report(id, Mark::Broken, Origin::UnsureRule, &detail, &Evidence::input_closed());
}

fn exit_requirement(watch: &Watch) -> &'static str {
    if watch.revision().is_modern() { "stdio.exit-on-eof" } else { "hazard.no-exit-on-eof" }
}

/// Whether the era gives the server no duty towards this message.
fn is_foreign(sent: &Sent, state: &State) -> bool {
    let opens = sent.method() == Some("initialize");
    if state.revision.is_modern() {
        return opens;
    }
    let opens_properly = opens && sent.validity == Validity::Valid;
    sent.method() == Some("server/discover")
        || (state.session.version.is_none() && !opens_properly && !state.is_http())
}

/// The message that a lost server was likely handling, among those that it may not have got past.
fn likely_cause(correlator: &Correlator) -> Option<&Tracked> {
    let recent = || correlator.tracks().take_while(|it| Some(it.sent.seq) >= correlator.read_up_to);
    let is_awaited =
        |track: &&Tracked| track.is_open() && !track.cancelled && !track.sent.is_listen();
    let first_awaited = recent().filter(is_awaited).last();
    let is_odd = |track: &&Tracked| {
        let is_earlier = first_awaited.is_none_or(|it| track.sent.seq <= it.sent.seq);
        let is_routine = track.sent.method() == Some("notifications/initialized");
        let is_plain = (track.sent.kind, track.sent.validity) == (Kind::Request, Validity::Valid);
        is_earlier && !is_plain && !is_routine
    };
    recent().find(is_odd).or(first_awaited).or(correlator.tracks().next())
}

fn shown(track: Option<&Tracked>) -> Evidence {
    track.map(|it| Evidence::of(Some(&it.sent), it.head.as_deref(), None)).unwrap_or_default()
}
