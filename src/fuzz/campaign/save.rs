//! From confirmed causes to case files and the findings of the report.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::causes::{Cause, Causes, Proof};
use crate::catalog::Catalog;
use crate::files::write_text;
use crate::fuzz::case::CaseFile;
use crate::outcome::{FuzzFinding, Judged, Verdict};
use crate::runner::{Harness, blank_row};

pub fn write(file: &CaseFile, harness: &Harness, out: &Path) {
    let (path, text) = (path_of(file, out), harness.settings.secrets.mask(&file.text));
    if let Err(error) = write_text(&path, &text) {
        harness.remark(format!("{error}\nIt would hold:\n{text}"));
    }
}

fn path_of(file: &CaseFile, out: &Path) -> PathBuf {
    out.join(format!("{}.yaml", file.name))
}

/// Failures come first.
pub fn findings(
    causes: Causes,
    harness: &Harness,
    catalog: &Catalog,
    out: &Path,
) -> Vec<FuzzFinding> {
    let mut proven: Vec<_> =
        causes.0.into_iter().filter_map(|mut cause| Some((cause.proof.take()?, cause))).collect();
    proven.sort_by_key(|(proof, cause)| Reverse((proof.verdict, cause.revision)));
    let mut files = HashSet::new();
    proven.retain(|(proof, _)| files.insert(proof.file.name.clone()));
    let finding = |(proof, cause): (Proof, Cause)| {
        let Proof { file, observation, verdict, context } = proof;
        let case = path_of(&file, out).display().to_string();
        let (suite, target) = (shell_words::quote(&case), &harness.settings.rerun);
        let requirement = &catalog.requirements[&observation.requirement];
        let judged = Judged {
            verdict,
            impact: (verdict == Verdict::Warn).then(|| observation.impact(requirement)),
            reason: Some(observation.detail),
            context: context.map(str::to_owned),
            evidence: observation.evidence.lines,
            cases: vec![file.case.id],
            watched: observation.watched,
            rerun: Some(format!("mcp-conform run --suite {suite} {target}").trim_end().to_owned()),
            ..blank_row(requirement, cause.revision)
        };
        FuzzFinding { judged, case, hits: cause.hits }
    };
    proven.into_iter().map(finding).collect()
}
