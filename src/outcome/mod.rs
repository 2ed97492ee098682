//! What every job returns, and every report format renders.

mod baseline;
mod conclusion;
mod conversation;
mod grades;
mod hosts;
mod items;
mod mask;
mod rows;
#[cfg(test)]
pub mod samples;
pub mod text;
mod tools;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::Revision;
pub use crate::protocol::era::Era;
pub use crate::trace::{Party, Transport};
pub use baseline::Baseline;
pub use conclusion::{Conclusion, INTERRUPTED_STATUS};
pub use conversation::{Conversation, RowKey, ShownEvent};
pub use grades::{Impact, UntestedBecause};
pub use hosts::{HostTable, Loss, Refusal, ToolOnHosts};
pub use items::{ItemFinding, ItemName, ItemType, Untried};
pub use tools::{Call, ErrorGroup, ToolCalls};

/// The outcome of one job on one server; serialised, it is the JSON report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    /// The version of mcp-conform that wrote it.
    pub version: String,
    pub server: Server,
    /// Why the server could not be tested, if it could not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<Problem>,
    /// Lines about the run as a whole: a limit that was hit, clients that cannot connect.
    #[serde(default)]
    pub remarks: Vec<String>,
    /// Entries of the baseline that no longer hold; each one fails the run.
    #[serde(default)]
    pub stale: Vec<Stale>,
    pub strict: bool,
    pub interrupted: bool,
    /// Whether the server failed so often that cases were left unrun. A remark says how.
    #[serde(default)]
    pub cut_short: bool,
    pub duration_ms: u64,
    pub process_starts: usize,
    /// The traffic that `judge` read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<Conversation>,
    /// For `run` and `fuzz`: each listed tool, and how its calls went.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<ToolCalls>>,
    #[serde(flatten)]
    pub job: Job,
}

impl Report {
    /// The version of the JSON report.
    pub const FORMAT: u32 = 1;

    pub fn new(server: Server, job: Job) -> Self {
        Self {
            format: Self::FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            server,
            problem: None,
            remarks: Vec::new(),
            stale: Vec::new(),
            strict: false,
            interrupted: false,
            cut_short: false,
            duration_ms: 0,
            process_starts: 0,
            conversation: None,
            tools: None,
            job,
        }
    }
}

/// The part of a [`Report`] that depends on the command.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
pub enum Job {
    Run(Run),
    Probe(Probe),
    Migrate(Migrate),
    Fuzz(Fuzz),
    Snapshot(Snapshot),
    Judge(Run),
    Call(Run),
    Client(Run),
    Gateway(Run),
}

impl Job {
    /// The name of the command.
    pub fn command(&self) -> &'static str {
        match self {
            Self::Run(_) => "run",
            Self::Probe(_) => "probe",
            Self::Migrate(_) => "migrate",
            Self::Fuzz(_) => "fuzz",
            Self::Snapshot(_) => "snapshot",
            Self::Judge(_) => "judge",
            Self::Call(_) => "call",
            Self::Client(_) => "client",
            Self::Gateway(_) => "gateway",
        }
    }

    /// The requirements of a run, or the findings of a fuzzing session.
    pub fn judged(&self) -> Vec<&Judged> {
        match self {
            Self::Run(run)
            | Self::Judge(run)
            | Self::Call(run)
            | Self::Client(run)
            | Self::Gateway(run) => run.requirements.iter().collect(),
            Self::Fuzz(fuzz) => fuzz.findings.iter().map(|finding| &finding.judged).collect(),
            Self::Probe(_) | Self::Migrate(_) | Self::Snapshot(_) => Vec::new(),
        }
    }

    fn judged_mut(&mut self) -> Vec<&mut Judged> {
        match self {
            Self::Run(run)
            | Self::Judge(run)
            | Self::Call(run)
            | Self::Client(run)
            | Self::Gateway(run) => run.requirements.iter_mut().collect(),
            Self::Fuzz(fuzz) => fuzz.findings.iter_mut().map(|found| &mut found.judged).collect(),
            Self::Probe(_) | Self::Migrate(_) | Self::Snapshot(_) => Vec::new(),
        }
    }
}

/// What was tested.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Server {
    /// The command line or the URL.
    pub target: String,
    pub transport: Transport,
    /// `None` if it could not be tested.
    pub era: Option<Era>,
    /// What the server calls itself.
    pub name: Option<String>,
    pub version: Option<String>,
    /// The revisions in which it was driven, newest first.
    pub revisions: Vec<Revision>,
}

/// The one message about a server that could not be tested.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Problem {
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// The end of the server's standard error.
    pub stderr: Option<String>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn stderr(self, stderr: impl Into<String>) -> Self {
        Self { stderr: Some(stderr.into()).filter(|text| !text.is_empty()), ..self }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// One row for each requirement in each revision that was judged.
    pub requirements: Vec<Judged>,
    pub cases: Vec<CaseResult>,
    /// Who sees what; empty unless there are two principals or more.
    pub views: Vec<View>,
    /// Whether `--only`, `--skip`, `--suite` or `--revision` narrowed the run.
    pub filtered: bool,
    /// Set if a client was judged too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<Client>,
    /// Set by `call`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Box<Call>>,
    /// Set if the tools were checked against the hosts' rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hosts: Option<HostTable>,
}

/// The client that was judged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Client {
    /// The eras that it was seen to speak; `None` if no message tells.
    pub era: Option<Era>,
    /// How many scenarios were run against it, each counted once for each era.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario_runs: Option<usize>,
}

/// How binding a requirement is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Must,
    Should,
    /// Legal, but known to break real clients.
    Hazard,
}

impl Level {
    pub fn label(self) -> &'static str {
        match self {
            Self::Must => "MUST",
            Self::Should => "SHOULD",
            Self::Hazard => "HAZARD",
        }
    }
}

/// Ordered so that the greatest of several verdicts on one requirement stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Skip,
    Untested,
    Pass,
    Warn,
    Fail,
}

/// The verdict on one requirement in one revision.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judged {
    /// Its area is the part before the first dot.
    pub id: String,
    /// Whose obligation it is.
    #[serde(default)]
    pub party: Party,
    pub revision: Revision,
    pub level: Level,
    pub verdict: Verdict,
    /// Set on a warning, except in the report of an older release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub impact: Option<Impact>,
    /// Set on what is untested, except in the report of an older release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untested_because: Option<UntestedBecause>,
    /// The obligation, in our words.
    pub says: String,
    /// What went wrong, why it does not apply, or what would exercise it; `None` on a pass.
    pub reason: Option<String>,
    /// The circumstances, such as "It held as the first message, but not after a good request."
    pub context: Option<String>,
    /// The exchange that broke it or, on a pass, one that exercised it.
    pub evidence: Vec<Line>,
    /// Remarks that change no verdict.
    pub notes: Vec<String>,
    /// The cases that saw it broken or, otherwise, those that exercised it.
    pub cases: Vec<String>,
    /// Whether a watcher, not a case's own expectation, gave the verdict.
    pub watched: bool,
    pub fix: Option<String>,
    /// The URL of the clause.
    pub spec: Option<String>,
    /// A command that shows the finding again.
    pub rerun: Option<String>,
    /// Set by a baseline that excuses the finding: the reason given there, which may be empty.
    #[serde(default)]
    pub known: Option<String>,
    /// Set on a rule of the user's own that is untested, which fails under `--strict`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub must_be_tested: bool,
    /// The names of the tools, resources, templates and prompts that broke it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
    /// How each of them broke it, the gravest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub item_findings: Vec<ItemFinding>,
    /// For a baseline, which must not take an item that was left out for one that is fixed.
    #[serde(skip)]
    pub untried: Option<Untried>,
}

/// An entry of the baseline that should be removed or corrected.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stale {
    pub id: String,
    /// The path of the baseline.
    pub file: String,
    pub line: usize,
    /// What is wrong with the entry.
    pub reason: String,
}

/// One line of evidence, already abridged, with resource bodies elided.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub from: Speaker,
    /// For HTTP: the method or the status, then the headers that matter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub head: Vec<String>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Client,
    Server,
    /// The server's standard error.
    Stderr,
    /// Our own remark, such as "the process exited with status 1".
    Harness,
}

/// How one case went, over all revisions and openings, leaving aside what watchers found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    pub id: String,
    pub verdict: Verdict,
    /// Why it was skipped or untested.
    pub reason: Option<String>,
}

/// One listed item and the principals who see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    /// `tools`, `resources`, `resourceTemplates` or `prompts`.
    pub kind: String,
    pub name: String,
    /// Each principal, in the order configured, and whether its list holds the item.
    pub seen_by: indexmap::IndexMap<String, bool>,
    /// The principals from whom the user declared it hidden.
    pub hidden_from: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Probe {
    /// Whether each kind of client connected.
    pub clients: Clients<bool>,
    /// What each client's user would see.
    pub experience: Clients<String>,
    /// A legacy server that serves a modern request under old rules instead of refusing it.
    pub serves_modern_as_legacy: bool,
    /// The versions that it really serves, newest first.
    pub versions: Vec<String>,
    pub capabilities: Value,
    pub extensions: Vec<String>,
    /// How many `tools`, `resources`, `resourceTemplates` and `prompts` it lists.
    pub counts: indexmap::IndexMap<String, usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Clients<T> {
    pub legacy: T,
    pub modern: T,
    pub dual: T,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Migrate {
    pub steps: Vec<MigrationStep>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MigrationStep {
    pub title: String,
    pub status: Status,
    /// What was seen, one cause a line.
    pub evidence: Vec<String>,
    /// What to change or, for a manual step, what to look for.
    pub changes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Done,
    Todo,
    /// Cannot be seen from outside.
    Manual,
    Skip,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fuzz {
    pub seed: u64,
    pub inputs: u64,
    pub distinct_inputs: u64,
    pub findings: Vec<FuzzFinding>,
}

/// One cause, shrunk and confirmed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FuzzFinding {
    #[serde(flatten)]
    pub judged: Judged,
    /// The path of the saved case.
    pub case: String,
    /// How many inputs caused it.
    pub hits: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub directory: String,
    /// The snapshots that were compared or written.
    pub files: Vec<String>,
    pub changes: Vec<Change>,
    /// Whether the changes were accepted.
    pub updated: bool,
    pub breaking_only: bool,
}

/// One difference between a stored snapshot and the server.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub file: String,
    /// What changed, in words.
    pub summary: String,
    /// Such as "tool `add`", if the change is within a listed item.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
    pub breaking: bool,
    /// A unified diff, on the first change of each file.
    pub diff: Option<String>,
}
