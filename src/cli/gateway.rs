//! `mcp-conform gateway`.

use std::path::PathBuf;

use super::Exit;
use super::options::{self, CaseArgs, Group, TraceArgs};
use super::output::FindingArgs;
use super::progress::with_bar;
use crate::config::Options;
use crate::files::UsageError;
use crate::hosting::check_placeholders;
use crate::jobs::gateway::gateway;
use crate::runner::{Plan, load_whole_catalog};

const HELP: &str = "\
In the command, these stand for our mock server and for a port:
  {url}     the URL of the mock, over Streamable HTTP
  {server}  an executable that is the mock, over stdio
  {config}  a file in the `mcpServers` form that names the mock's URL
  {port}    a free port, also in --url

Examples:
  mcp-conform gateway --url 'http://127.0.0.1:{port}/mcp' -- my-proxy --port {port} --upstream {url}
  mcp-conform gateway -- my-bridge {url}";

#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Args {
    #[command(flatten)]
    gateway: GatewayArgs,
    #[command(flatten)]
    cases: CaseArgs,
    #[command(flatten)]
    findings: FindingArgs,
    #[command(flatten)]
    trace: TraceArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Gateway")]
struct GatewayArgs {
    /// The command that starts the gateway; it speaks stdio unless --url is given
    #[arg(last = true, required = true)]
    command: Vec<String>,
    /// The gateway's Streamable HTTP endpoint
    #[arg(long)]
    url: Option<String>,
    /// Send this HTTP header to the gateway; repeatable
    #[arg(long = "header", short = 'H', value_name = "'NAME: VALUE'")]
    headers: Vec<String>,
    /// Set this variable for the gateway; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// Start the gateway in this folder
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// The configuration [default: mcp-conform.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Group for GatewayArgs {
    fn fill(&self, options: &mut Options) {
        options.command.clone_from(&self.command);
        options.url.clone_from(&self.url);
        options.headers.clone_from(&self.headers);
        options.env.clone_from(&self.env);
        options.cwd.clone_from(&self.cwd);
        options.config.clone_from(&self.config);
    }
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let settings =
            options::settings(&[&self.gateway, &self.cases, &self.findings.verdicts, &self.trace])?;
        settings.target.launch.iter().try_for_each(check_placeholders)?;
        if settings.target.oauth.is_some()
            || settings.principals.iter().any(|it| it.oauth.is_some())
        {
            return Err(UsageError::new("`gateway` cannot sign in with OAuth").hint(
                "give each principal its token in `headers`, or name another file with --config",
            ));
        }
        let plan = Plan::of(load_whole_catalog(&settings.selection)?, &settings.selection)?;
        let output = self.findings.prepare(settings.baseline.as_deref(), &plan.catalog)?;
        output.finish(with_bar(|progress| gateway(&settings, &plan, progress)), &settings)
    }
}
