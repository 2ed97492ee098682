//! Known findings, which a team accepts for now and which therefore fail nothing.

#[cfg(test)]
mod tests;
mod update;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde::Deserialize;
use toml::Spanned;

use super::{Conclusion, Job, Judged, Report, Stale, Transport, Verdict};
use crate::files::{UsageError, check_format, misread, read_text, suggest};
use crate::protocol::Revision;

const FORMAT: u32 = 1;
/// Each suggestion compares an id with every requirement's.
const MAX_SUGGESTIONS: usize = 50;
const EMPTY: &str = "\
# Known findings: mcp-conform reports them, but they do not fail the run.
# Give each a reason. `--update-baseline` keeps reasons and comments.
format = 1
";

/// A baseline file, read and checked.
#[derive(Clone, Debug)]
pub struct Baseline {
    path: PathBuf,
    source: String,
    entries: Vec<Entry>,
    /// The id of every requirement that exists.
    ids: IndexSet<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "format")]
    _format: u32,
    #[serde(default)]
    known: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: Spanned<String>,
    #[serde(default, deserialize_with = "revision")]
    revision: Option<Revision>,
    transport: Option<Transport>,
    command: Option<Command>,
    #[serde(default)]
    verdict: Excused,
    #[serde(default)]
    reason: String,
}

/// The command that an entry is confined to. A run passes what only fuzzing breaks.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Command {
    Fuzz,
}

/// The worst verdict that an entry excuses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Excused {
    Warn,
    #[default]
    Fail,
}

/// Reads a revision with or without quotes: bare, it is a TOML date.
fn revision<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Revision>, D::Error> {
    let date = match toml::Value::deserialize(input)? {
        toml::Value::String(date) => date,
        other => other.to_string(),
    };
    date.parse().map(Some).map_err(serde::de::Error::custom)
}

impl Baseline {
    /// The file that `--update-baseline` writes when no other is named.
    pub const DEFAULT_PATH: &str = "mcp-conform-baseline.toml";

    /// Reads the baseline at `path`. `ids` are those of all requirements, selected or not.
    pub fn load(
        path: &Path,
        ids: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, UsageError> {
        let source = read_text(path).map_err(|error| {
            if path.exists() { error } else { error.hint("`--update-baseline` creates it") }
        })?;
        Self::parse(path, source, ids.into_iter().map(Into::into).collect())
    }

    /// Like [`Self::load`], but a file that does not exist yet lists nothing.
    pub fn load_or_empty(
        path: &Path,
        ids: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, UsageError> {
        let source = if path.exists() { read_text(path)? } else { String::new() };
        let source = if source.trim().is_empty() { EMPTY.to_owned() } else { source };
        Self::parse(path, source, ids.into_iter().map(Into::into).collect())
    }

    /// The file as it is now.
    pub fn reloaded(&self) -> Result<Self, UsageError> {
        Self::load_or_empty(&self.path, &self.ids)
    }

    fn parse(path: &Path, source: String, ids: IndexSet<String>) -> Result<Self, UsageError> {
        let mistake = |error: toml::de::Error| {
            let span = error.span().unwrap_or_default();
            misread(error.message(), &[]).placed(path, &source, span).noting_slips()
        };
        check_format(path, &source, FORMAT)?;
        let File { known: entries, .. } = toml::from_str(&source).map_err(mistake)?;
        Ok(Self { path: path.to_owned(), source, entries, ids })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Marks the findings that are listed as known, and records the entries that no longer hold.
    pub fn apply(&self, report: &mut Report) {
        if report.problem.is_some() {
            return;
        }
        let entries: Vec<_> = self.entries.iter().filter(|entry| entry.concerns(report)).collect();
        for row in report.job.judged_mut() {
            let excuse = row.is_finding().then(|| entries.iter().find(|entry| entry.excuses(row)));
            row.known = excuse.flatten().map(|entry| entry.reason.trim().to_owned());
        }
        report.stale = self.stale(report);
    }

    fn stale(&self, report: &Report) -> Vec<Stale> {
        let line_ends: Vec<_> = self.source.match_indices('\n').map(|(at, _)| at).collect();
        let is_stale = self.stale_test(report);
        let describe = |(earlier, entry): (usize, &Entry)| {
            let id = entry.id.get_ref();
            let candidates = self.ids.iter().map(String::as_str);
            let reason = if self.ids.contains(id) {
                "it is listed as known, but now passes".to_owned()
            } else if earlier < MAX_SUGGESTIONS
                && let Some(meant) = suggest(id, candidates)
            {
                format!("no requirement has this id; did you mean `{meant}`?")
            } else {
                "no requirement has this id".to_owned()
            };
            let line = line_ends.partition_point(|end| *end < entry.id.span().start) + 1;
            Stale { id: id.clone(), file: self.path.display().to_string(), line, reason }
        };
        self.entries.iter().filter(|entry| is_stale(entry)).enumerate().map(describe).collect()
    }

    /// Tells whether an entry names no requirement, or one that now passes.
    fn stale_test(&self, report: &Report) -> impl Fn(&Entry) -> bool {
        let (rows, is_whole_run) = (rows_by_id(report), is_whole_run(report));
        move |entry| {
            let passes = entry.concerns(report) && entry.worst(&rows) == Some(Verdict::Pass);
            // One file may serve `judge` too, which alone knows the requirements on clients.
            let id = entry.id.get_ref();
            let is_for_judge = id.starts_with("client.") && !matches!(report.job, Job::Judge(_));
            !(self.ids.contains(id) || is_for_judge) || (is_whole_run && passes)
        }
    }
}

impl Entry {
    /// Whether the entry is about this command and transport at all.
    fn concerns(&self, report: &Report) -> bool {
        self.transport.is_none_or(|transport| transport == report.server.transport)
            && self.command.is_none_or(|Command::Fuzz| matches!(report.job, Job::Fuzz(_)))
    }

    fn names(&self, row: &Judged) -> bool {
        *self.id.get_ref() == row.id && self.revision.is_none_or(|it| it == row.revision)
    }

    fn excuses(&self, row: &Judged) -> bool {
        let covered = row.verdict == Verdict::Warn || self.verdict == Excused::Fail;
        row.is_finding() && covered && self.names(row)
    }

    /// The worst verdict on what it names.
    fn worst(&self, rows: &RowsById) -> Option<Verdict> {
        let rows = rows.get(self.id.get_ref().as_str())?;
        rows.iter().filter(|row| self.names(row)).map(|row| row.verdict).max()
    }
}

type RowsById<'a> = HashMap<&'a str, Vec<&'a Judged>>;

fn rows_by_id(report: &Report) -> RowsById<'_> {
    let mut rows = RowsById::new();
    for row in report.job.judged() {
        rows.entry(&row.id).or_default().push(row);
    }
    rows
}

/// Only a whole run shows that a finding is gone: any other may have left out what provokes it.
fn is_whole_run(report: &Report) -> bool {
    matches!(&report.job, Job::Run(run) if !run.filtered) && is_complete(report)
}

fn is_complete(report: &Report) -> bool {
    !report.cut_short && matches!(report.status(), Conclusion::Passed | Conclusion::Failed)
}
