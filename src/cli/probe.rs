//! `mcp-conform probe`.

use super::Exit;
use super::options::{self, LimitArgs, TargetArgs, TraceArgs};
use super::output::OutputArgs;
use crate::files::UsageError;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    trace: TraceArgs,
    /// Fail unless every kind of client connects
    #[arg(long, help_heading = "Output")]
    strict: bool,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let mut settings = options::settings(&[&self.target, &self.limits, &self.trace])?;
        // The configuration's `strict` is about requirements, and serving one era breaks none.
        settings.strict = self.strict;
        let output = self.output.prepare()?;
        output.finish(crate::jobs::probe::run(&settings), &settings)
    }
}
