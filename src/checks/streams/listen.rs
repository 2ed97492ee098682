//! Opening a `subscriptions/listen`, and what the opening shows.

use serde_json::{Value, json};

use super::listed_uris;
use crate::client::{Flow, Halt, Session};
use crate::judge::{Evidence, List, Mark, excuse, rests_on};
use crate::outcome::Impact;
use crate::protocol::code;
use crate::trace::{Ending, Exchange, SeqNo};

const ACK_FIRST: &str = "subscriptions.ack-first";
pub const WATCHED_RESOURCES: usize = 8;
/// The lists whose changes can be announced.
pub const LISTS: [List; 3] = [List::Tools, List::Prompts, List::Resources];

/// Three listens at once, with a full, a partial and an empty filter, and a request beside them.
pub async fn open_several(session: &mut Session) -> Flow {
    let full = open_widest(session).await?;
    judge_opening(session, &full)?;
    judge_grant(session, &full);
    session.sync().await?;
    let partial = json!({"toolsListChanged": false, "promptsListChanged": true});
    open(session, partial, |id| id.to_string().into()).await?;
    open(session, json!({}), |id| format!("listen-{id}").into()).await?;
    session.sync().await?;
    judge_ending(session, full.sent.seq);
    Ok(())
}

/// A listen to all there is, if the revision has listens and the server keeps this one open.
pub async fn to_everything(session: &mut Session) -> Flow<Option<SeqNo>> {
    if !session.revision().is_modern() {
        return Ok(None);
    }
    let listen = open_widest(session).await?;
    Ok(is_live(&listen).then_some(listen.sent.seq))
}

/// For a case that needs [`to_everything`] to give a listen.
pub fn none_open() -> Halt {
    Halt::feature_unused("The server keeps no subscriptions/listen request open.")
}

/// A listed resource need not be one that can be subscribed to, so a refusal is tried again without any.
async fn open_widest(session: &mut Session) -> Flow<Exchange> {
    let mut filter = everything(session);
    let listen = open(session, filter.clone(), Value::from).await?;
    let is_refused =
        (listen.error().is_some() || listen.is_refusal()) && granted(&listen).is_none();
    let named = filter.as_object_mut().and_then(|all| all.shift_remove("resourceSubscriptions"));
    if !is_refused || named.is_none() {
        return Ok(listen);
    }
    let narrower = open(session, filter, Value::from).await?;
    if granted(&narrower).is_some() {
        let note = "subscriptions/listen is refused when it names the listed resources, and \
                 served without them.";
        session.findings().note(ACK_FIRST, note, [&listen, &narrower]);
    }
    Ok(narrower)
}

/// Waits for the first sign of life. That none comes is for [`judge_opening`] to report, once.
pub async fn open(session: &mut Session, filter: Value, id: fn(u64) -> Value) -> Flow<Exchange> {
    let id = id(session.new_id());
    let draft = session.request("subscriptions/listen", json!({ "notifications": filter })).id(id);

    let wait = session.harness.timeouts.answer();
    let mut listen = session.send_and_watch(draft, wait).await?;
    if !listen.is_settled() {
        session.harness.timeouts.saw_wait_expire();
        listen.ending = Some(Ending::TimedOut(wait));
    }
    Ok(listen)
}

pub fn is_live(listen: &Exchange) -> bool {
    granted(listen).is_some()
        && listen.answer.is_none()
        && listen.ending.is_none()
        && !was_cancelled(listen)
}

/// The filter in the acknowledgement.
pub fn granted(listen: &Exchange) -> Option<&Value> {
    let acknowledgement =
        listen.notifications_of("notifications/subscriptions/acknowledged").next();
    acknowledgement.map(|frame| &frame.params()["notifications"])
}

/// The member of a filter that asks for changes to `list`.
pub fn kind(list: List) -> String {
    format!("{}ListChanged", list.area())
}

fn was_cancelled(listen: &Exchange) -> bool {
    listen.notifications_of("notifications/cancelled").next().is_some()
}

fn everything(session: &Session) -> Value {
    let mut filter: Value = LISTS.into_iter().map(|list| (kind(list), true)).collect();
    let uris = listed_uris(session, WATCHED_RESOURCES);
    if !uris.is_empty() && session.subject().declares("/resources/subscribe") {
        filter["resourceSubscriptions"] = uris.into();
    }
    filter
}

/// The watchers judge a first message; this judges that there was none.
fn judge_opening(session: &mut Session, listen: &Exchange) -> Flow {
    if listen.notifications().next().is_some() {
        return Ok(());
    }
    let got = listen.outcome();
    Halt::on(excuse::unauthorized(listen))?;
    let advertises = LISTS.into_iter().any(|list| session.subject().announces(list))
        || session.subject().declares("/resources/subscribe");
    let mark = match listen.error_code() {
        Some(code::METHOD_NOT_FOUND) if advertises => Mark::Broken,
        // It has nothing to announce, or some reason of its own, such as a limit.
        Some(_) => Mark::Warn,
        None => Mark::Broken,
    };
    session.findings().tentative |= listen.answer.is_none();
    let flaw = format!("expected an acknowledgement, got {got}");
    // A client has no cause to listen to a server that advertises nothing to announce.
    let impact = if advertises { Impact::High } else { Impact::Low };
    session
        .findings()
        .record(ACK_FIRST, mark, || (flaw, Evidence::from(listen).with_impact(impact)));
    Err(Halt::new(rests_on(ACK_FIRST)))
}

fn judge_grant(session: &mut Session, listen: &Exchange) {
    let Some(granted) = granted(listen).filter(|granted| granted.is_object()) else { return };
    let withheld = |list: &List| session.subject().announces(*list) && granted[kind(*list)] != true;
    if let Some(list) = LISTS.into_iter().find(withheld) {
        let flaw = format!(
            "{}.listChanged is declared, but the acknowledgement leaves it out",
            list.area()
        );
        session.findings().warn("subscriptions.ack-subset", flaw, listen);
    }
    // It may watch only some resources, so this counts only if we named all that it has.
    let named = listen.sent.params()["notifications"]["resourceSubscriptions"].as_array();
    let listed = session.subject().inventory.of(List::Resources).items.len();
    if named.is_some_and(|named| named.len() == listed)
        && session.subject().inventory.of(List::Templates).items.is_empty()
        && granted["resourceSubscriptions"].get(0).is_none()
    {
        let flaw = "resources.subscribe is declared, but the acknowledgement has none of the listed \
             resources";
        session.findings().warn("subscriptions.ack-subset", flaw, listen);
    }
}

/// Only HTTP shows a subscription that ends without a word.
fn judge_ending(session: &mut Session, seq: SeqNo) {
    let is_mute = |listen: &&Exchange| {
        listen.ending == Some(Ending::Complete) && listen.answer.is_none() && !was_cancelled(listen)
    };
    if let Some(listen) = session.exchange(seq).filter(is_mute).cloned() {
        let flaw = "the stream ended with neither a result nor notifications/cancelled";
        session.findings().warn("cancel.server-announces-teardown", flaw, &listen);
    }
}
