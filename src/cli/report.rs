use std::path::PathBuf;

use super::Exit;
use super::output::OutputArgs;
use crate::files::UsageError;
use crate::report::json;

#[derive(clap::Args)]
pub struct Args {
    /// Reports that `--report FILE.json` saved
    #[arg(required = true, value_name = "FILE.json")]
    saved: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    /// Succeeds whatever the verdicts were: the run that reached them has already said so.
    pub fn execute(self) -> Result<Exit, UsageError> {
        let reports = self.saved.iter().map(|path| json::load(path));
        let reports = reports.collect::<Result<Vec<_>, _>>()?.concat();
        self.output.prepare()?.publish(&reports)?;
        Ok(Exit::Success)
    }
}
