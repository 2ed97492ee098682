//! The table of how each tool's calls went, and the answer that `call` got.

use super::{Digest, Entry, Tone, Turn};
use crate::outcome::{Call, Speaker, ToolCalls};
use crate::report::text::{Text, count, inert_json, some_of};

const MAX_NAMES: usize = 8;

/// A tool that was called, or that could have been.
pub struct ToolRow {
    pub name: Text,
    pub tone: Tone,
    pub calls: u64,
    pub succeeded: u64,
    /// Such as "3 × No such order", crashes first.
    pub errors: Vec<(Tone, Text)>,
}

#[derive(Default)]
pub struct ToolTable {
    /// The gravest first; empty if no tool is allowed.
    pub rows: Vec<ToolRow>,
    /// What the rows leave out.
    pub notes: Vec<Text>,
}

impl ToolRow {
    fn new(tool: &ToolCalls) -> Self {
        let mut errors: Vec<_> = tool.errors.iter().collect();
        errors.sort_by_key(|group| !group.crash);
        let tone = match errors.first() {
            Some(group) if group.crash => Tone::Warn,
            _ if tool.succeeded == 0 => Tone::Untested,
            _ => Tone::Pass,
        };
        let errors = errors.into_iter().map(|group| {
            let (tone, mark) = if group.crash { (Tone::Warn, "crash: ") } else { (Tone::Skip, "") };
            (tone, Text::new(format!("{} × {mark}{}", group.count, group.message)))
        });
        let (calls, succeeded) = (tool.calls, tool.succeeded);
        Self { name: Text::new(&tool.name), tone, calls, succeeded, errors: errors.collect() }
    }

    /// All of it on one line, for the formats that have no tables.
    pub fn line(&self) -> String {
        let errors: String = self.errors.iter().map(|(_, error)| format!("; {error}")).collect();
        let calls = count(self.calls, "call");
        format!("tool {}: {calls}, {} succeeded{errors}", self.name, self.succeeded)
    }
}

impl Digest {
    pub(super) fn add_tools(&mut self, tools: &[ToolCalls]) {
        let (used, unused): (Vec<_>, Vec<_>) =
            tools.iter().partition(|tool| tool.allowed || tool.calls > 0);
        if used.iter().all(|tool| tool.calls == 0) {
            return;
        }
        let names = |tools: Vec<&&ToolCalls>| {
            let names: Vec<_> = tools.iter().map(|tool| &tool.name).collect();
            Some(some_of(&names, MAX_NAMES)).filter(|names| !names.is_empty())
        };
        let only_failed = used.iter().filter(|it| it.succeeded == 0 && !it.errors.is_empty());
        let notes = [
            names(only_failed.collect()).map(|names| {
                format!("Never succeeded: {names}. To test more of a tool, give working arguments in [[calls]].")
            }),
            names(unused.iter().collect()).map(|names| format!("Not allowed, so not called: {names}.")),
        ];
        let mut rows: Vec<_> = used.into_iter().map(ToolRow::new).collect();
        rows.sort_by_key(|row| (row.tone == Tone::Pass, row.tone));
        self.tools =
            ToolTable { rows, notes: notes.into_iter().flatten().map(Text::new).collect() };
    }

    /// The answer comes first, and whole. Only the findings on the exchange follow it.
    pub(super) fn add_call(&mut self, call: Option<&Call>) {
        self.entries.retain(Entry::is_finding);
        let Some(call) = call else { return };
        let verdict = match (&call.result, &call.error) {
            (Some(result), None) if result["isError"] == true => {
                (Tone::Warn, "TOOL ERROR", "tool error")
            }
            (Some(_), None) => (Tone::Pass, "RESULT", "result"),
            (_, Some(_)) => (Tone::Fail, "ERROR", "error"),
            (None, None) => (Tone::Fail, "NO ANSWER", "unanswered"),
        };
        let mut exchange: Vec<_> = call.exchange.iter().map(Turn::from).collect();
        if let Some(whole) = call.error.as_ref().or(call.result.as_ref())
            && let Some(answer) = exchange.iter_mut().rfind(|turn| turn.from == Speaker::Server)
        {
            answer.body = Text::lines(&inert_json(whole));
        }
        let answer = Entry {
            blocks: verdict.0 == Tone::Fail,
            in_full: true,
            area: Text::new("call"),
            rule: Text::new("call.answer"),
            title: Text::new(&call.tool),
            tags: Some(Text::new(call.revision.as_str())),
            exchange,
            ..Entry::new(verdict)
        };
        self.entries.insert(0, answer);
    }
}
