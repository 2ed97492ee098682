//! Known findings, which a team accepts for now and which therefore fail nothing.

mod entry;
#[cfg(test)]
mod tests;
mod update;

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde::Deserialize;

use self::entry::{Entries, Entry, Finding, Rows};
use super::text::some_of;
use super::{Job, Report, Stale};
use crate::files::{UsageError, check_format, misread, read_text, suggest};
use crate::secrets::masked;

const FORMAT: u32 = 1;
/// Each suggestion compares an id with every requirement's.
const MAX_SUGGESTIONS: usize = 50;
const MAX_WIDE_SHOWN: usize = 5;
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
        if let Some(entry) = entries.iter().find(|entry| entry.all_items && entry.item.is_some()) {
            let flaw = "this entry has both `item` and `all_items`; remove one of them";
            return Err(UsageError::at(path, &source, entry.id.span(), flaw));
        }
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
        let entries = Entries::concerning(report, &self.entries);
        let reasons_for = |row| {
            let excuse = |finding| entries.naming(finding).find(|entry| entry.excuses(&finding));
            Finding::all_of(row).map(|it| Some(excuse(it)?.reason.trim().to_owned())).collect()
        };
        let reasons: Vec<Vec<_>> = report.job.judged().into_iter().map(reasons_for).collect();
        for (row, reasons) in report.job.judged_mut().into_iter().zip(reasons) {
            row.known = reasons.first().cloned().flatten();
            row.item_findings.iter_mut().zip(reasons).for_each(|(one, reason)| one.known = reason);
            row.show_gravest_item();
        }
        report.stale = self.stale(report);
        report.remarks.extend(self.offer_to_narrow(report));
    }

    fn stale(&self, report: &Report) -> Vec<Stale> {
        let line_ends: Vec<_> = self.source.match_indices('\n').map(|(at, _)| at).collect();
        let describe = |(earlier, entry): (usize, &Entry)| {
            let id = entry.id();
            let candidates = self.ids.iter().map(String::as_str);
            let reason = if self.ids.contains(id) {
                match entry.item.as_deref().filter(|name| !name.is_empty()) {
                    Some(name) => {
                        format!("it is listed as known for `{name}`, which no longer breaks it")
                    }
                    None => "it is listed as known, but now passes".to_owned(),
                }
            } else if earlier < MAX_SUGGESTIONS
                && let Some(meant) = suggest(id, candidates)
            {
                format!("no requirement has this id; did you mean `{meant}`?")
            } else {
                "no requirement has this id".to_owned()
            };
            let line = line_ends.partition_point(|end| *end < entry.id.span().start) + 1;
            let reason = masked(&reason).into_owned();
            Stale { id: id.to_owned(), file: self.path.display().to_string(), line, reason }
        };
        let (rows, is_whole_run) = (Rows::of(report), is_whole_run(report));
        let is_stale = |entry: &&Entry| {
            self.is_unknown(entry, report) || is_whole_run && entry.now_passes(report, &rows)
        };
        self.entries.iter().filter(is_stale).enumerate().map(describe).collect()
    }

    /// Whether it names no requirement.
    fn is_unknown(&self, entry: &Entry, report: &Report) -> bool {
        // One file may serve other commands too, which know the requirements on other parties.
        let is_for_other_command = match report.job {
            Job::Gateway(_) => false,
            Job::Judge(_) | Job::Client(_) => entry.id().starts_with("gateway."),
            _ => entry.id().starts_with("gateway.") || entry.id().starts_with("client."),
        };
        !(self.ids.contains(entry.id()) || is_for_other_command)
    }

    /// A remark on the entries that would also excuse an item that breaks tomorrow.
    fn offer_to_narrow(&self, report: &Report) -> Option<String> {
        let rows = is_whole_run(report).then(|| Rows::of(report))?;
        let wide = self.entries.iter().filter(|entry| entry.is_wide() && entry.concerns(report));
        let of_items =
            wide.filter(|entry| rows.findings(entry).iter().any(|it| !it.name().is_empty()));
        let ids = Vec::from_iter(of_items.map(Entry::id).collect::<IndexSet<_>>());
        (!ids.is_empty()).then(|| {
            format!(
                "{} excuses {} for every tool, resource and prompt, so it would hide a new finding on another one. \
                 Run with --narrow-baseline to excuse only today's, or add `all_items = true` to the entry.",
                self.path.display(),
                some_of(&ids, MAX_WIDE_SHOWN)
            )
        })
    }
}

/// Only a whole run shows that a finding is gone: any other may have left out what provokes it.
fn is_whole_run(report: &Report) -> bool {
    matches!(&report.job, Job::Run(run) | Job::Client(run) | Job::Gateway(run) if !run.filtered)
        && report.is_complete()
}
