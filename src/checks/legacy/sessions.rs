//! The GET and the DELETE of legacy Streamable HTTP, each in a session of its own.

use http::Method;
use serde_json::Value;

use crate::client::{Draft, Flow, Halt, Session};
use crate::judge::{Evidence, excuse};
use crate::trace::{Exchange, Frame, SeqNo};

const GET: &str = "legacy.get-stream-or-405";
const DELETE: &str = "legacy.session-delete";
const ENDED: &str = "legacy.session-ended-404";

pub fn get_request() -> Draft {
    Draft::bodiless(Method::GET, None).header("Accept", "text/event-stream")
}

/// Sends a GET and waits briefly for its head, which a stream may hold back until it has an event.
pub async fn send_get(session: &mut Session, draft: Draft) -> Flow<Exchange> {
    session.send_and_watch(draft, session.harness.timeouts.short()).await
}

/// On HTTP, opens the GET stream, where some servers send their requests and notifications.
pub async fn open_stream(session: &mut Session) -> Flow<Option<SeqNo>> {
    if !session.is_http() {
        return Ok(None);
    }
    let get = Draft::bodiless(Method::GET, None);
    // Some servers hold the head back until the first event.
    Ok(Some(session.send_and_watch(get, session.harness.timeouts.grace()).await?.sent.seq))
}

/// The notifications and requests that have come on a stream so far.
pub fn on_stream(session: &Session, stream: Option<SeqNo>) -> impl Iterator<Item = &Frame> {
    let exchange = stream.and_then(|stream| session.exchange(stream));
    exchange.into_iter().flat_map(Exchange::notifications)
}

pub fn opened_stream(get: &Exchange) -> bool {
    get.head.as_ref().is_some_and(|head| head.is_success() && head.is_stream())
}

/// The GET, and then the DELETE if there is a session to end.
pub fn bodiless_requests(session: &Session) -> Vec<Draft> {
    let delete = session.session_id().map(|_| Draft::bodiless(Method::DELETE, None));
    [get_request()].into_iter().chain(delete).collect()
}

/// Sends one of [`bodiless_requests`], and leaves no stream open. If the server did what was asked,
/// also says what that was.
pub async fn try_bodiless(
    session: &mut Session,
    draft: Draft,
) -> Flow<(Exchange, Option<&'static str>)> {
    if matches!(draft.bodiless, Some((Method::GET, _))) {
        let get = send_get(session, draft).await?;
        session.forget(get.sent.seq);
        let done = opened_stream(&get).then_some("a GET opened the event stream");
        return Ok((get, done));
    }
    let delete = session.ask(draft).await?;
    let is_accepted = delete.head.as_ref().is_some_and(|head| head.is_success());
    Ok((delete, is_accepted.then_some("a DELETE of the session was accepted")))
}

/// Any refusal will do, since the server need not offer either method.
pub async fn foreign_origin(session: &mut Session) -> Flow {
    const ORIGIN: &str = "http.origin-403";
    session.warm_up().await?;
    for draft in bodiless_requests(session) {
        let draft = draft.header("Origin", "http://mcp-conform.invalid");
        let (exchange, done) = try_bodiless(session, draft).await?;
        match done.map(|done| format!("{done}, although it came from a foreign Origin")) {
            Some(flaw) if session.harness.circumstances.loopback => {
                session.findings().broke(ORIGIN, flaw, &exchange)
            }
            Some(flaw) => session.findings().warn(ORIGIN, flaw, &exchange),
            None if exchange.status() == Some(403) => session.findings().held(ORIGIN, &exchange),
            None => session.findings().skip(ORIGIN, "The server served neither GET nor DELETE."),
        }
    }
    Ok(())
}

pub async fn get(session: &mut Session) -> Flow {
    session.warm_up().await?;
    let exchange = send_get(session, get_request()).await?;
    let Some(head) = &exchange.head else {
        // A stream may hold its headers back until it has an event.
        return Err(Halt::new(
            "The response to the GET never began; flush the headers when you open a stream.",
        ));
    };
    Halt::on(excuse::unauthorized(&exchange))?;
    let flaw = (head.status != 405 && !opened_stream(&exchange)).then(|| {
        let (status, kind) = (head.status, head.media_type());
        format!("expected an event stream or status 405, got status {status} {kind}").trim().into()
    });
    session.findings().check(GET, flaw, &exchange);
    Ok(())
}

pub async fn end(session: &mut Session) -> Flow {
    session.warm_up().await?;
    let first = session.session_id().map(str::to_owned);
    let deleted = session.ask(Draft::bodiless(Method::DELETE, None)).await?;
    Halt::on(excuse::unauthorized(&deleted))?;
    let accepted = deleted.head.as_ref().is_some_and(|head| head.is_success());
    let flaw = (!accepted && deleted.status() != Some(405))
        .then(|| format!("expected a success or status 405, got {}", deleted.outcome()));
    session.findings().check(DELETE, flaw, &deleted);
    if accepted {
        check_gone(session, &deleted).await?;
    } else {
        session
            .findings()
            .feature_unused(ENDED, "The server does not let a client end its session.");
    }
    session.reopen_cold(0).await?;
    let opening = session.call("initialize", Value::Null).await?;
    if let Some((first, second)) = first.zip(session.session_id()) {
        let flaw = (first == second).then(|| "two handshakes got the same session id".to_owned());
        session.findings().check("legacy.session-id-unique", flaw, &opening);
    }
    Ok(())
}

/// Ends the session, and comes back as a new client. The session reports a refusal.
pub async fn reconnect(session: &mut Session) -> Flow {
    session.reopen(0).await?;
    let served = session.sync().await?;
    let evidence = Evidence::remark("in a new session, after we had ended one").and(&served);
    session.findings().held("legacy.new-client-served", evidence);
    Ok(())
}

async fn check_gone(session: &mut Session, deleted: &Exchange) -> Flow {
    let late = session.sync().await?;
    let flaw = format!("expected status 404, got {}", late.outcome());
    let evidence = Evidence::from([deleted, &late]);
    match late.status() {
        Some(404) => session.findings().held(ENDED, evidence),
        // Status 202 promises no more than that the session will end.
        Some(200) if deleted.status() == Some(202) => {
            session.findings().warn(ENDED, flaw, evidence)
        }
        _ => session.findings().broke(ENDED, flaw, evidence),
    }
    Ok(())
}
