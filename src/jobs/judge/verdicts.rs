//! From what the judges observed in a trace to one verdict for each requirement and revision.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::catalog::{Catalog, Check, Requirement};
use crate::judge::{
    Circumstances, Evidence, Judge, Mark, Observation, Origin, SURVIVES, ServerState, Sink, State,
    Subject,
};
use crate::outcome::{Judged, Run, Server, UntestedBecause, Verdict};
use crate::protocol::Revision;
use crate::runner::row_of;
use crate::trace::{ConnectionInfo, Event, Purpose, Transport};

/// The first observation of each kind in one conversation. The `owner` of each is its entry's position.
#[derive(Default)]
pub struct Observed {
    pub position: usize,
    /// With the revision that held at the time, if it was known.
    seen: Vec<(Option<Revision>, Observation)>,
    kinds: HashSet<(Option<Revision>, String, Mark, bool)>,
    revision: Option<Revision>,
}

impl Observed {
    pub fn at(position: usize) -> Self {
        Self { position, ..Self::default() }
    }

    pub fn judge(&mut self, judge: &mut Judge, event: &Event) {
        let known = |state: &State| state.knows_revision.then_some(state.revision);
        let before = self.seen.len();
        self.revision = known(judge.state());
        judge.observe(event, self);
        // An answer may itself tell the revision.
        self.seen[before..].iter_mut().for_each(|(revision, _)| *revision = known(judge.state()));
    }
}

impl Sink for Observed {
    fn observe(
        &mut self,
        id: &str,
        mark: Mark,
        origin: Origin,
        what: &mut dyn FnMut() -> (String, Evidence),
    ) {
        let tentative = origin != Origin::Rule;
        if self.kinds.insert((self.revision, id.to_owned(), mark, tentative)) {
            let ((detail, evidence), owner) = (what(), self.position);
            let observation = Observation::new(id, mark, detail, evidence);
            self.seen.push((None, Observation { watched: true, tentative, owner, ..observation }));
        }
    }
}

#[derive(Default)]
pub struct Verdicts {
    /// By server, revision, transport, and whether the revision is known.
    groups: IndexMap<(String, Revision, Transport, bool), Group>,
    /// Whether the trace is of a run that had anything to confirm.
    has_confirmed: bool,
}

struct Group {
    server: Rc<ServerState>,
    connection: ConnectionInfo,
    subject: Subject,
    seen: IndexMap<(String, Mark, bool), Observation>,
}

impl Verdicts {
    pub fn add(&mut self, state: &State, observed: Observed) {
        let purpose = state.connection.purpose;
        self.has_confirmed |= purpose == Some(Purpose::Confirm);
        if purpose == Some(Purpose::Helper) {
            return;
        }
        for (revision, mut observation) in observed.seen {
            // Only a run gets a second chance to see it.
            observation.tentative &= purpose == Some(Purpose::Check);
            let key = (observation.requirement.clone(), observation.mark, observation.tentative);
            let first = self.group(state, revision).seen.entry(key).or_insert(observation.clone());
            if observation.owner < first.owner {
                *first = observation;
            }
        }
    }

    fn group(&mut self, state: &State, revision: Option<Revision>) -> &mut Group {
        let (connection, is_known) =
            (&state.connection, revision.is_some() || state.knows_revision);
        let revision = revision.unwrap_or(state.revision);
        let key = (connection.target.clone(), revision, connection.transport, is_known);
        let group = self.groups.entry(key).or_insert_with(|| {
            let ConnectionInfo { transport, loopback, behind_gateway, .. } = *connection;
            let given = Circumstances { transport, loopback, behind_gateway, ..Default::default() };
            let (subject, seen) = (Subject::unknown(revision, Rc::new(given)), IndexMap::new());
            Group { server: state.server.clone(), connection: connection.clone(), subject, seen }
        });
        if state.revision == revision && group.subject.introduction.is_null() {
            group.subject.introduction = state.introduction().clone();
            group.subject.has_sessions = state.has_sessions();
        }
        group
    }

    pub fn report(mut self, catalog: &Catalog) -> (Server, Run) {
        // Our survey tries each era, and a server owes nothing in one that it lacks.
        self.groups.retain(|_, it| it.connection.revision.is_none_or(|own| it.server.serves(own)));
        self.groups.sort_by_key(|(_, revision, ..), _| Reverse(*revision));
        let mut rows: IndexMap<(Revision, &str), Judged> = IndexMap::new();
        for ((_, revision, _, is_known), group) in &mut self.groups {
            group.subject.era = group.server.era();
            // A run that cannot restart its server takes a loss as it is.
            group.seen.retain(|_, it| {
                !it.tentative || (it.requirement == SURVIVES && !self.has_confirmed)
            });
            let oldest = if *is_known { *revision } else { Revision::ALL[0] };
            for requirement in catalog.requirements.values() {
                let applies =
                    [oldest, *revision].iter().all(|it| requirement.revisions.contains(it));
                let Some(row) = applies.then(|| group.row(requirement)).flatten() else { continue };
                let known = rows.entry((*revision, &requirement.id)).or_insert(row.clone());
                if row.verdict > known.verdict {
                    *known = row;
                }
            }
        }
        (
            self.server(),
            Run { requirements: rows.into_values().collect(), filtered: true, ..Run::default() },
        )
    }

    fn server(&self) -> Server {
        let Some(newest) = self.groups.values().next() else { return Server::default() };
        let mut revisions: Vec<_> = self.groups.values().map(|it| it.subject.revision).collect();
        revisions.dedup();
        let (name, version) = newest.subject.name_and_version();
        let ConnectionInfo { target, transport, .. } = newest.connection.clone();
        let era = newest.server.era().or(Some(newest.subject.revision.into()));
        Server { target, transport, era, name, version, revisions }
    }
}

impl Group {
    /// `None` for a requirement that only a case can check.
    fn row(&self, requirement: &Requirement) -> Option<Judged> {
        let seen: Vec<_> =
            self.seen.values().filter(|it| it.requirement == requirement.id).collect();
        if seen.is_empty() && !matches!(requirement.check, Check::Watcher | Check::Advisory) {
            return None;
        }
        let (row, _) = row_of(requirement, &self.subject, &seen);
        let lacks_capabilities = row.verdict == Verdict::Skip
            && self.subject.introduction.is_null()
            && requirement.needs_capability();
        if !(lacks_capabilities || row.verdict == Verdict::Untested && seen.is_empty()) {
            return Some(row);
        }
        Some(Judged {
            verdict: Verdict::Untested,
            untested_because: Some(UntestedBecause::FeatureUnused),
            reason: Some("The traffic holds nothing that it applies to.".to_owned()),
            ..row
        })
    }
}
