//! What was observed of each requirement, and how sure that is.

use super::Evidence;
use super::item::concerns_items;
use crate::catalog::Requirement;
use crate::outcome::{Impact, ItemName, UntestedBecause};
use crate::trace::SeqNo;

pub const SURVIVES: &str = "robustness.survives";
pub const ONE_RESPONSE: &str = "jsonrpc.one-response";
pub const VALID_REFUSED: &str = "hazard.valid-request-refused";

/// The reason why something is untested that depends on the broken requirement `id`.
pub fn rests_on(id: &str) -> String {
    format!("It rests on {id}, which did not hold.")
}

/// Whether the requirement with this id is about how messages travel, which a log does not show.
pub fn concerns_transport(id: &str) -> bool {
    id.split('.').any(|part| matches!(part, "stdio" | "http" | "utf8"))
}

/// What one look at a requirement showed, from least to most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mark {
    Skip,
    Untested,
    Held,
    /// Held, with a remark.
    Note,
    /// Broken in a way that only warns, whatever the level.
    Warn,
    Broken,
    /// Broken in a way that fails, whatever the level.
    Fail,
}

#[derive(Clone, Debug)]
pub struct Observation {
    pub requirement: String,
    pub mark: Mark,
    /// What went wrong, the remark, or the reason.
    pub detail: String,
    pub evidence: Evidence,
    /// Why, if the mark is `Untested`.
    pub untested_because: UntestedBecause,
    /// Whether a watcher made it.
    pub watched: bool,
    /// Whether it rests on a timeout, a crash or a guess, and so awaits confirmation.
    pub tentative: bool,
    /// The number of the case run during which it was made.
    pub owner: usize,
}

impl Observation {
    pub fn new(id: &str, mark: Mark, detail: String, evidence: Evidence) -> Self {
        let (requirement, untested_because) = (id.to_owned(), UntestedBecause::Inconclusive);
        let (watched, tentative, owner) = Default::default();
        Self { requirement, mark, detail, evidence, untested_because, watched, tentative, owner }
    }

    pub fn is_finding(&self) -> bool {
        self.mark >= Mark::Warn
    }

    /// How much it matters, as a warning on `requirement`. When in doubt, it is shown in full.
    pub fn impact(&self, requirement: &Requirement) -> Impact {
        let unstated = if self.evidence.ends_in_odd_input { Impact::Low } else { Impact::High };
        self.evidence.impact.or(requirement.impact).unwrap_or(unstated)
    }

    /// The item that a finding is about. One that only its request names may not exist.
    pub fn item(&self) -> Option<&ItemName> {
        let is_implied = !self.watched && concerns_items(&self.requirement);
        let implied = self.evidence.requested.as_ref().filter(|_| is_implied);
        self.evidence.item.as_ref().or(implied).filter(|_| self.is_finding())
    }

    /// The message of ours that caused it.
    pub fn seq(&self) -> Option<SeqNo> {
        self.evidence.seq
    }
}

/// Leaves out each refusal of a valid request that another finding reports, or that its case allows.
pub fn drop_explained_refusals(observations: &mut Vec<Observation>) {
    let others = observations.iter().filter(|one| one.requirement != VALID_REFUSED);
    let explained: Vec<_> = others
        .filter(|one| one.is_finding() || !one.watched && one.mark != Mark::Untested)
        .filter_map(|one| {
            let only_for = (!one.is_finding()).then_some((one.owner, one.seq()));
            Some((one.evidence.refusal?, only_for))
        })
        .collect();
    observations.retain(|one| {
        let explains = |(refusal, only_for): &(u64, Option<_>)| {
            Some(*refusal) == one.evidence.refusal
                && only_for.is_none_or(|place| place == (one.owner, one.seq()))
        };
        one.requirement != VALID_REFUSED || !explained.iter().any(explains)
    });
}

/// Who made an observation, and how sure it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A case's own expectation.
    Case,
    /// A rule on every message.
    Rule,
    /// Such a rule, resting on a wait that ran out or on a guess at what an answer answers.
    UnsureRule,
    /// A server that died, hung or dropped a request.
    Liveness,
}

/// Takes the judge's observations.
pub trait Sink {
    /// `what` gives the detail and the evidence, and need not be called for a repeat.
    /// A finding on an `item` repeats only those on the same item.
    fn observe(
        &mut self,
        id: &str,
        item: Option<&ItemName>,
        mark: Mark,
        origin: Origin,
        what: &mut dyn FnMut() -> (String, Evidence),
    );
}
