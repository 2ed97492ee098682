//! Which SDKs do the same with nothing added. We never guess which SDK the user's server has.

use indexmap::IndexSet;
use wildmatch::WildMatch;

use crate::outcome::{Judged, Transport};
use crate::report::text::join;

/// The label of the note among the fields of an entry.
pub const FIELD: &str = "sdk";

/// The findings on the lab's bare servers, which the interop tests write and keep true. The columns
/// are the launcher, SDK, transport, revision, requirement, and a glob of the reason.
const FINDINGS: &str = include_str!("sdks.tsv");

/// Such as "A bare server on TypeScript SDK 2.6.0 does this too."
pub fn note(row: &Judged, transport: Transport) -> Option<String> {
    // The same requirement, broken in another way, has another cause.
    let seen = [transport.as_str(), row.revision.as_str(), &row.id];
    let reason = row.reason.as_deref()?;
    let sdks: IndexSet<_> = FINDINGS
        .lines()
        .filter_map(|line| {
            let (finding, pattern) = line.rsplit_once('\t')?;
            let mut columns = finding.split('\t').skip(1);
            columns.next().filter(|_| columns.eq(seen) && WildMatch::new(pattern).matches(reason))
        })
        .collect();
    match Vec::from_iter(sdks).as_slice() {
        [] => None,
        [sdk] => Some(format!("A bare server on {sdk} does this too.")),
        [first @ .., last] => {
            Some(format!("Bare servers on {} and {last} do this too.", join(first, ", ")))
        }
    }
}
