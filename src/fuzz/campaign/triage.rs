//! From a symptom to a cause: shrinking the input, and confirming the case on a fresh process.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use super::Campaign;
use super::causes::{Cause, Proof, face};
use super::shrink::{Stage, simpler, step};
use super::traits::{Grain, Traits};
use crate::catalog::Opening;
use crate::fuzz::case::{CaseFile, Heading};
use crate::fuzz::model::{Input, Message};
use crate::fuzz::oracle::family;
use crate::fuzz::trial::{HUNG, ONE_RESPONSE, SURVIVES, Sign, Symptom, Trial};
use crate::fuzz::wire::Rig;
use crate::judge::{Evidence, Mark, Observation};
use crate::outcome::Verdict;
use crate::protocol::Revision;
use crate::runner::{Flow, Halt};
use crate::transcript::{Sent, Standing};

/// Inputs that are kept, in case a fault needs more than the last one.
const HISTORY: usize = 2048;
/// Of the history, what may have been in flight together.
const OVERLAP: usize = 128;
/// The messages that may be replayed for one requirement, and what a short replay counts as.
const REPLAY_BUDGET: usize = 3 * HISTORY;
const SHORT_REPLAY: usize = HISTORY / 4;
/// Each cause of silence takes a full timeout to confirm.
const CAUSES_OF_SILENCE: usize = 4;
const CAUSES_OF_A_SYMPTOM: usize = 12;
/// What shrinking one input may spend, and what a restart or a wait counts as.
const SHRINKING_BUDGET: usize = 4000;
const COSTLY_TRY: usize = 80;
const MAX_COSTLY_INVESTIGATIONS: usize = 32;
/// What a hang that repeats counts as: each step in shrinking it waits, where a crash shows at once.
const WEIGHT_OF_A_HANG: usize = 16;

pub struct Triage<'a> {
    pub rig: Rig<'a>,
    campaign: &'a Campaign<'a>,
    history: VecDeque<Trial>,
    replayed: HashMap<String, usize>,
    costly_investigations: usize,
    /// The ways in which the server was lost, and was not lost again by the same inputs.
    unrepeated: BTreeSet<String>,
    /// Warnings to confirm together on one process: the place of each cause, and its case.
    unconfirmed: Vec<(usize, CaseFile)>,
}

/// Whether a fault is taken to lie in one input, or in what the process has been through.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Process {
    Reused,
    Fresh,
}

impl<'a> Triage<'a> {
    pub fn new(rig: Rig<'a>, campaign: &'a Campaign<'a>) -> Self {
        let (history, replayed, unrepeated, unconfirmed) = Default::default();
        Self { rig, campaign, history, replayed, costly_investigations: 0, unrepeated, unconfirmed }
    }

    pub fn revision(&self) -> Revision {
        self.rig.oracle.model.revision()
    }

    pub fn remember(&mut self, trial: Trial) {
        let is_harmless = !trial.symptoms.iter().any(Symptom::is_costly)
            && trial.rulings.iter().all(|ruling| !ruling.is_unclear);
        // In a long replay, an error that names no request would be blamed on the wrong one.
        let is_traceable = trial.answer.is_some() || trial.standing() == Standing::Valid;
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
                        && causes.count(model.revision(), symptom) < CAUSES_OF_A_SYMPTOM
            }
        });
        symptoms
    }

    fn is_wanted(&self, symptom: &Symptom) -> bool {
        symptom.sign != Sign::Slow && self.campaign.selects(&symptom.requirement)
    }

    /// Finds the cause of a symptom that `trial` drew with nothing else in flight.
    pub async fn investigate(&mut self, symptom: &Symptom, trial: &Trial) -> Flow {
        self.costly_investigations += usize::from(symptom.is_costly());
        if self.costly_investigations > MAX_COSTLY_INVESTIGATIONS {
            let reason = "The server kept dying or leaving requests unanswered.";
            self.campaign.note_trouble(reason);
            return Err(Halt::new(reason));
        }
        let known = self.campaign.causes.borrow().count(self.revision(), symptom);
        if symptom.sign == Sign::Silence && known >= CAUSES_OF_SILENCE {
            self.rig.harness.remark("More inputs went unanswered; mend these and run again.");
            return Ok(());
        }
        if symptom.sign == Sign::Slow {
            let calls = trial.input.messages.iter().map(|message| &message.json);
            let real = calls.filter(|call| self.rig.oracle.model.is_real_call(call)).take(1);
            for name in real.map(|call| &call["params"]["name"]) {
                self.rig
                    .harness
                    .remark(format!("{name} outlasted --timeout, and was called no more."));
            }
            self.record(symptom, &[trial], None);
            return Ok(());
        }
        // A process that was about to die anyway would do so at random while the input is shrunk.
        let is_repeatable = !matches!(symptom.sign, Sign::Loss(_))
            || self.rig.try_alone(&trial.input).await?.shows(symptom);
        if is_repeatable && matches!(&symptom.sign, Sign::Loss(how) if how == HUNG) {
            self.costly_investigations += WEIGHT_OF_A_HANG - 1;
        }
        if !is_repeatable || !self.establish(symptom, trial, Process::Reused).await? {
            self.search_history(symptom, &trial.input.messages).await?;
        }
        Ok(())
    }

    /// For a symptom that `last` does not draw alone: tries them after what came before.
    pub async fn search_history(&mut self, symptom: &Symptom, last: &[Message]) -> Flow {
        if let Some(cause) = self.campaign.causes.borrow_mut().find_wear(self.revision(), symptom) {
            cause.hits += 1;
            return Ok(());
        }
        let replayed = self.replayed.entry(symptom.requirement.clone()).or_default();
        if symptom.verdict != Verdict::Fail || *replayed >= REPLAY_BUDGET {
            return Ok(());
        }
        // With junk among the inputs, a loss would only warn.
        let is_loss = matches!(symptom.sign, Sign::Loss(_));
        let earlier = self.history.iter().filter(|trial| {
            !(trial.shows(symptom) || is_loss && trial.standing() >= Standing::Junk)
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
        if let Sign::Loss(how) = &symptom.sign {
            self.unrepeated.insert(how.clone());
        }
        Ok(())
    }

    /// Tells of the losses for which no cause has turned up by the end.
    pub fn report_unrepeated(&self) {
        for how in &self.unrepeated {
            let symptom = Symptom::loss(how.clone(), Standing::Valid);
            if self.campaign.causes.borrow_mut().find_wear(self.revision(), &symptom).is_some() {
                continue;
            }
            let remark = format!("The server {how}, but not when its inputs were repeated.");
            // A busy machine can make any server miss one short wait.
            if how != HUNG {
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
        // An answer under a wrong id leaves its request waiting, and is a finding of its own.
        let is_watched_failure =
            |it: &Symptom| it.sign == Sign::Watched && it.verdict == Verdict::Fail;
        let is_side_effect =
            symptom.sign == Sign::Silence && unified.symptoms.iter().any(is_watched_failure);
        if is_side_effect || !self.is_wanted(symptom) {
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

    async fn shrink(
        &mut self,
        symptom: &Symptom,
        trial: &Trial,
        stage: Stage,
        process: Process,
    ) -> Flow<Trial> {
        let (mut best, mut spent) = (trial.clone(), 0);
        let mut tried = HashSet::new();
        'shrinking: loop {
            for input in simpler(&best.input, &self.rig.oracle.model, stage) {
                // It must not slide into another cause that is already known.
                let is_known = stage == Stage::Reduce
                    && self.campaign.causes.borrow().forbid(&input, &self.rig.oracle.model);
                if spent > SHRINKING_BUDGET || is_known || !tried.insert(step(&best.input, &input))
                {
                    continue;
                }
                if process == Process::Fresh || input.messages.len() > 1 {
                    self.rig.stop().await;
                }
                let trial = self.rig.try_alone(&input).await?;
                let was_costly = process == Process::Fresh
                    || input.messages.len() > 1
                    || trial.symptoms.iter().any(Symptom::is_costly);
                spent += if was_costly { COSTLY_TRY } else { 1 };
                if trial.shows(symptom) && !trial.input.messages.is_empty() {
                    best = trial;
                    continue 'shrinking;
                }
            }
            return Ok(best);
        }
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

    fn case(&self, symptom: &Symptom, trial: &Trial, opening: Opening) -> CaseFile {
        let origin = format!("mcp-conform fuzz with seed {}", self.campaign.options.seed);
        let mut trial = trial.clone();
        // Once this fault is mended, no other may keep the case failing.
        if symptom.sign != Sign::Expected {
            trial.rulings.iter_mut().for_each(|ruling| ruling.expect.clear());
        }
        let expected = trial.rulings.iter().rev().flat_map(|ruling| ruling.expect.keys());
        let mut own = expected.filter(|id| family(id) == symptom.requirement);
        let requirement = own.next().unwrap_or(&symptom.requirement);
        CaseFile::new(
            &trial,
            &self.rig.oracle.model,
            &Heading { requirement, opening, origin: &origin },
        )
    }

    async fn confirm(&mut self, symptom: &Symptom, trial: &Trial) -> Flow<Option<Proof>> {
        self.campaign.show(&format!("confirming {}", symptom.requirement));
        // A handshake belongs first, and only a first one has to be served.
        let openings: &[_] = match (self.rig.oracle.model.opens, &symptom.sign) {
            (true, Sign::Expected) => &[Opening::Cold],
            (true, _) => &[Opening::Cold, Opening::Warm],
            (false, _) => &[Opening::Warm],
        };
        for opening in openings {
            let file = self.case(symptom, trial, *opening);
            let seen = self.rig.replay(&[&file.case]).await?;
            if let Some(proof) = self.proof(symptom, file, seen.iter()) {
                let is_sequence = trial.input.messages.len() > 1;
                let context =
                    is_sequence.then_some("It takes the sequence of messages in the case.");
                return Ok(Some(Proof { context, ..proof }));
            }
        }
        Ok(None)
    }

    pub async fn confirm_warnings(&mut self) -> Flow {
        if self.unconfirmed.is_empty() {
            return Ok(());
        }
        self.campaign.show("confirming warnings");
        let mut unconfirmed = std::mem::take(&mut self.unconfirmed);
        unconfirmed.retain(|(place, _)| !self.campaign.causes.borrow().is_outranked(*place));
        let cases: Vec<_> = unconfirmed.iter().map(|(_, file)| &file.case).collect();
        let seen = self.rig.replay(&cases).await?;
        for (owner, (place, file)) in unconfirmed.into_iter().enumerate() {
            let cause = &mut self.campaign.causes.borrow_mut().0[place];
            let warnings = seen.iter().filter(|one| one.owner == owner);
            let warnings =
                warnings.filter(|one| self.rig.oracle.verdict(one) == Some(Verdict::Warn));
            let proof = self.proof(&cause.symptom, file, warnings);
            cause.proof = self.campaign.keep(proof, self.rig.harness);
        }
        Ok(())
    }

    fn proof<'o>(
        &self,
        symptom: &Symptom,
        file: CaseFile,
        seen: impl Iterator<Item = &'o Observation>,
    ) -> Option<Proof> {
        let oracle = &self.rig.oracle;
        let shows = |one: &&Observation| match symptom.is_costly() {
            true => matches!(&*one.requirement, SURVIVES | ONE_RESPONSE),
            false => {
                Symptom::of(one, oracle).is_some_and(|it| it.requirement == symptom.requirement)
            }
        };
        let observation = seen.filter(shows).max_by_key(|one| one.mark)?.clone();
        let verdict = oracle.verdict(&observation)?.min(symptom.verdict);
        Some(Proof { file, observation, verdict, context: None })
    }

    /// Reports the loss of a server that did not come back, so that nothing could be tried again.
    pub fn report_last_words(&mut self) {
        let Some(trial) = self.rig.last_words.take() else { return };
        let [symptom @ Symptom { sign: Sign::Loss(how), .. }] = &trial.symptoms[..] else { return };
        let revision = self.revision();
        let sent = trial
            .input
            .messages
            .first()
            .map(|first| Sent::new(0, first.bytes(0).into(), None, revision));
        let observation = Observation {
            requirement: SURVIVES.to_owned(),
            mark: Mark::Broken,
            detail: format!("the server {how}"),
            evidence: sent.as_ref().map(Evidence::from).unwrap_or_default(),
            watched: true,
            tentative: true,
            owner: 0,
        };
        let context = "It did not come back, so the case holds all that was unanswered. Give the command that starts it to have that shrunk.";
        let file = self.case(symptom, &trial, Opening::Warm);
        let proof = Proof { file, observation, verdict: symptom.verdict, context: Some(context) };
        self.record(symptom, &[], Some(proof));
    }
}
