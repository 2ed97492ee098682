//! Patterns over JSON. An object matches any object that has at least its members.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Variables;
use crate::protocol::json::{self, brief};

/// A word that stands for a kind of value, what it means, and its test.
type Word = (&'static str, &'static str, fn(Option<&Value>) -> bool);

pub const WORDS: &[Word] = &[
    ("any", "a value", |found| found.is_some()),
    ("absent", "nothing", |found| found.is_none()),
    ("empty", "an empty value", |found| found.is_some_and(is_empty)),
    ("non_empty", "a value that is not empty", |found| found.is_some_and(|found| !is_empty(found))),
    ("string", "a string", |found| found.is_some_and(Value::is_string)),
    ("integer", "an integer", |found| found.is_some_and(json::is_integer)),
    ("number", "a number", |found| found.is_some_and(Value::is_number)),
    ("boolean", "a boolean", |found| found.is_some_and(Value::is_boolean)),
    ("array", "an array", |found| found.is_some_and(Value::is_array)),
    ("object", "an object", |found| found.is_some_and(Value::is_object)),
];

const OPERATORS: &str =
    "$one_of, $all_of, $not, $contains, $each, $between, $matches, $mentions, $exactly";
/// Members of JSON Schemas, which a pattern may well name.
const SCHEMA_KEYWORDS: &[&str] = &[
    "$schema",
    "$ref",
    "$defs",
    "$id",
    "$anchor",
    "$comment",
    "$dynamicRef",
    "$dynamicAnchor",
    "$vocabulary",
];

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub enum Pattern {
    Word(&'static Word),
    /// Equal to this template.
    Exactly(Value),
    Members(Vec<(String, Pattern)>),
    Items(Vec<Pattern>),
    OneOf(Vec<Pattern>),
    AllOf(Vec<Pattern>),
    /// A value that does not match. Absence is none, or silence would pass for any answer.
    Not(Box<Pattern>),
    /// An array with such an item.
    Contains(Box<Pattern>),
    Each(Box<Pattern>),
    Between(f64, f64),
    /// A regular expression that is known to compile.
    Matches(String),
    /// Its JSON text holds the text of this value, or of one of these.
    Mentions(Value),
    /// Its text matches, which is JSON unless it is a string. Only faults write this and the next.
    Text(Box<Pattern>),
    Schema(Arc<jsonschema::Validator>),
}

/// Fills in a template, or gives `None` if that refers to nothing.
type Expand<'a> = &'a dyn Fn(&Value) -> Option<Value>;

/// The path to a value that does not match, the pattern there, and the value.
type Difference<'a> = (String, &'a Pattern, Option<&'a Value>);

/// Where a value departs from a pattern.
#[derive(Debug)]
pub struct Mismatch {
    pub path: String,
    pub expected: String,
    pub found: String,
}

impl Pattern {
    /// Matches `found`, which is `None` for a member that is absent.
    pub fn check(
        &self,
        path: &str,
        found: Option<&Value>,
        variables: &Variables,
    ) -> Result<(), Mismatch> {
        self.compare(found, &|template| Some(variables.expand(template))).map_err(
            |(below, pattern, found)| {
                let path = format!("{path}{below}");
                let found =
                    found.map_or("nothing".to_owned(), |found| describe_found(&path, found));
                Mismatch { path, expected: pattern.describe(variables), found }
            },
        )
    }

    pub fn fits(&self, found: Option<&Value>, expand: Expand) -> bool {
        self.compare(found, expand).is_ok()
    }

    fn compare<'a>(
        &'a self,
        found: Option<&'a Value>,
        expand: Expand,
    ) -> Result<(), Difference<'a>> {
        let item = |(at, (pattern, item)): (usize, (&'a Self, &'a Value))| {
            pattern
                .compare(Some(item), expand)
                .map_err(|it| (format!("[{at}]{}", it.0), it.1, it.2))
        };
        let held = match (self, found) {
            (Self::Members(members), Some(object @ Value::Object(_))) => {
                return members.iter().try_for_each(|(key, pattern)| {
                    let compared = pattern.compare(object.get(key), expand);
                    compared.map_err(|it| (format!(".{key}{}", it.0), it.1, it.2))
                });
            }
            (Self::Items(patterns), Some(Value::Array(items))) if patterns.len() == items.len() => {
                return patterns.iter().zip(items).enumerate().try_for_each(item);
            }
            (Self::Each(pattern), Some(Value::Array(items))) => {
                return std::iter::repeat(&**pattern).zip(items).enumerate().try_for_each(item);
            }
            (Self::AllOf(all), _) => {
                return all.iter().try_for_each(|it| it.compare(found, expand));
            }
            (Self::Word((.., test)), _) => test(found),
            (Self::OneOf(patterns), _) => patterns.iter().any(|it| it.fits(found, expand)),
            (Self::Not(pattern), Some(_)) => !pattern.fits(found, expand),
            (Self::Exactly(template), Some(found)) => {
                expand(template).is_some_and(|it| json::same(&it, found))
            }
            (Self::Contains(pattern), Some(Value::Array(items))) => {
                items.iter().any(|item| pattern.fits(Some(item), expand))
            }
            (Self::Between(low, high), Some(found)) => {
                found.as_f64().is_some_and(|found| (*low..=*high).contains(&found))
            }
            (Self::Matches(regex), Some(Value::String(text))) => {
                compiled(regex).is_ok_and(|regex| regex.is_match(text))
            }
            (Self::Mentions(words), Some(found)) => {
                expand(words).is_some_and(|it| mentions(found, &it))
            }
            (Self::Text(text), Some(found)) => {
                text.fits(Some(&json::text_of(found).into()), expand)
            }
            (Self::Schema(validator), Some(found)) => validator.is_valid(found),
            _ => false,
        };
        if held { Ok(()) } else { Err((String::new(), self, found)) }
    }

    /// What it asks for, in words that complete "expected …".
    pub fn describe(&self, variables: &Variables) -> String {
        let all = |patterns: &[Self], joint| {
            let described: Vec<_> =
                patterns.iter().map(|pattern| pattern.describe(variables)).collect();
            described.join(joint)
        };
        match self {
            Self::Word((_, meaning, _)) => (*meaning).to_owned(),
            Self::Exactly(template) => brief(&variables.expand(template)),
            Self::Members(members) if members.is_empty() => "an object".to_owned(),
            Self::Members(members) => {
                let member = |(key, pattern): &(String, Self)| {
                    format!("{key}: {}", pattern.describe(variables))
                };
                format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(", "))
            }
            Self::Items(patterns) => format!("[{}]", all(patterns, ", ")),
            Self::OneOf(patterns) => all(patterns, " or "),
            Self::AllOf(patterns) => all(patterns, " and "),
            Self::Not(pattern) => format!("any value but {}", pattern.describe(variables)),
            Self::Contains(pattern) => {
                format!("an array that holds {}", pattern.describe(variables))
            }
            Self::Each(pattern) => {
                format!("an array in which each item is {}", pattern.describe(variables))
            }
            Self::Between(low, high) => format!("{low} to {high}"),
            Self::Matches(regex) => format!("a string that matches /{regex}/"),
            Self::Text(pattern) => pattern.describe(variables),
            Self::Schema(_) => "a value that fits a schema".to_owned(),
            Self::Mentions(words) => format!("a mention of {}", brief(&variables.expand(words))),
        }
    }

    pub fn member(&self, name: &str) -> Option<&Self> {
        let Self::Members(members) = self else { return None };
        members.iter().find(|(key, _)| key == name).map(|(_, pattern)| pattern)
    }

    /// The templates inside it.
    pub fn templates(&self) -> Vec<&Value> {
        match self {
            Self::Exactly(template) | Self::Mentions(template) => vec![template],
            Self::Members(members) => {
                members.iter().flat_map(|(_, pattern)| pattern.templates()).collect()
            }
            Self::Items(all) | Self::OneOf(all) | Self::AllOf(all) => {
                all.iter().flat_map(Self::templates).collect()
            }
            Self::Not(pattern)
            | Self::Contains(pattern)
            | Self::Each(pattern)
            | Self::Text(pattern) => pattern.templates(),
            Self::Word(..) | Self::Between(..) | Self::Matches(_) | Self::Schema(_) => Vec::new(),
        }
    }

    fn from_members(members: Map<String, Value>) -> Result<Self, String> {
        // YAML reads `{code:-32601}` as one key without a value, which no answer would match.
        let is_run_on = |(key, value): &(&String, &Value)| key.contains(':') && value.is_null();
        if let Some((key, _)) = members.iter().find(is_run_on) {
            return Err(format!("expected a space after the colon in `{key}`"));
        }
        let is_operator =
            |key: &String| key.starts_with('$') && !SCHEMA_KEYWORDS.contains(&key.as_str());
        if !members.keys().any(is_operator) {
            let parsed = members.into_iter().map(|(key, value)| Ok((key, value.try_into()?)));
            return parsed.collect::<Result<_, _>>().map(Self::Members);
        }
        let mut parts =
            members.into_iter().map(Self::from_operator).collect::<Result<Vec<_>, _>>()?;
        Ok(if parts.len() == 1 { parts.remove(0) } else { Self::AllOf(parts) })
    }

    fn from_operator((operator, operand): (String, Value)) -> Result<Self, String> {
        let inner = |operand: Value| Self::try_from(operand).map(Box::new);
        match (operator.as_str(), operand) {
            ("$one_of", Value::Array(patterns)) => list(patterns).map(Self::OneOf),
            ("$all_of", Value::Array(patterns)) => list(patterns).map(Self::AllOf),
            ("$not", operand) => inner(operand).map(Self::Not),
            ("$contains", operand) => inner(operand).map(Self::Contains),
            ("$each", operand) => inner(operand).map(Self::Each),
            ("$exactly", operand) => Ok(Self::Exactly(operand)),
            ("$mentions", operand) => Ok(Self::Mentions(operand)),
            ("$matches", Value::String(regex)) => {
                compiled(&regex).map(|_| Self::Matches(regex)).map_err(|flaw| flaw.to_string())
            }
            ("$between", bounds) => serde_json::from_value(bounds)
                .map(|(low, high)| Self::Between(low, high))
                .map_err(|_| "expected `$between: [LOW, HIGH]`".to_owned()),
            ("$one_of" | "$all_of", _) => Err(format!("expected a list after `{operator}`")),
            ("$matches", _) => Err("expected a regular expression after `$matches`".to_owned()),
            _ => Err(format!("unknown operator `{operator}`, expected one of {OPERATORS}")),
        }
    }
}

impl TryFrom<Value> for Pattern {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let name = value.as_str().and_then(|text| text.strip_prefix('$'));
        if let Some(word) = WORDS.iter().find(|(word, ..)| Some(*word) == name) {
            return Ok(Self::Word(word));
        }
        match value {
            Value::Object(members) => Self::from_members(members),
            Value::Array(items) => list(items).map(Self::Items),
            scalar => Ok(Self::Exactly(scalar)),
        }
    }
}

/// A short expression may compile to megabytes, so only the latest few are kept in that form.
fn compiled(source: &str) -> Result<Rc<Regex>, regex::Error> {
    const KEPT: usize = 8;
    thread_local! {
        static LATEST: RefCell<Vec<Rc<Regex>>> = RefCell::default();
    }
    LATEST.with_borrow_mut(|latest| {
        if let Some(regex) = latest.iter().find(|regex| regex.as_str() == source) {
            return Ok(regex.clone());
        }
        let regex = Rc::new(Regex::new(source)?);
        latest.insert(0, regex.clone());
        latest.truncate(KEPT);
        Ok(regex)
    })
}

fn list(patterns: Vec<Value>) -> Result<Vec<Pattern>, String> {
    patterns.into_iter().map(Pattern::try_from).collect()
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

fn mentions(found: &Value, words: &Value) -> bool {
    let found = json::text_of(found);
    json::one_or_many(words).iter().any(|word| found.contains(&*json::text_of(word)))
}

/// Resource bodies stay out of reports.
fn describe_found(path: &str, found: &Value) -> String {
    let in_resource = path.contains(".contents[") || path.contains(".resource.");
    if in_resource && (path.ends_with(".text") || path.ends_with(".blob")) {
        return "another body".to_owned();
    }
    json::shorten(&crate::trace::abridge(found), 100).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_kind_of_pattern_accepts_one_value_and_refuses_another() {
        let table = [
            (json!({"a": 1}), json!({"a": 1.0, "b": 2}), json!({"a": "1"})),
            (json!({"a": "$absent"}), json!({}), json!({"a": null})),
            (json!("$non_empty"), json!([0]), json!([])),
            (json!([1, "$any"]), json!([1, null]), json!([1, 2, 3])),
            (json!({"$one_of": [1, 2]}), json!(2), json!(3)),
            (json!({"$not": {"$contains": "a"}}), json!(["b"]), json!(["b", "a"])),
            (json!({"$each": "$string", "$contains": "a"}), json!(["a"]), json!(["a", 1])),
            (json!({"$between": [400, 499]}), json!(499), json!(500)),
            (json!({"$matches": "^a"}), json!("ab"), json!("ba")),
            (json!({"$mentions": ["x", "y"]}), json!({"k": ["a y"]}), json!({"k": "z"})),
            (json!({"$mentions": 404}), json!("status 404"), json!("status 400")),
            (json!({"$mentions": [7, true]}), json!({"k": true}), json!({"k": 8})),
            (json!({"a": {"$not": 1}}), json!({"a": null}), json!({})),
            (json!({"$exactly": {}}), json!({}), json!({"a": 1})),
            (json!({"$ref": "#"}), json!({"$ref": "#"}), json!({})),
        ];
        for (source, good, bad) in table {
            let pattern = Pattern::try_from(source.clone()).unwrap();
            let fits = |value| pattern.check("", Some(value), &Variables::default()).is_ok();
            assert!(fits(&good) && !fits(&bad), "{source}");
        }
    }

    #[test]
    fn a_mismatch_names_its_path() {
        let pattern =
            Pattern::try_from(json!({"data": {"supported": {"$each": "$string"}}})).unwrap();
        let found = json!({"data": {"supported": ["a", 5]}});
        let mismatch = pattern.check("error", Some(&found), &Variables::default()).unwrap_err();
        assert_eq!(
            [mismatch.path, mismatch.expected, mismatch.found],
            ["error.data.supported[1]", "a string", "5"]
        );
    }
}
