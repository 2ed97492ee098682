//! The one rule that turns a report into red or green, for the command line and `cargo test`.

use super::{Change, Job, Judged, Probe, Report, Snapshot, Status, Verdict};

/// How a job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Passed,
    Failed,
    /// The server did not start or wants credentials, nothing was judged, or the job was cut short.
    Untestable,
    Interrupted,
}

/// The exit status after a signal, as a shell gives it for Ctrl-C.
pub const INTERRUPTED_STATUS: u8 = 130;

impl Report {
    pub fn status(&self) -> Conclusion {
        if self.interrupted {
            Conclusion::Interrupted
        } else if self.problem.is_some() || !self.job.judged_anything() {
            Conclusion::Untestable
        } else if !self.stale.is_empty() || self.job.failed(self.strict) {
            Conclusion::Failed
        } else if self.cut_short {
            Conclusion::Untestable
        } else {
            Conclusion::Passed
        }
    }

    /// Whether the job came to its end, and so shows both what is broken and what is not.
    pub fn is_complete(&self) -> bool {
        !self.cut_short && matches!(self.status(), Conclusion::Passed | Conclusion::Failed)
    }
}

impl Job {
    fn judged_anything(&self) -> bool {
        match self {
            Self::Run(run) | Self::Judge(run) | Self::Client(run) | Self::Gateway(run) => {
                run.requirements.iter().any(|row| row.verdict >= Verdict::Pass)
            }
            Self::Fuzz(fuzz) => fuzz.inputs > 0 || !fuzz.findings.is_empty(),
            Self::Migrate(migrate) => !migrate.steps.is_empty(),
            Self::Snapshot(snapshot) => !snapshot.files.is_empty() || !snapshot.changes.is_empty(),
            Self::Call(run) => run.call.is_some(),
            Self::Probe(_) => true,
        }
    }

    fn failed(&self, strict: bool) -> bool {
        match self {
            Self::Run(_) | Self::Judge(_) | Self::Client(_) | Self::Gateway(_) | Self::Fuzz(_) => {
                self.judged().iter().any(|row| row.blocks(strict))
            }
            Self::Call(run) => {
                run.call.as_ref().is_some_and(|call| call.error.is_some() || call.result.is_none())
                    || self.judged().iter().any(|row| row.blocks(strict))
            }
            Self::Migrate(migrate) => migrate.steps.iter().any(|step| step.status == Status::Todo),
            Self::Snapshot(snapshot) => snapshot.changes.iter().any(|it| snapshot.blocks(it)),
            Self::Probe(Probe { clients, .. }) => {
                let connected = [clients.legacy, clients.modern, clients.dual];
                if strict { connected.contains(&false) } else { !connected.contains(&true) }
            }
        }
    }
}

impl Judged {
    /// Whether the requirement was broken, excused or not.
    pub fn is_finding(&self) -> bool {
        self.verdict >= Verdict::Warn
    }

    /// Becomes `other`, a row for the same requirement, if that has a graver verdict or impact.
    pub fn keep_graver(&mut self, other: Self) {
        if (other.verdict, other.impact) > (self.verdict, self.impact) {
            *self = other;
        }
    }

    /// Whether this verdict alone fails the job.
    pub fn blocks(&self, strict: bool) -> bool {
        let least = if strict { Verdict::Warn } else { Verdict::Fail };
        (self.verdict >= least && self.known.is_none()) || (strict && self.must_be_tested)
    }
}

impl Snapshot {
    /// Whether `change` alone fails the job.
    pub fn blocks(&self, change: &Change) -> bool {
        !self.updated && (change.breaking || !self.breaking_only)
    }
}

#[cfg(test)]
mod tests {
    use super::Conclusion::*;
    use super::*;
    use crate::outcome::samples::{self, judged, run};
    use crate::outcome::{Clients, Fuzz, Problem};

    fn conclusion(verdicts: &[Verdict], strict: bool) -> Conclusion {
        let rows = verdicts.iter().map(|verdict| judged("a.b", *verdict));
        Report { strict, ..run(rows) }.status()
    }

    #[test]
    fn a_run_fails_on_a_failure_or_a_strict_warning() {
        assert_eq!(conclusion(&[Verdict::Pass, Verdict::Fail], false), Failed);
        assert_eq!(conclusion(&[Verdict::Pass, Verdict::Warn], false), Passed);
        assert_eq!(conclusion(&[Verdict::Pass, Verdict::Warn], true), Failed);
        assert_eq!(conclusion(&[Verdict::Pass, Verdict::Untested], true), Passed);
    }

    #[test]
    fn judging_nothing_is_no_pass() {
        assert_eq!(conclusion(&[Verdict::Skip, Verdict::Untested], false), Untestable);
        assert_eq!(samples::report(Job::Fuzz(Fuzz::default())).status(), Untestable);
        assert_eq!(samples::report(Job::Snapshot(Snapshot::default())).status(), Untestable);
    }

    #[test]
    fn an_interruption_outranks_a_problem_which_outranks_verdicts() {
        let mut report = run([judged("a.b", Verdict::Fail)]);
        report.problem = Some(Problem::default());
        assert_eq!(report.status(), Untestable);
        report.interrupted = true;
        assert_eq!(report.status(), Interrupted);
    }

    #[test]
    fn a_snapshot_fails_on_the_changes_that_count() {
        let conclusion = |breaking, breaking_only, updated| {
            let change =
                Change { file: "a".into(), summary: "b".into(), item: None, breaking, diff: None };
            let changes = vec![change];
            let snapshot = Snapshot { changes, breaking_only, updated, ..Snapshot::default() };
            samples::report(Job::Snapshot(snapshot)).status()
        };
        assert_eq!(conclusion(false, false, false), Failed);
        assert_eq!(conclusion(false, true, false), Passed);
        assert_eq!(conclusion(true, true, false), Failed);
        assert_eq!(conclusion(true, false, true), Passed);
    }

    #[test]
    fn a_probe_needs_some_client_to_connect_and_a_strict_one_all() {
        let conclusion = |legacy, others, strict| {
            let clients = Clients { legacy, modern: others, dual: others };
            let probe = Job::Probe(Probe { clients, ..Probe::default() });
            Report { strict, ..samples::report(probe) }.status()
        };
        assert_eq!(
            (conclusion(true, false, false), conclusion(false, false, false)),
            (Passed, Failed)
        );
        assert_eq!((conclusion(true, true, true), conclusion(true, false, true)), (Passed, Failed));
    }
}
