//! `mcp-conform run`: the survey, and then the cases.

use crate::config::Settings;
use crate::outcome::{Job, Report, Run};
use crate::runner::{self, Plan, Progress};

pub fn run(settings: &Settings, plan: &Plan, progress: Progress) -> Report {
    runner::drive(settings, Job::Run(Run::default()), async |harness| {
        runner::judge(harness, runner::survey(harness).await?, plan, progress).await.map(Job::Run)
    })
}
