//! From what the scenarios and the watchers showed to one verdict for each requirement and era.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::Plan;
use super::played::{Client, Played, Results};
use super::script::Script;
use crate::catalog::{Check, Fact, Requirement};
use crate::judge::{Circumstances, Mark, Observation, Subject};
use crate::outcome::{
    self, CaseResult, Era, Judged, Run, Server, Transport, UntestedBecause, Verdict,
};
use crate::protocol::Revision;
use crate::protocol::json::shorten;
use crate::runner::{blank_row, rerun_line, row_of, verdict_of};

const UNUSED: &str = "The client did nothing that it applies to.";

/// `rerun` holds the words that name the client again, if it can be started.
pub fn report(plan: &Plan, results: &Results, rerun: Option<&str>) -> (Server, Run) {
    let client = &results.client;
    // In the order of the suites, and not in that in which the starts happened to end.
    let mut played: Vec<_> = results.played.iter().collect();
    played.sort_by_key(|it| plan.scripts.iter().position(|script| script.id() == it.script.id()));
    let mut seen = IndexMap::<_, Vec<_>>::new();
    for (played, (era, observation)) in
        played.iter().flat_map(|it| it.seen.iter().map(move |one| (*it, one)))
    {
        plan.catalog.check_declared(&observation.requirement);
        let Some(requirement) = plan.catalog.requirements.get(&observation.requirement) else {
            continue;
        };
        let own = client.revision(*era).unwrap_or(era.newest());
        let revision = own.clamp(*requirement.revisions.start(), *requirement.revisions.end());
        let is_due = revision == own || client.revisions.contains(&revision);
        if (is_due && client.speaks(*era))
            || observation.is_finding()
            || (revision < own && observation.mark >= Mark::Held)
        {
            seen.entry((revision, &*requirement.id))
                .or_default()
                .push((observation, played.script));
        }
    }
    let mut requirements = Vec::new();
    for revision in Revision::ALL.iter().rev().filter(|it| plan.wants(Era::from(**it))) {
        for requirement in plan.catalog.requirements.values() {
            let seen = seen.get(&(*revision, &*requirement.id)).map_or(&[][..], Vec::as_slice);
            let applies =
                client.revisions.contains(revision) && requirement.revisions.contains(revision);
            let was_watched = seen.iter().any(|(it, script)| {
                it.watched && plan.selected().iter().any(|id| id == script.id())
            });
            if (applies || !seen.is_empty()) && plan.reports(requirement, was_watched) {
                requirements.push(row(requirement, *revision, client, seen, rerun));
            }
        }
    }
    let cases = plan.selected().iter().map(|id| case(plan, id, &played)).collect();
    let text = |member: &str| client.info[member].as_str().map(|it| shorten(it, 80).into_owned());
    let (era, transport, revisions) = (client.era(), client.transport, client.revisions.clone());
    let server = Server {
        transport,
        era,
        name: text("name"),
        version: text("version"),
        revisions,
        ..Server::default()
    };
    let scenario_runs = Some(played.iter().filter(|it| it.obstacle.is_none()).count());
    let (filtered, client) = (plan.is_filtered(), Some(outcome::Client { era, scenario_runs }));
    (server, Run { requirements, cases, filtered, client, ..Run::default() })
}

fn row(
    requirement: &Requirement,
    revision: Revision,
    client: &Client,
    seen: &[(&Observation, &Script)],
    rerun: Option<&str>,
) -> Judged {
    let blank = blank_row(requirement, revision);
    let (other, reason) = match client.transport {
        Transport::Stdio => (Fact::Http, "It concerns HTTP, and the client was run on stdio."),
        Transport::Http => (Fact::Stdio, "It concerns stdio, and the client was run on HTTP."),
    };
    if requirement.needs.iter().any(|need| need.wanted && need.fact == other) {
        return blank.skipped(reason);
    }
    if let Check::Unchecked(reason) = &requirement.check {
        return blank.untested(UntestedBecause::NotObservable, reason);
    }
    let observations: Vec<_> = seen.iter().map(|(observation, _)| *observation).collect();
    if observations.iter().all(|it| it.mark <= Mark::Untested) {
        let telling = observations.iter().max_by_key(|it| (it.mark, it.untested_because));
        return match telling {
            Some(it) if it.mark == Mark::Skip => blank.skipped(&it.detail),
            Some(it) if !it.detail.is_empty() => blank.untested(it.untested_because, &it.detail),
            _ => blank.untested(
                UntestedBecause::FeatureUnused,
                requirement.enable.as_deref().unwrap_or(UNUSED),
            ),
        };
    }
    let circumstances =
        Circumstances { transport: client.transport, loopback: true, ..Default::default() };
    let (mut row, telling) =
        row_of(requirement, &Subject::unknown(revision, Rc::new(circumstances)), &observations);
    let agreeing =
        seen.iter().filter(|(it, _)| verdict_of(it.mark, requirement.level) == row.verdict);
    row.cases = agreeing
        .map(|(_, script)| script.id().to_owned())
        .collect::<IndexSet<_>>()
        .into_iter()
        .collect();
    if let Some((observation, script)) = telling.map(|at| seen[at]).filter(|_| row.is_finding()) {
        let is_own = script.scenario.requirements().any(|id| id == requirement.id);
        row.context = (is_own || !observation.watched).then(|| script.scenario.about.clone());
        let only = match script.is_plain_control() {
            true => Some(&*requirement.id),
            false => is_own.then(|| script.id()),
        };
        row.rerun = rerun.map(|words| rerun_line("client", only, words));
    }
    row
}

fn case(plan: &Plan, id: &str, played: &[&Played]) -> CaseResult {
    let outcomes = played.iter().filter(|it| it.script.id() == id).map(|played| {
        let is_own = |it: &&Observation| {
            played.script.scenario.requirements().any(|id| id == it.requirement)
        };
        let own = played.seen.iter().map(|(_, observation)| observation).filter(is_own);
        let verdicts = own.map(|it| {
            (verdict_of(it.mark, plan.catalog.requirements[&it.requirement].level), &*it.detail)
        });
        let has_aims = played.script.scenario.requirements().next().is_some();
        match &played.obstacle {
            Some((mark, reason)) => (verdict_of(*mark, outcome::Level::Must), &**reason),
            None => verdicts
                .max()
                .unwrap_or((if has_aims { Verdict::Untested } else { Verdict::Pass }, "")),
        }
    });
    let (verdict, reason) = outcomes
        .max()
        .unwrap_or((Verdict::Skip, "It is for an era or a feature that the client does not use."));
    CaseResult::new(id, verdict, if reason.is_empty() { UNUSED } else { reason })
}
