//! A scenario that is ready to run, and the mock that several of them make together.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::expectation::{Expectation, Filter, read_rule};
use super::tools::Tool;
use crate::catalog::Scenario;
use crate::config::Pairs;
use crate::files::{UsageError, parse_yaml};
use crate::hosting::Mock;
use crate::mock::Rule;
use crate::protocol::era::Era;

/// The script that every conformance client of an SDK has: connect, list, and call `add_numbers`.
const PLAIN_OFFICIAL: &str = "tools_call";

pub struct Script {
    pub scenario: Scenario,
    pub given: Option<Filter>,
    pub expectations: Vec<(String, Expectation)>,
    tools: Vec<Value>,
    rules: Vec<Arc<Rule>>,
}

impl Script {
    pub fn new(scenario: Scenario) -> Result<Self, UsageError> {
        let (mut tools, mut rules) = (Vec::new(), Vec::new());
        for tool in &scenario.mock.tools {
            scenario.read(tool, |tool: Tool| {
                read_rule(json!({"set": {"note/tool": tool.definition()}}))?;
                tools.push(tool.definition());
                let eras =
                    [Era::Modern, Era::Legacy].into_iter().filter(|era| is_for(&scenario, *era));
                for rule in eras.flat_map(|era| tool.rules(era)) {
                    rules.push(Arc::new(read_rule(rule)?));
                }
                Ok(())
            })?;
        }
        for rule in &scenario.mock.rules {
            rules.push(Arc::new(scenario.read(rule, read_rule)?));
        }
        let given = scenario.given.as_ref().map(|given| scenario.read(given, Ok)).transpose()?;
        let mut expectations = Vec::new();
        for (id, written) in &scenario.expect {
            let all = scenario.read(written, Expectation::read_all)?;
            expectations.extend(all.into_iter().map(|one| (id.clone(), one)));
        }
        Ok(Self { scenario, given, expectations, tools, rules })
    }

    pub fn id(&self) -> &str {
        &self.scenario.id
    }

    pub fn is_for(&self, era: Era) -> bool {
        is_for(&self.scenario, era)
    }

    /// Whether it is the plain mock, by which the other scenarios of its era are judged.
    pub fn is_plain_control(&self) -> bool {
        self.id().starts_with("control/")
    }
}

fn is_for(scenario: &Scenario, era: Era) -> bool {
    [scenario.revisions.start(), scenario.revisions.end()].iter().any(|it| Era::from(**it) == era)
}

/// The rules that make a small, predictable server of the reference server.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Base {
    first_tool: Value,
    last_tool: Value,
    /// Before a scenario's rules.
    replies: Vec<Arc<Rule>>,
    /// After them, so that they see what the client sent.
    requests: Vec<Arc<Rule>>,
}

impl Base {
    pub fn load() -> Self {
        parse_yaml(include_str!("base.yaml")).expect("every run reads it")
    }

    /// The first page of tools. Of two with one name, the first is listed.
    pub fn tools(&self, scripts: &[&Script]) -> Vec<Value> {
        let (own, mut names) = (scripts.iter().flat_map(|script| &script.tools), HashSet::new());
        let all = [&self.first_tool].into_iter().chain(own).chain([&self.last_tool]);
        all.filter(|tool| names.insert(&tool["name"])).cloned().collect()
    }

    pub fn mock(&self, era: Era, scripts: &[&Script], tools: &[Value]) -> Mock {
        let listing = json!({"when": {"method": "tools/list"}, "set": {"result/tools": tools}});
        let listing = [Arc::new(read_rule(listing).expect("each tool was checked"))];
        let own = scripts.iter().flat_map(|script| &script.rules);
        let setups = || scripts.iter().map(|script| &script.scenario.mock);
        Mock {
            era,
            rules: listing
                .iter()
                .chain(&self.replies)
                .chain(own)
                .chain(&self.requests)
                .cloned()
                .collect(),
            other_origins: setups()
                .map(|it| it.other_origins.max(2 * usize::from(it.oauth)))
                .max()
                .unwrap_or_default(),
            oauth: setups().any(|setup| setup.oauth),
            title_case_headers: setups().any(|setup| setup.title_case_headers),
            ..Mock::default()
        }
    }
}

/// The name of the official scenario whose script the client is to follow.
pub fn official_name<'a>(scripts: &[&'a Script]) -> &'a str {
    let named = scripts.iter().rev().find_map(|script| script.scenario.mock.official.as_deref());
    named.unwrap_or(PLAIN_OFFICIAL)
}

/// The variables that the official suite sets.
pub fn official_variables(era: Era, scripts: &[&Script]) -> Pairs {
    let (name, setups) = (official_name(scripts), scripts.iter().map(|it| &it.scenario.mock));
    let version = setups.clone().find_map(|setup| setup.version).unwrap_or(era.newest());
    let mut variables =
        vec![("SCENARIO", name.to_owned()), ("PROTOCOL_VERSION", version.to_string())];
    let mut context: serde_json::Map<_, _> = setups.flat_map(|it| it.context.clone()).collect();
    if !context.is_empty() {
        context.insert("name".to_owned(), name.into());
        variables.push(("CONTEXT", Value::from(context).to_string()));
    }
    variables.into_iter().map(|(name, value)| (format!("MCP_CONFORMANCE_{name}"), value)).collect()
}
