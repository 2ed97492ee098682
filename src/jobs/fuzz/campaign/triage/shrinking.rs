//! Trying simpler inputs for as long as they draw the symptom.

use std::collections::HashSet;

use super::Triage;
use crate::client::Flow;
use crate::jobs::fuzz::campaign::shrink::{Stage, simpler, step};
use crate::jobs::fuzz::trial::{Symptom, Trial};

/// What shrinking one input may spend, and what a restart or a wait counts as.
const SHRINKING_BUDGET: usize = 4000;
const COSTLY_TRY: usize = 80;

/// Whether a fault is taken to lie in one input, or in what the process has been through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Process {
    Reused,
    Fresh,
}

impl Triage<'_> {
    pub(super) async fn shrink(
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
}
