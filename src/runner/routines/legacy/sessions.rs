//! The GET and the DELETE of legacy Streamable HTTP, each in a session of its own.

use http::Method;
use serde_json::Value;

use crate::judge::{Evidence, excuse};
use crate::outcome::UntestedBecause::FeatureUnused;
use crate::runner::{Draft, Flow, Halt, Session};
use crate::transcript::Exchange;

const GET: &str = "legacy.get-stream-or-405";
const DELETE: &str = "legacy.session-delete";
const ENDED: &str = "legacy.session-ended-404";

pub async fn get(session: &mut Session, _: &Value) -> Flow {
    session.warm_up().await?;
    let ticket =
        session.send(Draft::bodiless(Method::GET, None).header("Accept", "text/event-stream"))?;
    let exchange =
        session.watch(ticket, session.harness.patience.short(), Exchange::is_settled).await?;
    let Some(head) = &exchange.head else {
        // A stream may hold its headers back until it has an event.
        return Err(Halt::new("No response to the GET began; flush the headers of a stream."));
    };
    Halt::on(excuse::unauthorized(&exchange))?;
    let flaw = (head.status != 405 && !(head.is_success() && head.is_stream())).then(|| {
        let (status, kind) = (head.status, head.media_type());
        format!("expected an event stream or status 405, got status {status} {kind}").trim().into()
    });
    session.findings().check(GET, flaw, &exchange);
    Ok(())
}

pub async fn end(session: &mut Session, _: &Value) -> Flow {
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
        session.findings().untested_because(
            ENDED,
            FeatureUnused,
            "The server does not let a client end its session.",
        );
    }
    session.reopen_cold(0).await?;
    let opening = session.call("initialize", Value::Null).await?;
    if let Some((first, second)) = first.zip(session.session_id()) {
        let flaw = (first == second).then(|| "two handshakes got the same session id".to_owned());
        session.findings().check("legacy.session-id-unique", flaw, &opening);
    }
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
