//! JSON values: any at all, and well-formed ones for the fields of `_meta`.

use arbitrary::Unstructured;
use serde_json::{Value, json};

use super::{MARK, text};
use crate::generate::Dice;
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

pub fn any(dice: &mut Unstructured) -> Value {
    if dice.one_in(16) {
        let depth = dice.pick(&[8, 17, 33, 50, 56, 70]);
        let wrap = dice.pick::<fn(Value) -> Value>(&[
            |inner| Value::Array(vec![inner]),
            |inner| Value::from_iter([("a", inner)]),
        ]);
        return (0..depth).fold(scalar(dice), |inner, _| wrap(inner));
    }
    within(2, dice)
}

fn within(depth: usize, dice: &mut Unstructured) -> Value {
    match dice.below(if depth == 0 { 1 } else { 32 }) {
        0..=21 => scalar(dice),
        22..=25 => (0..dice.below(4)).map(|_| within(depth - 1, dice)).collect(),
        26..=30 => {
            (0..dice.below(4)).map(|_| (text::short(dice), within(depth - 1, dice))).collect()
        }
        _ => (0..dice.pick(&[17, 65, 257])).collect(),
    }
}

fn scalar(dice: &mut Unstructured) -> Value {
    match dice.below(10) {
        0..=3 => text::any(dice).into(),
        4 | 5 => integer(dice),
        6 => dice.pick(FRACTIONS).into(),
        7 => dice.one_in(2).into(),
        _ => Value::Null,
    }
}

fn integer(dice: &mut Unstructured) -> Value {
    if dice.one_in(3) { (-(dice.below(1 << 16) as i64)).into() } else { dice.pick(INTEGERS).into() }
}

/// Something to put where another type belongs.
pub fn misfit(dice: &mut Unstructured) -> Value {
    match dice.below(16) {
        0..=2 => Value::Null,
        3 => json!([]),
        4 => json!({}),
        5 => true.into(),
        6 => "".into(),
        7 => u64::MAX.into(),
        8 => verbatim(dice),
        _ => any(dice),
    }
}

pub fn verbatim(dice: &mut Unstructured) -> Value {
    if dice.one_in(8) {
        let depth = dice.pick(&[130, 300, 1100, 5000]);
        return format!("{MARK}{}{}", "[".repeat(depth), "]".repeat(depth)).into();
    }
    format!("{MARK}{}", dice.pick(VERBATIM)).into()
}

/// A legal request id or progress token.
pub fn id(dice: &mut Unstructured) -> Value {
    if dice.one_in(2) { integer(dice) } else { text::any(dice).into() }
}

pub fn log_level(dice: &mut Unstructured) -> &'static str {
    dice.pick(LogLevel::ALL).as_str()
}

pub fn client_info(dice: &mut Unstructured) -> Value {
    let mut info = json!({"name": text::any(dice), "version": text::short(dice)});
    match dice.below(8) {
        4 => info["title"] = text::any(dice).into(),
        5 => info["description"] = text::any(dice).into(),
        6 => info["icons"] = vec![json!({"src": "data:,", "sizes": ["any"]}); dice.below(3)].into(),
        7 => info["org.example/more"] = any(dice),
        _ => {}
    }
    info
}

pub fn capabilities(dice: &mut Unstructured) -> Value {
    (0..=dice.below(3)).map(|_| capability(dice)).collect()
}

fn capability(dice: &mut Unstructured) -> (String, Value) {
    let some_of = |names: [&str; 2], dice: &mut Unstructured| -> Value {
        names.into_iter().filter(|_| dice.one_in(2)).map(|name| (name, json!({}))).collect()
    };
    let named = |name: fn(&mut Unstructured) -> String, dice: &mut Unstructured| -> Value {
        (0..dice.pick(&[1, 1, 2, 0])).map(|_| (name(dice), settings(dice))).collect()
    };
    let (name, value) = match dice.below(8) {
        0..=2 => ("extensions", named(text::extension_id, dice)),
        3 => ("experimental", named(text::any, dice)),
        4 => ("elicitation", some_of(["form", "url"], dice)),
        5 => ("sampling", some_of(["context", "tools"], dice)),
        6 => ("roots", dice.pick(&[json!({}), json!({"listChanged": true})])),
        _ => return (text::key(dice), settings(dice)),
    };
    (name.to_owned(), value)
}

fn settings(dice: &mut Unstructured) -> Value {
    (0..dice.below(3)).map(|_| (text::short(dice), any(dice))).collect()
}
