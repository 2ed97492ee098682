//! Rewrites a baseline to match a report, keeping what people wrote in it.

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, Value, value};

use super::{Baseline, Entry, Excused, is_complete, is_whole_run, rows_by_id};
use crate::files::UsageError;
use crate::outcome::text::some_of;
use crate::outcome::{Job, Judged, Report, Verdict};

const MAX_REMOVED_SHOWN: usize = 50;

impl Baseline {
    /// The text of the file.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The baseline under which `report` passes, with a remark on what changed; `None` if the
    /// job did not come to an end, since it then shows neither what is broken nor what is fixed.
    pub fn updated(&self, report: &Report) -> Result<Option<(Self, String)>, UsageError> {
        if !is_complete(report) {
            return Ok(None);
        }
        let mut document: DocumentMut = self.source.parse().map_err(|error| {
            UsageError::new(format!("cannot update {}: {error}", self.path.display()))
        })?;
        let listed = document.remove("known").and_then(|item| item.into_array_of_tables().ok());
        let mut tables = ArrayOfTables::new();
        let mut removed = Vec::new();
        let (rows, is_whole_run) = (rows_by_id(report), is_whole_run(report));
        let is_stale = self.stale_test(report);
        for (entry, mut table) in self.entries.iter().zip(listed.unwrap_or_default()) {
            if is_whole_run && is_stale(entry) {
                removed.push(entry.id.get_ref().as_str());
            } else {
                let worst = entry.worst(&rows).filter(|_| entry.is_revised_by(report));
                revise_verdict(entry, &mut table, worst, is_whole_run);
                tables.push(table);
            }
        }
        let added = self.unlisted(report);
        let remark = self.remark(added.len(), &removed);
        tables.extend(added.into_iter().map(|row| new_entry(row, &report.job)));
        document.insert("known", Item::ArrayOfTables(tables));
        Ok(Some((Self::parse(&self.path, document.to_string(), self.ids.clone())?, remark)))
    }

    /// The findings that need a new entry: the worst of each requirement and revision.
    fn unlisted<'a>(&self, report: &'a Report) -> Vec<&'a Judged> {
        let listed = |row: &Judged| {
            self.entries.iter().any(|entry| {
                entry.concerns(report)
                    && (entry.excuses(row) || entry.names(row) && entry.is_revised_by(report))
            })
        };
        let mut rows = report.job.judged();
        rows.retain(|row| row.is_finding() && !listed(row));
        rows.sort_by_key(|row| (&row.id, row.revision, std::cmp::Reverse(row.verdict)));
        rows.dedup_by_key(|row| (row.id.clone(), row.revision));
        rows
    }

    fn remark(&self, added: usize, removed: &[&str]) -> String {
        let removed = match removed {
            [] => "0 removed".to_owned(),
            ids => format!("{} removed ({})", ids.len(), some_of(ids, MAX_REMOVED_SHOWN)),
        };
        format!("Updated {}: {added} added, {removed}.", self.path.display())
    }
}

impl Entry {
    /// Fuzzing leaves the entries of `run` as they are, lest they excuse more in a run.
    fn is_revised_by(&self, report: &Report) -> bool {
        self.concerns(report) && self.command.is_some() == matches!(report.job, Job::Fuzz(_))
    }
}

/// Follows a finding that got worse or, on the word of a whole run, better.
fn revise_verdict(entry: &Entry, table: &mut Table, worst: Option<Verdict>, is_whole_run: bool) {
    let verdict = match (entry.verdict, worst) {
        (Excused::Warn, Some(Verdict::Fail)) => "fail",
        (Excused::Fail, Some(Verdict::Warn)) if is_whole_run => "warn",
        _ => return,
    };
    let mut revised = Value::from(verdict);
    if let Some(old) = table.get("verdict").and_then(Item::as_value) {
        *revised.decor_mut() = old.decor().clone();
    }
    table["verdict"] = value(revised);
}

fn new_entry(row: &Judged, job: &Job) -> Table {
    let mut table = Table::new();
    table["id"] = value(&row.id);
    table["revision"] = value(row.revision.as_str());
    if matches!(job, Job::Fuzz(_)) {
        table["command"] = value("fuzz");
    }
    table["verdict"] = value(if row.verdict == Verdict::Fail { "fail" } else { "warn" });
    table["reason"] = value("");
    table
}
