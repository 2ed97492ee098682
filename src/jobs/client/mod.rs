//! `mcp-conform client`: starts a client against the mock, once for each group of scenarios.

mod expectation;
mod launch;
mod plan;
mod played;
mod rows;
mod schedule;
mod script;
#[cfg(feature = "cli")]
mod serve;
mod sign_in;
mod timeline;
mod tools;

use std::cell::Cell;
use std::time::Duration;

pub use self::plan::Plan;
use self::schedule::Schedule;
#[cfg(feature = "cli")]
pub use self::serve::serve;
use crate::config::{Settings, Target};
use crate::outcome::{Job, Report, Run, Transport};
use crate::runner::{Progress, drive};

/// What only this job can be told.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClientOptions {
    /// The longest that the client waits for an answer.
    pub client_timeout: Option<Duration>,
    /// The transport that the file of `{config}` names.
    pub transport: Option<Transport>,
}

pub fn judge_client(
    settings: &Settings,
    options: ClientOptions,
    plan: &Plan,
    progress: Progress,
) -> Report {
    let starts = Cell::new(0);
    let report = drive(&without_sign_in(settings), Job::Client(Run::default()), async |harness| {
        let schedule = Schedule::new(harness, options, plan, progress);
        let results = schedule.run().await;
        starts.set(schedule.finish().await);
        let (server, run) = rows::report(plan, &results?, Some(&rerun_words(settings, options)));
        let target = settings.describe_target();
        harness.server.replace(crate::outcome::Server { target, ..server });
        Ok(Job::Client(run))
    });
    Report { process_starts: starts.get(), ..report }
}

/// The configuration's accounts are for the user's server, which this job never meets.
fn without_sign_in(settings: &Settings) -> Settings {
    let target = Target { launch: settings.target.launch.clone(), ..Target::default() };
    Settings { target, principals: Vec::new(), ..settings.clone() }
}

/// The words of a command line that runs the same client in the same way.
fn rerun_words(settings: &Settings, options: ClientOptions) -> String {
    let timeout = options.client_timeout.map(|limit| {
        let limit = humantime::format_duration(limit).to_string();
        format!("--client-timeout {} ", shell_words::quote(&limit))
    });
    let transport =
        if options.transport == Some(Transport::Http) { "--transport http " } else { "" };
    format!("{}{transport}{}", timeout.unwrap_or_default(), settings.rerun)
}
