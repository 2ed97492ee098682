//! Runs cases on as few processes as they allow, several processes at a time.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures_util::{StreamExt, stream};
use indexmap::IndexMap;

use super::plan::CaseRun;
use super::script::Script;
use super::{Progress, input, unlisted};
use crate::catalog::{Catalog, Opening};
use crate::client::{Findings, Flow, Halt, Harness, Session, Stop};
use crate::judge::{Mark, Observation, SURVIVES};

/// The case runs of one run. An observation's owner is an index into them.
pub struct Executor<'a> {
    pub harness: &'a Rc<Harness>,
    pub case_runs: &'a [CaseRun<'a>],
    catalog: &'a Rc<Catalog>,
    progress: Progress<'a>,
    done: Cell<usize>,
    /// Set when a server that we cannot restart is gone.
    unreachable: Cell<bool>,
    pub cut_short: Cell<Option<Stop>>,
    /// Why each case run did not reach its end, the last time that it was run.
    pub halts: RefCell<HashMap<usize, Option<Halt>>>,
}

impl<'a> Executor<'a> {
    pub fn new(
        harness: &'a Rc<Harness>,
        catalog: &'a Rc<Catalog>,
        case_runs: &'a [CaseRun<'a>],
        progress: Progress<'a>,
    ) -> Self {
        Self {
            harness,
            case_runs,
            catalog,
            progress,
            done: Cell::new(0),
            unreachable: Cell::new(false),
            cut_short: Cell::new(None),
            halts: RefCell::default(),
        }
    }

    /// Warm case runs share one queue for each revision; each cold one has its own.
    pub async fn run_all(&self, sessions: Vec<Session>) -> Vec<Observation> {
        let queue_of = |session: Session| (session.revision(), (Vec::new(), Some(session)));
        let mut shared: IndexMap<_, _> = sessions.into_iter().map(queue_of).collect();
        let mut cold = Vec::new();
        for (index, case_run) in self.case_runs.iter().enumerate() {
            match case_run.opening {
                _ if self.is_fresh(index) => {}
                Opening::Cold => cold.push((vec![index], None)),
                Opening::Warm => shared.entry(case_run.subject.revision).or_default().0.push(index),
            }
        }
        let mut queues: Vec<_> = shared.into_values().collect();
        // An HTTP server is shared by all, so junk must come last there.
        let at = if self.harness.settings.target.url.is_some() { 0 } else { queues.len() };
        queues.splice(at..at, cold);

        let observed = stream::iter(queues)
            .map(|(case_runs, session)| self.run_queue(case_runs, session))
            .buffer_unordered(self.harness.jobs.get());
        let mut observations = observed.concat().await;
        observations.extend(self.run_fresh_cases().await);
        observations.sort_by_key(|observation| observation.owner);
        observations
    }

    /// Runs these again, in order, on a fresh process with no other beside it, until that is lost.
    pub async fn run_again(&self, case_runs: Vec<usize>) -> Vec<Observation> {
        self.harness.endpoint.stop_http_server().await;
        self.run_queue(case_runs, None).await
    }

    /// The case runs that share a process with this one, itself included.
    pub fn companions(&self, case_run: usize) -> Vec<usize> {
        let own = &self.case_runs[case_run];
        let shares = |other: &CaseRun| {
            other.opening == Opening::Warm
                && own.opening == Opening::Warm
                && other.subject.revision == own.subject.revision
        };
        (0..self.case_runs.len())
            .filter(|other| {
                let is_alone = self.is_fresh(case_run) || self.is_fresh(*other);
                *other == case_run || !is_alone && shares(&self.case_runs[*other])
            })
            .collect()
    }

    /// Runs these one after another, beginning on the connection in `slot` if there is one.
    pub async fn run_queue(
        &self,
        queue: Vec<usize>,
        mut slot: Option<Session>,
    ) -> Vec<Observation> {
        let Some(first) = queue.first() else {
            stream::iter(slot).for_each(Session::discard).await;
            return Vec::new();
        };
        let mut findings = Findings::default();
        if let Some(session) = &mut slot {
            session.findings().owner = *first;
        }
        for index in queue {
            let case_run = &self.case_runs[index];
            let (mark, reason) = match case_run.subject.unmet(&case_run.case.needs) {
                Some(unmet) => {
                    (findings.owner, findings.tentative) = (index, false);
                    unlisted::check_needs(
                        self.catalog,
                        case_run.case,
                        &case_run.subject,
                        &mut findings,
                    );
                    (unmet.mark, Some((unmet.untested_because, unmet.reason)))
                }
                None => {
                    let halt = self.run_on_usable(index, &mut slot, &mut findings).await.err();
                    if halt.as_ref().is_some_and(|halt| halt.is_outage) {
                        self.harness.timeouts.saw_outage();
                    }
                    self.halts.borrow_mut().insert(index, halt.clone());
                    (Mark::Untested, halt.map(|halt| (halt.untested_because, halt.reason)))
                }
            };
            if let Some((why, reason)) = reason {
                (findings.owner, findings.tentative) =
                    (index, slot.as_mut().is_some_and(|session| session.findings().tentative));
                // A case that names no requirement must not pass either.
                let unnamed = case_run.case.requirements().next().is_none().then_some(SURVIVES);
                for id in
                    case_run.case.requirements().chain(unnamed.filter(|_| mark == Mark::Untested))
                {
                    match mark {
                        Mark::Untested => findings.untested_because(id, why, &reason),
                        _ => findings.skip(id, &reason),
                    }
                }
            }
            let is_lost = slot.as_ref().is_some_and(Session::is_lost);
            if is_lost && self.harness.timeouts.confirming.get() {
                break;
            }
            self.done.update(|done| self.case_runs.len().min(done + 1));
            (self.progress)(self.done.get(), self.case_runs.len(), &case_run.case.id);
        }
        if let Some(mut session) = slot {
            session.close().await;
            findings.absorb(std::mem::take(session.findings()));
        }
        findings.take()
    }

    /// Replaces a session that is unfit for the case, or turns out to have stopped serving before it.
    async fn run_on_usable(
        &self,
        index: usize,
        slot: &mut Option<Session>,
        findings: &mut Findings,
    ) -> Flow {
        loop {
            if let Some(mut unfit) = slot.take_if(|session| !session.is_reusable()) {
                unfit.close().await;
                findings.absorb(std::mem::take(unfit.findings()));
            }
            let was_used = slot.is_some();
            let outcome = self.run_case(index, slot).await;
            let is_unfit = slot.as_ref().is_some_and(|session| !session.is_reusable());
            if !(was_used && is_unfit && outcome.as_ref().is_err_and(|halt| halt.is_outage)) {
                return outcome;
            }
        }
    }

    async fn run_case(&self, index: usize, slot: &mut Option<Session>) -> Flow {
        self.check_worth_running()?;
        let case_run = &self.case_runs[index];
        let is_new = slot.is_none();
        if is_new && self.is_fresh(index) {
            self.reset_state().await?;
        }
        let session = match slot {
            Some(session) => session,
            None => slot.insert(Session::open(self.harness, case_run.subject.clone(), 0).await?),
        };
        (session.findings().owner, session.findings().tentative) = (index, false);
        let outcome = async {
            input::prepare(session, case_run, is_new).await?;
            Script::new(self.catalog, session, case_run.case).run().await
        };
        let outcome = outcome.await;
        session.check_not_blocked().await;
        if !is_new {
            session.check_still_sound().await;
        }
        session.end_case();
        self.unreachable
            .update(|gone| gone || (session.exit().is_some() && !self.harness.owns_server()));
        outcome
    }

    fn check_worth_running(&self) -> Flow {
        if self.harness.is_interrupted() {
            return Err(Halt::interrupted());
        }
        let gone = self.unreachable.get().then_some(Stop::Unreachable);
        let Some(stop) = gone.or(self.harness.timeouts.reason_to_stop()) else { return Ok(()) };
        self.cut_short.set(Some(stop));
        let cause = stop.cause();
        self.harness.remark(format!("The run was cut short, because the server {cause}."));
        Err(Halt::new(format!("The server {cause}; fix that and run again.")))
    }
}
