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

/// A flaw in an object that no server could fix by a default or a coercion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    /// A required member is left out.
    Missing,
    /// A required member is a structure of the wrong kind.
    Mistyped,
    /// The same of a member that could be left out.
    MistypedOption,
}

impl Violation {
    pub const ALL: [Self; 3] = [Self::Missing, Self::Mistyped, Self::MistypedOption];

    /// Each way to make it in the object `valid`.
    pub(super) fn made_in(self, schema: &Value, valid: &Value) -> Vec<Value> {
        let no_choices = &mut Unstructured::new(&[]);
        let rules = Rules::gather(schema, vec![schema], no_choices);
        let mut required = rules.required();
        required.retain(|name| {
            Rules::gather(schema, rules.of_member(name), no_choices).first("default").is_none()
        });
        let names =
            if self == Self::MistypedOption { &rules.declared() - &required } else { required };
        let spoil = |name| match self {
            Self::Missing => vec![without(valid, name)],
            _ => vec![with(valid, name, json!({WORD: {}})), with(valid, name, json!([[], {}]))],
        };
        names.into_iter().take(MAX_MEMBERS_TRIED).flat_map(spoil).collect()
    }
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
