use clap::CommandFactory;
use clap_complete::Shell;

use super::write::print;
use super::{Cli, Exit};
use crate::files::UsageError;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    shell: Shell,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        // Generating straight into stdout would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "mcp-conform", &mut script);
        print(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Success)
    }
}
