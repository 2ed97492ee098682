//! What a dual-era client does to a server that turns its first request down.

use serde_json::Value;

use super::control_handshake;
use crate::client::{Flow, Session};
use crate::judge::{End, Evidence, List};
use crate::outcome::Era;
use crate::protocol::code;
use crate::protocol::meta::PROTOCOL_VERSION;
use crate::trace::{Ending, Exchange};

const PROBE: &str = "hazard.era-probe";
const FALLBACK: &str = "hazard.fallback-after-probe";

pub async fn probe_then_fall_back(session: &mut Session) -> Flow {
    let legacy_only = session.subject().era == Some(Era::Legacy);
    let opened = probe_and_greet(session, legacy_only).await;
    let (probe, opening) = charge(session, if legacy_only { PROBE } else { FALLBACK }, opened)?;
    if legacy_only {
        judge_probe(session, &probe);
    }
    if opening.result().is_none() {
        return judge_refusal(session, &probe, &opening).await;
    }
    let subject = session.subject();
    if List::ALL
        .iter()
        .any(|list| matches!(subject.inventory.of(*list).end, End::Refused | End::Unread))
    {
        session
            .findings()
            .untested(FALLBACK, "The server's lists fail even without an earlier server/discover.");
        return Ok(());
    }
    let first = async {
        session.finish_handshake().await?;
        session.sync().await
    };
    let first = first.await;
    let first = charge(session, FALLBACK, first)?;
    let lacks_ping =
        subject.control() == "ping" && first.error_code() == Some(code::METHOD_NOT_FOUND);
    let flaw = (first.result().is_none() && !lacks_ping).then(|| {
        format!("the handshake succeeded, but then {} got {}", subject.control(), first.outcome())
    });
    session.findings().check(FALLBACK, flaw, [&probe, &opening, &first]);
    Ok(())
}

async fn probe_and_greet(session: &mut Session, legacy_only: bool) -> Flow<(Exchange, Exchange)> {
    let mut draft = session.request("server/discover", Value::Null).id("era-probe");
    if !legacy_only {
        // A dual-era server refuses only a client that is ahead of it.
        draft = draft.meta(PROTOCOL_VERSION, "2999-01-01");
    }
    let timeouts = &session.harness.timeouts;
    let wait = timeouts.start() + timeouts.answer();
    let seq = session.send_and_watch(draft, wait).await?.sent.seq;
    let opening = session.call("initialize", Value::Null).await.map_err(|mut halt| {
        // The probe is the cause, even if the end shows only now.
        if let Some(((_, evidence), probe)) = halt.loss.as_deref_mut().zip(session.exchange(seq)) {
            *evidence = Evidence::from(probe).and(&*evidence);
        }
        halt
    })?;
    // Taken last, so that a start that is merely slow does not look like silence.
    let mut probe = session.watch(seq, wait, |_| true).await?;
    if !probe.is_settled() {
        probe.ending = Some(Ending::TimedOut(wait));
        session.findings().tentative = true;
    }
    Ok((probe, opening))
}

/// No watcher reports a server that is lost after a message of the other era.
fn charge<T>(session: &mut Session, requirement: &str, outcome: Flow<T>) -> Flow<T> {
    if let Some((how, evidence)) = outcome.as_ref().err().and_then(|halt| halt.loss.as_deref()) {
        session.findings().broke(requirement, format!("{how} after server/discover"), evidence);
    }
    outcome
}

fn judge_probe(session: &mut Session, probe: &Exchange) {
    let is_refused = probe.is_error() && probe.status() < Some(500);
    // A server may understand discovery and still list legacy revisions alone.
    let is_informative = probe.in_result("supportedVersions").is_array();
    let flaw = (!is_refused && !is_informative)
        .then(|| format!("expected a quick refusal, got {}", probe.outcome()));
    session.findings().check(PROBE, flaw, probe);
}

async fn judge_refusal(session: &mut Session, probe: &Exchange, opening: &Exchange) -> Flow {
    if probe.has_modern_error() || probe.result().is_some() {
        let reason = "server/discover gets a modern answer, so no client falls back to initialize.";
        session.findings().skip(FALLBACK, reason);
        return Ok(());
    }
    control_handshake(session).await?;
    let flaw = format!("after server/discover, initialize got {}", opening.outcome());
    session.findings().broke(FALLBACK, flaw, [probe, opening]);
    Ok(())
}
