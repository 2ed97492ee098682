//! Snapshots as a test, under the variables by which `cargo insta` steers its own.

use std::env;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{self, Path};

use super::{Server, exiting_on_signal};
use crate::config::Settings;
use crate::jobs::snapshot::{self, Mode};
use crate::outcome::{Conclusion, Job, Snapshot};
use crate::report::terminal;

const HOW_TO_ACCEPT: &str = "From cargo test, `cargo insta review` goes through the changes, and \
                             INSTA_UPDATE=always accepts them all and removes stale files.";

impl Server {
    /// Compares the server's responses with those in `snapshots/`, as `mcp-conform snapshot` does.
    ///
    /// What differs is left in a `.snap.new` file for `cargo insta review`, unless `CI` is set or
    /// `INSTA_UPDATE` is `no`. With `INSTA_UPDATE=always` it is accepted at once.
    ///
    /// From this call on, a signal ends the test program with status 130: see [`Server`].
    ///
    /// ```no_run
    /// # macro_rules! env { ($name:literal) => { "" } }
    /// // In a plain #[test] function.
    /// mcp_conform::Server::command([env!("CARGO_BIN_EXE_my-server")]).assert_snapshots();
    /// ```
    ///
    /// # Panics
    ///
    /// If a response has changed or has no snapshot, or if the server cannot be tested. It runs a
    /// Tokio runtime of its own, so it also panics inside another.
    #[track_caller]
    pub fn assert_snapshots(self) {
        let outcome = Settings::resolve(self.options).and_then(|settings| {
            let mut report = exiting_on_signal(|| snapshot::run(&settings, mode()))?;
            report.mask(&settings.secrets);
            Ok(report)
        });
        let report = match outcome {
            Ok(report) => report,
            Err(error) => panic!("{error}"),
        };
        if let (Job::Snapshot(snapshot), Some(list)) =
            (&report.job, env::var_os("INSTA_SNAPSHOT_REFERENCES_FILE"))
        {
            claim(snapshot, list.as_ref()).expect("cargo insta's list of snapshots can be written");
        }
        let text = terminal::uncoloured(&report);
        match report.status() {
            Conclusion::Passed => print!("{text}"),
            // `cargo insta test` gathers every change before it fails.
            Conclusion::Failed if env::var("INSTA_FORCE_PASS").is_ok_and(|it| it == "1") => {
                print!("{text}")
            }
            Conclusion::Failed => panic!("{text}\n{HOW_TO_ACCEPT}"),
            Conclusion::Untestable | Conclusion::Interrupted => panic!("{text}"),
        }
    }
}

fn mode() -> Mode {
    let in_ci = env::var("CI").is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false"));
    match env::var("INSTA_UPDATE").as_deref() {
        Ok("always" | "force" | "1") => Mode::Update,
        Ok("no") => Mode::Compare,
        Ok("new" | "unseen") => Mode::Propose,
        _ if in_ci => Mode::Compare,
        _ => Mode::Propose,
    }
}

/// Keeps `cargo insta test --unreferenced` from taking our files for leftovers.
fn claim(snapshot: &Snapshot, list: &Path) -> io::Result<()> {
    let directory = path::absolute(&snapshot.directory)?;
    let line = |file| format!("{}\n", directory.join(file).display());
    let lines: String = snapshot.files.iter().map(line).collect();
    OpenOptions::new().append(true).create(true).open(list)?.write_all(lines.as_bytes())
}
