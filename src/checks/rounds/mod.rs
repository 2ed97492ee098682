//! Calls that ask for input or become tasks, found by what they do.
//!
//! Each allowed call is made once, as a client that can do everything. Only one that then asks or
//! makes a task is made again.

mod answers;
mod call;
pub mod caller;
mod capabilities;
pub mod eras;
mod forgery;
pub mod legacy;
mod state;
mod strangers;
mod tasks;

use self::call::{Call, Trip};
use self::tasks::Task;
use crate::client::{Flow, Halt, Session};

/// Keep a run short on a server where everything asks, or everything is a task.
const MAX_TRIPS: usize = 24;
const MAX_TASKS: usize = 12;
/// Each may have cost a full timeout.
const MAX_SETBACKS: usize = 2;

const NOTHING_FOUND: &str = "No allowed call asked for input or made a task.";

pub async fn explore(session: &mut Session) -> Flow {
    let calls = Call::at_least_one(session)?;
    let (mut trips, mut tasks, mut halts) = (Vec::new(), Vec::new(), Halts::default());
    for call in &calls {
        if halts.are_too_many() {
            break;
        }
        let found = discover(session, call, &mut trips, &mut tasks).await;
        halts.bear(found);
    }
    // First, so that no task is left running whatever happens later.
    tasks::follow(session, &mut tasks).await?;
    halts.bear(capabilities::withhold(session, &trips).await);
    halts.bear(answers::vary(session, &trips).await);
    halts.bear(tasks::probe(session, &tasks).await);
    let guarded = state::probe(session, &trips).await?;
    strangers::intrude(session, guarded, &tasks).await?;
    halts.first()?;
    if trips.is_empty() && tasks.is_empty() {
        Err(Halt::feature_unused(NOTHING_FOUND))
    } else {
        Ok(())
    }
}

async fn discover<'a>(
    session: &mut Session,
    call: &'a Call,
    trips: &mut Vec<Trip<'a>>,
    tasks: &mut Vec<Task<'a>>,
) -> Flow {
    let trip = call.make(session, &call::everything()).await?;
    if !trip.rounds.is_empty() {
        caller::judge_after_input(session, &trip.end);
    }
    if let Some(task) = Task::meet(session, &trip).await? {
        match tasks.len() < MAX_TASKS {
            true => tasks.push(task),
            false => drop(task.cancel(session).await?),
        }
    }
    if (!trip.rounds.is_empty() || call.name == capabilities::FIXTURE) && trips.len() < MAX_TRIPS {
        trips.push(trip);
    }
    Ok(())
}

/// Lets the other calls be judged when one of them is too slow.
#[derive(Default)]
struct Halts(Vec<Halt>);

impl Halts {
    fn bear<T>(&mut self, outcome: Flow<T>) -> Option<T> {
        outcome.map_err(|halt| self.0.push(halt)).ok()
    }

    fn are_too_many(&self) -> bool {
        self.0.len() >= MAX_SETBACKS
    }

    fn first(self) -> Flow {
        self.0.into_iter().next().map_or(Ok(()), Err)
    }
}
