//! Routines for what flows beside the answers: logs, progress, change notices and cancellations.

pub mod cancel;
pub mod changes;
pub mod listen;
pub mod logs;
pub mod progress;

use serde_json::Value;

use crate::client::{Callable, Draft, Flow, Session};
use crate::judge::List;
use crate::protocol::meta::PROGRESS_TOKEN;
use crate::trace::{Exchange, Frame};

/// Keeps our progress tokens apart from our ids, for a server that takes one for the other.
const FIRST_TOKEN: u64 = 1_000_000;

/// A request that may be repeated, and may draw logs or progress.
enum Work {
    List,
    Read(String),
    Call(Callable),
}

impl Work {
    /// A list, a read, and every real call that is allowed.
    fn all(session: &Session) -> Vec<Self> {
        let subject = session.subject();
        let read = subject.inventory.small_resources().next().map(|it| Self::Read(it.name.clone()));
        let calls = Callable::all(session).into_iter().map(Self::Call);
        [Self::List].into_iter().chain(read).chain(calls).collect()
    }

    fn draft(&self, session: &mut Session) -> Draft {
        match self {
            Self::List => session.control(),
            Self::Read(uri) => session.read(uri),
            Self::Call(callable) => callable.draft(session),
        }
    }

    async fn run(&self, session: &mut Session) -> Flow<Exchange> {
        let draft = self.draft(session);
        session.ask(draft).await
    }

    async fn run_with(&self, session: &mut Session, key: &str, value: Value) -> Flow<Exchange> {
        let draft = self.draft(session).meta(key, value);
        session.ask(draft).await
    }

    fn is_call(&self) -> bool {
        matches!(self, Self::Call(_))
    }
}

fn listed_uris(session: &Session, most: usize) -> Vec<String> {
    let subject = session.subject();
    let uris = subject.inventory.of(List::Resources).names();
    uris.filter(|uri| !uri.is_empty()).take(most).map(str::to_owned).collect()
}

fn new_token(session: &mut Session) -> u64 {
    FIRST_TOKEN + session.new_id()
}

fn call_with_token(session: &mut Session, callable: &Callable) -> Draft {
    let token = new_token(session);
    callable.draft(session).meta(PROGRESS_TOKEN, token)
}

fn notifications<'a>(exchange: &'a Exchange, method: &'a str) -> impl Iterator<Item = &'a Frame> {
    exchange.notifications().filter(move |frame| frame.method() == Some(method))
}

/// A round trip and a grace, after which nothing can still be crossing what we sent.
async fn settle(session: &mut Session) -> Flow {
    session.sync().await?;
    session.pump(session.harness.timeouts.grace(), |_| false).await;
    Ok(())
}
