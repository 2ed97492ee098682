//! A server to try inputs on, started again whenever it is lost.

mod flight;

use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;

use self::flight::{Flight, Landing};
use crate::catalog::{Case, Catalog, Opening};
use crate::client::Findings;
use crate::client::{Flow, Halt, Harness, Session};
use crate::jobs::fuzz::model::{Input, Model};
use crate::jobs::fuzz::oracle::Oracle;
use crate::jobs::fuzz::trial::{Loss, Sign, Symptom, Trial};
use crate::judge::Observation;
use crate::runner::Script;

/// Requests in flight. Each takes a connection on HTTP.
const WINDOW_ON_STDIO: usize = 128;
const WINDOW_ON_HTTP: usize = 16;
const BACK_OFF: Duration = Duration::from_secs(1);

pub struct Rig<'a> {
    pub harness: &'a Rc<Harness>,
    pub oracle: Oracle<'a>,
    catalog: &'a Rc<Catalog>,
    session: Option<Session>,
    serial: u64,
    /// What was in flight when the server was lost, for as long as it has not come back.
    pub last_words: Option<Trial>,
    /// Whether a second `initialize` ends the process, which is no fault.
    pub takes_one_handshake: bool,
}

/// What came of many inputs in flight together.
pub struct Screening {
    /// All that were drawn. Those after a loss or a stall have no trial.
    pub inputs: Vec<Input>,
    pub trials: Vec<Trial>,
    pub strays: Vec<Symptom>,
    pub loss: Option<Loss>,
}

impl<'a> Rig<'a> {
    /// `session` is a warm one to begin with.
    pub fn new(
        harness: &'a Rc<Harness>,
        catalog: &'a Rc<Catalog>,
        model: Model,
        session: Option<Session>,
    ) -> Self {
        let oracle = Oracle::new(model, catalog);
        Self {
            harness,
            oracle,
            catalog,
            session,
            serial: 0,
            last_words: None,
            takes_one_handshake: false,
        }
    }

    /// Sends all that `draw` gives, a window at a time. It draws while the server is at work.
    pub async fn screen(&mut self, draw: impl FnMut(&Model) -> Option<Input>) -> Flow<Screening> {
        let window =
            if self.oracle.model.subject.is_http() { WINDOW_ON_HTTP } else { WINDOW_ON_STDIO };
        self.fly(draw, window).await
    }

    /// Sends one input with nothing else in flight, so that all that comes is its doing.
    pub async fn try_alone(&mut self, input: &Input) -> Flow<Trial> {
        let window = if input.overlapping { input.messages.len() } else { 0 };
        let mut only = Some(input);
        let mut screening = self.fly(|_| only.take().cloned(), window).await?;
        let mut trial = screening.trials.pop().unwrap_or_default();
        let is_trusted =
            |stray: &Symptom| trial.rulings.iter().all(|ruling| ruling.trusts(&stray.requirement));
        screening.strays.retain(is_trusted);
        screening.strays.into_iter().for_each(|stray| trial.add(stray));
        if let Some(how) = screening.loss
            && !trial.shows(&Symptom::unanswered(Sign::Slow))
        {
            trial.add(Symptom::loss(how, trial.validity()));
        }
        Ok(trial)
    }

    async fn fly(
        &mut self,
        mut draw: impl FnMut(&Model) -> Option<Input>,
        window: usize,
    ) -> Flow<Screening> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => self.start().await?,
        };
        let mut flight = Flight::new(&mut session, &self.oracle, &mut self.serial);
        let (mut inputs, mut is_flowing) = (Vec::new(), true);
        while let Some(input) = draw(&self.oracle.model) {
            is_flowing = is_flowing && flight.carry(&input, window).await;
            inputs.push(input);
        }
        is_flowing = is_flowing && flight.drain(0).await;
        let landing = flight.land(inputs.len() == 1).await;
        let (trials, strays, was_limited) = (flight.trials, flight.strays, flight.was_limited);
        let is_busy =
            !is_flowing && trials.iter().any(|it| it.shows(&Symptom::unanswered(Sign::Slow)));
        if was_limited {
            self.harness.remark("Some inputs met a rate limit or an outage, and were not judged.");
            session.pump(BACK_OFF, |_| false).await;
        }
        // If the service does not come back, there is nothing left to judge.
        let is_back = match was_limited && landing == Landing::Sound {
            true => session.sync().await.map(|_| drop(session.findings().take_findings())),
            false => Ok(()),
        };
        self.session = Some(session);
        self.check_interrupt()?;
        is_back?;
        if landing != Landing::Sound || is_busy {
            self.stop().await;
        }
        let loss = if let Landing::Lost(how) = landing { Some(how) } else { None };
        self.last_words = loss.clone().map(|how| last_words(&trials, how));
        Ok(Screening { inputs, trials, strays, loss })
    }

    fn check_interrupt(&self) -> Flow {
        if self.harness.is_interrupted() { Err(Halt::interrupted()) } else { Ok(()) }
    }

    async fn start(&mut self) -> Flow<Session> {
        let mut session = self.open(Opening::Warm).await?;
        let model = &mut self.oracle.model;
        // A process may refuse a second handshake. One that takes it must take any valid one.
        if model.opens && !session.is_http() {
            let again = session.request("initialize", Value::Null);
            let seq = session.send(again)?;
            session.pump(self.harness.timeouts.short(), |session| session.is_settled(seq)).await;
            let is_served = session.forget(seq).is_some_and(|it| it.result().is_some());
            if session.exit().is_some() {
                self.takes_one_handshake = true;
                return Err(Halt::new("A second `initialize` ends the process."));
            }
            model.served = is_served.then_some("initialize").into_iter().collect();
        }
        session.findings().take();
        Ok(session)
    }

    async fn open(&mut self, opening: Opening) -> Flow<Session> {
        let mut session = Session::open(self.harness, self.oracle.model.subject.clone(), 0).await?;
        if opening == Opening::Warm {
            session.warm_up().await?;
            self.last_words = None;
        }
        Ok(session)
    }

    /// Makes sure that the next input meets a fresh process, as far as the server is ours to start.
    pub async fn stop(&mut self) {
        if let Some(session) = self.session.take() {
            session.discard().await;
        }
        self.harness.endpoint.stop_http_server().await;
    }

    /// Makes way for another session, if the server allows only one or they share one process.
    pub async fn step_aside(&mut self) {
        if self.harness.jobs.get() == 1 {
            self.close().await;
        }
    }

    pub async fn close(&mut self) {
        if let Some(session) = self.session.take() {
            session.leave().await;
        }
    }

    /// Plays cases as `run` does, on a fresh process. An observation's owner is the index of its case.
    pub async fn replay(&mut self, cases: &[&Case]) -> Flow<Vec<Observation>> {
        self.step_aside().await;
        self.harness.endpoint.stop_http_server().await;
        let (mut findings, mut kept) = (Findings::default(), None);
        for (index, case) in cases.iter().enumerate() {
            let mut session = match kept.take() {
                Some(session) => session,
                None => self.open(case.openings[0]).await?,
            };
            // What the opening drew must not stand in for the same finding of the case.
            session.findings().take_findings();
            (session.findings().owner, session.findings().tentative) = (index, false);
            // A case that halts has recorded why.
            Script::new(self.catalog, &mut session).run(case).await.ok();
            session.end_case();
            let is_last = index + 1 == cases.len() || !session.is_reusable();
            if is_last {
                session.close().await;
            }
            findings.absorb(std::mem::take(session.findings()));
            kept = (!is_last).then_some(session);
        }
        self.check_interrupt()?;
        Ok(findings.take_findings())
    }
}

/// The inputs that got no answer, as one. The oldest is the likeliest cause.
fn last_words(trials: &[Trial], how: Loss) -> Trial {
    let mut open: Vec<_> = trials.iter().filter(|trial| trial.answer.is_none()).collect();
    if open.is_empty() {
        open.extend(trials.last());
    }
    let validity = open.first().map(|trial| trial.validity()).unwrap_or_default();
    let messages = open.iter().flat_map(|trial| trial.input.messages.clone()).collect();
    Trial {
        input: Input { messages, overlapping: false },
        rulings: open.iter().flat_map(|trial| trial.rulings.clone()).collect(),
        symptoms: vec![Symptom::loss(how, validity)],
        answer: None,
    }
}
