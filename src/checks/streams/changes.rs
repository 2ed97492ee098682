//! Whether what an allowed call changes is announced, to those who listen and to nobody else.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::listen::{self, LISTS, WATCHED_RESOURCES};
use super::{listed_uris, settle};
use crate::checks::legacy::sessions::open_stream;
use crate::client::{Callable, Flow, Halt, MADE_UP_URI, Session};
use crate::judge::{End, Evidence, List};
use crate::protocol::code;
use crate::protocol::json::items;
use crate::trace::{Exchange, Frame, SeqNo};

/// Well-known fixtures that tell listens of a change without making one.
const TRIGGERS: [(&str, List); 2] =
    [("test_trigger_tool_change", List::Tools), ("test_trigger_prompt_change", List::Prompts)];

/// Something whose changes the server has promised to announce.
#[derive(PartialEq)]
enum Topic {
    List(List),
    Resource(String),
}

impl Topic {
    fn requirement(&self) -> String {
        match self {
            Self::List(list) => format!("{}.list-changed", list.area()),
            Self::Resource(_) => "resources.updated-delivered".to_owned(),
        }
    }

    fn is_told_by(&self, notice: &Frame) -> bool {
        match self {
            Self::List(list) => {
                notice.method() == Some(&format!("notifications/{}/list_changed", list.area()))
            }
            // It may name a part of the resource, and what counts as a part is up to the server.
            Self::Resource(_) => notice.method() == Some("notifications/resources/updated"),
        }
    }

    /// The names in a list, or the contents of a resource; `None` if they cannot be had.
    async fn state(&self, session: &mut Session) -> Flow<Option<BTreeSet<String>>> {
        Ok(match self {
            Self::List(list) => {
                let listing = session.walk(*list).await?;
                (listing.end == End::Complete).then(|| listing.names().map(str::to_owned).collect())
            }
            Self::Resource(uri) => {
                if session.subject().inventory.small_resources().all(|small| small.name != *uri) {
                    return Ok(None);
                }
                let read = session.ask(session.read(uri)).await?;
                let contents = read.in_result("contents").as_array();
                let body = |entry: &Value| json!([entry["text"], entry["blob"]]).to_string();
                contents.map(|contents| contents.iter().map(body).collect())
            }
        })
    }
}

/// Where change notices come, and what they were promised for.
struct Listener {
    /// The listen, or a legacy session's GET stream.
    stream: Option<SeqNo>,
    topics: Vec<Topic>,
    calls: Vec<Exchange>,
}

impl Listener {
    fn notice<'a>(&'a self, session: &'a Session, topic: &Topic) -> Option<&'a Frame> {
        let stream = self.stream.and_then(|seq| session.exchange(seq));
        // One that comes in the wrong place is the watchers' to report, and no second finding.
        let mut all = stream.into_iter().chain(&self.calls).flat_map(Exchange::notifications);
        let is_told = |notice: &&Frame| topic.is_told_by(notice);
        all.find(is_told).or_else(|| session.unrouted().find(is_told))
    }

    /// The successful call of a fixture that must have announced `topic`.
    fn trigger(&self, session: &Session, topic: &Topic) -> Option<&Exchange> {
        let (name, _) = TRIGGERS.into_iter().find(|(_, list)| Topic::List(*list) == *topic)?;
        let call = self.calls.iter().find(|call| call.sent.params()["name"] == name)?;
        (call.succeeded() && session.revision().is_modern()).then_some(call)
    }
}

/// Makes every allowed call while listening, and compares what changed with what was announced.
pub async fn announce(session: &mut Session) -> Flow {
    let callables = Callable::at_least_one(session)?;
    let cancelled = cancelled_listen(session).await?;
    let mut listener = match session.revision().is_modern() {
        true => modern_listener(session).await?,
        false => legacy_listener(session).await?,
    };
    let mut before = Vec::new();
    for topic in &listener.topics {
        let state = topic.state(session).await?;
        let is_steady = topic.state(session).await? == state;
        before.push(state.filter(|_| is_steady));
    }
    for callable in &callables {
        let mut call = session.ask(callable.draft(session)).await?;
        call.others.retain(|frame| frame.method() != Some("notifications/progress"));
        listener.calls.push(call);
    }
    // A change that such tools make all the same is waited for below.
    if callables.iter().all(Callable::is_read_only) {
        session.sync().await?;
    } else {
        settle(session).await?;
    }
    for (topic, before) in listener.topics.iter().zip(before) {
        judge_topic(session, &listener, topic, before).await?;
    }
    if let Some(cancelled) = cancelled {
        judge_silence(session, &listener, &cancelled);
    }
    unsubscribe(session, &listener.topics).await
}

async fn judge_topic(
    session: &mut Session,
    listener: &Listener,
    topic: &Topic,
    before: Option<BTreeSet<String>>,
) -> Flow {
    let is_told = |session: &Session| listener.notice(session, topic).is_some();
    let trigger = listener.trigger(session, topic);
    let mut changed = None;
    if !is_told(session) && trigger.is_none() && before.is_some() {
        changed = topic.state(session).await?.filter(|after| Some(after) != before.as_ref());
    }
    if trigger.is_some() || changed.is_some() {
        // A server may gather changes for a while before it tells of them.
        let was_told = session.pump(session.harness.timeouts.short(), is_told).await;
        session.findings().tentative |= !was_told;
    }
    let requirement = topic.requirement();
    if let Some(notice) = listener.notice(session, topic).map(Evidence::from) {
        session.findings().held(&requirement, notice);
    } else if let Some(trigger) = trigger {
        let flaw = "the test tool made a change, but no notification came";
        session.findings().broke(&requirement, flaw, trigger);
    } else if changed.is_some() && topic.state(session).await? == changed {
        let what = match topic {
            Topic::List(list) => format!("the result of {}", list.method()),
            Topic::Resource(uri) => {
                format!("the content of {}", crate::protocol::json::shorten(uri, 80))
            }
        };
        let stream = listener.stream.and_then(|seq| session.exchange(seq));
        let evidence = stream.map(Evidence::from).unwrap_or_default();
        let evidence =
            evidence.and(Evidence::remark(format!("after the allowed calls, {what} differed")));
        session.findings().broke(
            &requirement,
            format!("{what} changed, but no notification came"),
            evidence,
        );
    }
    Ok(())
}

/// On stdio, a listen that the server has long known to be cancelled, as it stood then.
async fn cancelled_listen(session: &mut Session) -> Flow<Option<Exchange>> {
    if session.is_http() {
        return Ok(None);
    }
    let Some(seq) = listen::to_everything(session).await? else { return Ok(None) };
    session.cancel(seq)?;
    settle(session).await?;
    Ok(session.exchange(seq).cloned())
}

/// Silence shows something only if a listen that was not cancelled heard of a change.
fn judge_silence(session: &mut Session, listener: &Listener, then: &Exchange) {
    let Some(now) = session.exchange(then.sent.seq).cloned() else { return };
    let goes_on = now.other_count > then.other_count;
    if goes_on || listener.topics.iter().any(|topic| listener.notice(session, topic).is_some()) {
        let flaw =
            goes_on.then(|| "a cancelled subscription kept delivering notifications".to_owned());
        let evidence =
            Evidence::remark("we cancelled this subscription before the change").and(&now);
        session.findings().check("cancel.stdio-silence", flaw, evidence);
    }
}

async fn modern_listener(session: &mut Session) -> Flow<Listener> {
    let stream = listen::to_everything(session).await?;
    let granted = stream.and_then(|seq| listen::granted(session.exchange(seq)?)).cloned();
    let granted = granted.ok_or_else(listen::none_open)?;
    // It gives the watchers a listen that must hear nothing.
    listen::open(session, json!({}), Value::from).await?;
    let lists = LISTS.into_iter().filter(|list| granted[listen::kind(*list)] == true);
    let uris = items(&granted["resourceSubscriptions"]);
    let uris = listed_uris(session, WATCHED_RESOURCES)
        .into_iter()
        .filter(|uri| uris.iter().any(|granted| granted == uri));
    let topics = lists.map(Topic::List).chain(uris.map(Topic::Resource)).collect();
    Ok(Listener { stream, topics, calls: Vec::new() })
}

async fn legacy_listener(session: &mut Session) -> Flow<Listener> {
    let stream = open_stream(session).await?;
    let head = stream.and_then(|seq| session.exchange(seq)?.head.as_ref());
    if head.is_some_and(|head| !head.is_stream()) {
        return Err(Halt::feature_unused("The server offered no GET stream for notifications."));
    }
    let lists = LISTS.into_iter().filter(|list| session.subject().announces(*list));
    let mut topics: Vec<_> = lists.map(Topic::List).collect();
    if session.subject().declares("/resources/subscribe") {
        for uri in listed_uris(session, WATCHED_RESOURCES) {
            let reply = session.call("resources/subscribe", json!({ "uri": uri })).await?;
            topics.extend(reply.result().map(|_| Topic::Resource(uri)));
        }
    }
    Ok(Listener { stream, topics, calls: Vec::new() })
}

async fn unsubscribe(session: &mut Session, topics: &[Topic]) -> Flow {
    for topic in topics {
        if let Topic::Resource(uri) = topic
            && !session.revision().is_modern()
        {
            session.call("resources/unsubscribe", json!({ "uri": uri })).await?;
        }
    }
    Ok(())
}

/// Subscribes to a resource in a legacy session, and takes that back.
pub async fn subscribe(session: &mut Session) -> Flow {
    const REQUIREMENT: &str = "legacy.subscribe-served";
    let uri = listed_uris(session, 1).pop().unwrap_or_else(|| MADE_UP_URI.to_owned());
    for method in ["resources/subscribe", "resources/unsubscribe"] {
        let reply = session.call(method, json!({ "uri": uri })).await?;
        let flaw = format!("resources.subscribe is declared, but {method} got {}", reply.outcome());
        match (reply.result(), reply.error_code()) {
            (Some(_), _) => session.findings().held(REQUIREMENT, &reply),
            (_, Some(code::METHOD_NOT_FOUND)) => {
                session.findings().broke(REQUIREMENT, flaw, &reply);
                break;
            }
            _ => {
                return Err(Halt::feature_unused(
                    "The server refused a subscription to the resource that we tried.",
                ));
            }
        }
    }
    Ok(())
}
