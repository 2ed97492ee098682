//! The geometry of the charts, in percent.

use std::cmp::Reverse;

use crate::report::digest::{Counts, Digest, Tone, tally};
use crate::report::text::{Text, join};

/// A stacked bar, or a ring.
pub struct Bar {
    pub segments: Vec<Segment>,
    pub passed: usize,
    pub untested: usize,
    /// How many apply to this server.
    pub applicable: usize,
    /// The same in words, for a screen reader.
    pub description: String,
}

pub struct Segment {
    pub tone: Tone,
    pub start: f32,
    pub length: f32,
}

/// All that applies to the server, tested or not, as one whole.
pub fn ring(digest: &Digest) -> Bar {
    let mut tallies = tally(&digest.entries);
    tallies.retain(|it| it.tone != Tone::Skip);
    bar(&tallies)
}

/// A bar for each area: first those with findings, then those where most applies.
pub fn areas(digest: &Digest) -> Vec<(&Text, Bar)> {
    let areas = digest.areas().into_iter();
    let mut areas: Vec<_> = areas.map(|(area, entries)| (area, bar(&tally(entries)))).collect();
    areas.sort_by_key(|(_, bar)| (bar.segments.first().map(|it| it.tone), Reverse(bar.applicable)));
    areas
}

fn bar(tallies: &[Counts]) -> Bar {
    let scale: usize = tallies.iter().map(|it| it.number).sum();
    let mut end = 0.0;
    let segments = tallies.iter().map(|it| {
        let (start, length) = (end, 100.0 * it.number as f32 / scale as f32);
        end += length;
        Segment { tone: it.tone, start, length }
    });
    let sum = |counts: fn(Tone) -> bool| {
        tallies.iter().filter(|it| counts(it.tone)).map(|it| it.number).sum()
    };
    Bar {
        segments: segments.collect(),
        passed: sum(|tone| tone == Tone::Pass),
        untested: sum(|tone| tone == Tone::Untested),
        applicable: sum(|tone| tone != Tone::Skip),
        description: join(tallies, ", "),
    }
}
