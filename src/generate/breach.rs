//! Ways to make a valid value invalid. None is sure to work: the validator has the last word.

use arbitrary::Unstructured;
use serde_json::{Value, json};

use super::number::to_json;
use super::rules::Rules;
use super::text::{MAX_CHARS, WORD};

const MAX_MEMBERS_TRIED: usize = 32;
const MAX_REPEATED_ITEMS: usize = 100;

/// Values just outside what `rules` allow. A root stays an object.
pub fn near(rules: &Rules, valid: &Value, is_root: bool) -> Vec<Value> {
    let mut near = match valid {
        Value::Object(_) => {
            let required = rules.required().into_iter().take(MAX_MEMBERS_TRIED);
            let extra = with(valid, "unexpected", json!(true));
            required.map(|name| without(valid, name)).chain([extra]).collect()
        }
        Value::Array(items) => {
            let resized = |count| items.iter().cycle().take(count).cloned().collect();
            let counts = just_outside(rules.counts("minItems", "maxItems"), MAX_REPEATED_ITEMS);
            counts.chain([items.len() + 1]).map(resized).collect()
        }
        Value::String(_) => {
            let counts = just_outside(rules.counts("minLength", "maxLength"), MAX_CHARS);
            counts.map(|count| "x".repeat(count).into()).collect()
        }
        Value::Number(number) => numbers(rules).chain([json!(number.to_string())]).collect(),
        Value::Bool(_) | Value::Null => vec![json!("true")],
    };
    if !is_root {
        near.extend([json!(null), json!(WORD), json!(0.5), json!(true), json!([[]]), json!({})]);
    }
    near
}

fn just_outside((least, most): (usize, usize), cap: usize) -> impl Iterator<Item = usize> {
    [least.checked_sub(1), most.checked_add(1)].into_iter().flatten().filter(move |&n| n <= cap)
}

fn numbers(rules: &Rules) -> impl Iterator<Item = Value> {
    let steps =
        [("minimum", -1.0), ("maximum", 1.0), ("exclusiveMinimum", 0.0), ("exclusiveMaximum", 0.0)];
    let past = |(keyword, step)| Some(to_json(rules.first(keyword)?.as_f64()? + step));
    steps.into_iter().filter_map(past)
}

/// Changes to the object `valid` that no server could mend by a default or a coercion, best first.
pub fn blatant(schema: &Value, valid: &Value) -> impl Iterator<Item = Value> {
    let no_choices = &mut Unstructured::new(&[]);
    let rules = Rules::gather(schema, vec![schema], no_choices);
    let mut required = rules.required();
    required.retain(|name| {
        Rules::gather(schema, rules.of_member(name), no_choices).first("default").is_none()
    });
    let missing = required.into_iter().take(MAX_MEMBERS_TRIED).map(|name| without(valid, name));
    let declared = rules.declared().into_iter().take(MAX_MEMBERS_TRIED);
    let mistyped = declared.flat_map(|name| {
        [json!({WORD: {}}), json!([[], {}])].map(|misfit| with(valid, name, misfit))
    });
    missing.chain(mistyped)
}

fn with(object: &Value, name: &str, member: Value) -> Value {
    let mut members = object.as_object().cloned().unwrap_or_default();
    members.insert(name.to_owned(), member);
    members.into()
}

fn without(object: &Value, name: &str) -> Value {
    let mut members = object.as_object().cloned().unwrap_or_default();
    members.shift_remove(name);
    members.into()
}
