//! Subscriptions and change notifications.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::connections::open_stream;
use super::passage::{behind, in_front};
use super::probe::{latest, resource_uris, upstream};
use super::waiting::{expect, patience, wait};
use crate::checks::streams::listen::granted;
use crate::client::{Flow, Halt, Session};
use crate::judge::Evidence;
use crate::mock::{Change, Reply, Upstream};
use crate::protocol::json::brief;
use crate::protocol::meta::SUBSCRIPTION_ID;
use crate::trace::{Exchange, Frame, Sent, SeqNo};

const MAPPED: &str = "gateway.listen.ids-mapped";
const TOOLS_CHANGED: &str = "notifications/tools/list_changed";
pub const NO_CHANGE: &str = "No change notification came through the gateway.";
const ID_PREFIX: &str = "listen-";
const FIRST_PAUSE: Duration = Duration::from_millis(20);

/// Opens a listen under a distinctive id, and waits for its first message.
pub async fn open(session: &mut Session, filter: Value) -> Flow<Exchange> {
    let id = format!("{ID_PREFIX}{}", session.new_id());
    let draft = session.request("subscriptions/listen", json!({ "notifications": filter })).id(id);
    let seq = session.send(draft)?;
    let has_come =
        |all: &[&mut Session]| all[0].is_settled(seq) || all[0].unrouted().any(is_acknowledgement);
    let limit = session.harness.timeouts.answer();
    wait(&mut [session], limit, has_come).await?;
    latest(session, seq)
}

fn is_acknowledgement(frame: &Frame) -> bool {
    frame.method() == Some("notifications/subscriptions/acknowledged")
}

/// Halts if the gateway has not acknowledged it.
pub fn grant_of(listen: &Exchange) -> Flow<&Value> {
    let refusal = || format!("A subscriptions/listen got {}.", listen.outcome_with_message());
    granted(listen).ok_or_else(|| Halt::feature_unused(refusal()))
}

/// Announces again and again, since a gateway may acknowledge before it listens to the server itself.
pub async fn announce_until(
    session: &mut Session,
    announce: impl Fn(&Upstream),
    is_heard: impl Fn(&Session) -> bool,
) -> Flow<bool> {
    let (upstream, deadline) = (upstream(session)?, Instant::now() + patience(session));
    let mut pause = FIRST_PAUSE;
    while Instant::now() < deadline && session.exit().is_none() {
        announce(&upstream);
        pause = pause.min(deadline - Instant::now());
        if wait(&mut [session], pause, |all| is_heard(all[0])).await? {
            return Ok(true);
        }
        pause *= 2;
    }
    session.findings().tentative = true;
    Ok(false)
}

/// The caller's listen, and the gateway's latest.
fn both_sides(session: &Session, seq: SeqNo) -> Flow<Evidence> {
    let own = upstream(session)?.arrivals(0, Sent::is_listen).last().map(behind);
    Ok(in_front(&latest(session, seq)?).and(own.unwrap_or_default()))
}

/// Two subscribers, each to a list and a resource of its own.
pub async fn two_filters(session: &mut Session) -> Flow {
    let upstream = upstream(session)?;
    let mut subscribers = Vec::new();
    for list in ["tools", "prompts"] {
        let mark = upstream.script.plan(Reply::PLAIN);
        let [uri, uri_behind] = resource_uris(session, &mark);
        let filter = json!({format!("{list}ListChanged"): true, "resourceSubscriptions": [uri]});
        let listen = open(session, filter).await?;
        judge_ids(session, listen.sent.seq)?;
        grant_of(&listen)?;
        subscribers.push((listen.sent.seq, list, mark, uri_behind));
    }
    let mut has_heard = false;
    for (seq, list, _, uri) in &subscribers {
        let announce = |upstream: &Upstream| {
            upstream.script.announce(&Change::Resource(uri.clone()));
            if *list == "tools" {
                upstream.change_tools()
            } else {
                upstream.script.announce(&Change::List(list))
            }
        };
        let is_heard =
            |session: &Session| session.exchange(*seq).is_some_and(|it| it.other_count > 1);
        has_heard |= announce_until(session, announce, is_heard).await?;
    }
    session.sync().await?;
    for (own, other) in subscribers.iter().zip(subscribers.iter().rev()) {
        let ((seq, ..), (_, list, mark, _)) = (own, other);
        judge_ids(session, *seq)?;
        let unwanted = format!("notifications/{list}/list_changed");
        let is_others = |frame: &&Frame| match frame.method() {
            Some("notifications/resources/updated") => {
                frame.params()["uri"].to_string().contains(mark)
            }
            method => method == Some(&unwanted),
        };
        let flaw = latest(session, *seq)?.notifications().find(is_others).map(|frame| {
            format!("a subscriber got {}, which only another asked for", frame.json["method"])
        });
        if has_heard {
            let evidence = both_sides(session, *seq)?;
            session.findings().check("gateway.listen.filters-kept-apart", flaw, evidence);
        }
    }
    if has_heard { Ok(()) } else { Err(Halt::feature_unused(NO_CHANGE)) }
}

/// On stdio, a message with a wrong id belongs to no listen.
fn judge_ids(session: &mut Session, seq: SeqNo) -> Flow {
    let listen = latest(session, seq)?;
    // An earlier listen of ours goes on if its cancellation was lost, which is another fault.
    let is_foreign = |frame: &Frame| {
        let named = frame.params()["_meta"].get(SUBSCRIPTION_ID);
        named.is_some_and(|id| !id.as_str().is_some_and(|id| id.starts_with(ID_PREFIX)))
    };
    let stray = session.unrouted().filter(|frame| is_acknowledgement(frame) || is_foreign(frame));
    let (id, frames) = (&listen.sent.json["id"], listen.notifications().chain(stray));
    let named = frames.map(|frame| &frame.params()["_meta"][SUBSCRIPTION_ID]);
    let closing = listen.result().map(|result| &result["_meta"][SUBSCRIPTION_ID]);
    let named: Vec<_> = named.chain(closing).collect();
    let wrong = named.iter().find(|named| **named != id);
    let flaw = wrong.map(|it| format!("expected the subscriptionId {id}, got {}", brief(it)));
    if !named.is_empty() {
        let evidence = both_sides(session, seq)?;
        session.findings().check(MAPPED, flaw, evidence);
    }
    Ok(())
}

pub fn has_heard_of_tools(session: &Session) -> bool {
    session.notifications().any(|frame| frame.method() == Some(TOOLS_CHANGED))
}

pub async fn changes(session: &mut Session) -> Flow {
    const ID: &str = "gateway.listen.changes-forwarded";
    let mut evidence = Evidence::default();
    if session.revision().is_modern() {
        let listen = open(session, json!({"toolsListChanged": true})).await?;
        if listen.answer.is_some()
            || granted(&listen).is_some_and(|it| it["toolsListChanged"] != true)
        {
            let flaw = "the gateway declares tools.listChanged, but refuses to tell of changes";
            session.findings().broke(ID, flaw, in_front(&listen));
            return Ok(());
        }
        grant_of(&listen)?;
        evidence = both_sides(session, listen.sent.seq)?;
    }
    open_stream(session).await?;
    let is_heard = announce_until(session, Upstream::change_tools, has_heard_of_tools).await?;
    let flaw = "the gateway declares tools.listChanged, but the caller was not told of a change";
    let evidence = evidence.and(Evidence::remark("the server's list of tools changes"));
    session.findings().check(ID, (!is_heard).then(|| flaw.to_owned()), evidence);
    Ok(())
}

/// The server ends the gateway's subscription while the caller's is open.
pub async fn loss(session: &mut Session) -> Flow {
    let upstream = upstream(session)?;
    let listen = open(session, json!({"toolsListChanged": true})).await?;
    let seq = grant_of(&listen).map(|_| listen.sent.seq)?;
    if !announce_until(session, Upstream::change_tools, has_heard_of_tools).await? {
        return Err(Halt::feature_unused(NO_CHANGE));
    }
    if upstream.arrivals(0, Sent::is_listen).is_empty() {
        return Err(Halt::feature_unused("The gateway sends no subscriptions/listen of its own."));
    }
    let before = upstream.arrival_count();
    upstream.script.end_listens();
    let is_handled = |all: &[&mut Session]| {
        all[0].exchange(seq).is_some_and(|it| it.answer.is_some() || it.ending.is_some())
            || all[0].notifications().any(|it| it.method() == Some("notifications/cancelled"))
            || !upstream.arrivals(before, Sent::is_listen).is_empty()
    };
    let is_handled = expect(&mut [session], is_handled).await?;
    let flaw = "the server ended the subscription, and the gateway neither renewed it nor ended the caller's";
    let (flaw, evidence) = ((!is_handled).then(|| flaw.to_owned()), both_sides(session, seq)?);
    session.findings().check("gateway.listen.upstream-loss-signalled", flaw, evidence);
    judge_ids(session, seq)
}
