//! Finds out the server's era, plans the cases, plays them and tallies the verdicts. It never prints.

mod calls;
mod client;
mod confirm;
mod draft;
mod drive;
mod findings;
mod gate;
mod harness;
mod lane;
mod patience;
mod plan;
mod routines;
mod script;
mod session;
mod survey;
mod tally;
mod untested;

use std::rc::Rc;

pub use self::calls::Callable;
use self::calls::HOW_TO_ALLOW;
pub use self::client::all_capabilities;
pub use self::draft::{Draft, MADE_UP, MADE_UP_URI, MADE_UP_VERSION, client_info, valid_meta};
pub use self::drive::drive;
pub use self::findings::Findings;
pub use self::gate::Gate;
pub use self::harness::Harness;
pub use self::plan::{Plan, load_catalog};
pub use self::script::Script;
pub use self::session::{Flow, Halt, Session};
pub use self::survey::{Survey, survey};
pub use self::tally::{blank_row, row_of, verdict_of};
use crate::config::Settings;
use crate::judge::drop_explained_refusals;
use crate::outcome::{Job, Problem, Report, Run, Verdict};

/// Called after each case with how many are done, how many there are, and the case's id.
pub type Progress<'a> = &'a dyn Fn(usize, usize, &str);

/// Judges the server by `plan`.
pub fn run(settings: &Settings, plan: &Plan, progress: Progress) -> Report {
    drive(settings, Job::Run(Run::default()), async |harness| {
        judge(harness, survey(harness).await?, plan, progress).await.map(Job::Run)
    })
}

/// The part of a run that follows the survey, for jobs that build on its verdicts.
pub async fn judge(
    harness: &Rc<Harness>,
    survey: Survey,
    plan: &Plan,
    progress: Progress<'_>,
) -> Result<Run, Problem> {
    let plays = plan.plays(&survey.subjects);
    let stage = lane::Stage::new(harness, &plan.catalog, &plays, progress);
    let mut observations = confirm::confirm(&stage, stage.play_all(survey.sessions).await).await;
    drop_explained_refusals(&mut observations);
    let halts = stage.halts.take();
    let tally =
        tally::Tally { harness, plan, plays: &plays, halts: &halts, subjects: &survey.subjects };
    let run = tally.run(&survey.observations, &observations, &survey.unspoken);
    harness.cut_short.update(|already| already || stage.cut_short.get().is_some());
    // A failure tells more than the problem would.
    let failing = if harness.settings.strict { Verdict::Warn } else { Verdict::Fail };
    let has_failed = run.requirements.iter().any(|row| row.verdict >= failing);
    match stage.cut_short.get().filter(|_| !has_failed) {
        Some(stop) => Err(Problem::new(format!("The server {}.", stop.cause())).hint(stop.hint())),
        None => Ok(run),
    }
}
