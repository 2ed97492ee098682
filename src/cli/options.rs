//! Groups of options. A command flattens those that make sense for it.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::output::OutputArgs;
use super::reference::find_fault;
use crate::config::{HostName, Options, Settings, parse_duration, parse_jobs};
use crate::files::{UsageError, check_writable};
use crate::protocol::Revision;
use crate::trace::Transport;

/// Options that go into the [`Settings`].
pub trait Group {
    fn fill(&self, options: &mut Options);
}

/// The settings that a command's groups and the configuration make together.
pub fn settings(groups: &[&dyn Group]) -> Result<Settings, UsageError> {
    let mut options = Options::default();
    groups.iter().for_each(|group| group.fill(&mut options));
    // Left to the server, an unknown fault would look like a server that does not start.
    let fault = options.fault.as_deref().map(find_fault).transpose()?;
    options.fault_needs_http = fault.is_some_and(|fault| fault.needs_http());
    options.trace.as_deref().map(check_writable).transpose()?;
    Ok(Settings { announce: Some(super::progress::announce), ..Settings::resolve(options)? })
}

/// The options of a command that starts a server, and has no selection and no permissions.
#[derive(Args)]
pub struct ServerArgs {
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

impl Group for ServerArgs {
    fn fill(&self, options: &mut Options) {
        self.target.fill(options);
        self.limits.fill(options);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Target")]
pub struct TargetArgs {
    /// The command that starts the server; it speaks stdio unless --url is given
    #[arg(last = true)]
    command: Vec<String>,
    /// The server's Streamable HTTP endpoint; with a command, {port} is a free port
    #[arg(long)]
    url: Option<String>,
    /// Send this HTTP header; repeatable
    #[arg(long = "header", short = 'H', value_name = "'NAME: VALUE'")]
    headers: Vec<String>,
    /// Sign in to the server with OAuth, through your browser
    #[arg(long)]
    login: bool,
    /// With --login: a registered client id, or the URL of a client ID metadata document
    #[arg(long, value_name = "ID", requires = "login")]
    client_id: Option<String>,
    /// With --login: ask for this scope, not those that the server names; repeatable
    #[arg(long = "scope", value_name = "SCOPE", requires = "login")]
    scopes: Vec<String>,
    /// Set this variable for the server; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// Start the server in this folder
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Take the server from the configuration of an editor or a desktop host
    #[arg(long, value_name = "FILE", conflicts_with_all = ["command", "url", "reference"])]
    from: Option<PathBuf>,
    /// Which of the servers in --from
    #[arg(long, value_name = "NAME", requires = "from")]
    #[arg(conflicts_with_all = ["command", "url", "reference"])]
    server: Option<String>,
    /// With --from: give the server only the environment variables that its host would
    #[arg(long, requires = "from", conflicts_with_all = ["command", "url", "reference"])]
    clean_env: bool,
    /// Test the built-in server
    #[arg(long, conflicts_with_all = ["command", "url"])]
    reference: bool,
    /// Give the built-in server this fault
    #[arg(long, value_name = "NAME", requires = "reference")]
    #[arg(conflicts_with_all = ["command", "url", "from"])]
    fault: Option<String>,
    /// The configuration [default: mcp-conform.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Test the configuration's server over this transport; http uses its [server.http] table
    #[arg(long, value_parser = ["stdio", "http"])]
    #[arg(conflicts_with_all = ["command", "url", "from", "reference"])]
    transport: Option<String>,
}

impl Group for TargetArgs {
    fn fill(&self, options: &mut Options) {
        options.command.clone_from(&self.command);
        options.url.clone_from(&self.url);
        options.headers.clone_from(&self.headers);
        options.login = self.login;
        options.client_id.clone_from(&self.client_id);
        options.scopes.clone_from(&self.scopes);
        options.env.clone_from(&self.env);
        options.cwd.clone_from(&self.cwd);
        options.from.clone_from(&self.from);
        options.server.clone_from(&self.server);
        options.clean_env = self.clean_env;
        options.reference = self.reference;
        options.fault.clone_from(&self.fault);
        options.config.clone_from(&self.config);
        let is_named = |it: &Transport| self.transport.as_deref() == Some(it.as_str());
        options.transport = [Transport::Stdio, Transport::Http].into_iter().find(is_named);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// Server processes at once [default: twice the cores, from 4 to 8]
    #[arg(long, short, value_name = "N", value_parser = parse_jobs)]
    jobs: Option<usize>,
    /// The wait for one answer [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// The wait for a process's first answer [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    startup_timeout: Option<Duration>,
}

impl Group for LimitArgs {
    fn fill(&self, options: &mut Options) {
        options.jobs = self.jobs;
        options.timeout = self.timeout;
        options.startup_timeout = self.startup_timeout;
    }
}

#[derive(Args)]
#[command(next_help_heading = "Permissions")]
pub struct PermissionArgs {
    /// Really call the tools that match, with any arguments; repeatable
    #[arg(long = "allow-tool", value_name = "GLOB")]
    tools: Vec<String>,
    /// Really call the tools that the server marks read-only, with any arguments
    #[arg(long = "allow-read-only")]
    read_only: bool,
    /// Really fetch the prompts that match, with any arguments; repeatable
    #[arg(long = "allow-prompt", value_name = "GLOB")]
    prompts: Vec<String>,
    /// Allow the standard tools and prompts of the SDKs' test servers, such as test_simple_text
    #[arg(long)]
    fixtures: bool,
}

impl Group for PermissionArgs {
    fn fill(&self, options: &mut Options) {
        options.allow_tools.clone_from(&self.tools);
        options.allow_prompts.clone_from(&self.prompts);
        options.fixtures = self.fixtures;
        options.allow_read_only = self.read_only;
    }
}

// The options of a command that runs cases. A doc comment here would become the help of `test-cases`.
#[derive(Args)]
pub struct CaseArgs {
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    permissions: PermissionArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

impl Group for CaseArgs {
    fn fill(&self, options: &mut Options) {
        self.selection.fill(options);
        self.permissions.fill(options);
        self.limits.fill(options);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Selection")]
struct SelectionArgs {
    /// Run only the cases or requirements whose id matches; repeatable
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Leave out the cases or requirements whose id matches; repeatable
    #[arg(long, value_name = "GLOB")]
    skip: Vec<String>,
    /// Run the cases in this file or folder instead of the built-in ones; repeatable
    #[arg(long = "suite", value_name = "PATH")]
    suites: Vec<PathBuf>,
    #[command(flatten)]
    revisions: RevisionArgs,
}

impl Group for SelectionArgs {
    fn fill(&self, options: &mut Options) {
        options.only.clone_from(&self.only);
        options.skip.clone_from(&self.skip);
        options.suites.clone_from(&self.suites);
        self.revisions.fill(options);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Selection")]
pub struct RevisionArgs {
    /// Use this revision, which the server must speak; repeatable [default: its newest in each era]
    #[arg(long = "revision", value_name = "DATE")]
    revisions: Vec<Revision>,
}

impl Group for RevisionArgs {
    fn fill(&self, options: &mut Options) {
        options.revisions.clone_from(&self.revisions);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct VerdictArgs {
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// A file of known findings, which do not fail the run
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
}

impl Group for VerdictArgs {
    fn fill(&self, options: &mut Options) {
        options.strict = self.strict;
        options.baseline.clone_from(&self.baseline);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct HostArgs {
    /// Fail on a tool that this host or model API is known to refuse, instead of warning; repeatable
    #[arg(long = "host", value_name = "NAME", ignore_case = true, value_delimiter = ',')]
    hosts: Vec<HostName>,
}

impl Group for HostArgs {
    fn fill(&self, options: &mut Options) {
        options.hosts.clone_from(&self.hosts);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct TraceArgs {
    /// Save all the traffic in this file, which `mcp-conform judge` reads
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl Group for TraceArgs {
    fn fill(&self, options: &mut Options) {
        options.trace.clone_from(&self.trace);
    }
}
