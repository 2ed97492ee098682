//! Puts runs and fuzzing sessions into words: the jobs that judge requirements.

use indexmap::IndexMap;

use super::{Digest, Entry, Row, Table, Tone, Turn, noun};
use crate::outcome::{Fuzz, FuzzFinding, Judged, Level, Run, Stale, Verdict, View};
use crate::report::text::{Text, count, join, some_of};

impl Digest {
    pub(super) fn add_run(&mut self, run: &Run, strict: bool) {
        self.command = "run";
        self.entries = requirements(&run.requirements, strict);
        self.entries.sort_by_key(|entry| entry.tone);
        self.views = who_sees_what(&run.views);
    }

    pub(super) fn add_fuzz(&mut self, fuzz: &Fuzz, strict: bool) {
        self.command = "fuzz";
        self.when_empty = "no finding";
        let inputs = format!("{}, of which {} distinct", fuzz.inputs, fuzz.distinct_inputs);
        self.add_fact("seed", fuzz.seed.to_string());
        self.add_fact("inputs", inputs);
        self.entries = fuzz.findings.iter().map(|finding| fuzzed(finding, strict)).collect();
        self.entries.sort_by_key(|entry| entry.tone);
    }

    pub(super) fn add_stale(&mut self, stale: &[Stale]) {
        let entries = stale.iter().map(|stale| Entry {
            blocks: true,
            in_full: true,
            area: Text::new("baseline"),
            rule: Text::new("baseline.stale"),
            title: Text::new(&stale.id),
            tags: Some(Text::new(format!("{}:{}", stale.file, stale.line))),
            reason: Some(Text::new(&stale.reason)),
            fields: vec![(
                "fix",
                Text::new("Correct or remove the entry, or run --update-baseline."),
            )],
            place: Some((Text::new(&stale.file), stale.line)),
            ..Entry::new((Tone::Fail, "STALE", "stale"))
        });
        let after_failures = self.entries.partition_point(|entry| entry.tone == Tone::Fail);
        self.entries.splice(after_failures..after_failures, entries);
    }
}

fn verdict(row: &Judged) -> (Tone, &'static str, &'static str) {
    match row.verdict {
        Verdict::Fail | Verdict::Warn if row.known.is_some() => (Tone::Known, "KNOWN", "known"),
        Verdict::Fail => (Tone::Fail, "FAIL", "failed"),
        Verdict::Warn => (Tone::Warn, "WARN", "warned"),
        Verdict::Pass => (Tone::Pass, "PASS", "passed"),
        Verdict::Untested => (Tone::Untested, "UNTESTED", "untested"),
        Verdict::Skip => (Tone::Skip, "SKIP", "skipped"),
    }
}

fn tags(level: Level, rows: &[&Judged]) -> Option<Text> {
    let level = level.label();
    Some(Text::new(format!("{level}, {}", join(rows.iter().map(|row| row.revision), " and "))))
}

/// One entry for each requirement, however many revisions it has a row in.
pub fn requirements<'a>(rows: impl IntoIterator<Item = &'a Judged>, strict: bool) -> Vec<Entry> {
    let mut by_id = IndexMap::<_, Vec<_>>::new();
    for row in rows {
        by_id.entry(&row.id).or_default().push(row);
    }
    by_id.into_values().map(|rows| across_revisions(rows, strict)).collect()
}

/// The verdict on one requirement in one revision.
fn requirement(row: &Judged, strict: bool) -> Entry {
    let known =
        row.known.as_deref().map(|why| if why.is_empty() { "no reason given" } else { why });
    let rerun = row.rerun.as_deref().filter(|_| row.is_finding());
    let fix = row.fix.as_deref().filter(|_| row.is_finding());
    let fields = [("known", known), ("fix", fix), ("spec", row.spec.as_deref()), ("rerun", rerun)];
    let mut notes: Vec<_> = row.notes.iter().map(Text::new).collect();
    if row.is_finding() && row.cases.len() > 1 {
        notes.push(Text::new(format!("Seen in {}.", some_of(&row.cases, 5))));
    }
    Entry {
        blocks: row.blocks(strict),
        in_full: row.blocks(strict),
        area: Text::new(row.id.split('.').next().unwrap_or_default()),
        rule: Text::new(&row.id),
        title: Text::new(&row.id),
        tags: tags(row.level, &[row]),
        says: Some(Text::new(&row.says)).filter(|says| !says.is_empty()),
        context: row.context.iter().map(Text::new).collect(),
        exchange: row.evidence.iter().map(Turn::from).collect(),
        reason: row.reason.as_ref().map(Text::new),
        fields: fields.into_iter().filter_map(|(name, it)| Some((name, Text::new(it?)))).collect(),
        notes,
        ..Entry::new(verdict(row))
    }
}

/// Its gravest verdict, and a line for each revision that differs.
fn across_revisions(mut rows: Vec<&Judged>, strict: bool) -> Entry {
    rows.sort_by_key(|row| (verdict(row).0, std::cmp::Reverse(row.revision)));
    let gravest = rows[0];
    let mut entry = requirement(gravest, strict);
    let alike = rows.partition_point(|row| verdict(row).0 == entry.tone);
    entry.tags = tags(gravest.level, &rows[..alike]);
    for (index, row) in rows.iter().enumerate().skip(1) {
        if index >= alike || row.reason != gravest.reason {
            let outcome = format!("{} in {}", verdict(row).2, row.revision);
            let line = Text::new(join([&outcome].into_iter().chain(&row.reason), ": "));
            if row.is_finding() {
                entry.fields.insert(0, ("also", line));
            } else {
                entry.notes.push(line);
            }
        }
        let unheard = row.notes.iter().filter(|note| !gravest.notes.contains(note));
        entry.notes.extend(unheard.map(|note| Text::new(format!("{}: {note}", row.revision))));
    }
    entry
}

fn fuzzed(finding: &FuzzFinding, strict: bool) -> Entry {
    let mut entry = requirement(&finding.judged, strict);
    let hits = count(finding.hits, "input");
    entry.tags = entry.tags.map(|tags| Text::new(format!("{tags}, {hits}")));
    let before_rerun = entry.fields.iter().take_while(|(name, _)| *name != "rerun").count();
    entry.fields.insert(before_rerun, ("case", Text::new(&finding.case)));
    entry.place = Some((Text::new(&finding.case), 1));
    entry
}

fn who_sees_what(views: &[View]) -> Option<Table> {
    let principals: Vec<_> = views.first()?.seen_by.keys().collect();
    let row = |view: &View| {
        let cell = |principal: &&String| {
            let seen = view.seen_by.get(*principal).is_some_and(|seen| *seen);
            match (seen, view.hidden_from.contains(principal)) {
                (true, true) => (Tone::Fail, "LEAKED"),
                (true, false) => (Tone::Pass, "sees"),
                (false, true) => (Tone::Skip, "hidden"),
                (false, false) => (Tone::Skip, "-"),
            }
        };
        let cells: Vec<_> = principals.iter().map(cell).collect();
        let kind = noun(&view.kind);
        let notable = cells.iter().any(|(tone, _)| *tone != Tone::Pass);
        Row { name: Text::new(format!("{kind} {}", view.name)), cells, notable }
    };
    let mut rows: Vec<_> = views.iter().map(row).collect();
    rows.sort_by_key(|row| (row.cells.iter().all(|(tone, _)| *tone != Tone::Fail), !row.notable));
    let columns = [Text::new("item")].into_iter().chain(principals.iter().map(Text::new));
    Some(Table { columns: columns.collect(), rows })
}
