//! What was observed of each requirement, and how sure that is.

use indexmap::IndexMap;

use super::Evidence;
use crate::catalog::Requirement;
use crate::outcome::{Impact, UntestedBecause};
use crate::transcript::Ticket;

pub const SURVIVES: &str = "robustness.survives";
pub const ONE_RESPONSE: &str = "jsonrpc.one-response";
pub const VALID_REFUSED: &str = "hazard.valid-request-refused";

/// The reason why something is untested that depends on the broken requirement `id`.
pub fn rests_on(id: &str) -> String {
    format!("It rests on {id}, which did not hold.")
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
    /// The number of the play during which it was made.
    pub owner: usize,
}

impl Observation {
    pub fn is_finding(&self) -> bool {
        self.mark >= Mark::Warn
    }

    /// How much it matters, as a warning on `requirement`. When in doubt, it is shown in full.
    pub fn impact(&self, requirement: &Requirement) -> Impact {
        let unstated = if self.evidence.ends_in_odd_input { Impact::Low } else { Impact::High };
        self.evidence.impact.or(requirement.impact).unwrap_or(unstated)
    }

    /// The message of ours that drew it.
    pub fn ticket(&self) -> Option<Ticket> {
        self.evidence.ticket
    }
}

/// Leaves out each refusal of a valid request that another finding reports, or that its case allows.
pub fn drop_explained_refusals(observations: &mut Vec<Observation>) {
    let others = observations.iter().filter(|one| one.requirement != VALID_REFUSED);
    let explained: Vec<_> = others
        .filter(|one| one.is_finding() || !one.watched && one.mark != Mark::Untested)
        .filter_map(|one| {
            let only_for = (!one.is_finding()).then_some((one.owner, one.ticket()));
            Some((one.evidence.refusal?, only_for))
        })
        .collect();
    observations.retain(|one| {
        let explains = |(refusal, only_for): &(u64, Option<_>)| {
            Some(*refusal) == one.evidence.refusal
                && only_for.is_none_or(|place| place == (one.owner, one.ticket()))
        };
        one.requirement != VALID_REFUSED || !explained.iter().any(explains)
    });
}

/// Observations, of which only the first of a kind is kept, so that a flood costs nothing.
#[derive(Debug, Default)]
pub struct Findings {
    seen: IndexMap<(usize, String, Mark, bool), Observation>,
    /// The play now under way.
    pub owner: usize,
    /// Set once a wait has expired, the server has died or an attribution was guessed.
    pub tentative: bool,
    /// Set once input was sent whose consequences only warn.
    pub only_warn: bool,
}

impl Findings {
    pub fn held(&mut self, id: &str, evidence: impl Into<Evidence>) {
        self.record(id, Mark::Held, || (String::new(), evidence.into()));
    }

    /// A failure for a `must`, and otherwise a warning.
    pub fn broke(&mut self, id: &str, detail: impl Into<String>, evidence: impl Into<Evidence>) {
        self.record(id, Mark::Broken, || (detail.into(), evidence.into()));
    }

    pub fn warn(&mut self, id: &str, detail: impl Into<String>, evidence: impl Into<Evidence>) {
        self.record(id, Mark::Warn, || (detail.into(), evidence.into()));
    }

    pub fn note(&mut self, id: &str, detail: impl Into<String>, evidence: impl Into<Evidence>) {
        self.record(id, Mark::Note, || (detail.into(), evidence.into()));
    }

    /// Held if there is no `flaw`, and otherwise broken by it.
    pub fn check(&mut self, id: &str, flaw: Option<String>, evidence: impl Into<Evidence>) {
        match flaw {
            Some(flaw) => self.broke(id, flaw, evidence),
            None => self.held(id, evidence),
        }
    }

    /// It does not apply to this server.
    pub fn skip(&mut self, id: &str, reason: impl Into<String>) {
        self.record(id, Mark::Skip, || (reason.into(), Evidence::default()));
    }

    /// It applies, but something got in the way of exercising it; `reason` says what.
    pub fn untested(&mut self, id: &str, reason: impl Into<String>) {
        self.record(id, Mark::Untested, || (reason.into(), Evidence::default()));
    }

    /// Like [`Self::untested`], where running again would not help.
    pub fn untested_because(&mut self, id: &str, why: UntestedBecause, reason: impl Into<String>) {
        let key = (self.owner, id.to_owned(), Mark::Untested, self.tentative);
        if !self.seen.contains_key(&key) {
            self.untested(id, reason);
            self.seen[&key].untested_because = why;
        }
    }

    /// For a mark that is worked out. `what` gives the detail and evidence, and is called only if they are kept.
    pub fn record(&mut self, id: &str, mark: Mark, what: impl FnOnce() -> (String, Evidence)) {
        self.add(id, mark, false, what);
    }

    /// Like [`Self::record`], for what was seen in passing, and is no verdict on the case under way.
    pub fn record_watched(
        &mut self,
        id: &str,
        mark: Mark,
        what: impl FnOnce() -> (String, Evidence),
    ) {
        self.add(id, mark, true, what);
    }

    fn add(
        &mut self,
        id: &str,
        mark: Mark,
        watched: bool,
        what: impl FnOnce() -> (String, Evidence),
    ) {
        let mark = if self.only_warn { mark.min(Mark::Warn) } else { mark };
        let (owner, tentative) = (self.owner, self.tentative);
        let key = |mark| (owner, id.to_owned(), mark, tentative);
        // A case's later warning may matter more than its first.
        let may_outrank = !watched && mark >= Mark::Warn;
        if self.seen.contains_key(&key(mark)) && !may_outrank {
            return;
        }
        let (detail, evidence) = what();
        // Filed as the warning that it is, so that it hides no later failure.
        let mark = if evidence.of_extreme_input { mark.min(Mark::Warn) } else { mark };
        let requirement = id.to_owned();
        let untested_because = UntestedBecause::Inconclusive;
        let is_high = |evidence: &Evidence| evidence.impact == Some(Impact::High);
        let first = self.seen.get(&key(mark));
        if first.is_none_or(|first| is_high(&evidence) && !is_high(&first.evidence)) {
            let observation = Observation {
                requirement,
                mark,
                detail,
                evidence,
                untested_because,
                watched,
                tentative,
                owner,
            };
            self.seen.insert(key(mark), observation);
        }
    }

    /// Records what rests on a wait that ran out, and so has to be confirmed.
    pub fn timed(&mut self, record: impl FnOnce(&mut Self)) {
        let was_tentative = std::mem::replace(&mut self.tentative, true);
        record(self);
        self.tentative = was_tentative;
    }

    /// Whether the play under way has found something of its own that it is sure of.
    pub fn has_firm_finding(&self) -> bool {
        self.seen.values().rev().any(|one| {
            one.owner == self.owner && one.is_finding() && !one.watched && !one.tentative
        })
    }

    /// Makes those findings await confirmation after all.
    pub fn doubt(&mut self) {
        let own = self.seen.values_mut().filter(|one| one.owner == self.owner && !one.watched);
        own.for_each(|one| one.tentative |= one.is_finding());
    }

    /// Drops this play's findings on these requirements, for a caller that reports their cause.
    pub fn retract(&mut self, ids: &[&str]) {
        self.seen.retain(|_, one| {
            !(one.owner == self.owner && one.is_finding() && ids.contains(&&*one.requirement))
        });
    }

    /// Takes over what another connection observed.
    pub fn absorb(&mut self, other: Self) {
        for (key, observation) in other.seen {
            self.seen.entry(key).or_insert(observation);
        }
        self.tentative |= other.tentative;
    }

    /// Takes what went wrong. What held stays, so that its evidence is not made again.
    pub fn take_findings(&mut self) -> Vec<Observation> {
        self.seen.extract_if(.., |_, one| one.is_finding()).map(|(_, one)| one).collect()
    }

    pub fn take(&mut self) -> Vec<Observation> {
        self.seen.drain(..).map(|(_, observation)| observation).collect()
    }
}
