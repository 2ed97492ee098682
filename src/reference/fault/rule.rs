//! One rule of a fault: when it applies, and what it does to the scene.

use std::sync::OnceLock;

use indexmap::IndexMap;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::path::{Path, Template};
use crate::protocol::json::{same, text_of};

/// The moment at which a rule is tried.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Start,
    Request,
    #[default]
    Reply,
    Eof,
}

/// `docs/reference-server.md` describes each member.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    pub at: Stage,
    when: IndexMap<Path, Test>,
    unless: IndexMap<Path, Test>,
    set: IndexMap<Path, Template>,
    remove: Vec<Path>,
    reverse: Vec<Path>,
    pub replace: IndexMap<String, Template>,
    pub answer: Option<Template>,
    pub drop: bool,
    pub delay: u64,
    pub before: Vec<Template>,
    pub after: Vec<Template>,
    pub wait: u64,
    pub hold: Option<Template>,
    pub via: Option<Template>,
    pub detach: bool,
    pub stderr: Option<Template>,
    pub hang: bool,
    pub exit: Option<i32>,
    #[serde(skip)]
    patterns: OnceLock<Result<Vec<regex::bytes::Regex>, regex::Error>>,
}

impl Rule {
    /// Whether the rule applies. `count` rises whenever all the tests but those of itself hold.
    pub fn applies(&self, scene: &mut Value, count: &mut u64) -> bool {
        if !self.holds(scene, false) {
            return false;
        }
        *count += 1;
        scene["count"] = (*count).into();
        self.holds(scene, true)
    }

    fn holds(&self, scene: &Value, of_count: bool) -> bool {
        let chosen = |(path, _): &(&Path, &Test)| path.starts_with("count") == of_count;
        let passes = |(path, test): (&Path, &Test)| test.passes(&path.values(scene), scene);
        self.when.iter().filter(chosen).all(passes)
            && !self.unless.iter().filter(chosen).any(passes)
    }

    pub fn edit(&self, scene: &mut Value) {
        for (path, template) in &self.set {
            match template.render(scene) {
                Some(value) => path.set(scene, &value),
                None => path.remove(scene),
            }
        }
        self.remove.iter().for_each(|path| path.remove(scene));
        let lists: Vec<_> = self.reverse.iter().flat_map(|path| path.pointers(scene)).collect();
        for pointer in lists {
            if let Some(Value::Array(items)) = scene.pointer_mut(&pointer) {
                items.reverse();
            }
        }
    }

    /// The keys of `replace`, compiled.
    pub fn patterns(&self) -> Result<&[regex::bytes::Regex], &regex::Error> {
        let compile = || self.replace.keys().map(|it| regex::bytes::Regex::new(it)).collect();
        self.patterns.get_or_init(compile).as_deref()
    }

    /// Compiles what would otherwise be compiled on first use.
    pub fn check(&self) -> Result<(), String> {
        if self.answer.is_some() && self.at != Stage::Request {
            return Err("`answer` needs `at: request`".into());
        }
        self.patterns().map_err(ToString::to_string)?;
        self.when.values().chain(self.unless.values()).try_for_each(Test::check)
    }
}

/// Patterns and schemas are compiled on first use, since a file holds many faults and one runs.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
enum Test {
    Absent,
    Present,
    Equals(Template),
    Matches(String, OnceLock<Result<Regex, String>>),
    Fits(Value, OnceLock<Result<jsonschema::Validator, String>>),
    AnyOf(Vec<Test>),
}

impl TryFrom<Value> for Test {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        Ok(match value {
            Value::String(word) if word == "$absent" => Self::Absent,
            Value::String(word) if word == "$present" => Self::Present,
            Value::String(text) if text.starts_with('~') => {
                Self::Matches(text[1..].into(), OnceLock::new())
            }
            Value::Array(tests) => {
                Self::AnyOf(tests.into_iter().map(Self::try_from).collect::<Result<_, _>>()?)
            }
            Value::Object(_) => Self::Fits(value, OnceLock::new()),
            scalar => Self::Equals(scalar.try_into()?),
        })
    }
}

impl Test {
    fn passes(&self, values: &[&Value], scene: &Value) -> bool {
        match self {
            Self::Absent => values.is_empty(),
            Self::AnyOf(tests) => tests.iter().any(|test| test.passes(values, scene)),
            _ => values.iter().any(|value| self.accepts(value, scene) == Ok(true)),
        }
    }

    fn accepts(&self, value: &Value, scene: &Value) -> Result<bool, &String> {
        Ok(match self {
            Self::Equals(wanted) => wanted.render(scene).is_some_and(|wanted| same(value, &wanted)),
            Self::Matches(pattern, regex) => {
                let compile = || Regex::new(pattern).map_err(|error| error.to_string());
                regex.get_or_init(compile).as_ref()?.is_match(&text_of(value))
            }
            Self::Fits(schema, validator) => {
                let compile =
                    || jsonschema::validator_for(schema).map_err(|error| error.to_string());
                validator.get_or_init(compile).as_ref()?.is_valid(value)
            }
            _ => true,
        })
    }

    fn check(&self) -> Result<(), String> {
        match self {
            Self::AnyOf(tests) => tests.iter().try_for_each(Self::check),
            _ => self.accepts(&Value::Null, &Value::Null).map(drop).map_err(Clone::clone),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn applies(rule: Value, times: usize) -> Vec<bool> {
        let rule = Rule::deserialize(rule).unwrap();
        let (mut scene, mut count) = (json!({"request": {"id": 1, "method": "a/b"}, "nth": 1}), 0);
        (0..times).map(|_| rule.applies(&mut scene, &mut count)).collect()
    }

    #[test]
    fn each_kind_of_test_can_hold_and_fail() {
        let pairs = [
            (json!("$present"), json!("$absent")),
            (json!(1.0), json!("1")),
            (json!("${nth}"), json!("${method}")),
            (json!("~^1$"), json!("~2")),
            (json!({"type": "integer"}), json!({"minimum": 2})),
            (json!([2, 1]), json!([2, "$absent"])),
        ];
        for (holds, fails) in pairs {
            assert_eq!(applies(json!({"when": {"id": holds}, "unless": {"id": fails}}), 1), [true]);
            assert_eq!(applies(json!({"when": {"id": fails}}), 1), [false]);
            assert_eq!(applies(json!({"unless": {"id": holds}}), 1), [false]);
        }
    }

    #[test]
    fn count_rises_while_the_other_tests_hold() {
        assert_eq!(applies(json!({"when": {"count": 2, "id": 1}}), 3), [false, true, false]);
    }

    #[test]
    fn a_broken_pattern_is_reported() {
        assert!(Rule::deserialize(json!({"when": {"id": ["~("]}})).unwrap().check().is_err());
    }
}
