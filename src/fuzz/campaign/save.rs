//! From confirmed causes to case files and the findings of the report.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::causes::{Cause, Causes, Proof};
use crate::catalog::Catalog;
use crate::outcome::{FuzzFinding, Judged, Verdict};
use crate::runner::{Harness, blank_row};

/// Failures come first. A warning is left out if its requirement already has a finding of its kind.
pub fn findings(
    causes: Causes,
    harness: &Harness,
    catalog: &Catalog,
    out: &Path,
) -> Vec<FuzzFinding> {
    let mut proven: Vec<_> =
        causes.0.into_iter().filter_map(|mut cause| Some((cause.proof.take()?, cause))).collect();
    proven.sort_by_key(|(proof, cause)| Reverse((proof.verdict, cause.revision)));
    let (mut requirements, mut files) = (HashSet::new(), HashSet::new());
    proven.retain(|(proof, cause)| {
        let is_first = requirements.insert((cause.revision, proof.observation.requirement.clone()));
        (is_first || proof.verdict == Verdict::Fail || cause.symptom.is_costly())
            && files.insert(proof.file.name.clone())
    });
    proven.into_iter().map(|(proof, cause)| save(proof, &cause, harness, catalog, out)).collect()
}

fn save(
    proof: Proof,
    cause: &Cause,
    harness: &Harness,
    catalog: &Catalog,
    out: &Path,
) -> FuzzFinding {
    let Proof { file, observation, verdict, context } = proof;
    let settings = &harness.settings;
    let path = out.join(format!("{}.yaml", file.name));
    let case = path.display().to_string();
    let text = settings.secrets.mask(&file.text);
    if let Err(cause) = fs::create_dir_all(out).and_then(|()| fs::write(&path, &*text)) {
        harness.remark(format!("{case} could not be written ({cause}). It would hold:\n{text}"));
    }
    let rerun = format!("mcp-conform run --suite {} {}", shell_words::quote(&case), settings.rerun);
    let judged = Judged {
        verdict,
        reason: Some(observation.detail),
        context: context.map(str::to_owned),
        evidence: observation.evidence.lines,
        cases: vec![file.case.id],
        watched: observation.watched,
        rerun: Some(rerun.trim_end().to_owned()),
        ..blank_row(&catalog.requirements[&observation.requirement], cause.revision)
    };
    FuzzFinding { judged, case, hits: cause.hits }
}
