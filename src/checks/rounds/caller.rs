//! Tool calls made as a host makes them: to their end, with an answer to whatever the server asks.

use serde_json::Value;

use super::call::Call;
use super::legacy;
use crate::checks::legacy::sessions::open_stream;
use crate::client::{Flow, Session, all_capabilities};
use crate::judge::{Evidence, List, ToolOutcome, VALID_INPUT_FAILS};
use crate::trace::{Exchange, SeqNo};

/// A connection that has declared every kind of input.
pub struct Caller<'a> {
    pub session: &'a mut Session,
    /// The GET stream of a legacy session on HTTP.
    stream: Option<SeqNo>,
}

pub struct FinishedCall {
    /// The results that asked for input.
    pub rounds: Vec<Exchange>,
    pub end: Exchange,
    /// Whether the server asked for input in the way of the era.
    pub asked: bool,
}

impl<'a> Caller<'a> {
    /// `session` has carried nothing yet.
    pub async fn connect(session: &'a mut Session) -> Flow<Self> {
        let is_modern = session.revision().is_modern();
        if !is_modern {
            Self::declare_input(session);
        }
        session.warm_up().await?;
        let stream = if is_modern { None } else { open_stream(session).await? };
        Ok(Self { session, stream })
    }

    /// Makes the next legacy handshake declare every kind of input.
    pub fn declare_input(session: &mut Session) {
        session.declare(legacy::capabilities(session.revision(), all_capabilities()));
    }

    pub async fn call(&mut self, tool: &str, arguments: &Value) -> Flow<FinishedCall> {
        let call = Call::of_tool(tool, arguments.clone());
        if !self.session.revision().is_modern() {
            let (end, used) = legacy::make(self.session, self.stream, &call).await?;
            return Ok(FinishedCall { rounds: Vec::new(), end, asked: !used.is_empty() });
        }
        let trip = call.make(self.session, &all_capabilities()).await?;
        Ok(FinishedCall { asked: !trip.rounds.is_empty(), rounds: trip.rounds, end: trip.end })
    }
}

impl FinishedCall {
    pub fn evidence(&self) -> Evidence {
        self.rounds.iter().chain([&self.end]).fold(Evidence::default(), Evidence::and)
    }
}

/// Judges the end of a valid call that got good answers to all that it asked. The watchers leave
/// that alone, since they cannot tell good answers from those that we make wrong on purpose.
pub fn judge_after_input(session: &mut Session, end: &Exchange) {
    let name = end.sent.params()["name"].as_str().unwrap_or_default();
    if end.sent.method() != Some("tools/call") {
        return;
    }
    // A legacy call is one request, which the session has counted.
    if session.revision().is_modern() {
        session.harness.tool_counts.borrow_mut().count(end);
    }
    let fits = session.harness.tool_counts.borrow().accepts_arguments(&end.sent) == Some(true);
    let crash = ToolOutcome::of(end).and_then(|outcome| outcome.describe_crash(name));
    if let Some(crash) = crash.filter(|_| fits) {
        let evidence = Evidence::from(end).about(List::Tools, name);
        session.findings().broke(VALID_INPUT_FAILS, crash, evidence);
    }
}
