//! From what the judges observed in a trace to one verdict for each requirement and revision.

use std::cmp::Reverse;
use std::rc::Rc;

use indexmap::IndexMap;

use super::observed::Observed;
use crate::catalog::{Catalog, Check, Requirement};
use crate::judge::{
    Circumstances, Mark, Observation, SURVIVES, ServerState, SignIn, State, Subject,
};
use crate::outcome::{Client, Era, ItemName, Judged, Party, Run, Server, UntestedBecause, Verdict};
use crate::protocol::Revision;
use crate::runner::row_of;
use crate::trace::{ConnectionInfo, Purpose, Transport};

const ON_PURPOSE: &str =
    "The client here is mcp-conform itself, which breaks this rule on purpose to test the server.";

#[derive(Default)]
pub struct Verdicts {
    /// By party, server, revision, transport, and whether the revision is known.
    groups: IndexMap<(Party, String, Revision, Transport, bool), Group>,
    /// Whether the trace is of a run that had anything to confirm.
    has_confirmed: bool,
}

struct Group {
    server: Rc<ServerState>,
    connection: ConnectionInfo,
    subject: Subject,
    seen: IndexMap<(String, Mark, bool, Option<ItemName>), Observation>,
}

impl Verdicts {
    pub fn add(&mut self, state: &State, observed: Observed) {
        let purpose = state.connection.purpose;
        self.has_confirmed |= purpose == Some(Purpose::Confirm);
        if purpose == Some(Purpose::Helper) {
            return;
        }
        let undone = observed.client.finish().map(|(revision, it)| (Party::Client, revision, it));
        for (party, revision, mut observation) in observed.seen.into_iter().chain(undone) {
            // Only a run gets a second chance to see it.
            observation.tentative &= purpose == Some(Purpose::Check);
            let (id, item) = (observation.requirement.clone(), observation.item().cloned());
            let key = (id, observation.mark, observation.tentative, item);
            let first =
                self.group(party, state, revision).seen.entry(key).or_insert(observation.clone());
            if observation.owner < first.owner {
                *first = observation;
            }
        }
    }

    /// Adds it to what is known of the same client, in the newest revision that it names.
    pub fn add_sign_in(&mut self, sign_in: SignIn) {
        let is_own = |key: &(Party, String, Revision, Transport, bool)| {
            key.0 == Party::Client && key.1.starts_with(&sign_in.endpoint)
        };
        let own = self.groups.iter_mut().filter(|(key, _)| is_own(key));
        let own = own.max_by_key(|(key, _)| (Some(key.2) == sign_in.revision, key.4));
        let Some((_, group)) = own else { return };
        for observation in sign_in.observations {
            let key = (observation.requirement.clone(), observation.mark, false, None);
            group.seen.entry(key).or_insert(observation);
        }
    }

    fn group(&mut self, party: Party, state: &State, revision: Option<Revision>) -> &mut Group {
        let (connection, is_known) =
            (&state.connection, revision.is_some() || state.knows_revision);
        let revision = revision.unwrap_or(state.revision);
        let key = (party, connection.target.clone(), revision, connection.transport, is_known);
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

    pub fn of_client(self) -> Vec<(Option<Revision>, Observation)> {
        let groups = self.groups.into_iter().filter(|((party, ..), _)| *party == Party::Client);
        let seen = groups.flat_map(|((_, _, revision, _, is_known), group)| {
            group.seen.into_values().map(move |it| (is_known.then_some(revision), it))
        });
        seen.collect()
    }

    pub fn report(mut self, catalog: &Catalog) -> (Server, Run) {
        // Our survey tries each era, and a server owes nothing in one that it lacks.
        self.groups.retain(|(party, ..), it| {
            *party == Party::Client
                || it.connection.revision.is_none_or(|own| it.server.serves(own))
        });
        self.groups.sort_by_key(|(party, _, revision, ..), _| {
            (*party == Party::Client, Reverse(*revision))
        });
        let mut rows: IndexMap<(Revision, &str), Judged> = IndexMap::new();
        for ((party, _, revision, _, is_known), group) in &mut self.groups {
            group.seen.values().for_each(|it| catalog.check_declared(&it.requirement));
            group.subject.era = group.server.era();
            // A run that cannot restart its server takes a loss as it is.
            group.seen.retain(|_, it| {
                !it.tentative || (it.requirement == SURVIVES && !self.has_confirmed)
            });
            let oldest = if *is_known { *revision } else { Revision::ALL[0] };
            for requirement in catalog.requirements.values().filter(|it| it.party == *party) {
                let applies =
                    [oldest, *revision].iter().all(|it| requirement.revisions.contains(it));
                let Some(row) = applies.then(|| group.row(requirement)).flatten() else { continue };
                rows.entry((*revision, &requirement.id)).or_insert(row.clone()).keep_graver(row);
            }
        }
        let (requirements, client) = (rows.into_values().collect(), self.client());
        (self.server(), Run { requirements, client, filtered: true, ..Run::default() })
    }

    fn client(&self) -> Option<Client> {
        let groups = || self.groups.keys().filter(|(party, ..)| *party == Party::Client);
        let eras = groups().filter(|(.., is_known)| *is_known).map(|(_, _, it, ..)| Era::from(*it));
        let era = eras.reduce(|one, other| if one == other { one } else { Era::Dual });
        groups().next().map(|_| Client { era, scenario_runs: None })
    }

    fn server(&self) -> Server {
        let Some(newest) = self.groups.values().next() else { return Server::default() };
        // A client may try a revision that the server never speaks.
        let spoken = self.groups.keys().filter(|(party, ..)| *party == Party::Server);
        let mut revisions: Vec<_> = spoken.map(|(_, _, revision, ..)| *revision).collect();
        revisions.dedup();
        let (name, version) = newest.subject.name_and_version();
        let ConnectionInfo { target, transport, .. } = newest.connection.clone();
        let era = newest.server.era().or(revisions.first().copied().map(Era::from));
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
        let (mut row, _) = row_of(requirement, &self.subject, &seen);
        let is_of_client = requirement.party == Party::Client;
        if is_of_client && row.is_finding() && self.connection.is_ours() {
            row.notes.push(ON_PURPOSE.to_owned());
        }
        let lacking = requirement.enable.as_deref().filter(|_| is_of_client);
        let lacks_capabilities = row.verdict == Verdict::Skip
            && self.subject.introduction.is_null()
            && requirement.needs_capability();
        if !(lacks_capabilities || row.verdict == Verdict::Untested && seen.is_empty()) {
            return Some(row);
        }
        let reason = lacking.unwrap_or("The traffic contains nothing that it applies to.");
        Some(row.untested(UntestedBecause::FeatureUnused, reason))
    }
}
