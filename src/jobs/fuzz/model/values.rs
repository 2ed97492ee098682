//! JSON values: any at all, and well-formed ones for the fields of `_meta`.

use arbitrary::Unstructured;
use serde_json::{Value, json};

use super::{MARK, text};
use crate::generate::Choices;
use crate::protocol::json::MAX_SAFE_INTEGER;
use crate::protocol::meta::LogLevel;

const INTEGERS: &[i64] = &[
    0,
    1,
    -1,
    255,
    65_536,
    (1 << 31) - 1,
    1 << 31,
    -(1 << 31) - 1,
    1 << 32,
    MAX_SAFE_INTEGER,
    -MAX_SAFE_INTEGER,
];
const FRACTIONS: &[f64] = &[0.5, -1.5, 1.0, -0.0, 1e21, 1e308, -1e308, 5e-324];
/// JSON, or nearly, that a [`Value`] cannot hold or would write in another way.
const VERBATIM: &[&str] = &[
    "1e999",
    "-0",
    "1E2",
    "1.000",
    "18446744073709551616",
    "-9223372036854775809",
    r#""\ud800""#,
    r#""a\udc00\ud800""#,
    "NaN",
    "-Infinity",
    "01",
    "'a'",
];

pub fn any(choices: &mut Unstructured) -> Value {
    if choices.one_in(16) {
        let depth = choices.pick(&[8, 17, 33, 50, 56, 70]);
        let wrap = choices.pick::<fn(Value) -> Value>(&[
            |inner| Value::Array(vec![inner]),
            |inner| Value::from_iter([("a", inner)]),
        ]);
        return (0..depth).fold(scalar(choices), |inner, _| wrap(inner));
    }
    within(2, choices)
}

fn within(depth: usize, choices: &mut Unstructured) -> Value {
    match choices.below(if depth == 0 { 1 } else { 32 }) {
        0..=21 => scalar(choices),
        22..=25 => (0..choices.below(4)).map(|_| within(depth - 1, choices)).collect(),
        26..=30 => (0..choices.below(4))
            .map(|_| (text::short(choices), within(depth - 1, choices)))
            .collect(),
        _ => (0..choices.pick(&[17, 65, 257])).collect(),
    }
}

fn scalar(choices: &mut Unstructured) -> Value {
    match choices.below(10) {
        0..=3 => text::any(choices).into(),
        4 | 5 => integer(choices),
        6 => choices.pick(FRACTIONS).into(),
        7 => choices.one_in(2).into(),
        _ => Value::Null,
    }
}

fn integer(choices: &mut Unstructured) -> Value {
    if choices.one_in(3) {
        (-(choices.below(1 << 16) as i64)).into()
    } else {
        choices.pick(INTEGERS).into()
    }
}

/// Something to put where another type belongs.
pub fn misfit(choices: &mut Unstructured) -> Value {
    match choices.below(16) {
        0..=2 => Value::Null,
        3 => json!([]),
        4 => json!({}),
        5 => true.into(),
        6 => "".into(),
        7 => u64::MAX.into(),
        8 => verbatim(choices),
        _ => any(choices),
    }
}

pub fn verbatim(choices: &mut Unstructured) -> Value {
    if choices.one_in(8) {
        let depth = choices.pick(&[130, 300, 1100, 5000]);
        return format!("{MARK}{}{}", "[".repeat(depth), "]".repeat(depth)).into();
    }
    format!("{MARK}{}", choices.pick(VERBATIM)).into()
}

/// A legal request id or progress token.
pub fn id(choices: &mut Unstructured) -> Value {
    if choices.one_in(2) { integer(choices) } else { text::any(choices).into() }
}

pub fn log_level(choices: &mut Unstructured) -> &'static str {
    choices.pick(LogLevel::ALL).as_str()
}

pub fn client_info(choices: &mut Unstructured) -> Value {
    let mut info = json!({"name": text::any(choices), "version": text::short(choices)});
    match choices.below(8) {
        4 => info["title"] = text::any(choices).into(),
        5 => info["description"] = text::any(choices).into(),
        6 => {
            info["icons"] =
                vec![json!({"src": "data:,", "sizes": ["any"]}); choices.below(3)].into()
        }
        7 => info["org.example/more"] = any(choices),
        _ => {}
    }
    info
}

pub fn capabilities(choices: &mut Unstructured) -> Value {
    (0..=choices.below(3)).map(|_| capability(choices)).collect()
}

fn capability(choices: &mut Unstructured) -> (String, Value) {
    let some_of = |names: [&str; 2], choices: &mut Unstructured| -> Value {
        names.into_iter().filter(|_| choices.one_in(2)).map(|name| (name, json!({}))).collect()
    };
    let named = |name: fn(&mut Unstructured) -> String, choices: &mut Unstructured| -> Value {
        (0..choices.pick(&[1, 1, 2, 0])).map(|_| (name(choices), settings(choices))).collect()
    };
    let (name, value) = match choices.below(8) {
        0..=2 => ("extensions", named(text::extension_id, choices)),
        3 => ("experimental", named(text::any, choices)),
        4 => ("elicitation", some_of(["form", "url"], choices)),
        5 => ("sampling", some_of(["context", "tools"], choices)),
        6 => ("roots", choices.pick(&[json!({}), json!({"listChanged": true})])),
        _ => return (text::key(choices), settings(choices)),
    };
    (name.to_owned(), value)
}

fn settings(choices: &mut Unstructured) -> Value {
    (0..choices.below(3)).map(|_| (text::short(choices), any(choices))).collect()
}
