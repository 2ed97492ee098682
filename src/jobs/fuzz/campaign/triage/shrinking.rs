//! Trying simpler inputs for as long as they cause the symptom.

use std::collections::HashSet;

use super::Triage;
use crate::client::Flow;
use crate::jobs::fuzz::campaign::shrink::{ShrinkPass, simpler, step};
use crate::jobs::fuzz::execution::{Execution, Symptom};

/// What shrinking one input may spend, and what a restart or a wait counts as.
const SHRINKING_BUDGET: usize = 4000;
const COSTLY_TRY: usize = 80;

/// Whether a fault is taken to lie in one input, or in what the process has been through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProcessUse {
    Reused,
    Fresh,
}

impl Triage<'_> {
    pub(super) async fn shrink(
        &mut self,
        symptom: &Symptom,
        execution: &Execution,
        pass: ShrinkPass,
        process: ProcessUse,
    ) -> Flow<Execution> {
        let (mut best, mut spent) = (execution.clone(), 0);
        let mut tried = HashSet::new();
        'shrinking: loop {
            for input in simpler(&best.input, &self.server.oracle.model, pass) {
                // It must not slide into another cause that is already known.
                let is_known = pass == ShrinkPass::Reduce
                    && self.campaign.causes.borrow().forbid(&input, &self.server.oracle.model);
                if spent > SHRINKING_BUDGET || is_known || !tried.insert(step(&best.input, &input))
                {
                    continue;
                }
                if process == ProcessUse::Fresh || input.messages.len() > 1 {
                    self.server.stop().await;
                }
                let execution = self.server.try_alone(&input).await?;
                let was_costly = process == ProcessUse::Fresh
                    || input.messages.len() > 1
                    || execution.symptoms.iter().any(Symptom::is_costly);
                spent += if was_costly { COSTLY_TRY } else { 1 };
                if execution.shows(symptom) && !execution.input.messages.is_empty() {
                    best = execution;
                    continue 'shrinking;
                }
            }
            return Ok(best);
        }
    }
}
