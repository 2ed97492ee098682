//! Runs the controls, then the scenarios that depend on each, with as few starts as is safe.
//!
//! Scenarios that can share a start do. If the client then stops short of what it did in the control,
//! they are halved until the one that stops it runs alone.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::{LocalBoxFuture, try_join, try_join_all};
use indexmap::IndexMap;
use tokio::sync::Semaphore;

use super::expectation::Judgement;
use super::launch::{Ending, Launcher, Start, missing_step};
use super::played::{Client, Played, Results};
use super::script::{Script, official_name, official_variables};
use super::sign_in::{SignInFindings, Turns};
use super::timeline::Timeline;
use super::{ClientOptions, Plan};
use crate::catalog::Fact;
use crate::client::Harness;
use crate::judge::Mark;
use crate::outcome::{Era, Level, Problem, Transport, UntestedBecause};
use crate::runner::Progress;

/// How long a client that never exits is watched once it has done all that it did in the control.
const LAST_WORDS_WAIT: Duration = Duration::from_millis(500);
/// The first wait for such a client's next step, and for any client's in a shared start. A finding is then confirmed with the full timeout.
const STEP_WAIT: Duration = Duration::from_secs(2);
/// How long a stalled client is watched if its own time limit is not known, and if that scenario is singled out.
const BRIEF_STALL: Duration = Duration::from_secs(2);
const LONG_STALL: Duration = Duration::from_secs(75);

const IN_MODERN_ONLY: &str =
    "Add `--revision 2025-11-25` to run its scenario in the legacy era too.";

pub struct Schedule<'a> {
    harness: &'a Harness,
    options: ClientOptions,
    plan: &'a Plan,
    progress: Progress<'a>,
    launcher: Launcher<'a>,
    turns: Turns,
    played: RefCell<Vec<Played<'a>>>,
}

/// Scenarios that share a start, in one era, and what they are judged by.
#[derive(Clone)]
struct Group<'a> {
    era: Era,
    scripts: Vec<&'a Script>,
    control: Option<Rc<Start>>,
    is_confirming: bool,
    /// One for each client that may run at a time.
    slots: Rc<Semaphore>,
}

impl<'a> Schedule<'a> {
    pub fn new(
        harness: &'a Harness,
        options: ClientOptions,
        plan: &'a Plan,
        progress: Progress<'a>,
    ) -> Self {
        let launcher = Launcher::new(harness, options.transport.unwrap_or_default());
        let (turns, played) = Default::default();
        Self { harness, options, plan, progress, launcher, turns, played }
    }

    /// Returns how many clients were started.
    pub async fn finish(&self) -> usize {
        self.launcher.finish().await
    }

    pub async fn run(&self) -> Result<Results<'a>, Problem> {
        let slots = Rc::new(Semaphore::new(self.harness.settings.jobs));
        let controls = [Era::Modern, Era::Legacy].map(async |era| {
            let plain =
                self.plan.scripts.iter().filter(|it| it.is_plain_control() && it.is_for(era));
            let (scripts, slots) = (plain.collect(), slots.clone());
            let group = Group { era, scripts, control: None, is_confirming: false, slots };
            let (start, output) = self.start(&group).await?;
            Ok::<_, Problem>((Group { control: Some(Rc::new(start)), ..group }, output))
        });
        let (controls, outputs): (Vec<_>, Vec<_>) =
            try_join_all(controls).await?.into_iter().unzip();
        let starts: Vec<_> =
            controls.iter().filter_map(|it| Some((it.era, it.control.clone()?))).collect();
        let client = Client::new(starts.iter().map(|(era, start)| (*era, &start.timeline)));
        let Some(client) = client else { return Err(never_connected(&starts[0].1, &outputs[0])) };
        let mut groups = Vec::new();
        for (control, (era, start)) in controls.iter().zip(&starts) {
            self.keep(control, start);
            if start.timeline.first_result(*era).is_some() {
                groups.extend(self.dependants(&client, control, None, start));
            } else if client.speaks(*era) {
                let label = era.label();
                self.harness.remark(format!("The plain {label} mock refused the client, so no other {label} scenario was run."));
            }
        }
        let (sign_ins, others) =
            groups.into_iter().partition(|it| it.scripts[0].scenario.mock.oauth);
        try_join(self.play_sign_ins(&client, sign_ins), self.play_all(&client, others)).await?;
        Ok(Results { client, played: self.played.take() })
    }

    /// These may have to take turns. So they begin at once, on slots of their own, or they would end long after the rest.
    async fn play_sign_ins(&self, client: &Client, groups: Vec<Group<'a>>) -> Result<(), Problem> {
        let Some(shared) = groups.first().map(|group| group.slots.clone()) else { return Ok(()) };
        let share = self.harness.settings.jobs.div_ceil(2);
        let _reserved = shared.acquire_many(share as u32).await;
        let own = Rc::new(Semaphore::new(share));
        let groups = groups.into_iter().map(|group| Group { slots: own.clone(), ..group });
        self.play_all(client, groups.collect()).await
    }

    /// The groups of the scenarios whose control is `id`, or the plain one. That ran in `parent`, and went as in `start`.
    fn dependants(
        &self,
        client: &Client,
        parent: &Group,
        id: Option<&str>,
        start: &Rc<Start>,
    ) -> Vec<Group<'a>> {
        let (era, mut groups) = (parent.era, IndexMap::<_, Vec<_>>::new());
        let own = self.plan.scripts.iter().filter(|it| it.scenario.control.as_deref() == id);
        for script in own.filter(|script| !script.is_plain_control() && script.is_for(era)) {
            let together = script.scenario.together.as_deref();
            // What costs a start of its own is shown in the client's newest era alone.
            let is_repeat = together.is_none()
                && id.is_none()
                && era == Era::Legacy
                && (script.scenario.mock.oauth || !self.has_dependants(script))
                && script.is_for(Era::Modern)
                && client.speaks(Era::Modern)
                && self.plan.wants(Era::Modern);
            let shown_in = self
                .plan
                .with_controls(&[script])
                .iter()
                .find_map(|it| it.scenario.mock.version)
                .map_or(era, Era::from);
            if !self.plan.wants(shown_in) {
                continue;
            }
            let elsewhere =
                is_repeat.then(|| Judgement::untested(UntestedBecause::NeedsSetup, IN_MODERN_ONLY));
            match obstacle(script, client, era, start).or(elsewhere) {
                Some(why) => self.played.borrow_mut().push(Played::unplayed(script, era, why)),
                None => groups.entry(together.unwrap_or(script.id())).or_default().push(script),
            }
        }
        let group = |scripts| {
            let (control, slots) = (Some(start.clone()), parent.slots.clone());
            Group { era, scripts, control, is_confirming: false, slots }
        };
        groups.into_values().map(group).collect()
    }

    fn has_dependants(&self, script: &Script) -> bool {
        self.plan.scripts.iter().any(|it| it.scenario.control.as_deref() == Some(script.id()))
    }

    fn play_all<'s>(
        &'s self,
        client: &'s Client,
        groups: Vec<Group<'a>>,
    ) -> LocalBoxFuture<'s, Result<(), Problem>> {
        Box::pin(async move {
            try_join_all(groups.into_iter().map(|it| self.play(client, it))).await.map(drop)
        })
    }

    async fn play(&self, client: &Client, group: Group<'a>) -> Result<(), Problem> {
        if self.harness.is_interrupted() {
            return Ok(());
        }
        let start = Rc::new(self.start(&group).await?.0);
        let control = group.control.as_ref().unwrap_or(&start);
        let is_short = start.follows_script_of(control) && start.missing_step(control).is_some();
        let again = |scripts: &[&'a Script], is_confirming| Group {
            scripts: scripts.to_vec(),
            is_confirming,
            ..group.clone()
        };
        let is_undecided = |script: &&Script| {
            let mut judged = script.expectations.iter().map(|(_, it)| it.judge(&start, control));
            !script.scenario.covers.is_empty()
                || judged.any(|it| it.is_of_absence || it.mark == Mark::Untested)
        };
        if is_short && group.scripts.len() > 1 && group.scripts.iter().any(is_undecided) {
            // Those that end up alone have then stopped the client twice.
            let (first, second) = group.scripts.split_at(group.scripts.len() / 2);
            return self
                .play_all(client, [first, second].map(|it| again(it, it.len() == 1)).into())
                .await;
        }
        let is_unsure = |script: &&Script| {
            !group.is_confirming && self.needs_confirming(script, &start, control)
        };
        let (unsure, sure): (Vec<_>, Vec<_>) = group.scripts.iter().copied().partition(is_unsure);
        self.keep(&again(&sure, false), &start);
        let confirmations = unsure.iter().map(|script| again(&[script], true));
        let dependants =
            sure.iter().flat_map(|it| self.dependants(client, &group, Some(it.id()), &start));
        self.play_all(client, confirmations.chain(dependants).collect()).await
    }

    /// A failure, and any finding on what a client did not do, has to show twice.
    fn needs_confirming(&self, script: &Script, start: &Start, control: &Start) -> bool {
        start.sign_in.as_ref().is_some_and(SignInFindings::needs_confirming)
            || script.expectations.iter().any(|(id, expectation)| {
                let Judgement { mark, is_of_absence, .. } = expectation.judge(start, control);
                let fails =
                    mark == Mark::Broken && self.plan.catalog.requirements[id].level == Level::Must;
                let was_long_enough = script.scenario.mock.stalls;
                (fails || (mark >= Mark::Warn && is_of_absence)) && !was_long_enough
            })
    }

    fn keep(&self, group: &Group<'a>, start: &Start) {
        let control = group.control.as_deref().unwrap_or(start);
        let mut played = self.played.borrow_mut();
        played.extend(Played::all(&group.scripts, group.era, start, control));
        let done: indexmap::IndexSet<_> = played.iter().map(|it| it.script.id()).collect();
        let latest = group.scripts.last().map_or("", |script| script.id());
        (self.progress)(done.len(), self.plan.scripts.len(), latest);
    }

    /// Also returns the end of what the client printed.
    async fn start(&self, group: &Group<'a>) -> Result<(Start, String), Problem> {
        let stalls = group.scripts.iter().find(|script| script.scenario.mock.stalls);
        let timeout = self.harness.settings.timeout;
        let stall = stalls.and_then(|script| match self.options.client_timeout {
            Some(limit) => Some(limit + timeout.min(limit)),
            None => self.plan.singles_out(script).then_some(LONG_STALL),
        });
        let scripts = self.plan.with_controls(&group.scripts);
        let has_oauth = scripts.iter().any(|script| script.scenario.mock.oauth);
        // A slow client, or a busy machine, gets longer.
        let span =
            group.control.as_ref().map(|control| control.timeline.span()).unwrap_or_default();
        let step_wait = STEP_WAIT.max(3 * span);
        let quiet = |timeline: &Timeline| match group.control.as_deref() {
            _ if stalls.is_some() => stall.unwrap_or(BRIEF_STALL),
            None if has_finished(timeline) => STEP_WAIT.min(timeout),
            Some(control)
                if !matches!(control.ending, Ending::Exited(_)) && !group.is_confirming =>
            {
                // Signing in is no step of the tour, and may wait for a browser.
                let is_done = !has_oauth && missing_step(timeline, &control.timeline).is_none();
                timeout.min(if is_done { LAST_WORDS_WAIT } else { step_wait })
            }
            _ if group.scripts.len() > 1 => timeout.min(step_wait),
            _ => timeout,
        };
        // A client that is left waiting costs nothing, but it may allow only one instance.
        let is_free = stalls.is_some() && self.harness.settings.jobs > 1;
        let _slot = if is_free { None } else { group.slots.acquire().await.ok() };
        // After the slot, so that whoever has the turn can use it.
        let _turn = if has_oauth { self.turns.wait().await } else { None };
        let mock = self.plan.base.mock(group.era, &scripts, &self.plan.base.tools(&scripts));
        let variables = official_variables(group.era, &scripts);
        let (timeline, ending, output) = self.launcher.launch(mock, variables, quiet).await?;
        let ending = match ending {
            Ending::Quiet(_) if stalls.is_some() && stall.is_none() => Ending::LimitUnknown,
            ending => ending,
        };
        let control = group.control.as_ref().filter(|control| control.sign_in.is_some());
        control.inspect(|control| self.turns.compare(&timeline, &control.timeline));
        let sign_in = has_oauth.then(|| {
            // The evidence of an expectation shows messages whole. That of the rules masks by itself.
            let is_shown = group.scripts.iter().any(|script| !script.expectations.is_empty());
            let secrets = is_shown.then_some(&self.harness.settings.secrets);
            let control = control.and_then(|control| control.sign_in.as_ref());
            SignInFindings::new(&timeline, control, &self.plan.catalog, secrets)
        });
        Ok((
            Start { timeline, ending, sign_in, official: official_name(&scripts).to_owned() },
            output,
        ))
    }
}

/// Whether the client has called the very last tool.
fn has_finished(timeline: &Timeline) -> bool {
    timeline.moments.iter().any(|it| it.context["request"]["params"]["name"] == "on_second_page")
}

/// Why the scenario is not for this client, whose `control` went so.
fn obstacle(script: &Script, client: &Client, era: Era, control: &Start) -> Option<Judgement> {
    let is_met = |need: &crate::catalog::Need| {
        need.wanted
            == match need.fact {
                Fact::Stdio => client.transport == Transport::Stdio,
                Fact::Http => client.transport == Transport::Http,
                Fact::DualEra => client.era() == Some(Era::Dual),
                Fact::ModernOnly => client.era() == Some(Era::Modern),
                Fact::LegacyOnly => client.era() == Some(Era::Legacy),
                _ => era == Era::Modern,
            }
    };
    let scenario = &script.scenario;
    let is_too_new = client.revision(era).is_some_and(|own| own < *scenario.revisions.start());
    if is_too_new || !scenario.needs.iter().all(is_met) {
        let reason = "It is for another transport, or for a client of another era.";
        return Some(Judgement {
            mark: Mark::Skip,
            ..Judgement::untested(UntestedBecause::FeatureUnused, reason)
        });
    }
    script.given.as_ref().is_some_and(|given| !given.is_shown_by(control)).then(Judgement::unused)
}

fn never_connected(start: &Start, output: &str) -> Problem {
    let (what, hint) = match &start.ending {
        Ending::Exited(exit) => (
            format!("{} before it sent an MCP request", exit.how),
            "Check that {url}, {server} or {config} stands where the client expects it.",
        ),
        Ending::Quiet(wait) => (
            format!("sent no MCP request within {}", humantime::format_duration(*wait)),
            "Check that it connects without being asked to, or raise --startup-timeout. \
             For a host that a person drives, use --serve.",
        ),
        _ => ("sent no MCP request".to_owned(), "Check that it is an MCP client."),
    };
    Problem::new(format!("The client {what}.")).hint(hint).stderr(output)
}
