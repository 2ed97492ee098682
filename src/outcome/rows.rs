//! Makes the rows of a report, for every job that judges.

use super::{CaseResult, Judged, Level, Party, UntestedBecause, Verdict};
use crate::protocol::Revision;

impl Judged {
    /// An untested row on a server, which says nothing yet.
    pub fn new(id: &str, level: Level, revision: Revision) -> Self {
        Self {
            id: id.to_owned(),
            party: Party::Server,
            revision,
            level,
            verdict: Verdict::Untested,
            impact: None,
            untested_because: None,
            says: String::new(),
            reason: None,
            context: None,
            evidence: Vec::new(),
            notes: Vec::new(),
            cases: Vec::new(),
            watched: false,
            fix: None,
            spec: None,
            rerun: None,
            known: None,
            must_be_tested: false,
            items: Vec::new(),
            item_findings: Vec::new(),
            untried: None,
        }
    }

    pub fn skipped(self, reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Skip, reason: Some(reason.into()), ..self }
    }

    pub fn untested(self, why: UntestedBecause, reason: impl Into<String>) -> Self {
        let (untested_because, reason) = (Some(why), Some(reason.into()));
        Self { verdict: Verdict::Untested, untested_because, reason, ..self }
    }
}

impl CaseResult {
    /// Only a case that was skipped or untested keeps its `reason`.
    pub fn new(id: &str, verdict: Verdict, reason: &str) -> Self {
        let reason = (verdict < Verdict::Pass).then(|| reason.to_owned());
        Self { id: id.to_owned(), verdict, reason }
    }
}
