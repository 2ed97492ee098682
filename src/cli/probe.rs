//! `mcp-conform probe`.

use super::Exit;
use super::options::{self, ServerArgs, TraceArgs};
use crate::files::UsageError;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    trace: TraceArgs,
    /// Fail unless every kind of client connects
    #[arg(long, help_heading = "Output")]
    strict: bool,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let mut settings = options::settings(&[&self.server, &self.trace])?;
        // The configuration's `strict` is about requirements, and serving one era breaks none.
        settings.strict = self.strict;
        let output = self.server.output.prepare()?;
        output.finish(crate::jobs::probe::run(&settings), &settings)
    }
}
