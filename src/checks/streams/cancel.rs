//! Calling requests off: a listen, a slow call, and calls that are about to finish.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{listen, new_token, settle, with_token};
use crate::client::{Callable, Flow, Session};
use crate::judge::{Evidence, List};
use crate::trace::{Exchange, SeqNo};

const NO_RESPONSE: &str = "cancel.no-response";
const STOP_WORK: &str = "cancel.stop-work";
/// A call that is quicker would be over before a cancellation reached it.
const SLOW: Duration = Duration::from_millis(50);
/// A ping that waits for a quicker call than this is still prompt.
const DELAYS_PING: Duration = Duration::from_millis(400);
const MAX_RACED_CALLS: usize = 3;

/// How a call goes when it is left alone.
struct UncancelledCall {
    callable: Callable,
    exchange: Exchange,
    took: Duration,
    /// Whether a listen heard of a change meanwhile.
    announces: bool,
}

impl UncancelledCall {
    /// `listen` is where changes would be announced.
    async fn run(session: &mut Session, callable: Callable, listen: Option<SeqNo>) -> Flow<Self> {
        let (draft, heard) =
            (with_token(&callable.draft(session), new_token(session)), heard_on(session, listen));
        let began = Instant::now();
        let exchange = session.ask(draft).await?;
        let announces = heard_on(session, listen) > heard;
        Ok(Self { callable, exchange, took: began.elapsed(), announces })
    }
}

fn heard_on(session: &Session, stream: Option<SeqNo>) -> usize {
    stream.and_then(|seq| session.exchange(seq)).map_or(0, |exchange| exchange.other_count)
}

/// A listen never ends by itself, so an answer to it now is an answer to the cancellation.
pub async fn listen(session: &mut Session) -> Flow {
    let seq = listen::to_everything(session).await?.ok_or_else(listen::none_open)?;
    session.sync().await?;
    let is_lasting = |listen: &Exchange| {
        let mut grants = listen::granted(listen).and_then(Value::as_object).into_iter().flatten();
        listen::is_live(listen) && grants.any(|(_, grant)| *grant == true)
    };
    if !session.exchange(seq).is_some_and(is_lasting) {
        return Err(listen::none_open());
    }
    session.cancel(seq)?;
    // The first may overtake what the cancellation causes.
    session.sync().await?;
    session.sync().await?;
    let Some(listen) = session.exchange(seq).cloned() else { return Ok(()) };
    let flaw = listen
        .answer
        .as_ref()
        .map(|_| format!("a cancelled subscriptions/listen got {}", listen.outcome()));
    session.findings().check(NO_RESPONSE, flaw, cancelled(&listen));
    Ok(())
}

/// Cancels calls as they begin, as they finish and after that. The case then sees if the server is well.
pub async fn race(session: &mut Session) -> Flow {
    if session.subject().declares("/tools") {
        let call = session.ask(session.use_missing_item(List::Tools)).await?;
        let params = json!({"requestId": call.sent.id()});
        session.send(session.notification("notifications/cancelled", params))?;
    }
    for callable in Callable::all(session).into_iter().take(MAX_RACED_CALLS) {
        let uncancelled = UncancelledCall::run(session, callable, None).await?;
        for wait in [Duration::ZERO, uncancelled.took.mul_f32(0.9), uncancelled.took] {
            let call = session.send_and_watch(uncancelled.callable.draft(session), wait).await?;
            session.cancel(call.sent.seq)?;
        }
        session.sync().await?;
    }
    Ok(())
}

/// Cancels the slowest allowed call, and the slowest that changes something, soon after each began.
pub async fn slow_call(session: &mut Session) -> Flow {
    let callables = Callable::at_least_one(session)?;
    let listen = if session.is_http() { listen::to_everything(session).await? } else { None };
    let mut uncancelled_calls = Vec::new();
    for callable in callables {
        uncancelled_calls.push(UncancelledCall::run(session, callable, listen).await?);
    }
    uncancelled_calls
        .retain(|uncancelled| uncancelled.took >= SLOW && uncancelled.exchange.result().is_some());
    uncancelled_calls.sort_by_key(|uncancelled| std::cmp::Reverse(uncancelled.took));
    let announcing = uncancelled_calls.iter().skip(1).find(|uncancelled| uncancelled.announces);
    for uncancelled in uncancelled_calls.first().into_iter().chain(announcing) {
        match session.is_http() && session.revision().is_modern() {
            true => disconnect(session, uncancelled, listen).await?,
            false => notify(session, uncancelled).await?,
        }
    }
    Ok(())
}

/// Begins the call and cancels it; `None` if it was over by then.
async fn interrupt(session: &mut Session, uncancelled: &UncancelledCall) -> Flow<Option<Exchange>> {
    let seq = session.send(with_token(&uncancelled.callable.draft(session), new_token(session)))?;
    let has_begun = |call: &Exchange| call.is_settled() || call.other_count > 0;
    let call = session.watch(seq, uncancelled.took / 4, has_begun).await?;
    if call.is_settled() {
        return Ok(None);
    }
    if !session.revision().is_modern() && uncancelled.took >= DELAYS_PING {
        ping_during(session, seq, uncancelled).await?;
    }
    session.cancel(seq).map(|()| Some(call))
}

async fn ping_during(session: &mut Session, call: SeqNo, uncancelled: &UncancelledCall) -> Flow {
    const REQUIREMENT: &str = "legacy.ping-during-call";
    let began = Instant::now();
    let ping = session.call("ping", Value::Null).await?;
    let waited = began.elapsed();
    let is_late = waited >= uncancelled.took / 2;
    if is_late {
        // On HTTP the ping's answer may just overtake the call's.
        session.pump(session.harness.timeouts.straggler(), |it| it.is_settled(call)).await;
    }
    let Some(call) = session.exchange(call).cloned().filter(|_| ping.answer.is_some()) else {
        return Ok(());
    };
    if !call.is_settled() {
        session.findings().held(REQUIREMENT, [&call, &ping]);
    } else if is_late {
        session.findings().tentative = true;
        let flaw =
            format!("a ping waited {} ms, until a running call had ended", waited.as_millis());
        session.findings().warn(REQUIREMENT, flaw, [&call, &ping]);
    }
    Ok(())
}

/// What comes before the cancellation has settled may have crossed it, and is not held against the server.
async fn notify(session: &mut Session, uncancelled: &UncancelledCall) -> Flow {
    let Some(begun) = interrupt(session, uncancelled).await? else { return Ok(()) };
    let seq = begun.sent.seq;
    settle(session).await?;
    let Some(settled) = session.exchange(seq).cloned() else { return Ok(()) };
    let rest = uncancelled.took + uncancelled.took / 2;
    let last = session.watch(seq, rest, Exchange::is_settled).await?;
    if session.is_http() && settled.result().is_none() {
        judge_cancelled_post(session, &last);
    }
    let is_plain_body = last.head.as_ref().is_some_and(|head| !head.is_stream());
    if settled.result().is_some() {
        let reason = "The call ended before the server showed that it had read the cancellation.";
        for id in [NO_RESPONSE, STOP_WORK] {
            session.findings().feature_unused(id, reason);
        }
    } else if is_plain_body && last.answer.is_some() {
        let note = "A cancelled call was answered, which cannot be avoided when the POST gets a \
             JSON response.";
        session.findings().note(NO_RESPONSE, note, cancelled(&last));
    } else {
        // Left alone it gives a result, so an error is the server's reply to being cancelled.
        let flaw = last.answer.as_ref().map(|_| format!("a cancelled call got {}", last.outcome()));
        session.findings().check(NO_RESPONSE, flaw, cancelled(&last));
    }
    if last.other_count > settled.other_count {
        let flaw = "a cancelled call kept reporting progress";
        session.findings().broke(STOP_WORK, flaw, cancelled(&last));
        // A server may ignore the cancellation of what cannot be stopped.
        session.findings().warn("cancel.stdio-silence", flaw, cancelled(&last));
    } else if last.other_count < uncancelled.exchange.other_count && last.result().is_none() {
        session.findings().held(STOP_WORK, cancelled(&last));
        session.findings().held("cancel.stdio-silence", cancelled(&last));
    }
    Ok(())
}

/// `call` has had longer than it takes when it is left alone.
fn judge_cancelled_post(session: &mut Session, call: &Exchange) {
    const REQUIREMENT: &str = "legacy.cancelled-post-ends";
    match (&call.head, call.is_settled()) {
        (None, false) => {
            session.findings().tentative = true;
            let flaw = "the POST of a cancelled call got no HTTP response, so its connection \
                     stays blocked";
            session.findings().warn(REQUIREMENT, flaw, cancelled(call));
        }
        (Some(_), false) => {
            let note = "The event stream of a cancelled call stays open.";
            session.findings().note(REQUIREMENT, note, cancelled(call));
        }
        (_, true) => session.findings().held(REQUIREMENT, cancelled(call)),
    }
}

/// A dropped stream shows nothing more, so the work is known only by the change that it announces.
async fn disconnect(
    session: &mut Session,
    uncancelled: &UncancelledCall,
    listen: Option<SeqNo>,
) -> Flow {
    const REQUIREMENT: &str = "http.disconnect-cancels";
    let Some(stream) = listen else { return Ok(()) };
    let at_start = heard_on(session, listen);
    let Some(call) = interrupt(session, uncancelled).await? else { return Ok(()) };
    settle(session).await?;
    let settled = heard_on(session, listen);
    session.pump(uncancelled.took + uncancelled.took / 2, |_| false).await;
    let at_end = heard_on(session, listen);
    let Some(heard) = session.exchange(stream).cloned() else { return Ok(()) };
    let evidence = cancelled(&call).and(&heard);
    // The watchers report whatever surfaces elsewhere.
    session.findings().held("http.silent-after-cancel", &evidence);
    if uncancelled.announces && at_end == at_start {
        session.findings().held(REQUIREMENT, &evidence);
        session.findings().held(STOP_WORK, evidence);
    } else if uncancelled.announces && at_end > settled {
        let is_chatty = |session: &Session| heard_on(session, listen) > at_end;
        if !session.pump(uncancelled.took * 2, is_chatty).await {
            let flaw = "a call ran to its end and made its change, although the client had closed \
                 its stream";
            session.findings().warn(REQUIREMENT, flaw, evidence);
        }
    }
    Ok(())
}

fn cancelled(request: &Exchange) -> Evidence {
    Evidence::remark("we cancelled this request while it was running").and(request)
}
