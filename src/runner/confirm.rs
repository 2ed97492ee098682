//! A finding that rests on a timeout, a crash or a guess is reported only if it shows again, alone.

use std::collections::HashSet;

use super::lane::Stage;
use crate::judge::{Mark, Observation};

const SURVIVES: &str = "robustness.survives";
/// Full timeouts that confirmation may spend.
const MAX_EXPIRED_WAITS: u32 = 3;
const MAX_REPLAYS: usize = 24;

pub async fn confirm(stage: &Stage<'_>, observations: &mut Vec<Observation>) {
    let harness = stage.harness;
    let mut suspects: Vec<_> = observations
        .iter()
        .filter(|one| is_suspect(one))
        .map(|one| (one.mark, one.owner))
        .collect();
    suspects.sort_by_key(|&(mark, owner)| (std::cmp::Reverse(mark), owner));
    let expired_before = harness.patience.expired_waits();
    let (mut confirmed, mut handled) = (HashSet::new(), HashSet::new());
    suspects.retain(|(_, play)| handled.insert(*play));
    harness.patience.confirming.set(true);
    for (count, (_, play)) in suspects.into_iter().enumerate() {
        let is_doubtful = |one: &Observation| one.owner == play && one.tentative;
        let lost = observations
            .iter()
            .any(|one| is_doubtful(one) && one.is_finding() && one.requirement == SURVIVES);
        if lost && !harness.owns_server() {
            // No fresh process is to be had, and the controls that failed are proof enough.
            continue;
        }
        let doubtful: Vec<_> = observations.extract_if(.., |one| is_doubtful(one)).collect();
        let key = |one: &Observation| {
            (stage.plays[play].subject.revision, one.requirement.clone(), one.mark)
        };
        let is_new = doubtful.iter().any(|one| one.is_finding() && !confirmed.contains(&key(one)));
        let affordable = harness.patience.expired_waits() - expired_before < MAX_EXPIRED_WAITS
            && count < MAX_REPLAYS;
        if !(is_new && affordable) || harness.is_interrupted() {
            observations.extend(doubtful.into_iter().map(unconfirmed));
            continue;
        }
        let mut again = stage.replay(vec![play]).await;
        if lost && !again.iter().any(is_suspect) {
            again.extend(after_its_history(stage, play).await);
        }
        confirmed.extend(again.iter().filter(|one| is_suspect(one)).map(key));
        observations.extend(again);
    }
    harness.patience.confirming.set(false);
}

fn is_suspect(observation: &Observation) -> bool {
    observation.tentative && observation.is_finding()
}

/// A server that the case alone does not kill may die of all that the process had carried.
async fn after_its_history(stage: &Stage<'_>, play: usize) -> Option<Observation> {
    let history = Some(stage.history(play)).filter(|history| history.len() > 1)?;
    let again = stage.replay(history).await;
    let loss = again.into_iter().find(|one| is_suspect(one) && one.requirement == SURVIVES);
    if loss.is_none() {
        let case = &stage.plays[play].case.id;
        stage.harness.remark(format!(
            "The server was lost once during {case}, but not when that was repeated."
        ));
    }
    loss.map(|loss| Observation {
        detail: format!("{}, but only after earlier cases", loss.detail),
        watched: true,
        ..loss
    })
}

fn unconfirmed(observation: Observation) -> Observation {
    if !observation.is_finding() {
        return observation;
    }
    let detail = "The server did not answer here, and that was not confirmed; mend the other findings and run again.";
    Observation {
        mark: Mark::Untested,
        detail: detail.to_owned(),
        evidence: Default::default(),
        ..observation
    }
}
