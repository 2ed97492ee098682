//! One requirement's row in a report, for every job that judges.

use indexmap::IndexSet;

use super::{items, untested};
use crate::catalog::Requirement;
use crate::judge::{Mark, Observation, Subject};
use crate::outcome::{Judged, Level, Verdict};
use crate::protocol::Revision;

const MAX_NOTES: usize = 5;

/// The verdict that these observations give, and the place of the one that it rests on.
pub fn row_of(
    requirement: &Requirement,
    subject: &Subject,
    seen: &[&Observation],
) -> (Judged, Option<usize>) {
    let mut row = blank_row(requirement, subject.revision);
    let untested_row = |row: Judged, tried| {
        let (why, reason) = untested::explain(requirement, subject, tried);
        (row.untested(why, reason), None)
    };
    match subject.unmet(&requirement.needs) {
        Some(unmet) if unmet.mark == Mark::Skip => return (row.skipped(unmet.reason), None),
        Some(unmet) => return untested_row(row, Some((unmet.untested_because, &unmet.reason))),
        None => {}
    }
    let rank = |one: &Observation| {
        let verdict = verdict_of(one.mark, requirement.level);
        let impact = (verdict == Verdict::Warn).then(|| one.impact(requirement));
        let why = (verdict == Verdict::Untested).then_some(one.untested_because);
        (verdict, impact, why, one.mark, !one.watched)
    };
    // Of equals the first wins, and a case's own finding before a watcher's.
    let telling = seen.iter().enumerate().rev().max_by_key(|(_, one)| rank(one));
    let Some((at, telling)) = telling else { return untested_row(row, None) };
    if telling.mark == Mark::Untested {
        row.evidence = telling.evidence.lines.clone();
        return untested_row(row, Some((telling.untested_because, &telling.detail)));
    }
    (row.verdict, row.impact, ..) = rank(telling);
    row.watched = telling.watched;
    row.evidence = telling.evidence.lines.clone();
    let notes: IndexSet<_> =
        seen.iter().filter(|one| one.mark == Mark::Note).map(|one| one.detail.clone()).collect();
    row.notes = notes.into_iter().take(MAX_NOTES).collect();
    row.reason = (row.verdict != Verdict::Pass).then(|| telling.detail.clone());
    row.set_item_findings(items::findings(requirement, subject, seen));
    (row, Some(at))
}

/// The row of a requirement that nothing has exercised.
pub fn blank_row(requirement: &Requirement, revision: Revision) -> Judged {
    Judged {
        party: requirement.party,
        says: requirement.about.clone(),
        fix: requirement.fix.clone(),
        spec: requirement.link(revision),
        ..Judged::new(&requirement.id, requirement.level, revision)
    }
}

pub fn verdict_of(mark: Mark, level: Level) -> Verdict {
    match mark {
        Mark::Skip => Verdict::Skip,
        Mark::Untested => Verdict::Untested,
        Mark::Held | Mark::Note => Verdict::Pass,
        Mark::Fail => Verdict::Fail,
        Mark::Broken if level == Level::Must => Verdict::Fail,
        Mark::Broken | Mark::Warn => Verdict::Warn,
    }
}

/// The command line that runs `job` again on `target`, for the case or requirement `only`.
pub fn rerun_line(job: &str, only: Option<&str>, target: &str) -> String {
    let only = only.map(|id| format!("--only {} ", shell_words::quote(id))).unwrap_or_default();
    format!("mcp-conform {job} {only}{target}").trim_end().to_owned()
}
