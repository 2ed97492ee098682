//! The real tool calls that the user allows.

use serde_json::{Map, Value, json};

use super::{Draft, Flow, Halt, MADE_UP_URI, Session};
use crate::generate::Generator;
use crate::judge::{Item, List};
use crate::protocol::json::{brief, items};

/// The reason for a requirement that only a real call can exercise.
pub const HOW_TO_ALLOW: &str = "It needs an allowed tool call.";
/// Keeps a run short when a glob allows thousands of tools.
const MAX_CALLABLES: usize = 100;

/// A listed tool, and arguments with which the gate lets it run.
#[derive(Clone, Debug)]
pub struct Callable {
    pub name: String,
    /// The tool as it is listed.
    pub definition: Value,
    pub arguments: Value,
    /// Whether any other arguments are allowed too.
    pub any_arguments: bool,
}

impl Callable {
    /// The configured `[[calls]]`, then each other allowed tool with the simplest arguments that its schema takes.
    pub fn all(session: &Session) -> Vec<Self> {
        let subject = session.subject();
        let (tools, permissions) =
            (subject.inventory.of(List::Tools), &subject.circumstances.permissions);
        let with = |tool: &Item, arguments: Option<Value>| {
            let definition = tool.json();
            let made_up = || Generator::new(&definition["inputSchema"]).ok()?.simplest();
            let Some(arguments) = arguments.or_else(made_up) else {
                session.harness.remark(format!(
                    "No arguments could be generated for the tool {}; give some in [[calls]].",
                    brief(&definition["name"])
                ));
                return None;
            };
            Some(Self {
                name: tool.name.clone(),
                definition,
                arguments,
                any_arguments: permissions.allows_tool(&tool.name),
            })
        };
        let configured = permissions
            .calls
            .iter()
            .filter_map(|call| with(tools.find(&call.tool)?, Some(call.arguments.clone().into())));
        let is_configured =
            |tool: &Item| permissions.calls.iter().any(|call| call.tool == tool.name);
        let others = tools
            .items
            .iter()
            .filter(|tool| permissions.allows_tool(&tool.name) && !is_configured(tool));
        let mut all: Vec<_> = configured
            .chain(others.filter_map(|tool| with(tool, None)))
            .take(MAX_CALLABLES + 1)
            .collect();
        if all.len() > MAX_CALLABLES {
            all.truncate(MAX_CALLABLES);
            session.harness.remark(format!(
                "A limit was hit: only the first {MAX_CALLABLES} allowed calls were made."
            ));
        }
        all
    }

    /// Whether the server says that it changes nothing.
    pub fn is_read_only(&self) -> bool {
        self.definition["annotations"]["readOnlyHint"] == true
    }

    /// Like [`Self::all`], for a case that cannot go on without one.
    pub fn at_least_one(session: &Session) -> Flow<Vec<Self>> {
        let all = Self::all(session);
        if all.is_empty() { Err(Halt::feature_unused(HOW_TO_ALLOW)) } else { Ok(all) }
    }

    pub fn named(session: &Session, name: &str) -> Option<Self> {
        Self::all(session).into_iter().find(|callable| callable.name == name)
    }

    /// A call that may take its time: a timeout leaves the case untested and blames nobody.
    pub fn draft(&self, session: &Session) -> Draft {
        session
            .request("tools/call", json!({"name": self.name, "arguments": self.arguments}))
            .slow()
    }
}

/// A prompt's arguments have no schema. A digit also suits one that the server reads as a number.
pub fn required_arguments(prompt: &Item) -> Map<String, Value> {
    let prompt = prompt.json();
    let declared = items(&prompt["arguments"]).iter();
    let required = declared.filter(|argument| argument["required"] == true);
    let example = |name: &str| if name.to_lowercase().ends_with("uri") { MADE_UP_URI } else { "1" };
    let names = required.filter_map(|argument| argument["name"].as_str());
    names.map(|name| (name.to_owned(), example(name).into())).collect()
}
