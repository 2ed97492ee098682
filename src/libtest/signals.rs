//! A job takes over Ctrl-C in order to stop its servers, and Tokio never gives a signal back. So
//! from the first job on, ending the test program is up to us.

use std::sync::{Once, RwLock};
use std::{process, thread};

use crate::files::UsageError;
use crate::outcome::{INTERRUPTED_STATUS, Report, Standing};
use crate::runner::stop_signal;

/// Held for reading by every job that may have servers running.
static JOBS: RwLock<()> = RwLock::new(());

/// Runs `job`. A signal, during it or at any later time, ends the program.
pub fn exiting_on_signal(
    job: impl FnOnce() -> Result<Report, UsageError>,
) -> Result<Report, UsageError> {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| drop(thread::spawn(watch)));
    let running = JOBS.read();
    let report = job()?;
    drop(running);
    if report.status() == Standing::Interrupted {
        exit();
    }
    Ok(report)
}

fn watch() {
    // Where no runtime can start, no job takes the signals either.
    if let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_io().build() {
        runtime.block_on(stop_signal());
        exit();
    }
}

fn exit() -> ! {
    // Jobs on other threads got the signal too, and are still stopping their servers.
    let _idle = JOBS.write();
    process::exit(INTERRUPTED_STATUS.into())
}
