//! What the cases and the judge have observed during a run, each with the case that was running.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::judge::{Evidence, Mark, Observation, Origin, Sink};
use crate::outcome::{Impact, ItemName, UntestedBecause};

/// Of the items that break one requirement, those after these are only named.
const ITEMS_WITH_EVIDENCE: usize = 20;
/// Those after these count as one finding.
const MAX_ITEMS: usize = 10_000;

/// The case run, the requirement, the mark, whether it is tentative, and the item.
type Key = (usize, String, Mark, bool, Option<ItemName>);

/// Observations, of which only the first of a kind is kept, so that a flood costs nothing.
#[derive(Debug, Default)]
pub struct Findings {
    seen: IndexMap<Key, Observation>,
    /// How many findings on single items each requirement has.
    item_counts: HashMap<String, usize>,
    /// The case run now under way.
    pub owner: usize,
    /// Whether the case's own findings need confirming: a wait has expired, or an attribution was guessed.
    pub tentative: bool,
    /// Whether the case's own findings only warn, as after extreme input.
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

    /// Untested until the user gives what `hint` names.
    pub fn needs_setup(&mut self, id: &str, hint: impl Into<String>) {
        self.untested_because(id, UntestedBecause::NeedsSetup, hint);
    }

    /// Untested, since the server shows no sign of what it is about.
    pub fn feature_unused(&mut self, id: &str, reason: impl Into<String>) {
        self.untested_because(id, UntestedBecause::FeatureUnused, reason);
    }

    /// Like [`Self::untested`], where running again would not help.
    pub fn untested_because(&mut self, id: &str, why: UntestedBecause, reason: impl Into<String>) {
        let key = (self.owner, id.to_owned(), Mark::Untested, self.tentative, None);
        if !self.seen.contains_key(&key) {
            self.untested(id, reason);
            self.seen[&key].untested_because = why;
        }
    }

    /// For a mark that is worked out. `what` gives the detail and evidence, and is called only if they are kept.
    pub fn record(&mut self, id: &str, mark: Mark, what: impl FnOnce() -> (String, Evidence)) {
        self.add(id, None, mark, Origin::Case, what);
    }

    /// Like [`Self::record`], for what was seen in passing, and is no verdict on the case under way.
    pub fn record_watched(
        &mut self,
        id: &str,
        mark: Mark,
        what: impl FnOnce() -> (String, Evidence),
    ) {
        let (detail, evidence) = what();
        let item = evidence.item.clone();
        self.add(id, item.as_ref(), mark, Origin::Rule, || (detail, evidence));
    }

    /// A watcher tells the `item` beforehand, so that its repeats cost nothing either.
    fn add(
        &mut self,
        id: &str,
        item: Option<&ItemName>,
        mark: Mark,
        origin: Origin,
        what: impl FnOnce() -> (String, Evidence),
    ) {
        let (mark, tentative) = match origin {
            Origin::Case if self.only_warn => (mark.min(Mark::Warn), self.tentative),
            Origin::Case => (mark, self.tentative),
            _ => (mark, origin != Origin::Rule),
        };
        let (owner, watched) = (self.owner, matches!(origin, Origin::Rule | Origin::UnsureRule));
        let items = if mark >= Mark::Warn { self.item_counts.get(id).copied() } else { None };
        let is_full = items >= Some(MAX_ITEMS);
        let key = |mark, item: Option<&ItemName>| {
            let item = item.filter(|_| !is_full).cloned();
            // Every case may read the same flawed list, so only a case's own findings count twice.
            let is_shared = origin == Origin::Rule && item.is_some();
            (if is_shared { usize::MAX } else { owner }, id.to_owned(), mark, tentative, item)
        };
        // A case's later warning may matter more than its first.
        let may_outrank = !watched && mark >= Mark::Warn;
        if self.seen.contains_key(&key(mark, item)) && !may_outrank {
            return;
        }
        let (detail, evidence) = what();
        // Filed as the warning that it is, so that it hides no later failure.
        let mark = if evidence.of_extreme_input { mark.min(Mark::Warn) } else { mark };
        let mut new = Observation {
            watched,
            tentative,
            owner,
            ..Observation::new(id, mark, detail, evidence)
        };
        if is_full {
            (new.evidence.item, new.evidence.requested) = (Some(ItemName::default()), None);
        }
        let key = key(mark, new.item());
        let is_high = |one: &Observation| one.evidence.impact == Some(Impact::High);
        match self.seen.get(&key) {
            Some(first) if is_high(first) || !is_high(&new) => return,
            None if key.4.is_some() => {
                *self.item_counts.entry(id.to_owned()).or_default() += 1;
                if items >= Some(ITEMS_WITH_EVIDENCE) {
                    new.evidence.lines = Vec::new();
                }
            }
            _ => {}
        }
        self.seen.insert(key, new);
    }

    /// Whether the case run under way has found something of its own that it is sure of.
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

    pub(super) fn retract(&mut self, ids: &[&str]) {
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
        self.item_counts.clear();
        self.seen.extract_if(.., |_, one| one.is_finding()).map(|(_, one)| one).collect()
    }

    pub fn take(&mut self) -> Vec<Observation> {
        self.item_counts.clear();
        self.seen.drain(..).map(|(_, observation)| observation).collect()
    }
}

impl Sink for Findings {
    fn observe(
        &mut self,
        id: &str,
        item: Option<&ItemName>,
        mark: Mark,
        origin: Origin,
        what: &mut dyn FnMut() -> (String, Evidence),
    ) {
        self.add(id, item, mark, origin, what);
    }
}
