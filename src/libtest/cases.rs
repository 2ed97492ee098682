//! One test for each case, under `cargo test` or pytest. The selected tests share a single run.

use serde::Serialize;

use super::exiting_on_signal;
use crate::catalog::Catalog;
use crate::config::Settings;
use crate::files::UsageError;
use crate::outcome::text::{Text, join};
use crate::outcome::{Baseline, CaseResult, Conclusion, Job, Judged, Report, Verdict};
use crate::report::terminal;
use crate::runner::Plan;

const WATCHERS: &str = "watchers";

#[derive(Serialize)]
#[serde(tag = "outcome", content = "message", rename_all = "lowercase")]
pub enum TestResult {
    Passed,
    Skipped(String),
    Failed(String),
}

/// What is tested: a server or a client.
pub trait Tested: Copy + Send + 'static {
    /// Those of its cases or scenarios.
    fn names(self, settings: &Settings) -> Result<Vec<String>, UsageError>;

    fn judge(self, settings: &Settings) -> Result<Report, UsageError>;
}

#[derive(Clone, Copy)]
pub struct OfServer;

impl Tested for OfServer {
    fn names(self, settings: &Settings) -> Result<Vec<String>, UsageError> {
        Ok(Plan::new(&settings.selection)?.cases().map(|case| case.id.clone()).collect())
    }

    fn judge(self, settings: &Settings) -> Result<Report, UsageError> {
        let plan = Plan::new(&settings.selection)?;
        settle(settings, &plan.catalog, || crate::jobs::run::run(settings, &plan, &|_, _, _| ()))
    }
}

pub fn test_names(tested: impl Tested, settings: &Settings) -> Result<Vec<String>, UsageError> {
    Ok([tested.names(settings)?, vec![WATCHERS.to_owned()]].concat())
}

pub struct SharedRun {
    /// Or why the server could not be tested.
    report: Result<Report, String>,
    last_test: Option<String>,
}

impl SharedRun {
    /// Runs the cases that the `selected` tests need.
    pub fn new(tested: impl Tested, mut settings: Settings, selected: &[String]) -> Self {
        // Any case may show the watchers something.
        if !selected.iter().any(|name| name == WATCHERS) {
            settings.selection.only = selected.to_vec();
        }
        // This is a test's thread, not the one that read the settings.
        settings.secrets.make_current();
        let report = match tested.judge(&settings) {
            Ok(report) if report.problem.is_some() => Err(terminal::uncoloured(&report)),
            other => other.map_err(|error| error.to_string()),
        };
        Self { report, last_test: selected.last().cloned() }
    }

    pub fn result(&self, name: &str) -> TestResult {
        let is_last = self.last_test.as_deref() == Some(name);
        match &self.report {
            Ok(report) => outcome(report, name, is_last),
            Err(problem) if is_last => TestResult::Failed(problem.clone()),
            Err(_) => TestResult::Skipped("the server could not be tested".to_owned()),
        }
    }
}

/// Runs `job`, applies the baseline and masks secrets.
pub fn settle(
    settings: &Settings,
    catalog: &Catalog,
    job: impl FnOnce() -> Report,
) -> Result<Report, UsageError> {
    let baseline = settings
        .baseline
        .as_deref()
        .map(|path| Baseline::load(path, catalog.requirements.keys()))
        .transpose()?;
    let mut report = exiting_on_signal(|| Ok(job()))?;
    if let Some(baseline) = baseline {
        baseline.apply(&mut report);
    }
    report.mask(&settings.secrets);
    Ok(report)
}

/// The last of the selected tests also answers for the run as a whole.
fn outcome(report: &Report, name: &str, is_last: bool) -> TestResult {
    let (Job::Run(run) | Job::Client(run)) = &report.job else {
        unreachable!("a run reports on a run")
    };
    let case = run.cases.iter().find(|case| case.id == name);
    let found = |case: &CaseResult, row: &Judged| {
        !row.watched && case.verdict >= Verdict::Warn && row.cases.contains(&case.id)
    };
    let is_own = |row: &&Judged| match case {
        Some(case) => found(case, row),
        None => !run.cases.iter().any(|case| found(case, row)),
    };
    let blocking = run.requirements.iter().filter(|row| row.blocks(report.strict)).filter(is_own);
    let mut complaints = terminal::findings(blocking);
    if case.is_none() {
        complaints.extend(
            report.stale.iter().map(|stale| {
                format!("{}:{}: {} {}", stale.file, stale.line, stale.id, stale.reason)
            }),
        );
    }
    complaints.extend(shortfall(report, name).filter(|_| is_last));
    match case.and_then(|case| case.reason.as_ref()) {
        _ if !complaints.is_empty() => TestResult::Failed(complaints.join("\n")),
        Some(reason) => TestResult::Skipped(Text::new(reason).to_string()),
        None => TestResult::Passed,
    }
}

/// Why the run cannot pass, whatever its findings are.
fn shortfall(report: &Report, name: &str) -> Option<String> {
    if report.cut_short {
        return Some(join(report.remarks.iter().map(Text::new), "\n"));
    }
    // Only `watchers` makes a whole run. Under nextest, a case that does not apply is run alone.
    (name == WATCHERS && report.status() == Conclusion::Untestable)
        .then(|| "Nothing was judged.".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::samples::{judged, run};

    #[test]
    fn a_whole_run_that_judged_nothing_fails_but_a_single_case_does_not() {
        let report = run([judged("a.b", Verdict::Skip)]);
        assert!(matches!(outcome(&report, WATCHERS, true), TestResult::Failed(_)));
        assert!(matches!(outcome(&report, "a/case", true), TestResult::Passed));
    }
}
