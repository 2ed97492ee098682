//! The geometry of the charts, in percent.

use crate::report::digest::{Digest, Entry, Tally, Tone, tally};
use crate::report::text::{Text, join};

/// A stacked bar, or a ring.
pub struct Bar {
    pub segments: Vec<Segment>,
    pub passed: usize,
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

/// All that applies to the server, as one whole.
pub fn ring(digest: &Digest) -> Bar {
    let mut tallies = tally(&digest.entries);
    tallies.retain(|it| it.tone != Tone::Skip);
    bar(&tallies, tallies.iter().map(|it| it.number).sum())
}

/// A bar for each area, on one scale, the largest area first.
pub fn areas(digest: &Digest) -> Vec<(&Text, Bar)> {
    let mut areas: Vec<(_, Vec<&Entry>)> = digest.areas().into_iter().collect();
    areas.sort_by_key(|(_, entries)| std::cmp::Reverse(entries.len()));
    let scale = areas.first().map_or(0, |(_, entries)| entries.len());
    areas.into_iter().map(|(area, entries)| (area, bar(&tally(entries), scale))).collect()
}

fn bar(tallies: &[Tally], scale: usize) -> Bar {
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
        applicable: sum(|tone| tone != Tone::Skip),
        description: join(tallies, ", "),
    }
}
