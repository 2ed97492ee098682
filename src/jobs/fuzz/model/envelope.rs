//! Variations of what surrounds `_meta`: the id, the envelope, the parameters, the bytes, the headers.

use arbitrary::Unstructured;
use encoding_rs::mem::decode_latin1;
use serde_json::{Value, json};

use super::{Damage, Message, Model, Style, fields, text, values};
use crate::generate::Choices;
use crate::protocol::headers;

/// No line ends, which would make two messages of one.
const STRAY_BYTES: &[&[u8]] = &[
    b"",
    b"\"",
    b"\\",
    b",",
    b":",
    b"{",
    b"}",
    b"[",
    b"]",
    b"\\u12",
    b"\0",
    b"\x1b",
    b"\xff",
    b"\xc0\x80",
    b"\xed\xa0\x80",
    b"\xf0\x9f",
    b"\xef\xbb\xbf",
];

/// Changes one thing, and keeps the message well formed.
pub fn vary(message: &mut Message, choices: &mut Unstructured) {
    match message.json.get_mut("id") {
        Some(id) if !choices.one_in(3) => *id = values::id(choices),
        _ => message.style = choices.pick(&[Style::Spaced, Style::Escaped, Style::Reversed]),
    }
}

/// Changes one thing, most likely for the worse.
pub fn corrupt(model: &Model, message: &mut Message, choices: &mut Unstructured) {
    if model.subject.is_http() && choices.one_in(2) {
        return corrupt_header(model, message, choices);
    }
    let Some(envelope) = message.envelope() else { return };
    match choices.below(16) {
        0 | 1 => drop(envelope.insert("id".to_owned(), values::misfit(choices))),
        2 => drop(envelope.insert("jsonrpc".to_owned(), text::near("2.0", choices).into())),
        3 => drop(envelope.insert(text::short(choices), values::any(choices))),
        4..=6 => fields::corrupt_member(envelope, choices),
        7..=10 => {
            let params = envelope.entry("params").or_insert_with(|| json!({"_meta": {}}));
            fields::corrupt_within(params, choices);
        }
        11 => {
            let name = choices.pick(&["_meta", "cursor", "requestState", "inputResponses", "task"]);
            message.params().map(|params| params.insert(name.to_owned(), values::misfit(choices)));
        }
        12 if choices.one_in(2) => message.json = Value::Array(vec![message.json.take()]),
        12 => message.json = values::any(choices),
        _ => {
            let (at, removed) = (choices.below(256) as u8, choices.pick(&[0, 1, 1, 8, usize::MAX]));
            message.damage = Some(Damage { at, removed, inserted: choices.pick(STRAY_BYTES) });
        }
    }
}

fn corrupt_header(model: &Model, message: &mut Message, choices: &mut Unstructured) {
    let method = message.json["method"].as_str().unwrap_or_default();
    let name = headers::name_of(method, &message.json["params"]).map(headers::encode);
    let (header, usual) = match (choices.below(8), &name) {
        (0..=2, _) => (headers::METHOD, method),
        (3..=5, Some(name)) => (headers::NAME, name.as_str()),
        (3..=5, None) => (headers::PROTOCOL_VERSION, model.revision().as_str()),
        (6, _) => ("Accept", "application/json, text/event-stream"),
        _ => ("Content-Type", "application/json; charset=utf-8"),
    };
    let value = match choices.below(8) {
        0 => None,
        1 => Some(headers::wrap(usual)),
        2 => Some(text::near(&headers::wrap(usual), choices)),
        3 => Some(text::short(choices)),
        _ => Some(text::near(usual, choices)),
    };
    let can_travel = |byte: &u8| *byte == b'\t' || !byte.is_ascii_control();
    let value = value.map(|text| {
        let bytes: Vec<_> = text.bytes().filter(can_travel).collect();
        decode_latin1(&bytes).into_owned()
    });
    message.headers.retain(|(known, _)| *known != header);
    message.headers.push((header, value));
}
