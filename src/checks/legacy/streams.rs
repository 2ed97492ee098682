//! Which of a legacy session's event streams may carry a message.

use serde_json::Value;

use super::sessions::{get_request, on_stream, opened_stream, send_get};
use crate::client::{Callable, Flow, Halt, Session};
use crate::judge::Evidence;
use crate::protocol::meta::PROGRESS_TOKEN;
use crate::trace::{Exchange, Frame, SeqNo};

const NO_BROADCAST: &str = "legacy.no-broadcast";
const OWN_STREAM: &str = "legacy.replay-own-stream";

/// Makes the allowed calls beside two GET streams. A watcher reports progress that comes twice.
pub async fn broadcast(session: &mut Session) -> Flow {
    let callables = Callable::at_least_one(session)?;
    session.warm_up().await?;
    let first = send_get(session, get_request()).await?;
    if first.head.is_some() && !opened_stream(&first) {
        session.findings().skip(NO_BROADCAST, "The server offers no GET stream.");
        return Ok(());
    }
    session.sync().await?;
    // Many servers refuse a second stream, or end the first for it.
    let gets = [first.sent.seq, send_get(session, get_request()).await?.sent.seq];
    let is_one_over = |session: &Session| open_streams(session, gets) < 2;
    // What is on its way on another connection needs time to arrive.
    let grace = session.harness.timeouts.grace();
    let mut may_come_twice = !session.pump(grace, is_one_over).await;
    let earlier = gets.map(|get| notices(session, get).len());
    for callable in callables {
        let draft = callable.draft(session);
        let token = format!("progress-{}", draft.json["id"]);
        let call = session.ask(draft.meta(PROGRESS_TOKEN, token)).await?;
        let streams = gets.iter().filter_map(|get| session.exchange(*get));
        let reported = streams.chain([&call]).any(has_progress);
        let open = open_streams(session, gets);
        may_come_twice |= reported;
        if reported && open > 0 {
            session.findings().held(NO_BROADCAST, &call);
        }
        if reported && open < 2 {
            break;
        }
    }
    session.pump(grace, |_| !may_come_twice).await;
    let [one, other] = [0, 1].map(|at| notices(session, gets[at]).split_off(earlier[at]));
    if !one.is_empty() && one == other {
        let streams = gets.iter().filter_map(|get| session.exchange(*get));
        let evidence = streams.fold(Evidence::default(), Evidence::and);
        let flaw = "two GET streams of one session got the same change notifications";
        session.findings().warn(NO_BROADCAST, flaw, evidence);
    }
    Ok(())
}

fn open_streams(session: &Session, gets: [SeqNo; 2]) -> usize {
    gets.iter().filter_map(|get| session.exchange(*get)).filter(|it| it.ending.is_none()).count()
}

fn has_progress(stream: &Exchange) -> bool {
    stream.notifications_of("notifications/progress").next().is_some()
}

fn notices(session: &Session, get: SeqNo) -> Vec<Value> {
    let is_notice = |frame: &&Frame| {
        frame.method().is_some_and(|it| it.ends_with("/list_changed") || it.ends_with("/updated"))
    };
    on_stream(session, Some(get)).filter(is_notice).map(|frame| frame.json.clone()).collect()
}

/// Resumes the stream of one request after another request has had its own.
pub async fn replay(session: &mut Session) -> Flow {
    session.warm_up().await?;
    let Some((resumed, event_id)) = stream_with_event_id(session).await? else {
        session.findings().skip(OWN_STREAM, "The server gives its events no ids.");
        return Ok(());
    };
    let later = session.call(resumed.sent.method().unwrap_or("ping"), Value::Null).await?;
    let get = send_get(session, get_request().header("Last-Event-ID", event_id)).await?;
    let (seq, wait) = (get.sent.seq, session.harness.timeouts.grace());
    session.pump(wait, |it| it.exchange(seq).is_none_or(|get| get.ending.is_some())).await;
    let get = session.forget(seq).unwrap_or(get);
    if !opened_stream(&get) {
        return Err(Halt::feature_unused("The server did not resume a stream that had ended."));
    }
    let is_foreign = |frame: &Frame| {
        frame.is_answer() && !frame.json["id"].is_null() && !resumed.sent.has_id(&frame.json["id"])
    };
    let flaw = get
        .frames()
        .any(is_foreign)
        .then(|| "the resumed stream carried the answer to another request".to_owned());
    session.findings().check(OWN_STREAM, flaw, [&resumed, &later, &get]);
    Ok(())
}

/// A server may answer some methods in plain JSON, so each list is tried.
async fn stream_with_event_id(session: &mut Session) -> Flow<Option<(Exchange, String)>> {
    let subject = session.subject();
    for method in ["ping"].into_iter().chain(subject.inventory.served().map(|list| list.method())) {
        let exchange = session.call(method, Value::Null).await?;
        let id = exchange.frames().find_map(|frame| frame.sse.as_ref()?.id.clone());
        if let Some(id) = id.filter(|id| !id.is_empty()) {
            return Ok(Some((exchange, id)));
        }
    }
    Ok(None)
}
