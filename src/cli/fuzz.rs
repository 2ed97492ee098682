//! `mcp-conform fuzz`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Exit;
use super::options::{self, Group, LimitArgs, PermissionArgs, RevisionArgs, TargetArgs};
use super::output::FindingArgs;
use super::progress::with_bar;
use super::write::say;
use crate::config::{Options, parse_duration};
use crate::files::{UsageError, check_folder};
use crate::jobs::fuzz::{self, Length};
use crate::runner::{Plan, Progress};

const DEFAULT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    campaign: CampaignArgs,
    #[command(flatten)]
    revisions: RevisionArgs,
    #[command(flatten)]
    permissions: PermissionArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    findings: FindingArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Campaign")]
struct CampaignArgs {
    /// The random seed; the same seed and --runs send the same inputs [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Send this many inputs
    #[arg(long, value_name = "N", conflicts_with = "time")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// Send inputs for this long [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time: Option<Duration>,
    /// Save a case for each finding in this folder
    #[arg(long, value_name = "DIR", default_value = "mcp-conform-findings")]
    out: PathBuf,
    /// Allow fuzzing a server that is not on this machine
    #[arg(long, help_heading = "Permissions")]
    allow_remote: bool,
    /// Report only the requirements whose id matches; repeatable
    #[arg(long, value_name = "GLOB", help_heading = "Selection")]
    only: Vec<String>,
    /// Leave out the requirements whose id matches; repeatable
    #[arg(long, value_name = "GLOB", help_heading = "Selection")]
    skip: Vec<String>,
}

impl Group for CampaignArgs {
    fn fill(&self, options: &mut Options) {
        options.only.clone_from(&self.only);
        options.skip.clone_from(&self.skip);
    }
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let settings = options::settings(&[
            &self.target,
            &self.campaign,
            &self.revisions,
            &self.permissions,
            &self.limits,
            &self.findings.verdicts,
        ])?;
        let CampaignArgs { seed, runs, time, out, allow_remote, .. } = self.campaign;
        if !allow_remote && !settings.target.is_local() {
            let message = format!("{} is not on loopback", settings.describe_target());
            return Err(UsageError::new(message)
                .hint("fuzzing may bring a server down; if it is yours, add --allow-remote"));
        }
        check_folder(&out)?;
        let plan = Plan::new(&settings.selection)?;
        let output = self.findings.prepare(settings.baseline.as_deref(), &plan.catalog)?;
        // Small enough for every reader of the JSON report to keep it exactly.
        let seed = seed.unwrap_or_else(|| fastrand::u32(..).into());
        let length = runs.map_or(Length::Time(time.unwrap_or(DEFAULT_TIME)), Length::Inputs);
        // Said at once, in case the campaign never gets to its report.
        say(format!("Fuzzing with seed {seed}."));
        let report = with_bar(|bar| {
            let began = Instant::now();
            let progress =
                |inputs, found, doing: &str| show(bar, length, began, inputs, found, doing);
            fuzz::fuzz(&settings, &plan, &fuzz::Options { seed, length, out }, &progress)
        });
        output.finish(report, &settings)
    }
}

fn show(bar: Progress, length: Length, began: Instant, inputs: u64, found: usize, doing: &str) {
    let elapsed = began.elapsed();
    let (done, total, so_far) = match length {
        Length::Inputs(total) => (inputs, total, "inputs".to_owned()),
        Length::Time(time) => {
            (elapsed.min(time).as_secs(), time.as_secs(), format!("s, {inputs} inputs"))
        }
    };
    let rate = inputs as f64 / elapsed.as_secs_f64();
    bar(
        done as usize,
        total as usize,
        &format!("{so_far}, {rate:.0} a second, {found} found  {doing}"),
    );
}
