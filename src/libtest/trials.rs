//! One test for each case. They share a single run, of just the cases that are selected.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::config::{Options, Settings, UsageError};
use crate::outcome::{Baseline, Job, Judged, Played, Report, Verdict};
use crate::report::terminal;
use crate::runner::{self, Plan};

const WATCHERS: &str = "watchers";
const INTERRUPTED: i32 = 130;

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
    // Any case may show the watchers something.
    if !selected.iter().any(|name| name == WATCHERS) {
        settings.selection.only = selected;
    }
    let run: Arc<SharedRun> = Arc::new(LazyLock::new(Box::new(move || {
        judge(&settings).map_err(|error| error.to_string())
    })));
    let told = Arc::new(AtomicBool::new(false));
    let trial = |name: String| {
        let (run, told) = (run.clone(), told.clone());
        Trial::ignorable_test(name.clone(), move || match tested(&run) {
            Ok(report) => outcome(report, &name),
            Err(_) if told.swap(true, Ordering::Relaxed) => {
                Ok(Completion::ignored_with("the server could not be tested"))
            }
            Err(problem) => Err(problem.into()),
        })
    };
    Ok(names.into_iter().map(trial).collect())
}

fn judge(settings: &Settings) -> Result<Report, UsageError> {
    let plan = Plan::new(&settings.selection)?;
    let baseline = settings
        .baseline
        .as_deref()
        .map(|path| Baseline::load(path, plan.catalog.requirements.keys()))
        .transpose()?;
    let mut report = runner::run(settings, &plan, &|_, _, _| ());
    if report.interrupted {
        // The run took the signal in order to stop its servers, and now it has.
        std::process::exit(INTERRUPTED);
    }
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

fn outcome(report: &Report, name: &str) -> Result<Completion, Failed> {
    let Job::Run(run) = &report.job else { unreachable!("a run reports on a run") };
    let case = run.cases.iter().find(|case| case.id == name);
    let found = |case: &Played, row: &Judged| {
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
    match case.and_then(|case| case.reason.as_ref()) {
        _ if !complaints.is_empty() => Err(complaints.join("\n").into()),
        Some(reason) => Ok(Completion::ignored_with(terminal::inert(reason))),
        None => Ok(Completion::Completed),
    }
}
