//! What has been found so far, one entry for each cause.

use super::shrink::SHORT_SEQUENCE;
use super::traits::{Grain, Traits};
use crate::jobs::fuzz::case::CaseFile;
use crate::jobs::fuzz::model::{Input, Model};
use crate::jobs::fuzz::trial::{Sign, Symptom, Trial};
use crate::judge::Observation;
use crate::outcome::Verdict;
use crate::protocol::Revision;
use crate::trace::Validity;

pub struct Cause {
    pub revision: Revision,
    pub symptom: Symptom,
    /// An input that has the traits of any of these, and draws the symptom, has this cause.
    /// A wrong answer that is proven needs none: it is one cause, whichever input draws it.
    pub faces: Vec<Traits>,
    pub hits: u64,
    /// `None` if there is nothing to report: it was not confirmed, is not selected, or blames nobody.
    pub proof: Option<Proof>,
}

pub struct Proof {
    pub file: CaseFile,
    pub observation: Observation,
    pub verdict: Verdict,
    /// What is unusual about how it was established.
    pub context: Option<&'static str>,
    /// Where the shrunk input differs from a plain request.
    pub places: Traits,
}

#[derive(Default)]
pub struct Causes(pub Vec<Cause>);

impl Causes {
    /// The cause of `symptom` in an input with these traits, if it is known.
    pub fn find(
        &mut self,
        revision: Revision,
        symptom: &Symptom,
        traits: &Traits,
    ) -> Option<&mut Cause> {
        self.0.iter_mut().find(|cause| cause.is(revision, symptom) && cause.explains(traits))
    }

    /// The proven cause of `symptom` that lies in no one input: a wrong answer, or how many inputs
    /// the process has had.
    pub fn find_general(&mut self, revision: Revision, symptom: &Symptom) -> Option<&mut Cause> {
        let mut proven = self.0.iter_mut().filter(|cause| cause.proof.is_some());
        proven.find(|it| it.is(revision, symptom) && (it.faces.is_empty() || !symptom.is_costly()))
    }

    /// Whether a failure is known, or anything that loses the server.
    pub fn account_for_trouble(&self) -> bool {
        let fails =
            |cause: &Cause| cause.proof.as_ref().is_some_and(|it| it.verdict == Verdict::Fail);
        self.0.iter().any(|cause| fails(cause) || cause.symptom.is_costly())
    }

    /// How many causes of `symptom` are known.
    pub fn count(&self, revision: Revision, symptom: &Symptom) -> usize {
        self.0.iter().filter(|cause| cause.is(revision, symptom)).count()
    }

    /// Whether the requirement of the cause at `place` has a finding already.
    pub fn is_outranked(&self, place: usize) -> bool {
        let Cause { revision, symptom, .. } = &self.0[place];
        let mut proven = self.0.iter().filter(|cause| cause.proof.is_some());
        proven.any(|it| it.revision == *revision && it.symptom.requirement == symptom.requirement)
    }

    /// Whether `input` is known to cost a restart or a wait, and has nothing more to tell.
    pub fn forbid(&self, input: &Input, model: &Model) -> bool {
        let is_costly =
            |cause: &&Cause| cause.revision == model.revision() && cause.symptom.is_costly();
        let mut costly = self.0.iter().filter(is_costly).peekable();
        costly.peek().is_some() && {
            let traits = Traits::of(&input.messages, model, Grain::Values);
            costly.any(|cause| cause.explains(&traits))
        }
    }
}

impl Cause {
    fn is(&self, revision: Revision, symptom: &Symptom) -> bool {
        self.revision == revision && self.symptom == *symptom
    }

    fn explains(&self, traits: &Traits) -> bool {
        (self.proof.is_some() && !self.symptom.is_costly())
            || self.faces.iter().any(|face| traits.include(face))
    }
}

/// The traits by which the cause of `symptom` in the shrunk `trial` is known again.
pub fn face(symptom: &Symptom, trial: &Trial, model: &Model) -> Option<Traits> {
    let face = match symptom.sign {
        // A warning is reported once, whatever draws it.
        _ if symptom.verdict == Verdict::Warn && !symptom.is_costly() => {
            return Some(Traits::default());
        }
        Sign::Loss(_) | Sign::Watched if trial.validity() == Validity::Junk => Traits::of_junk(),
        Sign::Slow => Traits::of_call(&trial.input, model),
        _ => Traits::of_cause(&trial.input, model, Grain::Values),
    };
    // Of plain requests that do harm only together, or of many, none is to blame.
    let length = trial.input.messages.len();
    (length == 1 || (length <= SHORT_SEQUENCE && !face.is_empty())).then_some(face)
}
