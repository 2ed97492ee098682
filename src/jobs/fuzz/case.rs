//! An input as an ordinary case file.

use encoding_rs::mem::decode_latin1;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::execution::Execution;
use super::model::{Message, Model};
use super::oracle::Duty;
use crate::catalog::{ABSENT, Case, Opening, Step, literal};
use crate::files::parse_yaml;
use crate::protocol::Revision;
use crate::trace::Validity;

/// The text of a case file, and the case that it holds.
pub struct CaseFile {
    /// Unique to the requirement, the revision and the steps.
    pub name: String,
    pub text: String,
    pub case: Case,
}

pub struct Heading<'a> {
    pub requirement: &'a str,
    pub opening: Opening,
    /// Completes "Found by".
    pub origin: &'a str,
}

#[derive(Deserialize)]
struct Steps {
    steps: Vec<Step>,
}

impl CaseFile {
    pub fn new(execution: &Execution, model: &Model, heading: &Heading) -> Self {
        // What YAML cannot carry as values, such as very deep nesting, goes as bytes.
        Self::written(execution, model, heading, true)
            .or_else(|| Self::written(execution, model, heading, false))
            .expect("YAML carries any bytes")
    }

    fn written(
        execution: &Execution,
        model: &Model,
        heading: &Heading,
        readable: bool,
    ) -> Option<Self> {
        let (steps, revision) = (steps(execution, model, readable), model.revision());
        let name = name(heading.requirement, revision, &steps);
        let mut case = json!({
            "case": format!("fuzz/{name}"),
            "about": format!("Found by {}.", heading.origin),
            "era": if revision.is_modern() { "modern" } else { "legacy" },
            "opening": if heading.opening == Opening::Cold { "cold" } else { "warm" },
            "covers": heading.requirement,
            "run_last": true,
        });
        if execution.input.messages.iter().any(|message| !message.headers.is_empty()) {
            case["needs"] = "http".into();
        }
        case["steps"] = steps.into();
        let file = json!([{"format": 1}, case]);
        let style = serde_saphyr::ser_options! { prefer_block_scalars: false };
        let text = serde_saphyr::to_string_with_options(&file, style).ok()?;
        parse_yaml::<Value>(&text).ok().filter(|read| *read == file)?;
        let (IgnoredAny, Steps { steps }) = parse_yaml(&text).ok()?;
        let case = Case {
            id: format!("fuzz/{name}"),
            about: String::new(),
            revisions: revision..=revision,
            openings: vec![heading.opening],
            needs: Vec::new(),
            covers: Vec::new(),
            run_last: true,
            fresh: None,
            is_own: false,
            steps,
        };
        Some(Self { name, text, case })
    }
}

/// It names a file that users keep, so every build must arrive at the same one.
fn name(requirement: &str, revision: Revision, steps: &[Value]) -> String {
    let digest = Sha256::digest(json!([revision, steps]).to_string());
    format!("{requirement}-{:08x}", u32::from_be_bytes(std::array::from_fn(|at| digest[at])))
}

fn steps(execution: &Execution, model: &Model, readable: bool) -> Vec<Value> {
    let (mut steps, mut awaits) = (Vec::new(), Vec::new());
    for (at, (message, duty)) in execution.input.messages.iter().zip(&execution.duties).enumerate()
    {
        let mut step = (readable.then(|| call(message, model)).flatten())
            .unwrap_or_else(|| Map::from_iter([("raw".to_owned(), raw(message.bytes(at as u64)))]));
        if !message.headers.is_empty() {
            step.insert("headers".to_owned(), headers(message));
        }
        let mut wait = Map::new();
        if execution.input.overlapping || may_stay_unanswered(message, duty) {
            let label = format!("message-{}", at + 1);
            step.insert("label".to_owned(), label.clone().into());
            wait.insert("await".to_owned(), label.into());
        }
        if !duty.expect.is_empty() {
            let waiting = if wait.is_empty() { &mut step } else { &mut wait };
            waiting.insert("expect".to_owned(), duty.expect.clone().into());
        }
        steps.push(step.into());
        awaits
            .extend((!wait.is_empty() && !may_stay_unanswered(message, duty)).then(|| wait.into()));
    }
    steps.extend(awaits);
    // Only a later request shows that the server has lived through these.
    let ends_answered = execution.duties.last().is_some_and(|duty| duty.is_owed);
    if !ends_answered || execution.symptoms.iter().any(|symptom| symptom.is_costly()) {
        steps.push(json!({"request": if model.opens { "ping" } else { "$any_list" }}));
    }
    steps
}

/// A step that waited for such a request would call silence a failure.
fn may_stay_unanswered(message: &Message, duty: &Duty) -> bool {
    duty.validity == Validity::Valid && !duty.is_owed && message.json.get("id").is_some()
}

/// The message as a `request` or `notify` that states what differs; `None` if its bytes matter.
fn call(message: &Message, model: &Model) -> Option<Map<String, Value>> {
    let envelope = message.json.as_object().filter(|_| message.is_ordinary())?;
    let method = message.json["method"].as_str().unwrap_or(model.simplest_method());
    let mut plain = model.plain(method).json;
    let is_request = envelope.contains_key("id");
    match is_request {
        true => plain["id"] = super::model::ANY_ID.into(),
        false => drop(plain.as_object_mut()?.shift_remove("id")),
    }
    let name = if method == model.subject.control() {
        "$any_list".into()
    } else {
        literal(&method.into())
    };
    let mut step =
        Map::from_iter([(if is_request { "request" } else { "notify" }.to_owned(), name)]);
    let mut rest = changes(envelope, &plain);
    step.extend(rest.shift_remove_entry("id"));
    if let Some(params) = message.json["params"].as_object().filter(|_| rest.contains_key("params"))
    {
        rest.shift_remove("params");
        let mut params = changes(params, &plain["params"]);
        if let Some(meta) = message.json["params"]["_meta"].as_object()
            && params.shift_remove("_meta").is_some()
        {
            step.insert("meta".to_owned(), changes(meta, &plain["params"]["_meta"]).into());
        }
        if !params.is_empty() || !step.contains_key("meta") {
            step.insert("params".to_owned(), params.into());
        }
    }
    if !rest.is_empty() {
        step.insert("envelope".to_owned(), rest.into());
    }
    Some(step)
}

/// The members to set and to remove, to make `found` of `usual`.
fn changes(found: &Map<String, Value>, usual: &Value) -> Map<String, Value> {
    let set = found.iter().filter(|(key, value)| usual.get(key) != Some(value));
    let gone =
        usual.as_object().into_iter().flat_map(Map::keys).filter(|key| !found.contains_key(*key));
    set.map(|(key, value)| (key.clone(), literal(value)))
        .chain(gone.map(|key| (key.clone(), ABSENT.into())))
        .collect()
}

fn raw(bytes: Vec<u8>) -> Value {
    match String::from_utf8(bytes) {
        Ok(text) => literal(&text.into()),
        Err(flaw) => latin1(&decode_latin1(flaw.as_bytes())),
    }
}

fn latin1(text: &str) -> Value {
    let text_as_is = literal(&text.into());
    if text.is_ascii() { text_as_is } else { json!({ "$latin1": text_as_is }) }
}

fn headers(message: &Message) -> Value {
    let header = |(name, value): &(&'static str, Option<String>)| {
        (*name, value.as_deref().map_or(ABSENT.into(), latin1))
    };
    message.headers.iter().map(header).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_same_in_every_build() {
        let steps = [json!({"request": "ping"})];
        assert_eq!(name("a.b", Revision::V2026_07_28, &steps), "a.b-743e6698");
    }
}
