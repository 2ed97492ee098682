//! `mcp-conform migrate`.

use super::Exit;
use super::options::{self, LimitArgs, PermissionArgs, TargetArgs};
use super::output::OutputArgs;
use super::progress::Bar;
use crate::config::Selection;
use crate::files::UsageError;
use crate::jobs::migrate;
use crate::runner::Plan;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    permissions: PermissionArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let settings = options::settings(&[&self.target, &self.permissions, &self.limits])?;
        // The steps rest on the built-in cases, whatever the configuration adds to a run.
        let plan = Plan::new(&Selection::default())?;
        let output = self.output.prepare()?;
        let bar = Bar::new();
        let report =
            migrate::run(&settings, &plan, &|done, total, case| bar.show(done, total, case));
        drop(bar);
        output.finish(report, &settings)
    }
}
