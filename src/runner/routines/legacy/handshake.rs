//! `initialize`: the version that it settles on, and what may happen before it ends.

use serde_json::{Value, json};

use super::control_handshake;
use crate::judge::{Evidence, ONE_RESPONSE, rests_on};
use crate::protocol::Revision;
use crate::protocol::json::brief;
use crate::runner::{Flow, Halt, MADE_UP_VERSION, Session};
use crate::transcript::{Exchange, Frame};

const COUNTER_OFFER: &str = "legacy.counter-offer";
const WAITS: &str = "legacy.waits-for-initialized";

/// Opens as real hosts do: with id 0 and experimental capabilities, and on stdio a second time.
pub async fn as_hosts_do(session: &mut Session, _: &Value) -> Flow {
    session.declare(json!({
        "roots": {"listChanged": true},
        "sampling": {},
        "experimental": {"org.example/empty": {}, "org.example/nested": {"levels": [1, 2]}},
    }));
    let spoken = agreed_in(&session.subject().introduction).unwrap_or(session.revision());
    let draft = session.request("initialize", json!({ "protocolVersion": spoken })).id(0);
    let opening = session.ask(draft).await?;
    if opening.result().is_none() {
        return blame_capabilities(session, &opening).await;
    }
    session.findings().held("legacy.open-capabilities", &opening);
    if agreed_in(&session.subject().introduction).is_some() {
        check_echo(session, spoken, &opening);
    }
    pause_before_initialized(session, &opening).await?;
    session.finish_handshake().await?;
    let changed = session.notification("notifications/roots/list_changed", Value::Null);
    session.send_and_follow(changed).await?;
    if !session.is_http() {
        // Any answer will do; the watchers notice a death.
        session.call("initialize", Value::Null).await?;
        // It may be about to ask for our roots, and would then rightly wait for them.
        session.hang_up().await;
    }
    Ok(())
}

async fn blame_capabilities(session: &mut Session, opening: &Exchange) -> Flow {
    if opening.answer.is_none() && opening.head.is_none() {
        return Err(Halt::new(rests_on(ONE_RESPONSE)));
    }
    control_handshake(session).await?;
    let flaw = format!("expected a result as for a plain initialize, got {}", opening.outcome());
    session.findings().broke("legacy.open-capabilities", flaw, opening);
    Ok(())
}

/// A ping's round trip gives a hasty server the time to show itself.
async fn pause_before_initialized(session: &mut Session, opening: &Exchange) -> Flow {
    let ping = session.call("ping", Value::Null).await?;
    if ping.error().is_some() {
        let flaw = format!("a ping before notifications/initialized got {}", ping.outcome());
        session.findings().warn("legacy.ping", flaw, &ping);
    }
    let is_hasty =
        |frame: &&Frame| frame.json.get("id").is_some() && frame.method() != Some("ping");
    let early = opening.notifications().chain(ping.notifications()).chain(session.unrouted());
    let hasty = early.into_iter().find(is_hasty).map(|frame| {
        let flaw = format!("it sent a {} request before that", brief(&frame.json["method"]));
        (flaw, Evidence::from(&*opening.sent).and(frame))
    });
    match hasty {
        Some((flaw, evidence)) => session.findings().broke(WAITS, flaw, evidence),
        None => session.findings().held(WAITS, [opening, &ping]),
    }
    Ok(())
}

pub async fn counter_offer(session: &mut Session, _: &Value) -> Flow {
    let opening = session.call("initialize", json!({"protocolVersion": MADE_UP_VERSION})).await?;
    let Some(result) = opening.result() else {
        control_handshake(session).await?;
        let flaw = format!("expected the offer of another revision, got {}", opening.outcome());
        session.findings().warn(COUNTER_OFFER, flaw, &opening);
        return Ok(());
    };
    let Some(offer) = result["protocolVersion"].as_str() else {
        return Err(Halt::new(rests_on("legacy.initialize-shape")));
    };
    let flaw = (offer == MADE_UP_VERSION)
        .then(|| format!("it agreed on {MADE_UP_VERSION}, a revision that never existed"));
    session.findings().check(COUNTER_OFFER, flaw, &opening);
    if offer.parse().is_ok_and(Revision::is_modern) {
        let flaw = format!("it offers {offer}, which has no handshake");
        session.findings().broke("hazard.handshake-agrees-modern", flaw, &opening);
    }
    let Some(offer) = agreed_in(result).filter(|offer| *offer < session.revision()) else {
        return Ok(());
    };
    let remark = format!("It offers {offer}, although it speaks {}.", session.revision());
    session.findings().note(COUNTER_OFFER, remark, &opening);
    session.reopen_cold(0).await?;
    let again = session.call("initialize", json!({ "protocolVersion": offer })).await?;
    check_echo(session, offer, &again);
    Ok(())
}

/// `spoken` is a revision that the server itself has offered.
fn check_echo(session: &mut Session, spoken: Revision, opening: &Exchange) {
    let agreed = opening.result().map(|result| &result["protocolVersion"]);
    if let Some(agreed) = agreed.filter(|agreed| agreed.is_string()) {
        let flaw = (agreed != spoken.as_str()).then(|| {
            format!("expected {spoken}, which it offers to other clients, got {}", brief(agreed))
        });
        session.findings().check("legacy.version-echo", flaw, opening);
    }
}

fn agreed_in(result: &Value) -> Option<Revision> {
    result["protocolVersion"].as_str()?.parse().ok().filter(|it: &Revision| !it.is_modern())
}
