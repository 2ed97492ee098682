use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Exit};
use crate::config::UsageError;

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
        match io::stdout().write_all(&script) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(UsageError::new(format!("cannot write the script: {error}")))
            }
            _ => Ok(Exit::Success),
        }
    }
}
