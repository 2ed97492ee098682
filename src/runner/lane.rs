//! Plays cases on as few processes as they allow, several processes at a time.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures_util::{StreamExt, stream};

use super::patience::Stop;
use super::plan::Play;
use super::script::Script;
use super::{Flow, Halt, Harness, Progress, Session};
use crate::catalog::{Catalog, Opening};
use crate::judge::{Mark, Observation, SURVIVES};
use crate::runner::Findings;

/// The plays of one run. An observation's owner is an index into them.
pub struct Stage<'a> {
    pub harness: &'a Rc<Harness>,
    pub plays: &'a [Play<'a>],
    catalog: &'a Rc<Catalog>,
    progress: Progress<'a>,
    done: Cell<usize>,
    /// Set when a server that we cannot restart is gone.
    unreachable: Cell<bool>,
    pub cut_short: Cell<Option<Stop>>,
    /// Why each play did not reach its end, the last time that it was played.
    pub halts: RefCell<HashMap<usize, Option<Halt>>>,
}

/// Plays that run one after another, and the connection to begin with.
#[derive(Default)]
struct Lane {
    plays: Vec<usize>,
    session: Option<Session>,
}

impl<'a> Stage<'a> {
    pub fn new(
        harness: &'a Rc<Harness>,
        catalog: &'a Rc<Catalog>,
        plays: &'a [Play<'a>],
        progress: Progress<'a>,
    ) -> Self {
        Self {
            harness,
            plays,
            catalog,
            progress,
            done: Cell::new(0),
            unreachable: Cell::new(false),
            cut_short: Cell::new(None),
            halts: RefCell::default(),
        }
    }

    /// Warm plays share one lane for each revision; each cold one has its own.
    pub async fn play_all(&self, sessions: Vec<Session>) -> Vec<Observation> {
        let mut shared: Vec<_> = sessions
            .into_iter()
            .map(|session| (session.revision(), Lane { plays: Vec::new(), session: Some(session) }))
            .collect();
        let mut cold = Vec::new();
        for (index, play) in self.plays.iter().enumerate() {
            match (
                play.opening,
                shared.iter_mut().find(|(revision, _)| *revision == play.subject.revision),
            ) {
                (Opening::Cold, _) => cold.push(Lane { plays: vec![index], session: None }),
                (Opening::Warm, Some((_, lane))) => lane.plays.push(index),
                (Opening::Warm, None) => {
                    shared.push((play.subject.revision, Lane { plays: vec![index], session: None }))
                }
            }
        }
        let mut lanes: Vec<_> = shared.into_iter().map(|(_, lane)| lane).collect();
        // An HTTP server is shared by all, so junk must come last there.
        let at = if self.harness.settings.target.url.is_some() { 0 } else { lanes.len() };
        lanes.splice(at..at, cold);
        let played = stream::iter(lanes)
            .map(|lane| self.play_lane(lane))
            .buffer_unordered(self.harness.jobs.get());
        let mut observations = played.concat().await;
        observations.sort_by_key(|observation| observation.owner);
        observations
    }

    /// Plays these again, in order, on a fresh process with no other beside it, until that is lost.
    pub async fn replay(&self, plays: Vec<usize>) -> Vec<Observation> {
        self.harness.endpoint.stop_http_server().await;
        self.play_lane(Lane { plays, session: None }).await
    }

    /// The plays that share a process with this one, itself included.
    pub fn companions(&self, play: usize) -> Vec<usize> {
        let own = &self.plays[play];
        let shares = |other: &Play| {
            other.opening == Opening::Warm
                && own.opening == Opening::Warm
                && other.subject.revision == own.subject.revision
        };
        (0..self.plays.len())
            .filter(|other| *other == play || shares(&self.plays[*other]))
            .collect()
    }

    async fn play_lane(&self, mut lane: Lane) -> Vec<Observation> {
        let Some(first) = lane.plays.first() else {
            stream::iter(lane.session).for_each(Session::discard).await;
            return Vec::new();
        };
        let mut findings = Findings::default();
        if let Some(session) = &mut lane.session {
            session.findings().owner = *first;
        }
        for index in lane.plays {
            let play = &self.plays[index];
            let (mark, reason) = match play.subject.unmet(&play.case.needs) {
                Some(unmet) => (unmet.mark, Some((unmet.untested_because, unmet.reason))),
                None => {
                    if let Some(mut spent) = lane.session.take_if(|session| !session.is_reusable())
                    {
                        spent.close().await;
                        findings.absorb(std::mem::take(spent.findings()));
                    }
                    let halt = self.play(index, &mut lane.session).await.err();
                    if halt.as_ref().is_some_and(|halt| halt.is_outage) {
                        self.harness.patience.saw_outage();
                    }
                    self.halts.borrow_mut().insert(index, halt.clone());
                    (Mark::Untested, halt.map(|halt| (halt.untested_because, halt.reason)))
                }
            };
            if let Some((why, reason)) = reason {
                (findings.owner, findings.tentative) = (
                    index,
                    lane.session.as_mut().is_some_and(|session| session.findings().tentative),
                );
                // A case that names no requirement must not pass either.
                let unnamed = play.case.requirements().next().is_none().then_some(SURVIVES);
                for id in play.case.requirements().chain(unnamed.filter(|_| mark == Mark::Untested))
                {
                    match mark {
                        Mark::Untested => findings.untested_because(id, why, &reason),
                        _ => findings.skip(id, &reason),
                    }
                }
            }
            let is_lost = lane.session.as_ref().is_some_and(Session::is_lost);
            if is_lost && self.harness.patience.confirming.get() {
                break;
            }
            self.done.update(|done| self.plays.len().min(done + 1));
            (self.progress)(self.done.get(), self.plays.len(), &play.case.id);
        }
        if let Some(mut session) = lane.session {
            session.close().await;
            findings.absorb(std::mem::take(session.findings()));
        }
        findings.take()
    }

    async fn play(&self, index: usize, slot: &mut Option<Session>) -> Flow {
        self.check_worth_playing()?;
        let play = &self.plays[index];
        let is_new = slot.is_none();
        let session = match slot {
            Some(session) => session,
            None => slot.insert(Session::open(self.harness, play.subject.clone(), 0).await?),
        };
        (session.findings().owner, session.findings().tentative) = (index, false);
        let played = async {
            if is_new && play.opening == Opening::Warm {
                session.warm_up().await?;
            }
            Script::new(self.catalog, session).play(play.case).await
        };
        let played = played.await;
        session.check_not_blocked().await;
        if !is_new {
            session.check_still_sound().await;
        }
        session.end_case();
        self.unreachable
            .update(|gone| gone || (session.exit().is_some() && !self.harness.owns_server()));
        played
    }

    fn check_worth_playing(&self) -> Flow {
        if self.harness.is_interrupted() {
            return Err(Halt::interrupted());
        }
        let gone = self.unreachable.get().then_some(Stop::Unreachable);
        let Some(stop) = gone.or(self.harness.patience.reason_to_stop()) else { return Ok(()) };
        self.cut_short.set(Some(stop));
        let cause = stop.cause();
        self.harness.remark(format!("The run was cut short, because the server {cause}."));
        Err(Halt::new(format!("The server {cause}; mend that and run again.")))
    }
}
