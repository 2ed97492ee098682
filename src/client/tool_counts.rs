//! Counts how the calls of each listed tool end, over all sessions of a job.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;

use crate::config::Permissions;
use crate::judge::{InputSchema, Item, List, Subject, ToolOutcome, ordinary_call};
use crate::outcome::{ErrorGroup, ToolCalls};
use crate::protocol::Revision;
use crate::trace::{Exchange, Sent};

/// Of one tool. The errors after these are counted together.
const MAX_GROUPS: usize = 12;
const OTHER_ERRORS: &str = "(other errors)";

#[derive(Default)]
pub struct ToolCounts(IndexMap<String, Counted>);

#[derive(Default)]
struct Counted {
    definitions: HashMap<Revision, (Item, OnceCell<InputSchema>)>,
    calls: u64,
    succeeded: u64,
    errors: IndexMap<String, ErrorGroup>,
}

impl ToolCounts {
    pub fn add_listed(&mut self, subject: &Subject) {
        for tool in &subject.inventory.of(List::Tools).items {
            let counted = self.0.entry(tool.name.clone()).or_default();
            counted.definitions.insert(subject.revision, (tool.clone(), OnceCell::new()));
        }
    }

    /// False for a call that we made wrong on purpose.
    pub fn is_valid_call(&self, sent: &Sent) -> bool {
        ordinary_call(sent).is_some() && self.accepts_arguments(sent) != Some(false)
    }

    /// Whether the arguments of a call fit the tool's schema; `None` if there is no usable one.
    pub fn accepts_arguments(&self, sent: &Sent) -> Option<bool> {
        let counted = self.0.get(sent.params()["name"].as_str()?)?;
        let (tool, schema) = counted.definitions.get(&sent.revision)?;
        schema.get_or_init(|| InputSchema::of(&tool.json())).accepts(sent.params())
    }

    /// Counts the last request of a valid call, unless the server asks for more input.
    pub fn count(&mut self, exchange: &Exchange) {
        let params = exchange.sent.params();
        let Some(counted) = params["name"].as_str().and_then(|name| self.0.get_mut(name)) else {
            return;
        };
        match ToolOutcome::of(exchange) {
            Some(ToolOutcome::AskedForInput) => return,
            Some(ToolOutcome::BecameTask) => {}
            Some(ToolOutcome::Succeeded) => counted.succeeded += 1,
            Some(ToolOutcome::Failed(error)) => {
                let words = error.group(&params["arguments"]);
                let key = format!("{} {:?} {words}", error.is_crash(), error.code);
                counted.add_error(key, error.message(), error.is_crash());
            }
            None => counted.add_error(String::new(), "(no answer)".to_owned(), false),
        }
        counted.calls += 1;
    }

    pub fn into_rows(self, permissions: &Permissions) -> Vec<ToolCalls> {
        let row = |(name, Counted { calls, succeeded, errors, .. }): (String, _)| {
            let mut errors: Vec<_> = errors.into_values().collect();
            errors.sort_by_key(|group| Reverse(group.count));
            let allowed = permissions.allows_some_call(&name);
            ToolCalls { name, allowed, calls, succeeded, errors }
        };
        self.0.into_iter().map(row).collect()
    }
}

impl Counted {
    fn add_error(&mut self, key: String, message: String, crash: bool) {
        let (key, message) = match self.errors.len() < MAX_GROUPS || self.errors.contains_key(&key)
        {
            true => (key, message),
            false => (format!("{crash}"), OTHER_ERRORS.to_owned()),
        };
        let group = self.errors.entry(key).or_insert_with(|| ErrorGroup {
            message: message.clone(),
            count: 0,
            crash,
        });
        group.count += 1;
        // The shortest quotes the least of the input.
        if (message.len(), &message) < (group.message.len(), &group.message) {
            group.message = message;
        }
    }
}
