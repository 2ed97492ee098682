//! `mcp-conform judge`.

use std::path::PathBuf;
use std::slice;

use super::Exit;
use super::output::OutputArgs;
use crate::config::Selection;
use crate::files::UsageError;
use crate::runner::load_catalog;

#[derive(clap::Args)]
pub struct Args {
    /// Traces that `record` or `--trace` wrote
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    /// Fail on warnings too
    #[arg(long, help_heading = "Output")]
    strict: bool,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let output = self.output.prepare()?;
        let mut report =
            crate::jobs::judge::judge(&self.files, &load_catalog(&Selection::default())?)?;
        report.strict = self.strict;
        output.publish(slice::from_ref(&report))?;
        Ok(report.status().into())
    }
}
