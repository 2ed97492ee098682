//! What the server sends of its own accord: logs, progress, subscriptions and cancellations.

use serde_json::Value;

use super::{Watch, evidence, meta};
use crate::judge::Mark;
use crate::judge::ledger::Track;
use crate::protocol::json::{brief, same};
use crate::protocol::meta::{LOG_LEVEL, LogLevel, SUBSCRIPTION_ID};
use crate::protocol::shapes;
use crate::transcript::{Frame, Sent, Standing};

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
/// Each change notification, with the member of a listen's filter that asks for it.
const CHANGES: &[(&str, &str)] = &[
    ("notifications/tools/list_changed", "toolsListChanged"),
    ("notifications/prompts/list_changed", "promptsListChanged"),
    ("notifications/resources/list_changed", "resourcesListChanged"),
    ("notifications/resources/updated", "resourceSubscriptions"),
    ("notifications/tasks", "taskIds"),
];

/// Judges a notification, or a legacy server's request.
pub fn call(watch: &mut Watch, method: &str, frame: &Frame) {
    let params = frame.params();
    meta::keys(watch, params);
    let shape = match method {
        "notifications/message" => Some("logging.message-shape"),
        "notifications/progress" => Some("progress.shape"),
        ACKNOWLEDGED => Some("subscriptions.ack-subset"),
        "notifications/tasks" => Some("tasks.notification-full-state"),
        _ => frame.json.get("id").is_none().then_some("subscriptions.notification-shape"),
    };
    if let Some((requirement, flaws)) =
        shape.zip(shapes::check_notification(watch.revision(), method, params))
    {
        watch.check_shape(requirement, &flaws);
    }
    match method {
        "notifications/message" => log(watch, params),
        "notifications/progress" => progress(watch, params),
        _ if !watch.revision().is_modern() => {}
        "notifications/cancelled" => {
            let ends_listen = watch
                .ledger
                .by_id(&params["requestId"])
                .is_some_and(|track| track.sent.is_listen());
            watch.require(
                "cancel.server-only-for-listen",
                ends_listen,
                || "the server cancelled something that is no listen",
            );
        }
        _ => subscription(watch, method, params),
    }
}

fn listen<'a>(watch: &Watch<'a>) -> Option<&'a Track> {
    watch.track.filter(|track| track.sent.is_listen())
}

fn log(watch: &mut Watch, params: &Value) {
    let seen = evidence(watch.sent(), watch.head(), watch.frame);
    if watch.subject.circumstances.secrets.found_in(&params.to_string()) {
        watch.broke("logging.no-sensitive-data", "a log holds a secret that the server was given");
    } else {
        watch.held("logging.no-sensitive-data");
    }
    watch.memory.early_log.get_or_insert(seen);
    if !watch.revision().is_modern() {
        return;
    }
    let on_listen = listen(watch).is_some() || params["_meta"].get(SUBSCRIPTION_ID).is_some();
    let asked =
        |track: &&Track| track.sent.meta().get(LOG_LEVEL).is_some() && !track.sent.is_listen();
    // On stdio a log names no request, so any that is open and opted in may own it.
    let owners: Vec<_> = match watch.subject.is_http() {
        true => watch.track.into_iter().filter(asked).collect(),
        false => watch.ledger.tracks().filter(asked).filter(|track| !track.answered).collect(),
    };
    let was_late = || watch.ledger.tracks().find(|track| track.answered).filter(asked).is_some();
    if on_listen {
        return watch.broke("logging.request-scoped", "a log came on a subscription");
    }
    if owners.iter().all(|track| track.answered) {
        return match !owners.is_empty() || (watch.track.is_none() && was_late()) {
            true => {
                watch.broke("logging.request-scoped", "a log came after the answer to its request")
            }
            false => watch
                .broke("logging.opt-in", "a log came although no open request had set a logLevel"),
        };
    }
    watch.held("logging.opt-in");
    watch.held("logging.request-scoped");
    let level = |value: &Value| value.as_str().and_then(|level| level.parse::<LogLevel>().ok());
    let floor = owners.iter().map(|track| level(&track.sent.meta()[LOG_LEVEL])).min().flatten();
    if let Some((found, floor)) = level(&params["level"]).zip(floor) {
        watch.require("logging.level-threshold", found >= floor, || {
            format!("got a log at {} although {} was asked for", found.as_str(), floor.as_str())
        });
    }
}

/// Judges a log against the capabilities, as soon as both have been seen.
pub fn early_log(watch: &mut Watch) {
    if watch.subject.capabilities().is_object()
        && let Some(seen) = watch.memory.early_log.take()
    {
        let mark = if watch.subject.declares("/logging") { Mark::Held } else { Mark::Broken };
        let detail = || "the server sent a log without declaring the logging capability".to_owned();
        watch.findings.add("logging.capability-declared", mark, true, || (detail(), seen));
    }
}

fn progress(watch: &mut Watch, params: &Value) {
    let token = &params["progressToken"];
    if listen(watch).is_some() || params["_meta"].get(SUBSCRIPTION_ID).is_some() {
        return watch
            .broke("subscriptions.no-request-scoped", "a progress report came on a subscription");
    }
    let carries_token = |track: &&Track| same(&track.sent.meta()["progressToken"], token);
    let Some(track) =
        watch.track.filter(carries_token).or_else(|| watch.ledger.by_progress_token(token))
    else {
        return watch.broke(
            "progress.known-token",
            format!("no request supplied the token {}", brief(token)),
        );
    };
    watch.held("progress.known-token");
    let on_own_stream = watch.track.is_some_and(|own| own.sent.ticket == track.sent.ticket);
    if watch.subject.is_http() && watch.revision().is_modern() {
        watch.require(
            "http.stream-related-only",
            on_own_stream,
            || "a stream carried another request's progress",
        );
    }
    if !on_own_stream {
        return;
    }
    // A task of 2025-11-25 goes on reporting after its request is answered.
    let outlives_answer = track.sent.params().get("task").is_some();
    watch.require(
        "progress.stops",
        !track.answered || outlives_answer,
        || "progress was reported after the answer",
    );
    if let Some((before, now)) = track.last_progress.zip(params["progress"].as_f64()) {
        watch.require("progress.increasing", now > before, || {
            format!("progress went from {before} to {now}")
        });
    }
    if params["progress"]
        .as_f64()
        .zip(params["total"].as_f64())
        .is_some_and(|(now, total)| now > total)
    {
        watch.note("progress.increasing", "Progress went past its total.");
    }
}

fn subscription(watch: &mut Watch, method: &str, params: &Value) {
    let change = CHANGES.iter().find(|(known, _)| *known == method);
    let stamp = params["_meta"].get(SUBSCRIPTION_ID);
    let Some(track) = listen(watch) else {
        return match change {
            _ if stamp.is_some() && !watch.subject.is_http() => {
                stray_stamp(watch, &params["_meta"][SUBSCRIPTION_ID])
            }
            Some(_) if watch.subject.is_http() => watch.broke(
                "http.stream-related-only",
                format!("`{method}` came on a request's stream"),
            ),
            Some((_, kind))
                if watch.ledger.tracks().any(|track| {
                    track.sent.is_listen() && track.is_open() && asks_for(&track.sent, kind)
                }) =>
            {
                watch.broke(
                    "subscriptions.id-on-notifications",
                    format!("`{method}` has no subscriptionId"),
                );
            }
            Some(_) => watch.broke(
                "subscriptions.only-requested",
                format!("`{method}` came with no listen open for it"),
            ),
            None => {}
        };
    };
    let stamped = stamp.zip(track.sent.id()).is_some_and(|(stamp, id)| same(stamp, id));
    watch.require("subscriptions.id-on-notifications", stamped, || {
        format!(
            "expected the listen's id as subscriptionId, got {}",
            stamp.map_or("none".to_owned(), brief)
        )
    });
    if !track.notified {
        watch.require("subscriptions.ack-first", method == ACKNOWLEDGED, || {
            format!("`{method}` came before the acknowledgement")
        });
    }
    if track.sent.standing != Standing::Valid {
        return;
    }
    if method == ACKNOWLEDGED {
        watch.check(
            "subscriptions.ack-subset",
            unrequested_grant(&track.sent, &params["notifications"]),
        );
    }
    let Some((_, kind)) = change else { return };
    watch.held("subscriptions.no-request-scoped");
    watch.require("subscriptions.only-requested", asks_for(&track.sent, kind), || {
        format!("the listen did not ask for `{method}`")
    });
    if let Some(uri) = params["uri"].as_str() {
        let watched = track.sent.params()["notifications"][kind].as_array().into_iter().flatten();
        match watched.filter_map(Value::as_str).any(|watched| uri.starts_with(watched)) {
            true => watch.held("subscriptions.only-watched-resources"),
            false => watch.note(
                "subscriptions.only-watched-resources",
                "An update names a URI that looks unrelated to those watched.",
            ),
        }
    }
}

fn stray_stamp(watch: &mut Watch, stamp: &Value) {
    watch.broke(
        "subscriptions.id-on-notifications",
        format!("the subscriptionId {} is the id of no listen", brief(stamp)),
    );
}

fn is_granted(entry: &Value) -> bool {
    *entry == true || entry.as_array().is_some_and(|items| !items.is_empty())
}

fn asks_for(listen: &Sent, kind: &str) -> bool {
    is_granted(&listen.params()["notifications"][kind])
}

fn unrequested_grant(listen: &Sent, granted: &Value) -> Option<String> {
    CHANGES.iter().find_map(|(_, kind)| {
        let asked = &listen.params()["notifications"][kind];
        let extra = match (&granted[kind], asked) {
            (Value::Array(granted), Value::Array(asked)) => {
                granted.iter().any(|item| !asked.contains(item))
            }
            (granted, asked) => is_granted(granted) && !is_granted(asked),
        };
        extra.then(|| format!("the acknowledgement grants {kind} that the listen did not ask for"))
    })
}
