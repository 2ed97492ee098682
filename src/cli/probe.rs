//! `mcp-conform probe`.

use super::Exit;
use super::options::{self, LimitArgs, TargetArgs};
use super::output::OutputArgs;
use crate::config::UsageError;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let settings = options::settings(&[&self.target, &self.limits])?;
        let output = self.output.prepare()?;
        output.finish(crate::probe::run(&settings), &settings)
    }
}
