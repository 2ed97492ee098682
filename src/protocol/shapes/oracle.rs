//! Compares our shapes with the official schemas in `MCP_SCHEMA_DIR`. See `docs/shapes.md`.

mod mutants;

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use regex::Regex;
use serde_json::{Value, json};

use self::mutants::Vocabulary;
use super::*;
use crate::protocol::keys::{CLIENT_CAPABILITIES, PROTOCOL_VERSION};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stricter {
    Ours,
    Official,
}

/// Each known difference: its name, who refuses the message, and where the message was changed.
const DIFFERENCES: [(&str, Stricter, &str); 4] = [
    (
        "inside of a tool's schema",
        Stricter::Official,
        r"/(in|out)putSchema/(\$schema|properties|required)",
    ),
    (
        "null or fraction in free JSON",
        Stricter::Official,
        r"^2026.*/(logging|completions|(experimental|extensions)/[^/]+|metadata)/",
    ),
    ("fraction in a form's answer", Stricter::Official, r"^2026.*/inputResponses/[^/]+/content/"),
    ("malformed choices", Stricter::Ours, r"/requestedSchema/properties/[^/]+/(enum|oneOf)"),
];

/// The official name of each result, and the method that it answers.
const RESULTS: [(&str, &str); 15] = [
    ("InitializeResult", "initialize"),
    ("EmptyResult", "ping"),
    ("DiscoverResult", "server/discover"),
    ("ListToolsResult", "tools/list"),
    ("CallToolResult", "tools/call"),
    ("ListResourcesResult", "resources/list"),
    ("ListResourceTemplatesResult", "resources/templates/list"),
    ("ReadResourceResult", "resources/read"),
    ("ListPromptsResult", "prompts/list"),
    ("GetPromptResult", "prompts/get"),
    ("CompleteResult", "completion/complete"),
    ("GetTaskResult", "tasks/get"),
    ("CancelTaskResult", "tasks/cancel"),
    ("ListTasksResult", "tasks/list"),
    ("SubscriptionsListenResult", "subscriptions/listen"),
];

const SERVER_REQUESTS: [&str; 4] =
    ["PingRequest", "ListRootsRequest", "CreateMessageRequest", "ElicitRequest"];

/// One definition of one official schema. A message here is a result, or the `params` of a call.
struct Subject<'a> {
    revision: Revision,
    name: &'a str,
    method: String,
    official: jsonschema::Validator,
}

impl<'a> Subject<'a> {
    fn new(revision: Revision, schema: &Value, name: &'a str) -> Option<Self> {
        let home = if schema.get("$defs").is_some() { "$defs" } else { "definitions" };
        let called = schema[home].get(name)?["properties"]["method"]["const"].as_str();
        let answered =
            RESULTS.iter().find(|(result, _)| *result == name).map(|(_, method)| *method);
        // Early schemas state the `_meta` of a call only on its base type.
        let base = match name {
            _ if revision.is_modern() => name,
            _ if name.ends_with("Notification") => "Notification",
            _ if SERVER_REQUESTS.contains(&name) => "Request",
            _ => name,
        };
        let mut schema = schema.clone();
        schema["allOf"] =
            [name, base].map(|name| json!({"$ref": format!("#/{home}/{name}")})).into();
        let options = jsonschema::options().offline().should_validate_formats(false);
        let method = called.or(answered).unwrap_or_default().to_owned();
        Some(Self { revision, name, method, official: options.build(&schema).unwrap() })
    }

    fn is_client_request(&self) -> bool {
        self.name.ends_with("Request") && !SERVER_REQUESTS.contains(&self.name)
    }

    fn our_flaws(&self, message: &Value) -> Option<Vec<Flaw>> {
        let check = match self.name {
            "InputRequiredResult" => return Some(check_input_required(message)),
            _ if self.is_client_request() => check_client_request,
            name if name.ends_with("Request") => check_server_request,
            name if name.ends_with("Notification") => check_notification,
            _ => check_result,
        };
        check(self.revision, &self.method, message)
    }

    /// Supplies what the shapes leave to other checks, and asks the official schema.
    fn officially_valid(&self, message: &Value) -> bool {
        let mut message = message.clone();
        if self.name.ends_with("Result") {
            message["resultType"] = json!("complete");
            message["ttlMs"] = json!(0);
            message["cacheScope"] = json!("private");
            return self.official.is_valid(&message);
        }
        if self.is_client_request() {
            message["_meta"] = json!({PROTOCOL_VERSION: "", CLIENT_CAPABILITIES: {}});
        }
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": self.method, "params": message});
        self.official.is_valid(&call)
    }
}

fn read(path: &Path) -> Value {
    let text = fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    serde_json::from_slice(&text).unwrap()
}

/// Our own messages by official name and, for the modern revision, the official examples too.
fn samples(directory: &Path, revision: Revision) -> BTreeMap<String, Vec<Value>> {
    let ours: Vec<(String, Value)> =
        serde_json::from_str(include_str!("oracle/samples.json")).unwrap();
    let mut samples = BTreeMap::<_, Vec<_>>::new();
    ours.into_iter().for_each(|(name, message)| samples.entry(name).or_default().push(message));
    let examples = directory.join(format!("examples-{revision}"));
    for (name, messages) in &mut samples {
        for (suffix, member) in [("", "params"), ("Params", "params"), ("Response", "result")] {
            for file in fs::read_dir(examples.join(format!("{name}{suffix}"))).into_iter().flatten()
            {
                let example = read(&file.unwrap().path());
                messages.push(example.get(member).unwrap_or(&example).clone());
            }
        }
    }
    samples
}

#[derive(Debug, Default)]
struct Tally {
    both_accept: usize,
    both_refuse: usize,
    explained: BTreeMap<&'static str, usize>,
}

#[test]
#[cfg_attr(not(official_schemas), ignore = "MCP_SCHEMA_DIR is not set")]
fn the_shapes_agree_with_the_official_schemas() {
    let directory = env::var_os("MCP_SCHEMA_DIR").expect("MCP_SCHEMA_DIR names the schemas");
    let directory = Path::new(&directory);
    let schema_of = |revision: &Revision| read(&directory.join(format!("{revision}.json")));
    let mut vocabulary = Vocabulary::default();
    Revision::ALL.iter().for_each(|revision| vocabulary.learn(&schema_of(revision)));

    let (mut tally, mut unexplained) = (Tally::default(), Vec::new());
    for &revision in Revision::ALL {
        let schema = schema_of(&revision);
        for (name, messages) in samples(directory, revision) {
            if let Some(subject) = Subject::new(revision, &schema, &name) {
                unexplained.extend(compare(&subject, &messages, &vocabulary, &mut tally));
            }
        }
    }
    println!("{tally:#?}");
    assert!(unexplained.is_empty(), "{}", unexplained.join("\n"));
    assert_eq!(tally.explained.len(), DIFFERENCES.len(), "a listed difference no longer occurs");
}

/// The disagreements that no known difference explains.
fn compare(
    subject: &Subject,
    messages: &[Value],
    vocabulary: &Vocabulary,
    tally: &mut Tally,
) -> Vec<String> {
    // The modern schema keeps an empty result, although no core method has one.
    if subject.revision.is_modern() && subject.name == "EmptyResult" {
        return Vec::new();
    }
    let known = DIFFERENCES.map(|(name, side, place)| (name, side, Regex::new(place).unwrap()));
    let mut unexplained = Vec::new();
    for message in messages {
        vocabulary.mutate(message, |mutant| {
            let flaws = subject.our_flaws(&mutant.message).expect(subject.name);
            let stricter = match (flaws.is_empty(), subject.officially_valid(&mutant.message)) {
                (true, true) => return tally.both_accept += 1,
                (false, false) => return tally.both_refuse += 1,
                (false, true) => Stricter::Ours,
                (true, false) => Stricter::Official,
            };
            let place = format!("{} {}{}", subject.revision, subject.name, mutant.place);
            let value = mutant.message.pointer(&mutant.place);
            match known.iter().find(|(_, side, at)| *side == stricter && at.is_match(&place)) {
                Some((name, ..)) => *tally.explained.entry(name).or_default() += 1,
                None => unexplained.push(format!("{place} = {value:?}: {stricter:?} {flaws:?}")),
            }
        });
    }
    unexplained
}
