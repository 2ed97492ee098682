//! `mcp-conform run`.

use super::Exit;
use super::baseline::BaselineArgs;
use super::options::{self, CaseArgs, HostArgs, TargetArgs, TraceArgs, VerdictArgs};
use super::output::OutputArgs;
use super::progress::with_bar;
use crate::files::UsageError;
use crate::jobs::run::run;
use crate::runner::Plan;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    cases: CaseArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    verdicts: VerdictArgs,
    #[command(flatten)]
    hosts: HostArgs,
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    trace: TraceArgs,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let settings = options::settings(&[
            &self.target,
            &self.cases,
            &self.verdicts,
            &self.hosts,
            &self.trace,
        ])?;
        let plan = Plan::new(&settings.selection)?;
        let (baseline, ids) = (settings.baseline.as_deref(), plan.catalog.requirements.keys());
        let output = self.output.prepare()?.with_baseline(&self.baseline, baseline, ids)?;
        output.finish(with_bar(|progress| run(&settings, &plan, progress)), &settings)
    }
}
