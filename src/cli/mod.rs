//! The command line: parse, call, print. Each command is one file.

mod baseline;
mod call;
mod client;
mod completions;
mod exit;
mod explain;
mod fuzz;
mod gateway;
mod init;
mod judge;
mod migrate;
mod options;
mod output;
mod probe;
mod progress;
mod record;
mod reference;
mod report;
mod run;
mod snapshot;
mod test_cases;
mod write;

use std::process::ExitCode;

use clap::error::{ContextKind, ErrorKind};
use clap::{Parser, Subcommand};

use crate::files::UsageError;
use exit::Exit;

const EXAMPLES: &str = "\
Examples:
  mcp-conform run -- node server.mjs
  mcp-conform run --url http://127.0.0.1:3000/mcp
  mcp-conform run --from .vscode/mcp.json";

/// Finds what an MCP server, client or gateway gets wrong, with the exchange that proves it.
#[derive(Parser)]
#[command(name = "mcp-conform", version, after_help = format!("{EXAMPLES}\n\n{}", exit::HELP))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge a server
    Run(run::Args),
    /// Write a configuration, a first suite and a baseline; runs no tool
    Init(init::Args),
    /// Call one tool, show its answer, and judge the exchange
    Call(call::Args),
    /// Show which versions a server speaks, and which kinds of client can connect
    Probe(probe::Args),
    /// List what is left to reach 2026-07-28
    Migrate(migrate::Args),
    /// Send a server random and malformed inputs
    Fuzz(fuzz::Args),
    /// Compare a server's responses with recorded ones
    Snapshot(snapshot::Args),
    /// Stand between a host and a server, and save their traffic
    Record(record::Args),
    /// Judge saved traffic, and say which side broke which rule
    Judge(judge::Args),
    /// Judge a client
    Client(client::Args),
    /// Judge a proxy, a bridge or an aggregator, from both of its sides
    Gateway(gateway::Args),
    /// Describe one requirement or case, or list them all
    Explain(explain::Args),
    /// Render saved reports again, several side by side
    Report(report::Args),
    /// Serve the built-in reference server, or run the built-in client
    Reference(reference::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    #[command(hide = true)]
    TestCases(test_cases::Args),
}

impl Command {
    fn execute(self) -> Result<Exit, UsageError> {
        match self {
            Self::Run(args) => args.execute(),
            Self::Init(args) => args.execute(),
            Self::Call(args) => args.execute(),
            Self::Probe(args) => args.execute(),
            Self::Migrate(args) => args.execute(),
            Self::Fuzz(args) => args.execute(),
            Self::Snapshot(args) => args.execute(),
            Self::Record(args) => args.execute(),
            Self::Judge(args) => args.execute(),
            Self::Client(args) => args.execute(),
            Self::Gateway(args) => args.execute(),
            Self::Explain(args) => args.execute(),
            Self::Report(args) => args.execute(),
            Self::Reference(args) => args.execute(),
            Self::Completions(args) => args.execute(),
            Self::TestCases(args) => args.execute(),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::hosting::relay_if_asked();
    let outcome = match Cli::try_parse() {
        Ok(cli) => cli.command.execute(),
        Err(error) => explain_parse_error(error),
    };
    let exit = outcome.unwrap_or_else(|error| {
        write::say(error.styled());
        Exit::Usage
    });
    exit.into()
}

/// Prints help, the version or a mistake. A stray word is not quoted: it may be a header's value.
fn explain_parse_error(mut error: clap::Error) -> Result<Exit, UsageError> {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let is_stray_word = error.kind() == ErrorKind::UnknownArgument
        && !context(ContextKind::InvalidArg).starts_with('-');
    if is_stray_word && context(ContextKind::Usage).contains("[-- ") {
        let command = std::env::args_os().nth(1).unwrap_or_default();
        let command = command.display();
        return Err(UsageError::new("an argument belongs to no option").hint(format!(
            "a command goes after `--`:  mcp-conform {command} [OPTIONS] -- node server.mjs\n\
             a URL goes after --url:     mcp-conform {command} --url http://127.0.0.1:3000/mcp\n\
             spaces need quotes:         --header 'Authorization: Bearer ...'"
        )));
    }
    // Its tip would be to hand an unknown option to the server, as a command.
    error.remove(ContextKind::Suggested);
    let _ = error.print();
    Ok(if error.use_stderr() { Exit::Usage } else { Exit::Success })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_commands_are_well_defined() {
        super::Cli::command().debug_assert();
    }
}
