//! `mcp-conform fuzz`: many inputs over the wire, and a case for each cause of trouble.

mod causes;
mod lane;
mod save;
mod shrink;
mod source;
mod traits;
mod triage;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};

use self::causes::{Causes, Proof};
use self::lane::Lane;
use crate::client::Harness;
use crate::config::Settings;
use crate::jobs::fuzz::model::Model;
use crate::jobs::fuzz::wire::Rig;
use crate::outcome::{Fuzz, Job, Problem, Report};
use crate::runner::{Plan, Survey, drive, survey};

/// The inputs of a first round, for each unit of weight. Later rounds are longer, up to the last.
const FIRST_ROUND: u64 = 256;
const LONGEST_ROUND: u64 = 4096;
/// How the inputs are shared out.
const MODERN_WEIGHT: u64 = 12;
const LEGACY_WEIGHT: u64 = 3;
const HANDSHAKE_WEIGHT: u64 = 1;
const NO_CASE_HINT: &str = "No case shows that on a fresh process. Look for a race or a leak; \
    raise --timeout if it is slow, or use --jobs 1 if it does not run beside other instances.";

pub struct Options {
    pub seed: u64,
    pub length: Length,
    /// The folder for the cases.
    pub out: PathBuf,
}

#[derive(Clone, Copy)]
pub enum Length {
    Inputs(u64),
    Time(Duration),
}

/// Called now and then with the inputs so far, the findings so far, and what is being done beside.
pub type Progress<'a> = &'a dyn Fn(u64, usize, &str);

/// What all lanes share.
struct Campaign<'a> {
    options: &'a Options,
    plan: &'a Plan,
    progress: Progress<'a>,
    causes: RefCell<Causes>,
    inputs: Cell<u64>,
    distinct: Cell<u64>,
    began: Instant,
    /// What went wrong with the server. Unless a cause accounts for it, the campaign cannot pass.
    trouble: RefCell<Option<String>>,
}

/// A lane, and its part in the campaign.
struct Seat<'a> {
    lane: Lane<'a>,
    weight: u64,
    /// What it is to send in this round.
    inputs: u64,
    has_given_up: bool,
}

/// Fuzzes the server in each era that it speaks, and saves a case for each finding.
pub fn fuzz(settings: &Settings, plan: &Plan, options: &Options, progress: Progress) -> Report {
    let nothing = Job::Fuzz(Fuzz { seed: options.seed, ..Fuzz::default() });
    drive(settings, nothing, async |harness| {
        let (causes, inputs, distinct, trouble) = Default::default();
        let (survey, began) = (survey(harness).await?, Instant::now());
        let campaign =
            Campaign { options, plan, progress, causes, inputs, distinct, began, trouble };
        campaign.run(harness, survey).await?;
        Ok(Job::Fuzz(Fuzz {
            seed: options.seed,
            inputs: campaign.inputs.get(),
            distinct_inputs: campaign.distinct.get(),
            findings: save::findings(campaign.causes.take(), harness, &plan.catalog, &options.out),
        }))
    })
}

impl Campaign<'_> {
    /// The campaign goes in rounds, so that one that is cut short has seen something of each lane.
    async fn run(&self, harness: &Rc<Harness>, survey: Survey) -> Result<(), Problem> {
        if let Some((revision, _)) = survey.unspoken.first() {
            return Err(Problem::new(format!("The server does not speak {revision}.")));
        }
        // Nothing here is cut short to be played again later, so every wait is the full one.
        harness.timeouts.confirming.set(true);
        let mut lanes = self.lanes(harness, survey);
        let mut round = FIRST_ROUND;
        while !lanes.is_empty() && !self.is_over() && !harness.is_interrupted() {
            self.share_out(&mut lanes, round);
            // Revisions share no cause, so that a seed repeats although they run side by side.
            let teams: Vec<_> = match harness.jobs.get() {
                1 => vec![&mut lanes[..]],
                _ => lanes
                    .chunk_by_mut(|a, b| a.lane.triage.revision() == b.lane.triage.revision())
                    .collect(),
            };
            let turns = stream::iter(teams).map(|team| self.take_turns(team));
            turns.buffer_unordered(harness.jobs.get()).count().await;
            lanes.retain(|seat| !seat.has_given_up);
            round = LONGEST_ROUND.min(round * 2);
        }
        lanes.iter().for_each(|seat| seat.lane.triage.report_unrepeated());
        join_all(lanes.iter_mut().map(|seat| seat.lane.triage.rig.close())).await;
        let is_accounted_for = self.causes.borrow().account_for_trouble();
        match self.trouble.take().filter(|_| !is_accounted_for && !harness.is_interrupted()) {
            Some(trouble) => Err(Problem::new(trouble).hint(NO_CASE_HINT)),
            None => Ok(()),
        }
    }

    fn share_out(&self, lanes: &mut [Seat], round: u64) {
        let mut weights: u64 = lanes.iter().map(|seat| seat.weight).sum();
        let mut left = match self.options.length {
            Length::Inputs(total) => total.saturating_sub(self.inputs.get()).min(weights * round),
            Length::Time(_) => weights * round,
        };
        for seat in lanes {
            seat.inputs = (left * seat.weight).div_ceil(weights);
            left -= seat.inputs;
            weights -= seat.weight;
        }
    }

    /// Each gets its share of the time that is left to it and to those yet to come.
    async fn take_turns(&self, team: &mut [Seat<'_>]) {
        let mut weights: u64 = team.iter().map(|seat| seat.weight).sum();
        for seat in team {
            let deadline = match self.options.length {
                Length::Inputs(_) => None,
                Length::Time(time) => {
                    let left = time.saturating_sub(self.began.elapsed());
                    Instant::now().checked_add(left.mul_f64(seat.weight as f64 / weights as f64))
                }
            };
            weights -= seat.weight;
            match seat.lane.advance(seat.inputs, deadline).await {
                Ok(()) => seat.lane.triage.rig.step_aside().await,
                Err(halt) => {
                    seat.lane.give_up(&halt).await;
                    seat.has_given_up = true;
                }
            }
        }
    }

    fn lanes<'a>(&'a self, harness: &'a Rc<Harness>, mut survey: Survey) -> Vec<Seat<'a>> {
        let mut seeds = fastrand::Rng::with_seed(self.options.seed);
        let mut seat = |weight, model, session| {
            let rig = Rig::new(harness, &self.plan.catalog, model, session);
            Seat {
                lane: Lane::new(rig, self, seeds.u64(..)),
                weight,
                inputs: 0,
                has_given_up: false,
            }
        };
        let mut lanes = Vec::new();
        for subject in survey.subjects {
            let is_modern = subject.revision.is_modern();
            let warm =
                survey.sessions.extract_if(.., |it| it.revision() == subject.revision).next();
            // An HTTP server may be started anew before this lane's turn.
            let warm = warm.filter(|session| !session.is_http());
            let weight = if is_modern { MODERN_WEIGHT } else { LEGACY_WEIGHT };
            lanes.push(seat(weight, Model::new(subject.clone()), warm));
            if !is_modern {
                lanes.push(seat(HANDSHAKE_WEIGHT, Model::of_handshake(subject), None));
            }
        }
        lanes
    }

    fn is_over(&self) -> bool {
        match self.options.length {
            Length::Inputs(total) => self.inputs.get() >= total,
            Length::Time(time) => self.began.elapsed() >= time,
        }
    }

    /// Whether findings against `requirement` are reported.
    fn selects(&self, requirement: &str) -> bool {
        self.plan
            .catalog
            .requirements
            .get(requirement)
            .is_some_and(|it| self.plan.reports(it, false))
    }

    /// Saves a case at once, so that not even a second Ctrl-C loses it.
    fn keep(&self, proof: Option<Proof>, harness: &Harness) -> Option<Proof> {
        proof.inspect(|proof| save::write(&proof.file, harness, &self.options.out))
    }

    fn note_trouble(&self, trouble: &str) {
        self.trouble.borrow_mut().get_or_insert_with(|| trouble.to_owned());
    }

    fn show(&self, doing: &str) {
        let found = self.causes.borrow().0.iter().filter(|cause| cause.proof.is_some()).count();
        (self.progress)(self.inputs.get(), found, doing);
    }
}
