//! What to test and what is allowed: the target, its principals, permissions and secrets.

mod file;
mod host;
mod host_name;
mod oauth;
mod options;
mod permissions;
mod resolve;
mod secrets;
mod target;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::protocol::Revision;
pub use crate::secrets::Secrets;
pub use file::{DEFAULT_PATH, configured_suites, configured_verdicts};
pub use host_name::HostName;
pub use oauth::OAuth;
pub use options::{Options, parse_duration, parse_jobs};
pub use secrets::Collector;

/// Everything a job needs to know, with options, files and `${NAME}` already resolved.
#[derive(Clone, Debug)]
pub struct Settings {
    pub target: Target,
    /// The first one runs the ordinary cases. Empty when none is configured.
    pub principals: Vec<Principal>,
    pub permissions: Permissions,
    pub secrets: Secrets,
    pub selection: Selection,
    /// Processes at once.
    pub jobs: usize,
    /// The wait for one answer.
    pub timeout: Duration,
    /// The wait for a process's first answer.
    pub startup_timeout: Duration,
    /// Warnings fail too.
    pub strict: bool,
    /// The hosts whose rules fail instead of warning.
    pub hosts: Vec<HostName>,
    pub baseline: Option<PathBuf>,
    /// Where to save the traffic.
    pub trace: Option<PathBuf>,
    pub snapshot: Snapshots,
    /// Restores the server's state before each fresh case.
    pub reset: Option<Launch>,
    /// The shell words that name this target, configuration, suites, revisions and permissions
    /// again, for `rerun` lines. Any `-- COMMAND` comes last; secrets are masked.
    pub rerun: String,
    /// Shows the user at once what cannot wait for the report.
    pub announce: Option<fn(&str)>,
}

/// In a server's command or variables, a new empty folder for each process.
pub const TEMPORARY_FOLDER: &str = "{tmp}";

/// Environment variables or HTTP headers, in the order given.
pub type Pairs = IndexMap<String, String>;

/// The server under test. At least one of `launch` and `url` is set; with `url` it speaks HTTP.
#[derive(Clone, Debug, Default)]
pub struct Target {
    pub launch: Option<Launch>,
    /// May hold `{port}`, and then so may the command.
    pub url: Option<String>,
    pub headers: Pairs,
    pub behind_gateway: bool,
    pub allows_any_origin: bool,
    pub tokens: Tokens,
    pub oauth: Option<OAuth>,
}

/// How to start the server.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The program and its arguments; never empty.
    pub command: Vec<String>,
    pub env: Pairs,
    pub cwd: Option<PathBuf>,
    /// If set, the only variables of ours that it inherits.
    pub inherits_only: Option<Vec<String>>,
}

/// Genuine bearer tokens that the server must turn down.
#[derive(Clone, Debug, Default)]
pub struct Tokens {
    pub weak: Option<String>,
    pub wrong_audience: Option<String>,
}

/// One caller whom the server tells from the others.
#[derive(Clone, Debug, Default)]
pub struct Principal {
    pub name: String,
    pub env: Pairs,
    pub headers: Pairs,
    pub oauth: Option<OAuth>,
    /// Inherited variables that hold other principals' secrets, and that its process must not get.
    pub withheld_env: Vec<String>,
    pub hidden: Hidden,
}

/// What a principal must neither see nor use.
#[derive(Clone, Debug, Default)]
pub struct Hidden {
    pub tools: Vec<String>,
    pub resources: Vec<String>,
    pub prompts: Vec<String>,
}

impl Hidden {
    pub fn is_empty(&self) -> bool {
        self.tools.is_empty() && self.resources.is_empty() && self.prompts.is_empty()
    }
}

/// What may really be run.
#[derive(Clone, Debug, Default)]
pub struct Permissions {
    /// Globs of tools that may be called with any arguments.
    pub tools: Vec<String>,
    /// Globs of prompts that may be fetched with any arguments.
    pub prompts: Vec<String>,
    /// Allows the well-known fixtures named `test_*`.
    pub fixtures: bool,
    /// Allows the tools that the server marks `readOnlyHint: true`.
    pub read_only: bool,
    /// Their names, once a job has read all the server's lists. Clones share them.
    pub marked_read_only: Arc<OnceLock<BTreeSet<String>>>,
    pub calls: Vec<Call>,
}

/// A tool call that is allowed with these very arguments.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub tool: String,
    pub arguments: Map<String, Value>,
}

/// Which cases to run, and in which revisions.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Globs of case or requirement ids.
    pub only: Vec<String>,
    pub skip: Vec<String>,
    /// Case files or folders that replace the built-in suites.
    pub instead: Vec<PathBuf>,
    /// Case files or folders that add to them.
    pub also: Vec<PathBuf>,
    /// Empty for the newest that the server speaks in each era.
    pub revisions: Vec<Revision>,
}

impl Selection {
    /// Whether a run of it judges less than a whole one.
    pub fn is_narrowed(&self) -> bool {
        let Self { only, skip, instead, revisions, .. } = self;
        !(only.is_empty() && skip.is_empty() && instead.is_empty() && revisions.is_empty())
    }
}

/// The `[snapshot]` table.
#[derive(Clone, Debug, Default)]
pub struct Snapshots {
    pub dir: Option<PathBuf>,
    /// Whether to record a call of each tool that the server marks read-only.
    pub read_only: bool,
    /// The paths of members whose values differ from run to run.
    pub redact: Vec<String>,
}
