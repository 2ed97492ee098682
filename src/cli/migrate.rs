//! `mcp-conform migrate`.

use super::Exit;
use super::options::{self, LimitArgs, PermissionArgs, TargetArgs};
use super::output::OutputArgs;
use super::progress::with_bar;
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
        output.finish(with_bar(|progress| migrate::run(&settings, &plan, progress)), &settings)
    }
}
