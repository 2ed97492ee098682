//! `mcp-conform judge`: verdicts on saved traffic.

mod clients;
mod excerpt;
mod har;
mod inputs;
mod log;
mod observed;
mod replay;
mod verdicts;

use std::path::PathBuf;
use std::time::Instant;

use self::inputs::Inputs;
pub use self::replay::Replay;
use crate::catalog::Catalog;
use crate::files::UsageError;
use crate::judge::concerns_transport;
use crate::outcome::text::join;
use crate::outcome::{Conclusion, Job, Problem, Report, UntestedBecause};

pub fn judge(paths: &[PathBuf], catalog: &Catalog) -> Result<Report, UsageError> {
    let started = Instant::now();
    let Inputs { replay, remarks, secrets, knows_transport } = Inputs::read(paths)?;
    let (server, mut run) = replay.verdicts.report(catalog);
    for row in
        run.requirements.iter_mut().filter(|it| !knows_transport && concerns_transport(&it.id))
    {
        let reason = "A log does not show how its messages travelled.";
        *row = row.clone().untested(UntestedBecause::FeatureUnused, reason);
    }
    let conversation = Some(replay.excerpt.finish(&mut run.requirements, knows_transport));
    let duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    let mut report =
        Report { remarks, duration_ms, conversation, ..Report::new(server, Job::Judge(run)) };
    if report.server.target.is_empty() {
        report.server.target = join(paths.iter().map(|path| path.display()), " ");
    }
    if report.status() == Conclusion::Untestable {
        report.problem = Some(Problem::new("There is no MCP traffic that could be judged."));
    }
    secrets.iter().for_each(|secrets| report.mask(secrets));
    Ok(report)
}
