//! Small reports for unit tests.

use super::{Job, Judged, Level, Report, Run, Server, Verdict};
use crate::protocol::Revision;

pub fn report(job: Job) -> Report {
    Report::new(Server { target: "node server.mjs".into(), ..Server::default() }, job)
}

pub fn run(requirements: impl IntoIterator<Item = Judged>) -> Report {
    report(Job::Run(Run { requirements: requirements.into_iter().collect(), ..Run::default() }))
}

pub fn judged(id: &str, verdict: Verdict) -> Judged {
    Judged {
        verdict,
        says: "The obligation.".into(),
        reason: (verdict != Verdict::Pass).then(|| "the reason".into()),
        ..Judged::new(id, Level::Must, Revision::MODERN)
    }
}
