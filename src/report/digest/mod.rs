//! What there is to say about a report, whichever job made it and whichever format shows it.

mod changes;
mod conversation;
mod entry;
mod hosts;
mod items;
mod jobs;
mod requirements;
mod sdks;
mod summaries;
mod tools;

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;

use super::text::{Text, count, join};
use crate::judge::List;
use crate::outcome::{Conclusion, Era, Job, Report, Server, Transport};
use crate::protocol::json::shorten;
use conversation::Timeline;
pub use entry::{Entry, OpenItem, Tone, Turn};
pub use requirements::requirements;
pub use summaries::Reason;
pub use tools::{ToolRow, ToolTable};

/// A server chooses its own name, which goes into headings and columns.
const NAME_CHARS: usize = 80;

/// A report put into words.
pub struct Digest {
    pub command: &'static str,
    /// What the server calls itself or, failing that, its target.
    pub name: Text,
    pub target: Text,
    /// Its transport, era and revisions.
    pub traits: Text,
    pub conclusion: Conclusion,
    /// Whether the job stopped early, and yet has verdicts to show.
    cut_short: bool,
    /// Set if the server could not be tested.
    pub problem: Option<Trouble>,
    pub remarks: Vec<Text>,
    pub facts: Vec<(Text, Text)>,
    /// The gravest first, unless their order means something.
    pub entries: Vec<Entry>,
    /// Who sees what.
    pub views: Option<Table>,
    pub tools: ToolTable,
    /// Tools against hosts.
    pub hosts: Option<Table>,
    /// The traffic that `judge` read.
    pub timeline: Timeline,
    /// What stands in for the counts when there is no entry.
    pub when_empty: &'static str,
    pub duration_ms: u64,
    /// Time taken, processes started and the like.
    pub effort: Text,
    /// The version of mcp-conform that made the report.
    pub version: Text,
}

/// Why a server could not be tested.
pub struct Trouble {
    pub message: Vec<Text>,
    pub stderr: Vec<Text>,
    pub hint: Option<Text>,
}

/// A grid of verdicts under named rows and columns.
pub struct Table {
    /// The heading of the row names, then those of the cells.
    pub columns: Vec<Text>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub name: Text,
    pub cells: Vec<(Tone, &'static str)>,
    /// Whether it belongs in a short report.
    pub notable: bool,
}

/// How many entries came out one way.
pub struct Counts {
    pub tone: Tone,
    pub number: usize,
    /// Follows the number, as in "2 failed".
    pub word: &'static str,
}

impl Table {
    /// How many rows are not notable.
    pub fn others(&self) -> usize {
        self.rows.iter().filter(|row| !row.notable).count()
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.number, self.word)
    }
}

impl Digest {
    pub fn new(report: &Report) -> Self {
        let server = &report.server;
        let mut digest = Self {
            command: report.job.command(),
            name: name(server),
            target: Text::new(&server.target),
            traits: traits(report),
            conclusion: report.status(),
            cut_short: report.cut_short && report.problem.is_none(),
            problem: trouble(report),
            remarks: report.remarks.iter().map(Text::new).collect(),
            facts: Vec::new(),
            entries: Vec::new(),
            views: None,
            tools: ToolTable::default(),
            hosts: None,
            timeline: Timeline::default(),
            when_empty: "",
            duration_ms: report.duration_ms,
            effort: effort(report),
            version: Text::new(&report.version),
        };
        match &report.job {
            Job::Run(run) | Job::Client(run) | Job::Gateway(run) => digest.add_run(run, report),
            Job::Judge(run) => {
                digest.add_run(run, report);
                digest.add_conversation(run, report);
            }
            Job::Call(run) => {
                digest.add_run(run, report);
                digest.add_call(run.call.as_deref());
            }
            Job::Fuzz(fuzz) => digest.add_fuzz(fuzz, report),
            Job::Probe(probe) => digest.add_probe(probe),
            Job::Migrate(migrate) => digest.add_migrate(migrate),
            Job::Snapshot(snapshot) => digest.add_snapshot(snapshot),
        }
        digest.add_tools(report.tools.as_deref().unwrap_or_default());
        digest.add_stale(&report.stale);
        if report.problem.is_some() {
            digest.leave_only_the_problem();
        }
        digest
    }

    /// What follows from a server that could not be tested is noise, not findings.
    fn leave_only_the_problem(&mut self) {
        self.entries.clear();
        self.facts.clear();
        self.views = None;
        self.hosts = None;
    }

    /// The conclusion in a word or four, and its tone.
    pub fn verdict(&self) -> (Tone, &'static str) {
        match self.conclusion {
            Conclusion::Passed => (Tone::Pass, "Passed"),
            Conclusion::Failed => (Tone::Fail, "Failed"),
            Conclusion::Untestable if self.cut_short => (Tone::Fail, "Cut short"),
            Conclusion::Untestable if self.command == "judge" => (Tone::Fail, "Nothing to judge"),
            Conclusion::Untestable => (Tone::Fail, "Could not be tested"),
            Conclusion::Interrupted => (Tone::Warn, "Interrupted"),
        }
    }

    /// Whether the entries are all the requirements, not only the broken ones.
    pub fn has_coverage(&self) -> bool {
        matches!(self.command, "run" | "judge" | "client" | "gateway") && !self.entries.is_empty()
    }

    /// The entries of each area, by its name.
    pub fn areas(&self) -> IndexMap<&Text, Vec<&Entry>> {
        let mut areas = IndexMap::<_, Vec<_>>::new();
        for entry in &self.entries {
            areas.entry(&entry.area).or_default().push(entry);
        }
        areas.sort_keys();
        areas
    }
}

/// Counts the entries that came out each way, the gravest first.
pub fn tally<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<Counts> {
    let mut numbers = BTreeMap::new();
    for entry in entries {
        *numbers.entry((entry.tone, entry.counted_as)).or_default() += 1;
    }
    numbers.into_iter().map(|((tone, word), number)| Counts { tone, number, word }).collect()
}

fn name(server: &Server) -> Text {
    match server.name.as_ref().filter(|name| !name.trim().is_empty()) {
        Some(name) => {
            Text::new(shorten(&join([name].into_iter().chain(&server.version), " "), NAME_CHARS))
        }
        None => Text::new(&server.target),
    }
}

/// One item of the list that a report calls `kind`.
fn noun(kind: &str) -> &str {
    List::ALL.into_iter().find(|list| list.member() == kind).map_or(kind, |list| list.noun())
}

fn traits(report: &Report) -> Text {
    let server = &report.server;
    let transport = match server.transport {
        _ if report.conversation.as_ref().is_some_and(|it| !it.knows_transport) => "from a log",
        Transport::Stdio => "stdio",
        Transport::Http => "HTTP",
    };
    let revisions = join(&server.revisions, " and ");
    let parts = [transport, server.era.map_or("", Era::label), &revisions];
    Text::new(join(parts.iter().filter(|part| !part.is_empty()), ", "))
}

fn trouble(report: &Report) -> Option<Trouble> {
    let Some(problem) = &report.problem else {
        let message = Text::lines("Nothing was judged.");
        let trouble = Trouble { message, stderr: Vec::new(), hint: None };
        return (report.status() == Conclusion::Untestable && !report.cut_short).then_some(trouble);
    };
    Some(Trouble {
        message: Text::lines(&problem.message),
        stderr: Text::lines(problem.stderr.as_deref().unwrap_or_default().trim_end()),
        hint: problem.hint.as_ref().map(Text::new),
    })
}

fn effort(report: &Report) -> Text {
    let mut parts = vec![match report.duration_ms {
        millis @ ..1000 => format!("{millis} ms"),
        millis => format!("{}.{} s", millis / 1000, millis % 1000 / 100),
    }];
    parts.extend((report.process_starts > 0).then(|| count(report.process_starts, "start")));
    parts.extend(report.strict.then(|| "strict".to_owned()));
    Text::new(parts.join(", "))
}
