//! Turns a run's observations into one verdict for each requirement and revision.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::plan::CaseRun;
use super::{Plan, blank_row, items, rerun_line, row_of, untested, verdict_of};
use crate::catalog::{Check, Opening, Requirement};
use crate::client::{Halt, Harness};
use crate::judge::{Evidence, Mark, Observation, Subject};
use crate::outcome::{CaseResult, Judged, Level, Run, Verdict};
use crate::protocol::Revision;
use crate::protocol::json::quoted;
use crate::trace::Exchange;

const SPOKEN: &str = "version.revision-spoken";
const OTHER_REVISION: &str = "It is for a revision that was not judged.";

pub struct Results<'a> {
    pub harness: &'a Harness,
    pub plan: &'a Plan,
    pub case_runs: &'a [CaseRun<'a>],
    pub halts: &'a HashMap<usize, Option<Halt>>,
    pub subjects: &'a [Rc<Subject>],
}

/// An observation, and the case run that made it unless the survey did.
type CaseObservation<'a> = (&'a Observation, Option<&'a CaseRun<'a>>);

impl Results<'_> {
    pub fn run(
        &self,
        surveyed: &[(Revision, Observation)],
        observed: &[Observation],
        unspoken: &[(Revision, Exchange)],
    ) -> Run {
        let mut by_requirement: HashMap<(Revision, &str), Vec<CaseObservation>> = HashMap::new();
        let is_half_done = |one: &Observation| {
            let passes = matches!(one.mark, Mark::Held | Mark::Note);
            passes && !one.watched && self.script_halt(one.owner).is_some()
        };
        for observation in observed.iter().filter(|one| !is_half_done(one)) {
            let case_run = &self.case_runs[observation.owner];
            by_requirement
                .entry((case_run.subject.revision, &observation.requirement))
                .or_default()
                .push((observation, Some(case_run)));
        }
        for (revision, observation) in surveyed {
            by_requirement
                .entry((*revision, &observation.requirement))
                .or_default()
                .push((observation, None));
        }
        let catalog = &self.plan.catalog;
        by_requirement.keys().for_each(|(_, id)| catalog.check_declared(id));
        let mut requirements: Vec<_> =
            unspoken.iter().map(|(revision, said)| self.unspoken(*revision, said)).collect();
        let cases = self.cases(observed);
        // What the watchers saw of the survey alone must not make a pass of cases that never ran.
        let any_ran = cases.iter().any(|case| case.verdict >= Verdict::Pass);
        let (spoken, named) =
            (&catalog.requirements[SPOKEN], &self.harness.settings.selection.revisions);
        for subject in self.subjects {
            if any_ran && named.contains(&subject.revision) && self.plan.reports(spoken, true) {
                let row = blank_row(spoken, subject.revision);
                requirements.push(Judged { verdict: Verdict::Pass, watched: true, ..row });
            }
            let unused = items::unused(subject, &self.harness.server_state);
            for requirement in catalog
                .requirements
                .values()
                .filter(|one| one.revisions.contains(&subject.revision) && one.id != SPOKEN)
            {
                let seen = by_requirement
                    .get(&(subject.revision, &requirement.id))
                    .map_or(&[][..], Vec::as_slice);
                if self.plan.reports(
                    requirement,
                    seen.iter().any(|(one, _)| (any_ran && one.watched) || one.is_finding()),
                ) {
                    let untried = items::untried(seen.iter().map(|(one, _)| *one), &unused);
                    let row = self.judged(requirement, subject, seen);
                    let must_be_tested = row.verdict == Verdict::Untested
                        && self.is_users_rule(requirement, subject.revision);
                    requirements.push(Judged { untried, must_be_tested, ..row });
                }
            }
        }
        Run {
            cases,
            requirements,
            views: self.harness.views.take(),
            filtered: self.plan.is_filtered,
            ..Run::default()
        }
    }

    fn judged(
        &self,
        requirement: &Requirement,
        subject: &Subject,
        seen: &[CaseObservation],
    ) -> Judged {
        let observations: Vec<_> = seen.iter().map(|(one, _)| *one).collect();
        let (mut row, telling) = row_of(requirement, subject, &observations);
        let Some((telling, case_run)) = telling.map(|at| &seen[at]) else { return row };
        let agrees = |one: &Observation| {
            one.mark >= Mark::Held && verdict_of(one.mark, row.level) == row.verdict
        };
        let cases: IndexSet<_> = seen
            .iter()
            .filter(|(one, _)| agrees(one))
            .filter_map(|(_, case_run)| Some(case_run.as_ref()?.case.id.clone()))
            .collect();
        row.cases = cases.into_iter().collect();
        if telling.is_finding() {
            row.context = case_run.and_then(|case_run| opening_contrast(case_run, seen));
            if row.context.is_some()
                && case_run.is_some_and(|case_run| case_run.opening == Opening::Warm)
            {
                row.fix = requirement.warm_fix.clone().or(row.fix);
            }
            let selector = case_run
                // Other cases may have found the other items.
                .filter(|_| {
                    !telling.watched && (row.item_findings.len() < 2 || row.cases.len() < 2)
                })
                .map_or(&requirement.id, |case_run| &case_run.case.id);
            let Harness { command, settings, .. } = self.harness;
            row.rerun = Some(rerun_line(command, Some(selector), &settings.rerun));
        }
        row
    }

    /// Whether the user wrote it, and means it to be tested in `revision`.
    fn is_users_rule(&self, requirement: &Requirement, revision: Revision) -> bool {
        let (catalog, principals) = (&self.plan.catalog, &self.harness.settings.principals);
        if requirement.id == "principals.hidden" {
            return !self.plan.is_filtered && principals.iter().any(|one| !one.hidden.is_empty());
        }
        if !requirement.is_own || requirement.check != Check::Cases {
            return false;
        }
        let tests_it = |run: &&CaseRun| run.case.requirements().any(|id| id == requirement.id);
        let mut case_runs = self.case_runs.iter().filter(tests_it).peekable();
        match case_runs.peek() {
            // Its cases may be for one era only.
            Some(_) => case_runs.any(|case_run| case_run.subject.revision == revision),
            None => !self.plan.is_filtered || catalog.cases_of(&requirement.id).next().is_none(),
        }
    }

    fn unspoken(&self, revision: Revision, said: &Exchange) -> Judged {
        let agreed = said.result().and_then(|result| result["protocolVersion"].as_str());
        let got = agreed
            .map_or_else(|| said.outcome(), |version| format!("an offer of {}", quoted(version)));
        Judged {
            verdict: Verdict::Fail,
            reason: Some(format!("expected the server to speak {revision}, got {got}")),
            evidence: Evidence::from(said).lines,
            watched: true,
            ..blank_row(&self.plan.catalog.requirements[SPOKEN], revision)
        }
    }

    fn cases(&self, observed: &[Observation]) -> Vec<CaseResult> {
        let not_run = |id| CaseResult::new(id, Verdict::Skip, OTHER_REVISION);
        let mut cases: IndexMap<_, _> =
            self.plan.cases().map(|case| (&case.id, not_run(&case.id))).collect();
        for (index, case_run) in self.case_runs.iter().enumerate() {
            let own = observed.iter().filter(|one| one.owner == index && !one.watched).filter_map(
                |one| {
                    let requirement = &self.plan.catalog.requirements[&one.requirement];
                    let applies = case_run.subject.is_bound_by(requirement);
                    applies.then(|| (verdict_of(one.mark, requirement.level), one.detail.clone()))
                },
            );
            let unmet = case_run
                .subject
                .unmet(&case_run.case.needs)
                .map(|unmet| (verdict_of(unmet.mark, Level::Must), unmet.reason));
            let (verdict, reason) = own
                .max_by_key(|(verdict, _)| *verdict)
                .or(unmet)
                .or_else(|| self.missed_aims(case_run))
                .unwrap_or((Verdict::Pass, String::new()));
            let case = &mut cases[&case_run.case.id];
            if verdict >= case.verdict {
                *case = CaseResult::new(&case.id, verdict, &reason);
            }
        }
        for (index, case_run) in self.case_runs.iter().enumerate() {
            let case = &mut cases[&case_run.case.id];
            if let Some(halt) = self.script_halt(index).filter(|_| case.verdict <= Verdict::Pass) {
                *case = CaseResult::new(&case.id, Verdict::Untested, &halt.reason);
            }
        }
        cases.into_values().collect()
    }

    /// Why a case run of plain steps did not reach its last, so that it has shown nothing to hold.
    /// A routine also halts when it has done all that it can.
    fn script_halt(&self, case_run: usize) -> Option<&Halt> {
        self.halts.get(&case_run)?.as_ref().filter(|_| !self.case_runs[case_run].case.has_routine())
    }

    /// The verdict on a case run that observed nothing. A case that only gives the watchers something to see
    /// has no aims, and has passed if it was run.
    fn missed_aims(&self, case_run: &CaseRun) -> Option<(Verdict, String)> {
        let requirement = |id: &str| &self.plan.catalog.requirements[id];
        let by_routine = case_run.case.covers.iter().filter(|_| case_run.case.has_routine());
        let by_routine =
            by_routine.map(|id| requirement(id)).filter(|it| matches!(it.check, Check::Cases));
        let aims: Vec<_> = case_run.case.expected().map(requirement).chain(by_routine).collect();
        if let Some(bound) = aims.iter().find(|aim| case_run.subject.is_bound_by(aim)) {
            return Some((Verdict::Untested, untested::explain(bound, &case_run.subject, None).1));
        }
        let reason = case_run.subject.unmet(&aims.first()?.needs).map(|unmet| unmet.reason);
        Some((Verdict::Skip, reason.unwrap_or_else(|| OTHER_REVISION.to_owned())))
    }
}

/// Says so if the same case held with the other opening.
fn opening_contrast(case_run: &CaseRun, seen: &[CaseObservation]) -> Option<String> {
    let is_twin =
        |other: &CaseRun| other.case.id == case_run.case.id && other.opening != case_run.opening;
    let twin = seen
        .iter()
        .filter(|(_, other)| other.is_some_and(is_twin))
        .map(|(one, _)| one.mark)
        .max()?;
    matches!(twin, Mark::Held | Mark::Note).then(|| match case_run.opening {
        Opening::Warm => "It held as the first message, but not after a good request.".to_owned(),
        Opening::Cold => "It held after a good request, but not as the first message.".to_owned(),
    })
}
