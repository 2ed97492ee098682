//! Whether a log was declared, was asked for, and is fit to be shown.

use serde_json::Value;

use super::{is_surely_modern, rides_on_subscription};
use crate::judge::correlate::Tracked;
use crate::judge::rules::Watch;
use crate::judge::rules::server::asks::leaks_credential;
use crate::judge::{Evidence, Mark, Origin};
use crate::protocol::meta::{LOG_LEVEL, LogLevel};
use crate::trace::Validity;

pub fn log(watch: &mut Watch, params: &Value) {
    if let Some(leaks) = leaks_credential(watch.state, &params.to_string()) {
        let flaw = || "a log contains a credential that the server was given";
        watch.require("logging.no-sensitive-data", !leaks, flaw);
    }
    let is_modern = is_surely_modern(watch);
    if watch.memory.early_log.is_none() && is_modern == watch.revision().is_modern() {
        let flawed = watch.possible_cause(|sent| sent.validity != Validity::Valid);
        let mark = if flawed.is_some() { Mark::Warn } else { Mark::Broken };
        let seen = Evidence::of(flawed.or(watch.sent()), watch.head(), watch.frame);
        watch.memory.early_log = Some((mark, seen));
    }
    if is_modern {
        scope(watch, params);
    }
}

/// Judges a log against the capabilities, as soon as both have been seen.
pub fn early_log(watch: &mut Watch) {
    if watch.state.capabilities().is_object()
        && let Some((mark, seen)) = watch.memory.early_log.take()
    {
        let mark = if watch.state.declares("/logging") { Mark::Held } else { mark };
        let detail = "the server sent a log without declaring the logging capability";
        watch.report("logging.capability-declared", mark, Origin::Rule, detail, &seen);
    }
}

fn scope(watch: &mut Watch, params: &Value) {
    if rides_on_subscription(watch, params) {
        return watch.broke("logging.request-scoped", "a log came on a subscription");
    }
    // On stdio a log names no request, so any that is open and opted in may own it.
    let candidates: Vec<_> = match watch.state.is_http() {
        true => watch.track.into_iter().collect(),
        false => watch.correlator.tracks().collect(),
    };
    let floors = candidates.iter().filter(|track| opted_in(track) && !track.answered);
    let Some(floor) = floors.map(|track| level(&track.sent.meta()[LOG_LEVEL])).min() else {
        return unowned(watch);
    };
    watch.held("logging.request-scoped");
    if let Some((found, floor)) = level(&params["level"]).zip(floor) {
        let flaw = || format!("got a log at {found} although {floor} was asked for");
        if floor > LogLevel::Debug {
            watch.require("logging.level-threshold", found >= floor, flaw);
        }
    }
}

/// A log that no open request asked for is either late or unwanted.
fn unowned(watch: &mut Watch) {
    let likeliest = watch.track.or_else(|| watch.correlator.tracks().find(|track| track.answered));
    match likeliest.is_some_and(opted_in) {
        true => watch.broke("logging.request-scoped", "a log came after the answer to its request"),
        false => {
            watch.broke("logging.opt-in", "a log came although no open request had set a logLevel")
        }
    }
}

fn opted_in(track: &Tracked) -> bool {
    track.sent.meta().get(LOG_LEVEL).is_some() && !track.sent.is_listen()
}

fn level(value: &Value) -> Option<LogLevel> {
    value.as_str()?.parse().ok()
}
