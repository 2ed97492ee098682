//! `initialize`: the version that it settles on, and what may happen before it ends.

use serde_json::{Value, json};

use super::control_handshake;
use crate::checks::forms::{ids, omissions};
use crate::client::{Flow, Halt, MADE_UP_VERSION, Session};
use crate::judge::{Evidence, ONE_RESPONSE, rests_on};
use crate::protocol::Revision;
use crate::protocol::json::{brief, quoted};
use crate::protocol::negotiation::agreed_in;
use crate::trace::{Exchange, Frame};

const COUNTER_OFFER: &str = "legacy.counter-offer";
const FUTURE_VERSION: &str = "2999-01-01";
const WAITS: &str = "legacy.waits-for-initialized";

/// Opens as real hosts do: with id 0 and experimental capabilities, and on stdio a second time.
pub async fn as_hosts_do(session: &mut Session) -> Flow {
    session.declare(host_capabilities());
    let spoken = agreed_in(&session.subject().introduction).unwrap_or(session.revision());
    let draft = session.request("initialize", json!({ "protocolVersion": spoken })).id(0);
    let opening = session.ask(draft).await?;
    if opening.result().is_none() {
        return blame_capabilities(session, &opening).await;
    }
    session.findings().held("legacy.open-capabilities", &opening);
    check_is_revision(session, &opening);
    if agreed_in(&session.subject().introduction).is_some() {
        check_echo(session, spoken, &opening);
    }
    if opening.notifications().any(is_early_request) {
        return judge_request_in_handshake(session, &opening).await;
    }
    pause_before_initialized(session, &opening).await?;
    omissions::finish_handshake(session).await?;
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

fn host_capabilities() -> Value {
    json!({
        "roots": {"listChanged": true},
        "sampling": {},
        "experimental": {"org.example/empty": {}, "org.example/nested": {"levels": [1, 2]}},
    })
}

fn is_early_request(frame: &Frame) -> bool {
    frame.json.get("id").is_some() && frame.method() != Some("ping")
}

/// Opens again and leaves the server's request unanswered, to see whether the handshake waits for it.
async fn judge_request_in_handshake(session: &mut Session, answered: &Exchange) -> Flow {
    let asked = answered.notifications().find(|frame| is_early_request(frame));
    let method = asked.map(|frame| brief(&frame.json["method"])).unwrap_or_default();
    let flaw = format!("the server sent a {method} request before it answered initialize");
    match open_without_answering(session).await {
        Ok(opening)
            if opening.answer.is_none() && opening.notifications().any(is_early_request) =>
        {
            let flaw = format!(
                "{flaw}, and the handshake itself waits for the answer: a client that finishes the handshake first is deadlocked"
            );
            let remark =
                Evidence::remark("we did not answer that request, and initialize got no answer");
            session.findings().broke(WAITS, flaw, Evidence::from(&opening).and(remark));
        }
        _ => session.findings().broke(WAITS, flaw, answered),
    }
    session.hang_up().await;
    Ok(())
}

async fn open_without_answering(session: &mut Session) -> Flow<Exchange> {
    session.hang_up().await;
    session.reopen_cold(0).await?;
    session.declare(host_capabilities());
    session.ignore_server_requests();
    let seq = session.send(session.request("initialize", Value::Null))?;
    let timeouts = &session.harness.timeouts;
    let (first_wait, second_wait) = (timeouts.start() + timeouts.answer(), timeouts.short());
    let has_asked = |it: &Exchange| it.is_settled() || it.notifications().any(is_early_request);
    session.watch(seq, first_wait, has_asked).await?;
    session.watch(seq, second_wait, Exchange::is_settled).await
}

async fn blame_capabilities(session: &mut Session, opening: &Exchange) -> Flow {
    if opening.answer.is_none() && opening.head.is_none() {
        return Err(Halt::new(rests_on(ONE_RESPONSE)));
    }
    session.reopen_cold(0).await?;
    session.declare(host_capabilities());
    let other_id = session.call("initialize", Value::Null).await?;
    if other_id.result().is_some() {
        session.findings().held("legacy.open-capabilities", &other_id);
        ids::report_refusal(session, "the id 0", opening);
        return Ok(());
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
    let early = ping.notifications().chain(session.unrouted());
    let hasty = early.into_iter().find(|frame| is_early_request(frame)).map(|frame| {
        let flaw = format!(
            "the server sent a {} request before notifications/initialized",
            brief(&frame.json["method"])
        );
        (flaw, Evidence::from(&*opening.sent).and(frame))
    });
    match hasty {
        Some((flaw, evidence)) => session.findings().broke(WAITS, flaw, evidence),
        None => session.findings().held(WAITS, [opening, &ping]),
    }
    Ok(())
}

pub async fn counter_offer(session: &mut Session) -> Flow {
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
        .then(|| format!("the server agreed on {MADE_UP_VERSION}, a revision that never existed"));
    session.findings().check(COUNTER_OFFER, flaw, &opening);
    check_is_revision(session, &opening);
    if offer.parse().is_ok_and(Revision::is_modern) {
        let flaw =
            format!("the server offers {offer}, which is a modern revision and has no handshake");
        session.findings().broke("hazard.handshake-agrees-modern", flaw, &opening);
    }
    if offer != MADE_UP_VERSION {
        ask_for_future_revision(session).await?;
    }
    let Some(offer) = agreed_in(result).filter(|offer| *offer < session.revision()) else {
        return Ok(());
    };
    let remark = format!("The server offers {offer}, although it speaks {}.", session.revision());
    session.findings().note(COUNTER_OFFER, remark, &opening);
    session.reopen_cold(0).await?;
    let again = session.call("initialize", json!({ "protocolVersion": offer })).await?;
    check_echo(session, offer, &again);
    Ok(())
}

/// Most servers take a second `initialize`, which saves starting a process.
async fn ask_for_future_revision(session: &mut Session) -> Flow {
    let params = json!({ "protocolVersion": FUTURE_VERSION });
    let second = match session.is_http() {
        true => None,
        false => Some(session.call("initialize", params.clone()).await?),
    };
    let opening = match second.filter(|second| second.result().is_some()) {
        Some(second) => second,
        None => {
            session.reopen_cold(0).await?;
            session.call("initialize", params).await?
        }
    };
    match opening.result() {
        Some(result) if result["protocolVersion"] == FUTURE_VERSION => {
            let flaw =
                format!("the server agreed on {FUTURE_VERSION}, a revision that does not exist");
            session.findings().broke(COUNTER_OFFER, flaw, &opening);
        }
        Some(_) => {}
        None => {
            control_handshake(session).await?;
            let flaw =
                format!("expected the offer of an older revision, got {}", opening.outcome());
            session.findings().warn(COUNTER_OFFER, flaw, &opening);
        }
    }
    Ok(())
}

/// Reports an agreed version that no client can know, such as the server's own release number.
fn check_is_revision(session: &mut Session, opening: &Exchange) {
    let agreed = opening.in_result("protocolVersion").as_str();
    let Some(agreed) = agreed.filter(|it| it.parse::<Revision>().is_err()) else { return };
    let is_date = humantime::parse_rfc3339(&format!("{agreed}T00:00:00Z")).is_ok();
    let flaw = format!(
        "the server answered with {}, which is not a published revision of MCP",
        quoted(agreed)
    );
    let findings = session.findings();
    match agreed {
        MADE_UP_VERSION => {}
        _ if is_date && agreed > Revision::MODERN.as_str() => findings.note(
            COUNTER_OFFER,
            "The server offers a revision newer than any that we know.",
            opening,
        ),
        // Drafts have had both kinds of name.
        _ if is_date || agreed.starts_with("DRAFT-") => findings.warn(COUNTER_OFFER, flaw, opening),
        _ => findings.broke(COUNTER_OFFER, flaw, opening),
    }
}

/// `spoken` is a revision that the server itself has offered.
fn check_echo(session: &mut Session, spoken: Revision, opening: &Exchange) {
    let agreed = opening.in_result("protocolVersion");
    if agreed.is_string() {
        let flaw = (agreed != spoken.as_str()).then(|| {
            format!(
                "expected {spoken}, which the server offers to other clients, got {}",
                brief(agreed)
            )
        });
        session.findings().check("legacy.version-echo", flaw, opening);
    }
}
