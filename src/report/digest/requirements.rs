//! Puts runs and fuzzing sessions into words: the jobs that judge requirements.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::items::add_items;
use super::{Digest, Entry, Row, Table, Tone, Turn, noun, sdks};
use crate::outcome::{
    Fuzz, FuzzFinding, Impact, Job, Judged, Level, Party, Report, Run, Stale, Transport, Verdict,
    View,
};
use crate::report::text::{Text, count, join, some_of};

impl Digest {
    pub(super) fn add_run(&mut self, run: &Run, report: &Report) {
        self.entries =
            requirements(&run.requirements, report.strict, Some(report.server.transport));
        self.entries.sort_by_key(|entry| (entry.tone, entry.is_low_impact));
        if matches!(report.job, Job::Judge(_)) {
            self.name_parties(run);
        }
        // The `rerun` command of a low-impact warning has to show it again.
        let mut low = self.entries.iter_mut().filter(|entry| entry.is_low_impact);
        if let (Some(only), None) = (low.next(), low.next()) {
            only.in_full |= run.filtered;
        }
        self.views = who_sees_what(&run.views);
        run.hosts.iter().for_each(|table| self.add_hosts(table));
    }

    /// In a trace, either side may be at fault.
    fn name_parties(&mut self, run: &Run) {
        for entry in &mut self.entries {
            let row = run.requirements.iter().find(|row| row.id == *entry.rule);
            if let Some((row, tags)) = row.zip(entry.tags.take()) {
                let blame = if entry.is_finding() { "broken by the " } else { "" };
                entry.tags = Some(Text::new(format!("{blame}{}, {tags}", row.party.as_str())));
                // Such a note may say that the fault was ours, and meant.
                if entry.is_finding() && row.party == Party::Client {
                    entry.context.append(&mut entry.notes);
                }
            }
        }
        if let Some(era) = run.client.as_ref().and_then(|client| client.era) {
            self.add_fact("client", era.label().to_owned());
        }
    }

    pub(super) fn add_fuzz(&mut self, fuzz: &Fuzz, report: &Report) {
        self.when_empty = "no finding";
        let inputs = format!("{}, of which {} distinct", fuzz.inputs, fuzz.distinct_inputs);
        self.add_fact("seed", fuzz.seed.to_string());
        self.add_fact("inputs", inputs);
        self.entries = fuzz.findings.iter().map(|finding| fuzzed(finding, report)).collect();
        self.entries.sort_by_key(|entry| (entry.tone, entry.is_low_impact));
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

/// The level and impact of the first of `rows`, and the revisions of all.
fn tags(rows: &[&Judged]) -> Option<Text> {
    let first = rows.first()?;
    // A MUST that only warns was not broken in the way that it forbids.
    let level =
        Some(first.level).filter(|level| (*level, first.verdict) != (Level::Must, Verdict::Warn));
    let impact = first.impact.map(|impact| match impact {
        Impact::High => "high impact",
        Impact::Low => "low impact",
    });
    let revisions = join(rows.iter().map(|row| row.revision), " and ");
    Some(Text::new(join(
        level.map(Level::label).into_iter().chain(impact).chain([&*revisions]),
        ", ",
    )))
}

/// One entry for each requirement, however many revisions it has a row in.
/// Given the transport, a finding names the SDKs that share it.
pub fn requirements<'a>(
    rows: impl IntoIterator<Item = &'a Judged>,
    strict: bool,
    transport: Option<Transport>,
) -> Vec<Entry> {
    let mut by_id = IndexMap::<_, Vec<_>>::new();
    for row in rows {
        by_id.entry(&row.id).or_default().push(row);
    }
    by_id.into_values().map(|rows| across_revisions(rows, strict, transport)).collect()
}

/// The verdict on one requirement in one revision.
fn requirement(row: &Judged, strict: bool, transport: Option<Transport>) -> Entry {
    let known =
        row.known.as_deref().map(|why| if why.is_empty() { "no reason given" } else { why });
    let rerun = row.rerun.as_deref().filter(|_| row.is_finding());
    let fix = row.fix.as_deref().filter(|_| row.is_finding());
    let sdk = transport.filter(|_| row.is_finding()).and_then(|it| sdks::note(row, it));
    let fields = [
        ("known", known),
        (sdks::FIELD, sdk.as_deref()),
        ("fix", fix),
        ("spec", row.spec.as_deref()),
        ("rerun", rerun),
    ];
    let mut notes: Vec<_> = row.notes.iter().map(Text::new).collect();
    if row.is_finding() && row.cases.len() > 1 {
        notes.push(Text::new(format!("Seen in {}.", some_of(&row.cases, 5))));
    }
    let (blocks, is_warning) = (row.blocks(strict), verdict(row).0 == Tone::Warn);
    let is_low_impact = is_warning && row.impact == Some(Impact::Low);
    let strictly = (blocks && row.must_be_tested)
        .then_some("This is your own rule, so --strict fails the run if it is not tested.");
    Entry {
        blocks,
        in_full: blocks || (is_warning && !is_low_impact),
        is_low_impact,
        is_unexplained: row.known.as_deref() == Some(""),
        untested_because: row.untested_because.filter(|_| row.verdict == Verdict::Untested),
        area: Text::new(row.id.split('.').next().unwrap_or_default()),
        rule: Text::new(&row.id),
        title: Text::new(&row.id),
        tags: tags(&[row]),
        says: Some(Text::new(&row.says)).filter(|says| !says.is_empty()),
        context: row.context.as_deref().into_iter().chain(strictly).map(Text::new).collect(),
        exchange: row.evidence.iter().map(Turn::from).collect(),
        reason: row.reason.as_ref().map(Text::new),
        fields: fields.into_iter().filter_map(|(name, it)| Some((name, Text::new(it?)))).collect(),
        notes,
        ..Entry::new(verdict(row))
    }
}

/// Its gravest verdict, and a line for each revision that differs.
fn across_revisions(mut rows: Vec<&Judged>, strict: bool, transport: Option<Transport>) -> Entry {
    rows.sort_by_key(|row| {
        let grade = (row.impact, row.untested_because, row.revision);
        (!row.blocks(strict), verdict(row).0, Reverse(grade))
    });
    let gravest = rows[0];
    let mut entry = requirement(gravest, strict, transport);
    let alike = rows.iter().take_while(|row| verdict(row).0 == entry.tone).count();
    entry.tags = tags(&rows[..alike]);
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
    add_items(&mut entry, &rows, strict);
    entry
}

fn fuzzed(finding: &FuzzFinding, report: &Report) -> Entry {
    let mut entry = requirement(&finding.judged, report.strict, Some(report.server.transport));
    add_items(&mut entry, &[&finding.judged], report.strict);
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
