//! From a symptom to its cause: which input, or which history of inputs, draws it.

mod proof;
mod shrinking;

use std::collections::{HashMap, VecDeque};

use self::shrinking::Process;
use super::Campaign;
use super::causes::{Cause, Proof, face};
use super::shrink::Stage;
use super::traits::{Grain, Traits};
use crate::catalog::Opening;
use crate::client::{Flow, Halt};
use crate::jobs::fuzz::case::CaseFile;
use crate::jobs::fuzz::model::{Input, Message};
use crate::jobs::fuzz::trial::{Loss, Sign, Symptom, Trial};
use crate::jobs::fuzz::wire::Rig;
use crate::outcome::Verdict;
use crate::protocol::Revision;
use crate::trace::Validity;

/// Inputs that are kept, in case a fault needs more than the last one.
const HISTORY: usize = 2048;
/// Of the history, what may have been in flight together.
const OVERLAP: usize = 128;
/// The messages that may be replayed for one requirement, and what a short replay counts as.
const REPLAY_BUDGET: usize = 3 * HISTORY;
const SHORT_REPLAY: usize = HISTORY / 4;
/// Each cause of silence takes a full timeout to confirm.
const CAUSES_OF_SILENCE: usize = 4;
/// How often a wrong answer is shrunk, if no case has shown it yet.
const TRIES_TO_PROVE: usize = 12;
/// A wrong answer that no case shows is more than a mistake of ours once it has come this often.
const TELLING_SIGHTINGS: usize = 3;
/// How many symptoms that cost a wait or a restart are investigated.
const MAX_EFFORT: usize = 32;
/// What a hang that repeats counts as: each step in shrinking it waits, where a crash shows at once.
const EFFORT_OF_A_HANG: usize = 16;

pub struct Triage<'a> {
    pub rig: Rig<'a>,
    campaign: &'a Campaign<'a>,
    history: VecDeque<Trial>,
    replayed: HashMap<String, usize>,
    effort: usize,
    /// The failures that the same inputs did not draw again, and how often each was seen.
    unrepeated: Vec<(Symptom, usize)>,
    /// Warnings to confirm together on one process: the place of each cause, and its case.
    unconfirmed: Vec<(usize, CaseFile)>,
}

impl<'a> Triage<'a> {
    pub fn new(rig: Rig<'a>, campaign: &'a Campaign<'a>) -> Self {
        let (history, replayed, unrepeated, unconfirmed) = Default::default();
        Self { rig, campaign, history, replayed, effort: 0, unrepeated, unconfirmed }
    }

    pub fn revision(&self) -> Revision {
        self.rig.oracle.model.revision()
    }

    pub fn remember(&mut self, trial: Trial) {
        let is_harmless = !trial.symptoms.iter().any(Symptom::is_costly)
            && trial.rulings.iter().all(|ruling| !ruling.is_unclear);
        // In a long replay, an error that names no request would be blamed on the wrong one.
        let is_traceable = trial.answer.is_some() || trial.validity() == Validity::Valid;
        self.history.extend((is_harmless && is_traceable).then_some(trial));
        self.history.drain(..self.history.len().saturating_sub(HISTORY));
    }

    /// Counts each symptom of `trial` towards its cause, and returns those that have none yet.
    pub fn unexplained(&self, trial: &Trial) -> Vec<Symptom> {
        if trial.symptoms.is_empty() {
            return Vec::new();
        }
        let model = &self.rig.oracle.model;
        let traits = Traits::of(&trial.input.messages, model, Grain::Values);
        let mut causes = self.campaign.causes.borrow_mut();
        let mut symptoms = trial.symptoms.clone();
        symptoms.retain(|symptom| match causes.find(model.revision(), symptom, &traits) {
            Some(cause) => {
                cause.hits += 1;
                false
            }
            None => {
                symptom.is_costly()
                    || self.is_wanted(symptom)
                        && causes.count(model.revision(), symptom) < TRIES_TO_PROVE
            }
        });
        symptoms
    }

    fn is_wanted(&self, symptom: &Symptom) -> bool {
        symptom.is_reported() && self.campaign.selects(&symptom.requirement)
    }

    /// Finds the cause of a symptom that `trial` drew with nothing else in flight.
    pub async fn investigate(&mut self, symptom: &Symptom, trial: &Trial) -> Flow {
        if symptom.is_costly() && self.effort >= MAX_EFFORT {
            let reason = "The server kept dying or leaving requests unanswered.";
            self.campaign.note_trouble(reason);
            return Err(Halt::new(reason));
        }
        // A process that was about to die anyway would do so at random while the input is shrunk.
        let is_repeatable = !matches!(symptom.sign, Sign::Loss(_))
            || self.rig.try_alone(&trial.input).await?.shows(symptom);
        self.effort += match symptom.sign {
            Sign::Loss(Loss::Hang) if is_repeatable => EFFORT_OF_A_HANG,
            _ => usize::from(symptom.is_costly()),
        };
        let known = self.campaign.causes.borrow().count(self.revision(), symptom);
        if matches!(symptom.sign, Sign::Silence | Sign::Misnamed) && known >= CAUSES_OF_SILENCE {
            let remark = "More inputs got no answer with their id; mend these and run again.";
            self.rig.harness.remark(remark);
        } else if symptom.sign == Sign::Slow {
            self.give_up_slow_call(symptom, trial);
        } else if !is_repeatable || !self.establish(symptom, trial, Process::Reused).await? {
            self.search_history(symptom, &trial.input.messages).await?;
        }
        Ok(())
    }

    fn give_up_slow_call(&self, symptom: &Symptom, trial: &Trial) {
        let mut calls = trial.input.messages.iter().map(|message| &message.json);
        if let Some(call) = calls.find(|call| self.rig.oracle.model.is_real_call(call)) {
            let name = &call["params"]["name"];
            self.rig.harness.remark(format!("{name} outlasted --timeout, and was called no more."));
        }
        self.record(symptom, &[trial], None);
    }

    /// For a symptom that `last` does not draw alone: tries them after what came before.
    pub async fn search_history(&mut self, symptom: &Symptom, last: &[Message]) -> Flow {
        if let Some(cause) =
            self.campaign.causes.borrow_mut().find_general(self.revision(), symptom)
        {
            cause.hits += 1;
            return Ok(());
        }
        if symptom.verdict != Verdict::Fail {
            return Ok(());
        }
        let replayed = self.replayed.entry(symptom.requirement.clone()).or_default();
        if *replayed >= REPLAY_BUDGET {
            self.count_unrepeated(symptom);
            return Ok(());
        }
        // With junk among the inputs, a loss would only warn.
        let is_loss = matches!(symptom.sign, Sign::Loss(_));
        let earlier = self.history.iter().filter(|trial| {
            !(trial.shows(symptom) || is_loss && trial.validity() >= Validity::Junk)
        });
        let all: Vec<_> =
            earlier.flat_map(|trial| &trial.input.messages).chain(last).cloned().collect();
        *replayed += all.len().max(SHORT_REPLAY);
        let recent = all[all.len().saturating_sub(OVERLAP.max(last.len()))..].to_vec();
        for (messages, overlapping) in [(all, false), (recent, true)] {
            self.rig.stop().await;
            let trial = self.rig.try_alone(&Input { messages, overlapping }).await?;
            if trial.shows(symptom) && self.establish(symptom, &trial, Process::Fresh).await? {
                return Ok(());
            }
        }
        // What the replay has done to the process must not be laid to the next input.
        self.rig.stop().await;
        self.count_unrepeated(symptom);
        Ok(())
    }

    fn count_unrepeated(&mut self, symptom: &Symptom) {
        match self.unrepeated.iter_mut().find(|(known, _)| known == symptom) {
            Some((_, sightings)) => *sightings += 1,
            None => self.unrepeated.push((symptom.clone(), 1)),
        }
    }

    /// Tells of the failures for which no cause has turned up by the end.
    pub fn report_unrepeated(&self) {
        for (symptom, sightings) in &self.unrepeated {
            if self.campaign.causes.borrow_mut().find_general(self.revision(), symptom).is_some() {
                continue;
            }
            let what = match &symptom.sign {
                Sign::Loss(how) => how.to_string(),
                Sign::Watched if *sightings >= TELLING_SIGHTINGS => {
                    format!("broke {} on {sightings} inputs", symptom.requirement)
                }
                _ => continue,
            };
            let remark = format!("The server {what}, but not when its inputs were repeated.");
            // A busy machine can make any server miss one short wait.
            if symptom.sign != Sign::Loss(Loss::Hang) {
                self.campaign.note_trouble(&remark);
            }
            self.rig.harness.remark(remark);
        }
    }

    /// Whether the symptom now has a cause.
    async fn establish(
        &mut self,
        symptom: &Symptom,
        trial: &Trial,
        process: Process,
    ) -> Flow<bool> {
        self.campaign.show(&format!("shrinking {}", symptom.requirement));
        let reduced = self.shrink(symptom, trial, Stage::Reduce, process).await?;
        let unified = self.shrink(symptom, &reduced, Stage::Unify, process).await?;
        let shapes = [&unified, &reduced];
        if self.merge(symptom, &shapes) {
            return Ok(true);
        }
        if !self.is_wanted(symptom) {
            self.record(symptom, &shapes, None);
        } else if symptom.verdict == Verdict::Warn && !symptom.is_costly() {
            let place = self.record(symptom, &shapes, None);
            self.unconfirmed.push((place, self.case(symptom, &unified, Opening::Warm)));
        } else {
            let proof = self.confirm(symptom, &unified).await?;
            let is_proven = proof.is_some();
            // So that a lone input does not raise the same false alarm again.
            if is_proven || !(symptom.is_costly() || unified.input.messages.len() > 1) {
                self.record(symptom, &shapes, proof);
            }
            return Ok(is_proven);
        }
        Ok(true)
    }

    /// Whether a known cause explains the simplest of `shapes`; it then takes the others as its faces.
    fn merge(&self, symptom: &Symptom, shapes: &[&Trial]) -> bool {
        let model = &self.rig.oracle.model;
        let traits = Traits::of(&shapes[0].input.messages, model, Grain::Values);
        let mut causes = self.campaign.causes.borrow_mut();
        let known = causes.find(model.revision(), symptom, &traits);
        let Some(cause) =
            known.filter(|cause| cause.proof.is_some() || shapes[0].input.messages.len() == 1)
        else {
            return false;
        };
        cause.faces.extend(shapes.iter().filter_map(|shape| face(symptom, shape, model)));
        cause.hits += 1;
        true
    }

    /// Adds a cause, and returns its place.
    fn record(&self, symptom: &Symptom, shapes: &[&Trial], proof: Option<Proof>) -> usize {
        let model = &self.rig.oracle.model;
        let faces = shapes.iter().filter_map(|shape| face(symptom, shape, model)).collect();
        let proof = self.campaign.keep(proof, self.rig.harness);
        let causes = &mut self.campaign.causes.borrow_mut().0;
        causes.push(Cause {
            revision: model.revision(),
            symptom: symptom.clone(),
            faces,
            hits: 1,
            proof,
        });
        causes.len() - 1
    }
}
