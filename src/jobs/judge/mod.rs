//! `mcp-conform judge`: verdicts on saved traffic.

mod clients;
mod replay;
mod verdicts;

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::time::Instant;

use self::replay::Replay;
use crate::catalog::Catalog;
use crate::files::UsageError;
use crate::outcome::{Job, Report};
use crate::trace::file::read_entries;

pub fn judge(paths: &[PathBuf], catalog: &Catalog) -> Result<Report, UsageError> {
    let (started, mut replay, mut remarks) = (Instant::now(), Replay::default(), Vec::new());
    for path in paths {
        let name = path.display();
        let file = File::open(path).map_err(Into::into);
        let cut_off = file
            .and_then(|file| {
                read_entries(BufReader::with_capacity(1 << 16, file), |it| replay.take(it))
            })
            .map_err(|cause| UsageError::new(format!("cannot read {name}: {cause}")))?;
        remarks.extend(
            cut_off.map(|line| {
                format!("Line {line}, the last of {name}, is cut off, and was left out.")
            }),
        );
        replay.end_file();
    }
    let (server, run) = replay.verdicts.report(catalog);
    let duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    Ok(Report { remarks, duration_ms, ..Report::new(server, Job::Judge(run)) })
}
