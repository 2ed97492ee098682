//! What the starts of the client have shown: of the client itself, and of each scenario.

use super::expectation::Judgement;
use super::launch::Start;
use super::script::Script;
use super::timeline::Timeline;
use crate::jobs::judge::Replay;
use crate::judge::{Mark, Observation};
use crate::outcome::{Era, Transport};
use crate::protocol::Revision;

/// What the plain controls have shown.
pub struct Client {
    pub transport: Transport,
    /// Its newest in each era that it speaks, newest first.
    pub revisions: Vec<Revision>,
    pub info: serde_json::Value,
}

impl Client {
    /// `None` if it sent no message to the mock of any era.
    pub fn new<'t>(controls: impl Iterator<Item = (Era, &'t Timeline)> + Clone) -> Option<Self> {
        let mut timelines = controls.clone().map(|(_, timeline)| timeline);
        let info = timelines.clone().find_map(Timeline::client_info).cloned().unwrap_or_default();
        let spoken = controls.filter(|(era, timeline)| timeline.has_request_in(*era));
        let revisions = spoken.map(|(era, timeline)| {
            let agreed = timeline.first_result(era).and_then(|it| it["protocolVersion"].as_str());
            agreed.and_then(|version| version.parse().ok()).unwrap_or(era.newest())
        });
        let revisions = revisions.collect();
        let talked = timelines.find(|it| {
            it.moments
                .iter()
                .any(|one| one.context["text"].as_str().is_some_and(|text| text.contains("method")))
        });
        Some(Self { transport: talked?.transport?, revisions, info })
    }

    pub fn revision(&self, era: Era) -> Option<Revision> {
        self.revisions.iter().copied().find(|revision| Era::from(*revision) == era)
    }

    pub fn speaks(&self, era: Era) -> bool {
        self.revision(era).is_some()
    }

    pub fn era(&self) -> Option<Era> {
        self.revisions.iter().map(|it| Era::from(*it)).reduce(|_, _| Era::Dual)
    }
}

pub struct Results<'a> {
    pub client: Client,
    pub played: Vec<Played<'a>>,
}

/// What one scenario showed in one era.
pub struct Played<'a> {
    pub script: &'a Script,
    /// Each with the era that it is about.
    pub seen: Vec<(Era, Observation)>,
    /// Set if it was not run.
    pub obstacle: Option<(Mark, String)>,
}

impl<'a> Played<'a> {
    /// Judges the scenarios that shared `start`.
    pub fn all(scripts: &[&'a Script], era: Era, start: &Start, control: &Start) -> Vec<Self> {
        let own = |script: &&'a Script| {
            let judged =
                script.expectations.iter().map(|(id, it)| (era, it.judge(start, control).on(id)));
            Self { script, seen: judged.collect(), obstacle: None }
        };
        let mut all: Vec<_> = scripts.iter().map(own).collect();
        // What a client does between a 401 and its next attempt is not for the other rules to judge.
        let watched = match &start.sign_in {
            Some(sign_in) => sign_in.observations.iter().map(|it| (None, it.clone())).collect(),
            None => Replay::watch_client(start.timeline.recorded.iter().map(|it| it.entry())),
        };
        for (revision, watched) in watched {
            let covers = |it: &Self| it.script.scenario.covers.contains(&watched.requirement);
            let at = all.iter().position(covers).unwrap_or_default();
            if let Some(played) = all.get_mut(at) {
                played.seen.push((revision.map_or(era, Era::from), watched));
            }
        }
        all
    }

    pub fn unplayed(script: &'a Script, era: Era, why: Judgement) -> Self {
        let seen = script.scenario.expect.keys().map(|id| (era, why.clone().on(id))).collect();
        Self { script, seen, obstacle: Some((why.mark, why.detail)) }
    }
}
