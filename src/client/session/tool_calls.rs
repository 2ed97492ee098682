//! What a session notes of real tool calls, beside what the judge finds.

use super::Session;
use crate::judge::{Evidence, List, VALID_INPUT_FAILS};
use crate::protocol::json::{quoted, shorten};
use crate::trace::{Ending, Exchange};

/// How Rust starts the report of a panic. Its SDK then never answers, and the server lives on.
const PANIC: &str = "panicked at ";

impl Session {
    /// For an exchange that has just ended. What other callers, or callers who cancel, get is no error of the tool's.
    pub fn count_tool_call(&self, exchange: &Exchange) {
        if self.principal == 0
            && !exchange.is_unauthorized()
            && self.harness.tool_counts.borrow().is_valid_call(&exchange.sent)
            && !self.judge.may_refuse(&exchange.sent)
        {
            self.harness.tool_counts.borrow_mut().count(exchange);
        }
    }

    /// Tells a tool that has panicked from one that is slow.
    pub(super) fn note_unanswered_call(&mut self, exchange: &Exchange) {
        self.count_tool_call(exchange);
        let stderr = self.stderr();
        let Some(panic) = stderr.rfind(PANIC).map(|start| &stderr[start..]) else { return };
        let panic = panic.lines().take(2).collect::<Vec<_>>().join(" ");
        let is_new = self.last_panic.replace(panic.clone()).as_ref() != Some(&panic);
        if is_new && self.harness.tool_counts.borrow().is_valid_call(&exchange.sent) {
            let name = exchange.sent.params()["name"].as_str().unwrap_or_default();
            let (tool, panic) = (quoted(name), shorten(&panic, 200));
            let detail = format!("the tool {tool} never answered valid arguments, and {panic}");
            // An earlier message may have caused the panic.
            self.findings.tentative = true;
            let evidence = Evidence::from(exchange).about(List::Tools, name);
            self.findings.broke(VALID_INPUT_FAILS, detail, evidence);
        }
    }

    /// The latest request whose answer we have stopped waiting for.
    pub fn last_timed_out(&self) -> Option<&Exchange> {
        let has_timed_out = |it: &&Exchange| matches!(it.ending, Some(Ending::TimedOut(_)));
        self.exchanges.values().filter(has_timed_out).max_by_key(|exchange| exchange.sent.seq)
    }
}
