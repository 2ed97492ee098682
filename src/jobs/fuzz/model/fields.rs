//! Variations of `_meta`, and of the fields that `initialize` carries in its place.

use arbitrary::Unstructured;
use serde_json::{Map, Value};

use super::{MARK, Message, Model, text, values};
use crate::generate::Choices;
use crate::protocol::meta::{
    CLIENT_CAPABILITIES, CLIENT_INFO, LOG_LEVEL, PROGRESS_TOKEN, PROTOCOL_VERSION,
};

/// Changes one thing, and keeps the message well formed.
pub fn vary(model: &Model, message: &mut Message, choices: &mut Unstructured) {
    let introduces = model.opens || model.revision().is_modern();
    // A legacy request seldom has the modern fields.
    let kinds = if introduces || choices.one_in(4) { 16 } else { 9 };
    match choices.below(kinds) {
        0..=3 => set(model, message, &text::key(choices), Some(values::any(choices))),
        4..=6 => set(model, message, PROGRESS_TOKEN, Some(values::id(choices))),
        7 | 8 => {
            let (key, value) = text::trace(choices);
            set(model, message, key, Some(value.into()));
        }
        9..=11 => set(model, message, CLIENT_CAPABILITIES, Some(values::capabilities(choices))),
        12 if !model.opens && choices.one_in(2) => set(model, message, CLIENT_INFO, None),
        12 | 13 => set(model, message, CLIENT_INFO, Some(values::client_info(choices))),
        _ => set(model, message, LOG_LEVEL, Some(values::log_level(choices).into())),
    }
}

/// Changes one thing, most likely for the worse.
pub fn corrupt(model: &Model, message: &mut Message, choices: &mut Unstructured) {
    let fields = [PROTOCOL_VERSION, CLIENT_CAPABILITIES, CLIENT_INFO, LOG_LEVEL, PROGRESS_TOKEN];
    let field = choices.pick(&fields);
    let (key, value) = match choices.below(16) {
        0 | 1 => (PROTOCOL_VERSION.into(), Some(text::version(model.revision(), choices).into())),
        2 | 3 => (field.into(), Some(values::misfit(choices))),
        4 => (choices.pick(&fields[..3]).into(), None),
        5 | 6 => (text::near(&text::key(choices), choices), Some(values::any(choices))),
        7 => (text::any(choices), Some(values::any(choices))),
        8 => (LOG_LEVEL.into(), Some(text::near(values::log_level(choices), choices).into())),
        9 | 10 => {
            let (key, value) = text::trace(choices);
            let near = text::near(&value, choices).into();
            (key.into(), Some(if choices.one_in(3) { values::misfit(choices) } else { near }))
        }
        11 => (text::key(choices), Some(values::verbatim(choices))),
        12 | 13 => {
            let (field, mut value) = match choices.one_in(3) {
                true => (CLIENT_INFO, values::client_info(choices)),
                false => (CLIENT_CAPABILITIES, values::capabilities(choices)),
            };
            corrupt_within(&mut value, choices);
            (field.into(), Some(value))
        }
        _ => return message.meta().into_iter().for_each(|meta| corrupt_member(meta, choices)),
    };
    set(model, message, &key, value);
}

/// Corrupts one member of `value`, at any depth.
pub fn corrupt_within(value: &mut Value, choices: &mut Unstructured) {
    let Value::Object(members) = value else { return *value = values::misfit(choices) };
    let at = choices.below(members.len());
    match members.values_mut().nth(at) {
        Some(inner @ Value::Object(_)) if choices.one_in(2) => corrupt_within(inner, choices),
        _ => corrupt_member(members, choices),
    }
}

/// Drops, mistypes, misspells or repeats one of `members`.
pub fn corrupt_member(members: &mut Map<String, Value>, choices: &mut Unstructured) {
    let Some((key, value)) = members.iter().nth(choices.below(members.len())) else { return };
    let (key, value) = (key.clone(), value.clone());
    match choices.below(8) {
        0 => drop(members.shift_remove(&key)),
        1..=3 => drop(members.insert(key, values::misfit(choices))),
        4 => {
            members.shift_remove(&key);
            members.insert(text::near(key.trim_start_matches(MARK), choices), value);
        }
        _ => {
            let again = if choices.one_in(2) { values::misfit(choices) } else { value };
            members.insert(format!("{MARK}{key}"), again);
        }
    }
}

fn set(model: &Model, message: &mut Message, key: &str, value: Option<Value>) {
    let (members, key) = match key {
        PROTOCOL_VERSION if model.opens => (message.params(), "protocolVersion"),
        CLIENT_CAPABILITIES if model.opens => (message.params(), "capabilities"),
        CLIENT_INFO if model.opens => (message.params(), "clientInfo"),
        // It would make this a request of the other era.
        PROTOCOL_VERSION if !model.revision().is_modern() => return,
        _ => (message.meta(), key),
    };
    match (members, value) {
        (Some(members), Some(value)) => drop(members.insert(key.to_owned(), value)),
        (Some(members), None) => drop(members.shift_remove(key)),
        (None, _) => {}
    }
}
