//! Merges the runs through a gateway into one report, less what shows without the gateway too.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use crate::catalog::{Check, Requirement};
use crate::config::Settings;
use crate::outcome::text::some_of;
use crate::outcome::{CaseResult, Judged, Party, Run, UntestedBecause, Verdict};
use crate::protocol::Revision;
use crate::runner::{Plan, blank_row, rerun_line};

pub const SERVER_DUTIES: &str = "gateway.server-duties";
pub const CLIENT_DUTIES: &str = "gateway.client-duties";
/// We signal a gateway's whole process group, which its server cannot tell from the gateway's doing.
const OUR_DOING: &str = "client.stdio.closes-input-first";
/// A gateway on stdio may pass on an error about headers from a server on HTTP.
const RESERVED_CODES: &str = "jsonrpc.reserved-code-meaning";

/// The runner calls its target "the server", which in this report is the one behind the gateway.
pub fn name_gateway(sentence: &mut String) {
    if let Some(rest) = sentence.strip_prefix("The server ") {
        *sentence = format!("The gateway {rest}");
    }
}

pub struct Rows<'a> {
    plan: &'a Plan,
    settings: &'a Settings,
    rows: IndexMap<(Revision, String), Judged>,
    cases: Vec<CaseResult>,
}

impl<'a> Rows<'a> {
    pub fn new(plan: &'a Plan, settings: &'a Settings) -> Self {
        Self { plan, settings, rows: IndexMap::new(), cases: Vec::new() }
    }

    /// Takes the verdicts of the cases in `part`, and what the watchers saw of the gateway as a server.
    pub fn add(&mut self, part: &Plan, mut run: Run, direct: &[Judged]) {
        // The part may be wider than what the user selected.
        let requirements = &self.plan.catalog.requirements;
        run.requirements.retain(|row| self.plan.reports(&requirements[&row.id], true));
        run.requirements.iter_mut().for_each(|row| self.excuse(row, direct));
        let is_watched =
            |row: &mut Judged| row.party == Party::Server && row.verdict >= Verdict::Pass;
        let watched: Vec<_> = run.requirements.extract_if(.., is_watched).collect();
        watched.into_iter().for_each(|row| self.insert(row));
        self.add_own(part, run);
    }

    /// Takes only the verdicts of the cases in `part`.
    pub fn add_own(&mut self, part: &Plan, run: Run) {
        let covered: IndexSet<_> = part.cases().flat_map(|case| case.requirements()).collect();
        let own = run
            .requirements
            .into_iter()
            .filter(|row| covered.contains(&*row.id) && row.id != CLIENT_DUTIES);
        own.for_each(|row| self.insert(row));
        self.cases.extend(run.cases);
    }

    /// Skips what `part` is about in each of `revisions`, where there is no verdict on it.
    pub fn skip_rest(&mut self, part: &Plan, revisions: &[Revision], reason: &str) {
        let requirements = part.cases().flat_map(|case| case.requirements());
        for requirement in requirements.map(|id| &self.plan.catalog.requirements[id]) {
            for row in blank_rows(part, requirement, revisions) {
                self.rows.entry((row.revision, row.id.clone())).or_insert(row.skipped(reason));
            }
        }
    }

    pub fn add_as_server(&mut self, part: &Plan, mut run: Run, direct: &[Judged]) {
        run.requirements.retain(|row| row.party == Party::Server);
        for mut row in run.requirements {
            self.excuse(&mut row, direct);
            self.insert(row);
        }
        self.cases.extend(run.cases);
        self.sum_up(SERVER_DUTIES, Party::Server, part);
    }

    /// Takes the rows that the traffic exercised.
    pub fn add_as_client(&mut self, rows: Vec<Judged>, direct: &[Judged]) {
        let plan = self.plan;
        for mut row in rows.into_iter().filter(|row| row.id != OUR_DOING) {
            self.excuse(&mut row, direct);
            let is_asked_for = plan.reports(&plan.catalog.requirements[&row.id], true)
                || (plan.filter.is_named(CLIENT_DUTIES) && !plan.filter.is_skipped(&row.id));
            if row.verdict >= Verdict::Pass && is_asked_for {
                row.context =
                    row.is_finding().then(|| "The gateway sent this to the server.".into());
                row.rerun = row.is_finding().then(|| self.rerun(&row.id));
                self.insert(row);
            }
        }
        self.sum_up(CLIENT_DUTIES, Party::Client, plan);
    }

    fn excuse(&self, row: &mut Judged, direct: &[Judged]) {
        let is_same =
            |it: &Judged| (&it.id, it.revision) == (&row.id, row.revision) && it.is_finding();
        if row.is_finding() && direct.iter().any(is_same) {
            *row = blank_row(&self.plan.catalog.requirements[&row.id], row.revision)
                .untested(UntestedBecause::Inconclusive, "The same happens without the gateway.");
        }
    }

    /// The gravest verdict on a requirement stands.
    fn insert(&mut self, mut row: Judged) {
        if row.id == RESERVED_CODES && self.settings.target.url.is_none() {
            return;
        }
        if row.untested_because == Some(UntestedBecause::Inconclusive) {
            row.reason.iter_mut().for_each(name_gateway);
        }
        if row.party == Party::Server && row.is_finding() {
            let contrast = row.context.map(|it| format!(" {it}")).unwrap_or_default();
            row.context = Some(format!("The gateway is the server here.{contrast}"));
        }
        let known = self.rows.entry((row.revision, row.id.clone()));
        known.or_insert_with(|| row.clone()).keep_graver(row);
    }

    fn rerun(&self, id: &str) -> String {
        rerun_line(super::COMMAND, Some(id), &self.settings.rerun)
    }

    /// Gives `id` a verdict in each revision in which there is one on `party`.
    fn sum_up(&mut self, id: &str, party: Party, part: &Plan) {
        let requirement = &self.plan.catalog.requirements[id];
        let mut failed = IndexMap::<_, Vec<_>>::new();
        for row in self.rows.values().filter(|it| it.party == party && it.verdict >= Verdict::Pass)
        {
            failed
                .entry(row.revision)
                .or_default()
                .extend((row.verdict == Verdict::Fail).then(|| row.id.clone()));
        }
        // A few cases cannot show that all is well.
        let is_whole = self.plan.filter.is_named(id) || self.settings.selection.only.is_empty();
        if !is_whole || part.filter.is_skipped(id) {
            return;
        }
        for (revision, failed) in failed {
            let mut row = Judged {
                verdict: Verdict::Pass,
                watched: true,
                ..blank_row(requirement, revision)
            };
            if !failed.is_empty() {
                let reason = format!("as a {}, it breaks {}", party.as_str(), some_of(&failed, 8));
                (row.verdict, row.reason, row.rerun) =
                    (Verdict::Fail, Some(reason), Some(self.rerun(id)));
            }
            self.insert(row);
        }
    }

    /// Adds the requirements that cannot be checked, in the `revisions` that the gateway speaks.
    pub fn finish(mut self, revisions: &[Revision]) -> Run {
        let catalog = &self.plan.catalog;
        for requirement in catalog.requirements.values().filter(|it| it.party == Party::Gateway) {
            let Check::Unchecked(reason) = &requirement.check else { continue };
            for row in blank_rows(self.plan, requirement, revisions) {
                self.insert(row.untested(UntestedBecause::NotObservable, reason));
            }
        }
        let mut requirements: Vec<_> = self.rows.into_values().collect();
        requirements.sort_by_key(|row| {
            (
                Reverse(row.revision),
                row.party != Party::Gateway,
                catalog.requirements.get_index_of(&row.id),
            )
        });
        Run { requirements, cases: self.cases, filtered: self.plan.is_filtered, ..Run::default() }
    }
}

/// One for each of `revisions` that has the requirement, if `plan` reports it.
fn blank_rows(plan: &Plan, requirement: &Requirement, revisions: &[Revision]) -> Vec<Judged> {
    let is_due =
        |it: &&Revision| requirement.revisions.contains(it) && plan.reports(requirement, false);
    revisions.iter().filter(is_due).map(|revision| blank_row(requirement, *revision)).collect()
}
