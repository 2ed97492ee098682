//! Rewrites a baseline to match a report, keeping what people wrote in it.

use std::cmp::Reverse;

use indexmap::IndexMap;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value, value};

use super::entry::{Entries, Entry, Excused, Finding, Rows};
use super::{Baseline, is_whole_run};
use crate::files::UsageError;
use crate::outcome::text::some_of;
use crate::outcome::{ItemName, Job, Report, Transport, Verdict};

const MAX_REMOVED_SHOWN: usize = 50;

/// What becomes of each entry that a baseline has.
struct Update<'a> {
    report: &'a Report,
    rows: Rows<'a>,
    is_whole_run: bool,
    /// The transport that this report is not about.
    other: Transport,
    /// Whether the file shows that it is used with that transport too.
    serves_other: bool,
}

impl Baseline {
    /// The text of the file.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The baseline under which `report` passes, with a remark on what changed; `None` if the
    /// job did not come to an end, since it then shows neither what is broken nor what is fixed.
    pub fn updated(&self, report: &Report) -> Result<Option<(Self, String)>, UsageError> {
        self.rewritten(report, false)
    }

    /// Like [`Self::updated`], and replaces an entry for all items with one for each that needs it.
    pub fn narrowed(&self, report: &Report) -> Result<Option<(Self, String)>, UsageError> {
        self.rewritten(report, true)
    }

    fn rewritten(
        &self,
        report: &Report,
        narrow: bool,
    ) -> Result<Option<(Self, String)>, UsageError> {
        if !report.is_complete() {
            return Ok(None);
        }
        let mut document: DocumentMut = self.source.parse().map_err(|error| {
            UsageError::new(format!("cannot update {}: {error}", self.path.display()))
        })?;
        let listed = document.remove("known").and_then(|item| item.into_array_of_tables().ok());
        let update = Update::new(report, &self.entries);
        let (mut tables, mut removed, mut narrowed) = (ArrayOfTables::new(), Vec::new(), 0);
        for (entry, mut table) in self.entries.iter().zip(listed.unwrap_or_default()) {
            if update.is_whole_run && self.is_unknown(entry, report) {
                removed.push(entry.describe());
            } else if update.is_whole_run && entry.now_passes(report, &update.rows) {
                match update.left_to_other(entry, table) {
                    Some(kept) => tables.push(kept),
                    None => removed.push(entry.describe()),
                }
            } else if narrow && let Some(narrower) = update.narrowed(entry, &table) {
                tables.extend(narrower);
                narrowed += 1;
            } else {
                update.revise(entry, &mut table);
                tables.push(table);
            }
        }
        let added = self.unlisted(report);
        let remark = self.remark(added.len(), &removed, narrow.then_some(narrowed));
        tables.extend(added.into_iter().map(|finding| new_entry(finding, report)));
        document.insert("known", Item::ArrayOfTables(tables));
        Ok(Some((Self::parse(&self.path, document.to_string(), self.ids.clone())?, remark)))
    }

    /// The findings that need a new entry: the worst of each requirement, revision and item.
    fn unlisted<'a>(&'a self, report: &'a Report) -> Vec<Finding<'a>> {
        let entries = Entries::concerning(report, &self.entries);
        let is_listed = |finding: &Finding<'a>| {
            entries.naming(*finding).any(|it| it.excuses(finding) || it.is_revised_by(report))
        };
        let all = report.job.judged().into_iter().flat_map(Finding::all_of);
        let mut findings: Vec<_> = all.filter(|finding| !is_listed(finding)).collect();
        let key = |it: &Finding<'a>| (&it.row.id, it.row.revision, it.item);
        findings.sort_by_key(|finding| (key(finding), Reverse(finding.verdict)));
        findings.dedup_by_key(|finding| key(finding));
        findings
    }

    fn remark(&self, added: usize, removed: &[String], narrowed: Option<usize>) -> String {
        let removed = match removed {
            [] => "0 removed".to_owned(),
            ids => format!("{} removed ({})", ids.len(), some_of(ids, MAX_REMOVED_SHOWN)),
        };
        let narrowed = narrowed.map(|count| format!(", {count} narrowed")).unwrap_or_default();
        format!("Updated {}: {added} added, {removed}{narrowed}.", self.path.display())
    }
}

impl Entry {
    /// Fuzzing leaves the entries of `run` as they are, so that they excuse no more in a run.
    fn is_revised_by(&self, report: &Report) -> bool {
        self.concerns(report) && self.command.is_some() == matches!(report.job, Job::Fuzz(_))
    }
}

impl<'a> Update<'a> {
    fn new(report: &'a Report, entries: &[Entry]) -> Self {
        let is_http = report.server.transport == Transport::Http;
        let other = if is_http { Transport::Stdio } else { Transport::Http };
        let serves_other = entries.iter().any(|entry| {
            entry.transport == Some(other)
                || entry.seen_on.contains(&other)
                || entry.id().split('.').any(|part| part == other.as_str())
        });
        Self {
            report,
            rows: Rows::of(report),
            is_whole_run: is_whole_run(report),
            other,
            serves_other,
        }
    }

    /// Whether runs on the other transport may still need the entry as it is.
    fn is_shared(&self, entry: &Entry) -> bool {
        entry.transport.is_none() && self.serves_other && entry.belongs_to(self.other)
    }

    /// What remains of an entry that this transport no longer needs.
    fn left_to_other(&self, entry: &Entry, mut table: Table) -> Option<Table> {
        table.remove("seen_on");
        table["transport"] = value(self.other.as_str());
        self.is_shared(entry).then_some(table)
    }

    /// Follows a finding that got worse or, if nothing else can need the entry, better.
    fn revise(&self, entry: &'a Entry, table: &mut Table) {
        let worst = self.rows.worst(entry).filter(|it| *it >= Verdict::Warn);
        let Some(worst) = worst.filter(|_| entry.is_revised_by(self.report)) else { return };
        match (entry.verdict, worst) {
            (Excused::Warn, Verdict::Fail) => set(table, "verdict", "fail"),
            (Excused::Fail, Verdict::Warn) if self.is_whole_run && !self.is_shared(entry) => {
                set(table, "verdict", "warn");
            }
            _ => {}
        }
        let own = self.report.server.transport;
        if entry.transport.is_none() && self.is_whole_run && !entry.seen_on.contains(&own) {
            let both = [Transport::Stdio, Transport::Http];
            set(
                table,
                "seen_on",
                names_of(if self.is_shared(entry) { &both } else { std::slice::from_ref(&own) }),
            );
        }
    }

    /// `None` unless the entry is for all items, and the report tells which of them need it.
    fn narrowed(&self, entry: &'a Entry, table: &Table) -> Option<Vec<Table>> {
        let findings = self.rows.findings(entry);
        let can_tell = self.is_whole_run && entry.is_revised_by(self.report);
        if !(can_tell && entry.is_wide() && findings.iter().any(|it| !it.name().is_empty())) {
            return None;
        }
        let mut worst = IndexMap::new();
        for finding in findings {
            let verdict =
                worst.entry(finding.item.cloned().unwrap_or_default()).or_insert(Verdict::Warn);
            *verdict = finding.verdict.max(*verdict);
        }
        let mut tables = Vec::from_iter(self.left_to_other(entry, table.clone()));
        for (item, verdict) in worst {
            let mut narrow = table.clone();
            // The comment above the entry stays above the first.
            if !tables.is_empty() {
                narrow.decor_mut().set_prefix("\n");
            }
            name_item(&mut narrow, &item);
            set(&mut narrow, "verdict", word_for(verdict));
            if entry.transport.is_none() {
                set(&mut narrow, "seen_on", names_of(&[self.report.server.transport]));
            }
            tables.push(narrow);
        }
        Some(tables)
    }
}

/// Keeps the comment that follows the old value.
fn set(table: &mut Table, key: &str, new: impl Into<Value>) {
    let mut new = new.into();
    if let Some(old) = table.get(key).and_then(Item::as_value) {
        *new.decor_mut() = old.decor().clone();
    }
    table[key] = value(new);
}

fn new_entry(Finding { row, item, verdict }: Finding, report: &Report) -> Table {
    let mut table = Table::new();
    table["id"] = value(&row.id);
    item.into_iter().for_each(|item| name_item(&mut table, item));
    table["revision"] = value(row.revision.as_str());
    match report.job {
        Job::Fuzz(_) => table["command"] = value("fuzz"),
        // A recording may not tell its transport, and never makes an entry stale.
        Job::Judge(_) => {}
        _ => table["seen_on"] = value(names_of(&[report.server.transport])),
    }
    table["verdict"] = value(word_for(verdict));
    table["reason"] = value("");
    table
}

fn name_item(table: &mut Table, item: &ItemName) {
    if let Some(kind) = item.kind {
        table["kind"] = value(kind.as_str());
    }
    table["item"] = value(&item.name);
}

fn word_for(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Fail { "fail" } else { "warn" }
}

fn names_of(transports: &[Transport]) -> Array {
    transports.iter().copied().map(Transport::as_str).collect()
}
