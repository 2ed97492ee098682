//! Several reports as one table: servers against requirements.

use indexmap::IndexMap;

use super::digest::{Digest, Entry, Row, Table, Tone};
use super::text::Text;

/// A column for each report, numbered from 1 since names repeat; the gravest rows first.
pub fn table(digests: &[Digest]) -> Table {
    let mut by_title = IndexMap::<_, Vec<Option<&Entry>>>::new();
    for (column, digest) in digests.iter().enumerate() {
        for entry in &digest.entries {
            let cells = by_title.entry(&entry.title).or_insert_with(|| vec![None; digests.len()]);
            cells[column].get_or_insert(entry);
        }
    }
    by_title.sort_by_cached_key(|title, cells| {
        (cells.iter().flatten().map(|entry| entry.tone).min(), *title)
    });
    let rows = by_title.into_iter().map(|(title, cells)| Row {
        name: title.clone(),
        notable: cells.iter().flatten().any(|entry| entry.is_finding() || entry.in_full),
        cells: cells.iter().map(|cell| cell.map_or(ABSENT, |it| (it.tone, it.label))).collect(),
    });
    let servers = (1..).zip(digests).map(|(number, it)| Text::new(format!("{number} {}", it.name)));
    Table {
        columns: [Text::new("requirement")].into_iter().chain(servers).collect(),
        rows: rows.collect(),
    }
}

const ABSENT: (Tone, &str) = (Tone::Skip, "-");
