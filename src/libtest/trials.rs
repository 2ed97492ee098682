//! One test for each case. They share a single run, of just the cases that are selected.

use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::exiting_on_signal;
use crate::config::{Options, Settings};
use crate::files::UsageError;
use crate::outcome::text::join;
use crate::outcome::{Baseline, CaseResult, Conclusion, Job, Judged, Report, Verdict};
use crate::report::terminal;
use crate::runner::Plan;

const WATCHERS: &str = "watchers";

type SharedRun =
    LazyLock<Result<Report, String>, Box<dyn FnOnce() -> Result<Report, String> + Send>>;

pub fn run(options: Options) -> ExitCode {
    let arguments = Arguments::from_args();
    let conclusion = match trials(options, &arguments) {
        Ok(trials) => libtest_mimic::run(&arguments, trials),
        Err(error) => {
            // A filter must not hide a mistake in the configuration.
            let unfiltered = Arguments { filter: None, skip: Vec::new(), ..arguments };
            let trial = Trial::test("configuration", move || Err(error.into()));
            libtest_mimic::run(&unfiltered, vec![trial])
        }
    };
    conclusion.exit_code()
}

fn trials(options: Options, arguments: &Arguments) -> Result<Vec<Trial>, UsageError> {
    let mut settings = Settings::resolve(options)?;
    let plan = Plan::new(&settings.selection)?;
    let names: Vec<_> =
        plan.cases().map(|case| case.id.clone()).chain([WATCHERS.to_owned()]).collect();
    let is_selected = |name: &&String| !arguments.is_filtered_out(&Trial::test(*name, || Ok(())));
    let selected: Vec<_> = names.iter().filter(is_selected).cloned().collect();
    let last = selected.last().cloned();
    // Any case may show the watchers something.
    if !selected.iter().any(|name| name == WATCHERS) {
        settings.selection.only = selected;
    }
    let run: Arc<SharedRun> = Arc::new(LazyLock::new(Box::new(move || {
        judge(&settings).map_err(|error| error.to_string())
    })));
    let trial = |name: String| {
        let (run, is_last) = (run.clone(), last.as_ref() == Some(&name));
        Trial::ignorable_test(name.clone(), move || match tested(&run) {
            Ok(report) => outcome(report, &name, is_last),
            Err(problem) if is_last => Err(problem.into()),
            Err(_) => Ok(Completion::ignored_with("the server could not be tested")),
        })
    };
    Ok(names.into_iter().map(trial).collect())
}

fn judge(settings: &Settings) -> Result<Report, UsageError> {
    // This is a test's thread, not the one that read the settings.
    settings.secrets.make_current();
    let plan = Plan::new(&settings.selection)?;
    let baseline = settings
        .baseline
        .as_deref()
        .map(|path| Baseline::load(path, plan.catalog.requirements.keys()))
        .transpose()?;
    let mut report =
        exiting_on_signal(|| Ok(crate::jobs::run::run(settings, &plan, &|_, _, _| ())))?;
    if let Some(baseline) = baseline {
        baseline.apply(&mut report);
    }
    report.mask(&settings.secrets);
    Ok(report)
}

fn tested(run: &SharedRun) -> Result<&Report, String> {
    match &**run {
        Ok(report) if report.problem.is_some() => Err(terminal::uncoloured(report)),
        other => other.as_ref().map_err(String::clone),
    }
}

/// The last of the selected tests also answers for the run as a whole.
fn outcome(report: &Report, name: &str, is_last: bool) -> Result<Completion, Failed> {
    let Job::Run(run) = &report.job else { unreachable!("a run reports on a run") };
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
        _ if !complaints.is_empty() => Err(complaints.join("\n").into()),
        Some(reason) => Ok(Completion::ignored_with(terminal::inert(reason))),
        None => Ok(Completion::Completed),
    }
}

/// Why the run cannot pass, whatever its findings are.
fn shortfall(report: &Report, name: &str) -> Option<String> {
    if report.cut_short {
        return Some(join(report.remarks.iter().map(|remark| terminal::inert(remark)), "\n"));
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
        assert!(outcome(&report, WATCHERS, true).is_err());
        assert!(outcome(&report, "a/case", true).is_ok());
    }
}
