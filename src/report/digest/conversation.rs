//! Puts the traffic that `judge` read into words.

use std::fmt::Write;
use std::time::{Duration, UNIX_EPOCH};

use humantime::format_rfc3339_millis;

use super::{Digest, Entry, Turn, requirements};
use crate::outcome::{Conversation, Judged, Report, Run, ShownEvent};
use crate::report::text::{Text, count, join};

/// One event of a conversation.
pub struct Moment {
    /// Says how many events before it are left out, if any are.
    pub gap: Option<String>,
    /// The day, or the file, if it is not that of the event before.
    pub heading: Option<Text>,
    /// Its time, its connection and its place.
    pub about: Text,
    pub turns: Vec<Turn>,
    pub findings: Vec<Entry>,
    pub number: u64,
}

#[derive(Default)]
pub struct Timeline {
    pub moments: Vec<Moment>,
    /// Says how many events after the last are left out, if any are.
    pub gap: Option<String>,
}

impl Digest {
    /// Follows `add_run`.
    pub(super) fn add_conversation(&mut self, run: &Run, report: &Report) {
        let Some(Conversation { total, events, .. }) = &report.conversation else { return };
        let has_several = events.iter().any(|event| event.connection > 1);
        let (mut moments, mut last, mut last_heading) = (Vec::new(), 0, Text::default());
        for event in events {
            let (day, clock) = time(event).unzip();
            let heading = join([event.file.clone()].into_iter().chain(day), ", ");
            let heading = Some(Text::new(heading)).filter(|it| *it != last_heading);
            last_heading = heading.clone().unwrap_or(last_heading);
            let connection = has_several.then(|| format!("connection {}", event.connection));
            let about = [clock, connection, Some(event.place())];
            let is_here = |row: &&Judged| {
                event.findings.iter().any(|it| it.id == row.id && it.revision == row.revision)
            };
            moments.push(Moment {
                gap: gap(event.number.saturating_sub(last).saturating_sub(1)),
                heading,
                about: Text::new(join(about.into_iter().flatten(), " · ")),
                turns: event.lines.iter().map(Turn::from).collect(),
                findings: requirements(run.requirements.iter().filter(is_here), false, None),
                number: event.number,
            });
            last = event.number;
        }
        for entry in &mut self.entries {
            let shows_it = |moment: &Moment| {
                moment
                    .findings
                    .iter()
                    .any(|it| it.rule == entry.rule && it.context == entry.context)
            };
            if let Some(event) = moments.iter().position(shows_it).map(|at| &events[at]) {
                entry.place = Some((Text::new(&event.file), event.line));
                entry.event = Some(event.number);
            }
        }
        self.timeline = Timeline { moments, gap: gap(total.saturating_sub(last)) };
    }
}

/// The day and the time of day, in UTC.
fn time(event: &ShownEvent) -> Option<(String, String)> {
    let since_1970 = Duration::from_micros((event.time? * 1e6).round() as u64);
    let mut text = String::new();
    write!(text, "{}", format_rfc3339_millis(UNIX_EPOCH.checked_add(since_1970)?)).ok()?;
    let (day, clock) = text.trim_end_matches('Z').split_once('T')?;
    Some((format!("{day}, UTC"), clock.to_owned()))
}

fn gap(events: u64) -> Option<String> {
    (events > 0).then(|| format!("{} left out", count(events, "event")))
}
