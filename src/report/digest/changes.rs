//! Puts the changes that `snapshot` found into words.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::{Digest, Entry, Tone};
use crate::outcome::{Change, Conclusion, Snapshot};
use crate::report::text::{Text, count, some_of};

const NAMES_SHOWN: usize = 10;
const FILES_SHOWN: usize = 3;

impl Digest {
    pub(super) fn add_snapshot(&mut self, snapshot: &Snapshot) {
        self.when_empty = if snapshot.updated { "written" } else { "no change" };
        let files = count(snapshot.files.len(), "file");
        self.add_fact("snapshots", format!("{files} in {}", snapshot.directory));
        self.entries = match snapshot.breaking_only {
            true => grouped(snapshot),
            false => snapshot.changes.iter().map(|it| entry(it, snapshot)).collect(),
        };
        if snapshot.breaking_only && self.entries.iter().any(|entry| entry.is_minor) {
            self.remarks.push(Text::new("-v lists the compatible changes too."));
        }
        if self.conclusion == Conclusion::Failed {
            self.remarks.push(Text::new("To accept these changes, run again with --update."));
        }
    }
}

/// One entry for a change that several files or items share, the breaking ones first.
fn grouped(snapshot: &Snapshot) -> Vec<Entry> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for change in &snapshot.changes {
        let of_item = |item| change.summary.strip_prefix(&format!("The {item}: "));
        let what = change.item.as_ref().and_then(of_item).unwrap_or(&change.summary);
        groups.entry((change.breaking, what)).or_default().push(change);
    }
    groups.sort_by_key(|(breaking, _), _| !breaking);
    let group = |((breaking, what), changes): ((bool, &str), Vec<&Change>)| {
        let items = Vec::from_iter(
            changes.iter().filter_map(|it| it.item.clone()).collect::<IndexSet<_>>(),
        );
        let files =
            Vec::from_iter(changes.iter().map(|it| it.file.clone()).collect::<IndexSet<_>>());
        let first = entry(changes[0], snapshot);
        Entry {
            title: match items.len() {
                0 | 1 => first.title.clone(),
                _ => Text::new(format!("In {}: {what}", some_of(&items, NAMES_SHOWN))),
            },
            tags: Some(Text::new(some_of(&files, FILES_SHOWN))),
            in_full: first.in_full && breaking,
            is_minor: !breaking,
            // A file's diff holds its compatible changes too.
            diff: Vec::new(),
            ..first
        }
    };
    groups.into_iter().map(group).collect()
}

fn entry(change: &Change, snapshot: &Snapshot) -> Entry {
    let (verdict, rule) = match (change.breaking, snapshot.updated) {
        (true, false) => ((Tone::Fail, "BREAKING", "breaking"), "breaking"),
        (false, false) => ((Tone::Warn, "CHANGED", "compatible"), "compatible"),
        (true, true) => ((Tone::Known, "ACCEPTED BREAKING", "accepted"), "breaking"),
        (false, true) => ((Tone::Known, "ACCEPTED", "accepted"), "compatible"),
    };
    let file = Path::new(&change.file);
    let path = Path::new(&snapshot.directory).join(file);
    Entry {
        blocks: snapshot.blocks(change),
        in_full: !snapshot.updated,
        area: Text::new(file.file_stem().unwrap_or_default().to_string_lossy()),
        rule: Text::new(format!("snapshot.{rule}")),
        title: Text::new(&change.summary),
        tags: Some(Text::new(&change.file)),
        diff: Text::lines(change.diff.as_deref().unwrap_or_default()),
        place: Some((Text::new(path.to_string_lossy()), 1)),
        ..Entry::new(verdict)
    }
}
