//! Writing a shrunk input as a case, and confirming it as `run` would play it.

use super::Triage;
use crate::catalog::Opening;
use crate::client::Flow;
use crate::jobs::fuzz::campaign::causes::Proof;
use crate::jobs::fuzz::campaign::traits::{Grain, Traits};
use crate::jobs::fuzz::case::{CaseFile, Heading};
use crate::jobs::fuzz::oracle::family;
use crate::jobs::fuzz::trial::{Sign, Symptom, Trial};
use crate::judge::{Evidence, Mark, ONE_RESPONSE, Observation, SURVIVES};
use crate::outcome::Verdict;
use crate::trace::Sent;

impl Triage<'_> {
    pub(super) fn case(&self, symptom: &Symptom, trial: &Trial, opening: Opening) -> CaseFile {
        let origin = format!("mcp-conform fuzz with seed {}", self.campaign.options.seed);
        let mut trial = trial.clone();
        // Once this fault is mended, no other may keep the case failing.
        if !symptom.breaks_expectation() {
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

    pub(super) async fn confirm(
        &mut self,
        symptom: &Symptom,
        trial: &Trial,
    ) -> Flow<Option<Proof>> {
        self.campaign.show(&format!("confirming {}", symptom.requirement));
        // A handshake belongs first, and only a first one has to be served.
        let openings: &[_] = match (self.rig.oracle.model.opens, symptom.breaks_expectation()) {
            (true, true) => &[Opening::Cold],
            (true, false) => &[Opening::Cold, Opening::Warm],
            (false, _) => &[Opening::Warm],
        };
        for opening in openings {
            let file = self.case(symptom, trial, *opening);
            let seen = self.rig.replay(&[&file.case]).await?;
            if let Some(proof) = self.proof(symptom, file, seen.iter()) {
                let is_sequence = trial.input.messages.len() > 1;
                let context =
                    is_sequence.then_some("It takes the sequence of messages in the case.");
                let places = Traits::of_cause(&trial.input, &self.rig.oracle.model, Grain::Places);
                return Ok(Some(Proof { context, places, ..proof }));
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
        Some(Proof { file, observation, verdict, context: None, places: Traits::default() })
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
            untested_because: crate::outcome::UntestedBecause::Inconclusive,
            watched: true,
            tentative: true,
            owner: 0,
        };
        let context = "It did not come back, so the case holds all that was unanswered. Give the command that starts it to have that shrunk.";
        let file = self.case(symptom, &trial, Opening::Warm);
        let (verdict, context) = (symptom.verdict, Some(context));
        let proof = Proof { file, observation, verdict, context, places: Traits::default() };
        self.record(symptom, &[], Some(proof));
    }
}
