//! Variations of `_meta`, and of the fields that `initialize` carries in its place.

use arbitrary::Unstructured;
use serde_json::{Map, Value};

use super::{MARK, Message, Model, text, values};
use crate::generate::Dice;
use crate::protocol::meta::{
    CLIENT_CAPABILITIES, CLIENT_INFO, LOG_LEVEL, PROGRESS_TOKEN, PROTOCOL_VERSION,
};

/// Changes one thing, and keeps the message well formed.
pub fn vary(model: &Model, message: &mut Message, dice: &mut Unstructured) {
    let introduces = model.opens || model.revision().is_modern();
    // A legacy request seldom has the modern fields.
    let kinds = if introduces || dice.one_in(4) { 16 } else { 9 };
    match dice.below(kinds) {
        0..=3 => set(model, message, &text::key(dice), Some(values::any(dice))),
        4..=6 => set(model, message, PROGRESS_TOKEN, Some(values::id(dice))),
        7 | 8 => {
            let (key, value) = text::trace(dice);
            set(model, message, key, Some(value.into()));
        }
        9..=11 => set(model, message, CLIENT_CAPABILITIES, Some(values::capabilities(dice))),
        12 if !model.opens && dice.one_in(2) => set(model, message, CLIENT_INFO, None),
        12 | 13 => set(model, message, CLIENT_INFO, Some(values::client_info(dice))),
        _ => set(model, message, LOG_LEVEL, Some(values::log_level(dice).into())),
    }
}

/// Changes one thing, most likely for the worse.
pub fn spoil(model: &Model, message: &mut Message, dice: &mut Unstructured) {
    let fields = [PROTOCOL_VERSION, CLIENT_CAPABILITIES, CLIENT_INFO, LOG_LEVEL, PROGRESS_TOKEN];
    let field = dice.pick(&fields);
    let (key, value) = match dice.below(16) {
        0 | 1 => (PROTOCOL_VERSION.into(), Some(text::version(model.revision(), dice).into())),
        2 | 3 => (field.into(), Some(values::misfit(dice))),
        4 => (dice.pick(&fields[..3]).into(), None),
        5 | 6 => (text::near(&text::key(dice), dice), Some(values::any(dice))),
        7 => (text::any(dice), Some(values::any(dice))),
        8 => (LOG_LEVEL.into(), Some(text::near(values::log_level(dice), dice).into())),
        9 | 10 => {
            let (key, value) = text::trace(dice);
            let near = text::near(&value, dice).into();
            (key.into(), Some(if dice.one_in(3) { values::misfit(dice) } else { near }))
        }
        11 => (text::key(dice), Some(values::verbatim(dice))),
        12 | 13 => {
            let (field, mut value) = match dice.one_in(3) {
                true => (CLIENT_INFO, values::client_info(dice)),
                false => (CLIENT_CAPABILITIES, values::capabilities(dice)),
            };
            spoil_within(&mut value, dice);
            (field.into(), Some(value))
        }
        _ => return message.meta().into_iter().for_each(|meta| spoil_member(meta, dice)),
    };
    set(model, message, &key, value);
}

/// Spoils one member of `value`, at any depth.
pub fn spoil_within(value: &mut Value, dice: &mut Unstructured) {
    let Value::Object(members) = value else { return *value = values::misfit(dice) };
    let at = dice.below(members.len());
    match members.values_mut().nth(at) {
        Some(inner @ Value::Object(_)) if dice.one_in(2) => spoil_within(inner, dice),
        _ => spoil_member(members, dice),
    }
}

/// Drops, mistypes, misspells or repeats one of `members`.
pub fn spoil_member(members: &mut Map<String, Value>, dice: &mut Unstructured) {
    let Some((key, value)) = members.iter().nth(dice.below(members.len())) else { return };
    let (key, value) = (key.clone(), value.clone());
    match dice.below(8) {
        0 => drop(members.shift_remove(&key)),
        1..=3 => drop(members.insert(key, values::misfit(dice))),
        4 => {
            members.shift_remove(&key);
            members.insert(text::near(key.trim_start_matches(MARK), dice), value);
        }
        _ => {
            let again = if dice.one_in(2) { values::misfit(dice) } else { value };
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
