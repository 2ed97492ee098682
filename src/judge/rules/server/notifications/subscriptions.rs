//! What travels on a `subscriptions/listen`, from its acknowledgement to its end.

use serde_json::Value;

use super::listen;
use crate::judge::rules::Watch;
use crate::protocol::json::{brief, same};
use crate::protocol::meta::SUBSCRIPTION_ID;
use crate::trace::{Frame, Sent, Validity};

pub const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
const STAMPED: &str = "subscriptions.id-on-notifications";
const ONLY_REQUESTED: &str = "subscriptions.only-requested";
/// Each change notification, with the member of a listen's filter that asks for it.
const CHANGES: &[(&str, &str)] = &[
    ("notifications/tools/list_changed", "toolsListChanged"),
    ("notifications/prompts/list_changed", "promptsListChanged"),
    ("notifications/resources/list_changed", "resourcesListChanged"),
    ("notifications/resources/updated", "resourceSubscriptions"),
    ("notifications/tasks", "taskIds"),
];

pub fn notice(watch: &mut Watch, method: &str, params: &Value) {
    let kind = CHANGES.iter().find(|(known, _)| *known == method).map(|(_, kind)| *kind);
    let stamp = params["_meta"].get(SUBSCRIPTION_ID);
    let Some(track) = listen(watch) else { return stray(watch, method, kind, stamp) };
    let stamped = stamp.zip(track.sent.id()).is_some_and(|(stamp, id)| same(stamp, id));
    watch.require(STAMPED, stamped, || {
        let found = stamp.map_or("none".to_owned(), brief);
        format!(
            "expected the id of the subscriptions/listen request as subscriptionId, got {found}"
        )
    });
    if !track.notified {
        watch.require("subscriptions.ack-first", method == ACKNOWLEDGED, || {
            format!("`{method}` came before the acknowledgement")
        });
    }
    if track.sent.validity != Validity::Valid {
        return;
    }
    if method == ACKNOWLEDGED {
        let flaw = unrequested_grant(&track.sent, &params["notifications"]);
        watch.check("subscriptions.ack-subset", flaw);
    }
    let Some(kind) = kind else { return };
    watch.require(ONLY_REQUESTED, asks_for(&track.sent, kind), || {
        format!("the subscription did not ask for `{method}`")
    });
    if let Some((uri, watched)) = params["uri"].as_str().zip(filter(&track.sent)[kind].as_array()) {
        let is_related = watched.iter().filter_map(Value::as_str).any(|it| uri.starts_with(it));
        let remark = "An update names a URI that looks unrelated to the subscribed ones.";
        watch.note_if("subscriptions.only-watched-resources", !is_related, remark);
    }
}

/// A notification that belongs to no listen.
fn stray(watch: &mut Watch, method: &str, kind: Option<&str>, stamp: Option<&Value>) {
    let is_wanted =
        |kind| watch.correlator.tracks().any(|it| it.is_listening() && asks_for(&it.sent, kind));
    let (requirement, flaw) = match (watch.state.is_http(), kind, stamp) {
        // The task may be the one that this very request began.
        (true, None | Some("taskIds"), _) | (false, None, None) => return,
        (true, Some(_), _) => {
            ("http.stream-related-only", format!("`{method}` came on a request's stream"))
        }
        (false, _, Some(stamp)) => (
            STAMPED,
            format!(
                "the subscriptionId {} is not the id of any subscriptions/listen request",
                brief(stamp)
            ),
        ),
        (false, Some(kind), None) if is_wanted(kind) => {
            (STAMPED, format!("`{method}` has no subscriptionId"))
        }
        (false, Some(_), None) => {
            (ONLY_REQUESTED, format!("`{method}` came although no open subscription asked for it"))
        }
    };
    watch.broke(requirement, flaw);
}

/// A `notifications/cancelled` from the server.
pub fn cancellation(watch: &mut Watch, params: &Value) {
    let named = watch.correlator.by_id(&params["requestId"]);
    let ends_listen = named.is_some_and(|track| track.sent.is_listen());
    watch.require(
        "cancel.server-only-for-listen",
        ends_listen,
        || "the server cancelled a request other than subscriptions/listen",
    );
    if ends_listen {
        watch.held("cancel.server-announces-teardown");
    }
}

/// The answer to a listen that had begun, and that we had not cancelled.
pub fn closing(watch: &mut Watch, answer: &Frame) {
    if listen(watch).is_none_or(|track| !track.notified || track.cancelled || track.answered) {
        return;
    }
    let is_result = answer.json.get("result").is_some();
    watch.require(
        "subscriptions.graceful-result",
        is_result,
        || "the server ended a subscription with an error",
    );
    if is_result {
        watch.held("cancel.server-announces-teardown");
    }
}

fn filter(listen: &Sent) -> &Value {
    &listen.params()["notifications"]
}

fn is_granted(entry: &Value) -> bool {
    *entry == true || entry.as_array().is_some_and(|items| !items.is_empty())
}

fn asks_for(listen: &Sent, kind: &str) -> bool {
    is_granted(&filter(listen)[kind])
}

fn unrequested_grant(listen: &Sent, granted: &Value) -> Option<String> {
    CHANGES.iter().find_map(|(_, kind)| {
        let extra = match (&granted[kind], &filter(listen)[kind]) {
            (Value::Array(granted), Value::Array(asked)) => {
                granted.iter().any(|item| !asked.contains(item))
            }
            (granted, asked) => is_granted(granted) && !is_granted(asked),
        };
        extra.then(|| {
            format!("the acknowledgement includes {kind} that the subscription did not ask for")
        })
    })
}
