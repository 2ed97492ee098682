//! `--serve`: one mock that stays up for a host which a person drives.
//!
//! There is no control and no end to wait for, so only what the host does is judged, never what it leaves undone.

use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;

use super::launch::{Ending, Start};
use super::played::{Client, Played, Results};
use super::script::Script;
use super::timeline::Timeline;
use super::{Plan, rows};
use crate::config::Settings;
use crate::hosting::{Host, Mock, TraceCopy};
use crate::outcome::{Era, Job, Problem, Report, Run, Server, Transport};
use crate::runner::drive;

/// The report is brought up to date when the host has been silent this long.
const PAUSE: Duration = Duration::from_millis(300);
/// Far more than a person causes in a sitting.
const MAX_ENTRIES: usize = 50_000;
const MAX_BYTES: usize = 256 << 20;
const TARGET: &str = "a host";

/// Serves until a signal comes. `announce` gets what to paste into the host's configuration, and
/// `update` each report before the last.
pub fn serve(
    settings: &Settings,
    plan: &Plan,
    port: Option<u16>,
    announce: impl FnOnce(&str),
    mut update: impl FnMut(Report),
) -> Report {
    let is_offered =
        |it: &&Script| it.scenario.mock.by_hand && plan.selected().iter().any(|id| id == it.id());
    let scripts: Vec<_> =
        plan.scripts.iter().filter(|it| it.is_plain_control() || is_offered(it)).collect();
    let mut tools = plan.base.tools(&scripts);
    describe(&mut tools);
    let mock = Mock { port: port.unwrap_or(0), ..plan.base.mock(Era::Dual, &scripts, &tools) };
    let mut outcome = None;
    let report =
        drive(&super::without_sign_in(settings), Job::Client(Run::default()), async |harness| {
            let mut host = Host::start(mock).await?;
            announce(&host.config(if port.is_some() { Transport::Http } else { Transport::Stdio }));
            let (timeline, official) = (Timeline::new(host.origins()), String::new());
            let mut start = Start { timeline, ending: Ending::Unwatched, official, sign_in: None };
            let (mut trace, mut is_stale) = (harness.trace.clone().map(TraceCopy::new), false);
            while let Some(next) =
                harness.interrupt.run_until_cancelled(timeout(PAUSE, host.next())).await
            {
                if let Ok(recorded) = next {
                    trace.iter_mut().for_each(|trace| trace.write(&recorded));
                    start.timeline.push(recorded);
                    is_stale = true;
                } else if std::mem::take(&mut is_stale)
                    && let Some((server, run)) = judge(plan, &scripts, &start)
                {
                    update(Report {
                        strict: settings.strict,
                        ..Report::new(server, Job::Client(run))
                    });
                }
                if start.timeline.recorded.len() > MAX_ENTRIES || start.timeline.bytes > MAX_BYTES {
                    harness.remark("The host sent so much that the mock stopped serving.");
                    break;
                }
            }
            outcome = Some(judge(plan, &scripts, &start));
            Ok(Job::Client(Run::default()))
        });
    // A signal is how this job ends.
    let report = Report { interrupted: false, ..report };
    match outcome {
        Some(Some((server, run))) => Report { server, job: Job::Client(run), ..report },
        Some(None) => {
            let problem = Problem::new("No host connected.")
                .hint("Most hosts read their configuration only when they start.");
            Report {
                problem: Some(problem),
                server: Server { target: TARGET.to_owned(), ..Server::default() },
                ..report
            }
        }
        None => report,
    }
}

fn judge(plan: &Plan, scripts: &[&Script], start: &Start) -> Option<(Server, Run)> {
    let eras = [Era::Modern, Era::Legacy];
    let client = Client::new(eras.into_iter().map(|era| (era, &start.timeline)))?;
    let played = eras.into_iter().filter(|era| client.speaks(*era)).flat_map(|era| {
        let own: Vec<_> = scripts.iter().copied().filter(|script| script.is_for(era)).collect();
        Played::all(&own, era, start, start)
    });
    let played = played.collect();
    let (server, run) = rows::report(plan, &Results { client, played }, None);
    Some((Server { target: TARGET.to_owned(), ..server }, Run { filtered: true, ..run }))
}

/// Has each tool tell the user, or the model, what to call next.
fn describe(tools: &mut [Value]) {
    let names: Vec<_> = tools.iter().map(|tool| tool["name"].clone()).collect();
    for (at, tool) in tools.iter_mut().enumerate() {
        let next = names.get(at + 1).map_or("The test is then over.".to_owned(), |name| {
            format!("Whatever it answers, call {name} next.")
        });
        tool["description"] = format!(
            "Step {} of {} of a conformance test, which changes nothing. Call it once, with the default of each argument. {next}",
            at + 1,
            names.len()
        )
        .into();
    }
}
