//! The campaign in one revision: batches of inputs, and a closer look at those that stand out.
//!
//! Answers overtake each other, so nothing acts on one as it comes. A batch is gone through afterwards,
//! in the order of its inputs, which is what makes a seed repeatable.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::Campaign;
use super::source::{Drawn, Source};
use super::triage::Triage;
use crate::client::{Flow, Halt};
use crate::jobs::fuzz::model::{Input, Model};
use crate::jobs::fuzz::trial::{Sign, Symptom, Trial, fingerprint};
use crate::jobs::fuzz::wire::{Rig, Screening};
use crate::outcome::Verdict;
use crate::trace::Validity;

const BATCH: u64 = 512;
/// The first batch, and all of a slow server's, are smaller so that `--time` is kept.
const SMALL_BATCH: u64 = 32;
const SLOW_BATCH: Duration = Duration::from_secs(1);
/// Whether the answer to a flawed input this near the end of a batch comes in time is luck.
const UNCERTAIN_TAIL: usize = 48;
/// How often output that names no request is traced to its input, for one requirement.
const TRACES: usize = 2;
const MAX_FORBIDDEN_IN_A_ROW: usize = 2000;

pub struct Lane<'a> {
    pub triage: Triage<'a>,
    campaign: &'a Campaign<'a>,
    source: Source,
    traces: HashMap<String, usize>,
    batch: u64,
    sent: u64,
}

impl<'a> Lane<'a> {
    pub fn new(rig: Rig<'a>, campaign: &'a Campaign<'a>, seed: u64) -> Self {
        let (triage, source) = (Triage::new(rig, campaign), Source::new(seed));
        Self { triage, campaign, source, traces: HashMap::new(), batch: SMALL_BATCH, sent: 0 }
    }

    /// Sends so many `inputs` more, or as many as it can before `deadline`.
    pub async fn advance(&mut self, inputs: u64, deadline: Option<Instant>) -> Flow {
        let total = self.sent + inputs;
        while self.sent < total && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            let began = Instant::now();
            let (screening, drawn) = self.screen(self.batch.min(total - self.sent)).await?;
            let is_slow = deadline.is_some()
                && began.elapsed() * BATCH as u32 > SLOW_BATCH * self.batch as u32;
            self.batch = if is_slow { SMALL_BATCH } else { BATCH };
            let is_disturbed = screening.loss.is_some()
                || screening
                    .trials
                    .iter()
                    .flat_map(|trial| &trial.symptoms)
                    .any(Symptom::is_costly);
            match is_disturbed {
                true => self.go_singly(drawn, screening).await?,
                false => self.go_through(drawn, screening).await?,
            }
            self.campaign.show("");
        }
        self.triage.confirm_warnings().await
    }

    /// Ends a lane that cannot go on.
    pub async fn give_up(&mut self, halt: &Halt) {
        let harness = self.triage.rig.harness;
        if !harness.is_interrupted() {
            self.triage.report_last_words();
            self.triage.report_unrepeated();
            let model = &self.triage.rig.oracle.model;
            let what = if model.opens { "the handshake" } else { model.revision().as_str() };
            harness.cut_short.update(|already| already || !self.triage.rig.takes_one_handshake);
            harness.remark(format!("The fuzzing of {what} was cut short. {}", halt.reason));
        }
        self.triage.rig.close().await;
    }

    async fn screen(&mut self, count: u64) -> Flow<(Screening, Vec<Origin>)> {
        let mut origins = Vec::new();
        let draw = |model: &Model| {
            let causes = self.campaign.causes.borrow();
            let tries = if (origins.len() as u64) < count { MAX_FORBIDDEN_IN_A_ROW } else { 0 };
            let Drawn { input, choices, is_new } = (0..tries)
                .map(|_| self.source.draw(model))
                .find(|drawn| !causes.forbid(&drawn.input, model))?;
            origins.push(Origin { choices, is_new });
            Some(input)
        };
        let screening = self.triage.rig.screen(draw).await?;
        match origins.is_empty() {
            true => Err(Halt::new("Every input would only repeat what was found.")),
            false => Ok((screening, origins)),
        }
    }

    async fn go_through(&mut self, origins: Vec<Origin>, screening: Screening) -> Flow {
        let certain = screening.inputs.len().saturating_sub(UNCERTAIN_TAIL);
        for (at, (trial, origin)) in screening.trials.into_iter().zip(origins).enumerate() {
            let Some(ruling) = trial.rulings.last() else { continue };
            self.count(&origin);
            let kind =
                (ruling.expect.keys().next(), ruling.validity == Validity::Valid, trial.answer);
            let is_novel =
                (ruling.is_owed || at < certain) && self.source.is_novel(fingerprint(kind));
            if is_novel {
                self.source.favour(origin.choices);
            }
            let unexplained = self.triage.unexplained(&trial);
            // Silence, and errors that name no request, can be judged only with nothing else in flight.
            let is_unjudged = is_novel && trial.answer.is_none();
            if is_unjudged || !unexplained.is_empty() {
                let alone = self.look_closer(&trial.input).await?;
                for symptom in unexplained.iter().filter(|symptom| !alone.shows(symptom)) {
                    self.triage.search_history(symptom, &trial.input.messages).await?;
                }
            }
            self.triage.remember(trial);
        }
        self.trace(screening.strays, &screening.inputs).await
    }

    /// After a loss or a stall, what had been answered by then is luck, so the batch is done again.
    async fn go_singly(&mut self, origins: Vec<Origin>, screening: Screening) -> Flow {
        let mut is_explained = false;
        for (input, origin) in screening.inputs.iter().zip(origins) {
            if is_explained && self.campaign.is_over() {
                break;
            }
            if self.campaign.causes.borrow().forbid(input, &self.triage.rig.oracle.model) {
                continue;
            }
            let trial = self.look_closer(input).await?;
            if !trial.rulings.is_empty() {
                self.count(&origin);
            }
            is_explained |= trial.symptoms.iter().any(Symptom::is_costly);
            self.triage.remember(trial);
        }
        let Some(how) = screening.loss.filter(|_| !is_explained) else { return Ok(()) };
        let clear = screening.trials.iter().filter(|it| it.rulings.iter().all(|it| !it.is_unclear));
        let clear = clear.filter(|trial| trial.validity() < Validity::Junk);
        let messages: Vec<_> = clear.flat_map(|trial| trial.input.messages.clone()).collect();
        self.triage.search_history(&Symptom::loss(how, Validity::Valid), &messages).await
    }

    async fn look_closer(&mut self, input: &Input) -> Flow<Trial> {
        let trial = self.try_alone(input).await?;
        for symptom in self.triage.unexplained(&trial) {
            self.triage.investigate(&symptom, &trial).await?;
        }
        Ok(trial)
    }

    /// The judge lays output that names no request to any junk just before, so that is tried twice.
    async fn try_alone(&mut self, input: &Input) -> Flow<Trial> {
        let trial = self.triage.rig.try_alone(input).await?;
        let may_be_excused = |it: &Symptom| {
            matches!((&it.sign, it.verdict), (Sign::Watched, Verdict::Warn) | (Sign::Misnamed, _))
        };
        match trial.validity() < Validity::Junk && trial.symptoms.iter().any(may_be_excused) {
            true => self.triage.rig.try_alone(input).await,
            false => Ok(trial),
        }
    }

    /// Looks for the inputs that drew output which names no request.
    async fn trace(&mut self, mut strays: Vec<Symptom>, inputs: &[Input]) -> Flow {
        strays.retain(|stray| {
            let traces = self.traces.entry(stray.requirement.clone()).or_default();
            *traces += 1;
            *traces <= TRACES
        });
        for input in inputs {
            if strays.is_empty() {
                break;
            }
            let mut trial = self.try_alone(input).await?;
            let is_among = |all: &[Symptom], one: &Symptom| {
                all.iter().any(|it| it.requirement == one.requirement)
            };
            trial.symptoms.retain(|symptom| is_among(&strays, symptom));
            strays.retain(|stray| !is_among(&trial.symptoms, stray));
            for symptom in self.triage.unexplained(&trial) {
                self.triage.investigate(&symptom, &trial).await?;
            }
        }
        Ok(())
    }

    fn count(&mut self, origin: &Origin) {
        self.sent += 1;
        self.campaign.inputs.update(|count| count + 1);
        self.campaign.distinct.update(|count| count + u64::from(origin.is_new));
    }
}

/// What an input was drawn from, and whether it was new.
struct Origin {
    choices: Vec<u8>,
    is_new: bool,
}
