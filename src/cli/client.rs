//! `mcp-conform client`.

use std::path::PathBuf;
use std::time::Duration;

use super::Exit;
use super::options::{self, Group, RevisionArgs, TraceArgs};
use super::output::{FindingArgs, Output};
use super::progress::with_bar;
use super::write::say;
use crate::config::{Options, Settings, parse_duration, parse_jobs};
use crate::files::UsageError;
use crate::hosting::{URL, check_placeholders};
use crate::jobs::client::{ClientOptions, Plan, judge_client, serve};
use crate::outcome::{Report, Transport};

const HELP: &str = "\
In the command, these are replaced:
  {url}     the URL of the mock server, over Streamable HTTP
  {server}  an executable that is the mock server, over stdio
  {config}  a file in the `mcpServers` form that names the mock

Examples:
  mcp-conform client -- node client.mjs {url}
  mcp-conform client -- python client.py {server}
  mcp-conform client --serve";

#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Args {
    #[command(flatten)]
    client: ClientArgs,
    #[command(flatten)]
    revisions: RevisionArgs,
    #[command(flatten)]
    findings: FindingArgs,
    #[command(flatten)]
    trace: TraceArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Client")]
struct ClientArgs {
    /// The command that starts the client
    #[arg(last = true, required_unless_present = "serve", conflicts_with = "serve")]
    command: Vec<String>,
    /// Set this variable for the client; repeatable
    #[arg(long, value_name = "NAME=VALUE", conflicts_with = "serve")]
    env: Vec<String>,
    /// Start the client in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "serve")]
    cwd: Option<PathBuf>,
    /// The transport that {config} names [default: stdio]
    #[arg(long, conflicts_with = "serve")]
    transport: Option<Transport>,
    /// Start no client; serve the mock until Ctrl-C, for a host that you operate by hand
    #[arg(long)]
    serve: bool,
    /// With --serve: offer http://127.0.0.1:PORT/mcp, not stdio; 0 picks a free port
    #[arg(long, value_name = "PORT", requires = "serve", conflicts_with = "command")]
    http: Option<u16>,
    /// The configuration [default: mcp-conform.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Clients at once [default: twice the cores, from 4 to 8]
    #[arg(long, short, value_name = "N", value_parser = parse_jobs, help_heading = "Limits")]
    jobs: Option<usize>,
    /// The wait for the client's next message [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Limits")]
    timeout: Option<Duration>,
    /// The wait for its first message [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Limits")]
    startup_timeout: Option<Duration>,
    /// Your client's own request timeout, for the scenarios in which the mock never answers
    #[arg(long, value_name = "TIME", value_parser = parse_duration, help_heading = "Limits")]
    client_timeout: Option<Duration>,

    /// Run only the scenarios or requirements whose id matches; repeatable
    #[arg(long, value_name = "GLOB", help_heading = "Selection")]
    only: Vec<String>,
    /// Leave out the scenarios or requirements whose id matches; repeatable
    #[arg(long, value_name = "GLOB", help_heading = "Selection")]
    skip: Vec<String>,
    /// Run the scenarios in this file or folder instead of the built-in ones; repeatable
    #[arg(long = "suite", value_name = "PATH", help_heading = "Selection")]
    suites: Vec<PathBuf>,
}

impl Group for ClientArgs {
    fn fill(&self, options: &mut Options) {
        // The settings need a command, and with --serve nothing starts it.
        options.command = if self.serve { vec![URL.to_owned()] } else { self.command.clone() };
        options.env.clone_from(&self.env);
        options.cwd.clone_from(&self.cwd);
        options.config.clone_from(&self.config);
        (options.jobs, options.timeout) = (self.jobs, self.timeout);
        options.startup_timeout = self.startup_timeout;
        options.only.clone_from(&self.only);
        options.skip.clone_from(&self.skip);
        options.suites.clone_from(&self.suites);
    }
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let settings = options::settings(&[
            &self.client,
            &self.revisions,
            &self.findings.verdicts,
            &self.trace,
        ])?;
        settings.target.launch.iter().try_for_each(check_placeholders)?;
        let has_baseline = settings.baseline.is_some() || self.findings.baseline.is_given();
        let plan = Plan::new(&settings.selection, has_baseline)?;
        let output = self.findings.prepare(settings.baseline.as_deref(), &plan.catalog)?;
        let ClientArgs { client_timeout, transport, http, .. } = self.client;
        let report = if self.client.serve {
            serve_host(&settings, &plan, http, &output)
        } else {
            with_bar(|progress| {
                progress(0, 0, "starting the client");
                judge_client(
                    &settings,
                    ClientOptions { client_timeout, transport },
                    &plan,
                    progress,
                )
            })
        };
        output.finish(report, &settings)
    }
}

fn serve_host(settings: &Settings, plan: &Plan, port: Option<u16>, output: &Output) -> Report {
    let announce = |config: &str| {
        say(format!(
            "Add this server to the host's configuration:\n\n{config}\n\
             Then ask the host to call `add_numbers`, and to go on as each tool's description says.\n\
             Press Ctrl-C for the report."
        ));
    };
    let mut told = indexmap::IndexSet::new();
    serve(settings, plan, port, announce, |report| {
        let findings = report.job.judged().into_iter().filter(|row| row.is_finding());
        let news: Vec<_> =
            findings.map(|row| row.id.clone()).filter(|id| told.insert(id.clone())).collect();
        if let Err(error) = output.write_interim(report, &settings.secrets) {
            say(error);
        }
        news.iter().for_each(|id| say(format!("found: {id}")));
    })
}
