//! The command line: parse, call, print. Each command is one file.

mod completions;
mod exit;
mod output;
mod reference;
mod report;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::config::UsageError;
use exit::Exit;

/// Finds what an MCP server gets wrong, with the exchange that proves it.
#[derive(Parser)]
#[command(name = "mcp-conform", version, after_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Render saved reports again, several side by side
    Report(report::Args),
    /// Serve the built-in reference server
    Reference(reference::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    fn execute(self) -> Result<Exit, UsageError> {
        match self {
            Self::Report(args) => args.execute(),
            Self::Reference(args) => args.execute(),
            Self::Completions(args) => args.execute(),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // A failed write is ignored here: there is nowhere left to report it.
    let exit = match Cli::try_parse() {
        Ok(cli) => cli.command.execute().unwrap_or_else(|error| {
            let _ = writeln!(anstream::stderr(), "{}", error.styled());
            Exit::Usage
        }),
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { Exit::Usage } else { Exit::Success }
        }
    };
    exit.into()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_commands_are_well_defined() {
        super::Cli::command().debug_assert();
    }
}
