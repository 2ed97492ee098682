//! Idle HTTP connections. Each client keeps its own, since checks compare what two connections are shown.
//!
//! A server that takes one connection at a time waits on an idle one while a new one queues. So until
//! it has shown that it takes several, idle connections give way to a new one that is kept waiting.

use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::dial::Link;

/// How late a response must be for idle connections to give way. It halves each time that they do.
const FIRST_DELAY: Duration = Duration::from_millis(128);

#[derive(Clone, Copy, PartialEq)]
pub struct Owner(usize);

#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    idle: Vec<Idle>,
    owners: usize,
    takes_several: bool,
    /// When the newest connection that has had a response was dialled.
    newest_served: Option<Instant>,
    /// The shortest time from dialling to a response.
    quickest: Option<Duration>,
    /// New connections whose first response is late.
    kept_waiting: usize,
    times_given_way: u32,
}

struct Idle {
    owner: Owner,
    link: Link,
    since: Instant,
}

impl Pool {
    pub fn new_owner(&self) -> Owner {
        let mut state = self.state();
        state.owners += 1;
        Owner(state.owners)
    }

    /// Whether the server has been seen to serve one connection while it held another.
    pub fn takes_several(&self) -> bool {
        self.state().takes_several
    }

    pub fn put(&self, owner: Owner, link: Link) {
        let mut state = self.state();
        state.idle.push(Idle { owner, link, since: Instant::now() });
        state.give_way();
    }

    pub fn close_all(&self, owner: Owner) {
        self.state().idle.retain(|idle| idle.owner != owner);
    }

    /// Makes `request` on an idle connection. The server may close one at any moment, so a failure tells nothing.
    pub async fn reuse<T, Answered: Future<Output = Result<T, String>>>(
        &self,
        owner: Owner,
        request: impl FnOnce(Link) -> Answered,
    ) -> Option<T> {
        let (link, was_overtaken) = {
            let mut state = self.state();
            let at = state.idle.iter().rposition(|idle| idle.owner == owner)?;
            let idle = state.idle.remove(at);
            (idle.link, state.newest_served > Some(idle.since))
        };
        let answered = request(link).await.ok()?;
        self.state().takes_several |= was_overtaken;
        Some(answered)
    }

    /// Awaits `request`, which dials a connection and ends with the start of its response.
    pub async fn admit<T>(
        &self,
        request: impl Future<Output = Result<T, String>>,
    ) -> Result<T, String> {
        let (mut request, dialled) = (pin!(request), Instant::now());
        let due = self.state().response_due();
        let answered = match timeout(due, &mut request).await {
            Ok(answered) => answered?,
            Err(_) => {
                let _waiting = KeptWaiting::new(self);
                request.await?
            }
        };
        let (mut state, took) = (self.state(), dialled.elapsed());
        state.newest_served = state.newest_served.max(Some(dialled));
        state.quickest = Some(state.quickest.map_or(took, |quickest| quickest.min(took)));
        Ok(answered)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn response_due(&self) -> Duration {
        let delay = FIRST_DELAY / 2_u32.saturating_pow(self.times_given_way);
        self.quickest.unwrap_or_default() * 2 + delay
    }

    fn give_way(&mut self) {
        if self.kept_waiting > 0 && !self.takes_several && !self.idle.is_empty() {
            self.idle.clear();
            self.times_given_way = self.times_given_way.saturating_add(1);
        }
    }
}

/// Counts for as long as it lives, since a request may be dropped at any point.
struct KeptWaiting<'a>(&'a Pool);

impl<'a> KeptWaiting<'a> {
    fn new(pool: &'a Pool) -> Self {
        let mut state = pool.state();
        state.kept_waiting += 1;
        state.give_way();
        Self(pool)
    }
}

impl Drop for KeptWaiting<'_> {
    fn drop(&mut self) {
        self.0.state().kept_waiting -= 1;
    }
}
