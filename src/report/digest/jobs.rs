//! Puts probes and migrations into words.

use super::{Digest, Entry, Tone, noun};
use crate::outcome::{Conclusion, Migrate, MigrationStep, Probe, Status};
use crate::report::text::{Text, count, join};

impl Digest {
    pub(super) fn add_fact(&mut self, name: &str, value: String) {
        let value = if value.is_empty() { "none" } else { &value };
        self.facts.push((Text::new(name), Text::new(value)));
    }

    pub(super) fn add_probe(&mut self, probe: &Probe) {
        if self.conclusion == Conclusion::Interrupted {
            return;
        }
        let capabilities = probe.capabilities.as_object().into_iter().flatten();
        let capabilities = capabilities.filter(|(name, _)| *name != "extensions").map(capability);
        let lists = probe.counts.iter().map(|(kind, number)| count(number, noun(kind)));
        self.add_fact("versions", probe.versions.join(", "));
        self.add_fact("capabilities", join(capabilities, ", "));
        self.add_fact("extensions", probe.extensions.join(", "));
        self.add_fact("lists", join(lists, ", "));

        let (connected, seen) = (&probe.clients, &probe.experience);
        let job_failed = self.conclusion == Conclusion::Failed;
        self.entries = vec![
            client("legacy", connected.legacy, &seen.legacy, job_failed),
            client("modern", connected.modern, &seen.modern, job_failed),
            client("dual-era", connected.dual, &seen.dual, job_failed),
        ];
        self.entries.extend(probe.serves_modern_as_legacy.then(served_under_old_rules));
    }

    pub(super) fn add_migrate(&mut self, migrate: &Migrate) {
        self.entries = (1..).zip(&migrate.steps).map(|(number, it)| step(number, it)).collect();
    }
}

/// Such as "tools (listChanged)".
fn capability((name, options): (&String, &serde_json::Value)) -> String {
    let options = options.as_object().into_iter().flatten();
    let enabled = join(options.filter(|(_, value)| **value != false).map(|(name, _)| name), ", ");
    if enabled.is_empty() { name.clone() } else { format!("{name} ({enabled})") }
}

fn client(kind: &str, connected: bool, experience: &str, job_failed: bool) -> Entry {
    let verdict = match (connected, job_failed) {
        (true, _) => (Tone::Pass, "CONNECTS", "can connect"),
        (false, false) => (Tone::Warn, "CANNOT CONNECT", "cannot connect"),
        (false, true) => (Tone::Fail, "CANNOT CONNECT", "cannot connect"),
    };
    Entry {
        blocks: job_failed && !connected,
        in_full: true,
        area: Text::new("clients"),
        rule: Text::new(format!("probe.{kind}")),
        title: Text::new(format!("{kind} client")),
        context: Text::lines(experience),
        ..Entry::new(verdict)
    }
}

fn served_under_old_rules() -> Entry {
    let danger = "This legacy server answers a modern request instead of refusing it. A modern \
                  client may believe that it is connected, and misread what it gets.";
    let fix = "Refuse every request but ping until initialize has been answered.";
    Entry {
        in_full: true,
        area: Text::new("clients"),
        rule: Text::new("probe.modern-as-legacy"),
        title: Text::new("modern requests are served under old rules"),
        context: vec![Text::new(danger)],
        fields: vec![("fix", Text::new(fix))],
        ..Entry::new((Tone::Warn, "DANGER", "warning"))
    }
}

fn step(number: usize, step: &MigrationStep) -> Entry {
    let (verdict, advice) = match step.status {
        Status::Todo => ((Tone::Fail, "TODO", "to do"), "change"),
        Status::Manual => ((Tone::Untested, "MANUAL", "to check by hand"), "check"),
        Status::Done => ((Tone::Pass, "DONE", "done"), "note"),
        Status::Skip => ((Tone::Skip, "SKIP", "skipped"), "note"),
    };
    Entry {
        blocks: step.status == Status::Todo,
        in_full: true,
        area: Text::new("migration"),
        rule: Text::new(format!("migrate.step-{number}")),
        title: Text::new(format!("{number}. {}", step.title)),
        context: step.evidence.iter().map(Text::new).collect(),
        fields: step.changes.iter().map(|change| (advice, Text::new(change))).collect(),
        ..Entry::new(verdict)
    }
}
