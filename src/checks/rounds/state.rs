//! Retries with a `requestState` that is forged, or that belongs to another call.

use super::call::{Call, Reaction, Trip, attempt, state_of};
use super::forgery::FORGERIES;
use crate::client::{Draft, Flow, Session};
use crate::trace::Exchange;

/// Known to keep state that matters.
const FIXTURE: &str = "test_input_required_result_tampered_state";
const INTEGRITY: &str = "mrtr.state-integrity";

/// A call whose last round carries state, and which a good retry finishes.
#[derive(Clone, Copy)]
pub struct Stateful<'a> {
    pub call: &'a Call,
    last_round: usize,
}

impl<'a> Stateful<'a> {
    fn of(trip: &Trip<'a>) -> Option<Self> {
        let last_round = trip.deciding_round()?;
        state_of(&trip.rounds[last_round]).map(|_| Self { call: trip.call, last_round })
    }

    /// A new last round.
    pub async fn issue(&self, session: &mut Session) -> Flow<Option<Exchange>> {
        let round = self.call.reach(session, self.last_round).await?;
        Ok(round.filter(|round| state_of(round).is_some()))
    }

    fn retry_with(&self, session: &Session, round: &Exchange, state: &str) -> Draft {
        self.call.retry(session, round).param("requestState", state)
    }
}

/// Returns the calls that refuse forged state. Of the others, nothing more is to be learnt.
pub async fn probe<'a>(session: &mut Session, trips: &[Trip<'a>]) -> Flow<Vec<Stateful<'a>>> {
    let mut guarded = Vec::new();
    for stateful in trips.iter().filter_map(Stateful::of) {
        if refuses_forgeries(session, stateful).await? {
            guarded.push(stateful);
        }
    }
    for pair in guarded.windows(2) {
        transplant(session, pair[0], pair[1]).await?;
    }
    if let [only] = guarded[..]
        && let Some(call) = only.call.with_other_arguments(session)
    {
        transplant(session, only, Stateful { call: &call, ..only }).await?;
    }
    Ok(guarded)
}

async fn refuses_forgeries(session: &mut Session, stateful: Stateful<'_>) -> Flow<bool> {
    for (what, forge) in FORGERIES {
        let Some(round) = stateful.issue(session).await? else { return Ok(false) };
        let Some(forged) = state_of(&round).and_then(forge) else { continue };
        let retry = attempt(session, stateful.retry_with(session, &round, &forged)).await?;
        let (findings, evidence) = (session.findings(), [&round, &retry]);
        if retry.answer.is_none() {
            if Reaction::of(&retry) == Reaction::BrokeDown {
                let detail = format!("{what} got {}", retry.outcome());
                findings.warn("mrtr.state-untrusted", detail, evidence);
            }
            return Ok(false);
        }
        findings.held("mrtr.state-untrusted", evidence);
        if Reaction::of(&retry) == Reaction::Finished {
            let detail = format!("the call finished with {what}");
            match stateful.call.name == FIXTURE {
                true => findings.broke(INTEGRITY, detail, evidence),
                false => findings.warn(INTEGRITY, detail, evidence),
            }
            return Ok(false);
        }
        findings.held(INTEGRITY, evidence);
    }
    Ok(true)
}

async fn transplant(session: &mut Session, from: Stateful<'_>, to: Stateful<'_>) -> Flow {
    let (theirs, own) = (from.issue(session).await?, to.issue(session).await?);
    let Some((theirs, own)) = theirs.zip(own) else { return Ok(()) };
    let Some(state) = state_of(&theirs).filter(|state| Some(*state) != state_of(&own)) else {
        return Ok(());
    };
    let retry = attempt(session, to.retry_with(session, &own, state)).await?;
    if retry.answer.is_some() {
        let flaw = (Reaction::of(&retry) == Reaction::Finished)
            .then(|| "the call finished with the requestState of another call".to_owned());
        session.findings().check("mrtr.state-request-bound", flaw, [&theirs, &retry]);
    }
    Ok(())
}
