//! What one start of the client shows of how it signs in.

use std::cell::Cell;
use std::collections::HashSet;

use tokio::sync::{Mutex, MutexGuard};

use super::timeline::Timeline;
use crate::catalog::Catalog;
use crate::judge::{Mark, Observation, SignInHistory, SignInJudge};
use crate::protocol::Revision;
use crate::secrets::Secrets;

/// A finding on these rests on what the client did not do, and so has to show twice.
const OF_ABSENCE: [&str; 8] = [
    "client.auth.challenge-parsed",
    "client.auth.well-known-fallback",
    "client.auth.both-discovery-kinds",
    "client.auth.discovery-order",
    "client.auth.iss-optional-otherwise",
    "client.auth.refresh-not-assumed",
    "client.auth.steps-up",
    "client.legacy.auth-default-endpoints",
];

pub struct SignInFindings {
    pub observations: Vec<Observation>,
    /// Of this start and its controls.
    history: SignInHistory,
}

impl SignInFindings {
    /// `secrets`, if given, learn each token, code, verifier and client secret.
    pub fn new(
        timeline: &Timeline,
        control: Option<&Self>,
        catalog: &Catalog,
        secrets: Option<&Secrets>,
    ) -> Self {
        let mut judge = SignInJudge::default();
        for (position, recorded) in timeline.recorded.iter().enumerate() {
            judge.observe(&recorded.entry(), position);
        }
        if let Some(secrets) = secrets {
            let found: HashSet<_> = judge.secrets().collect();
            found.into_iter().for_each(|(name, value)| secrets.learn(name, value));
        }
        let mut history = control.map(|control| control.history.clone()).unwrap_or_default();
        let mut observations = Vec::new();
        for sign_in in judge.finish_whole(&history) {
            let held = sign_in.observations.iter().filter(|it| it.mark == Mark::Held);
            history.kept.extend(held.map(|it| it.requirement.clone()));
            history.revision = history.revision.max(sign_in.revision);
            let own = sign_in.revision.unwrap_or(Revision::LEGACY);
            // A rule of a later revision is not held against a client, except as a warning from the newest.
            let is_due = |it: &Observation| {
                let since =
                    catalog.requirements.get(&it.requirement).map(|it| *it.revisions.start());
                since.is_none_or(|since| {
                    since <= own || (since.is_modern() && it.mark == Mark::Warn)
                })
            };
            observations.extend(sign_in.observations.into_iter().filter(is_due));
        }
        Self { observations, history }
    }

    pub fn needs_confirming(&self) -> bool {
        self.observations.iter().any(|it| it.is_finding() && OF_ABSENCE.contains(&&*it.requirement))
    }
}

/// Has starts sign in one at a time, since many clients wait for the browser on a fixed port.
#[derive(Default)]
pub struct Turns {
    turn: Mutex<()>,
    are_needless: Cell<bool>,
}

impl Turns {
    /// To be held until the client has ended.
    pub async fn wait(&self) -> Option<MutexGuard<'_, ()>> {
        Some(self.turn.lock().await).filter(|_| !self.are_needless.get())
    }

    /// A client that has shown two redirect URIs, or signs in without one, has no fixed port.
    pub fn compare(&self, start: &Timeline, control: &Timeline) {
        let (own, usual) = (redirect_uri(start), redirect_uri(control));
        if usual.is_none() || (own.is_some() && own != usual) {
            self.are_needless.set(true);
        }
    }
}

fn redirect_uri(timeline: &Timeline) -> Option<&str> {
    timeline.moments.iter().find_map(|it| it.context["query"]["redirect_uri"].as_str())
}
