//! All that a schema asks of one value, with references followed and branches chosen.

use arbitrary::Unstructured;
use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::Choices;
use crate::protocol::json::{as_integer, items};
use crate::protocol::schema::referent;

const MAX_PARTS: usize = 64;
const MAX_DECLARED: usize = 256;

/// Keywords that hint at a type where none is stated.
const HINTS: [(&str, &[&str]); 3] = [
    ("object", &["properties", "required", "additionalProperties"]),
    ("array", &["items", "prefixItems", "minItems"]),
    ("number", &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]),
];

/// Subschemas that all apply to the same value.
pub struct Rules<'s>(Vec<&'s Value>);

impl<'s> Rules<'s> {
    pub fn gather(root: &'s Value, mut parts: Vec<&'s Value>, choices: &mut Unstructured) -> Self {
        let mut next = 0;
        while let Some(&part) = parts.get(next).filter(|_| next < MAX_PARTS) {
            next += 1;
            parts.extend(referent(root, &part["$ref"]));
            parts.extend(items(&part["allOf"]));
            for union in [&part["anyOf"], &part["oneOf"]] {
                parts.extend(choices.choose(items(union)).ok());
            }
            if let Some(condition) = part.get("if") {
                match choices.below(2) {
                    0 => parts.extend(part.get("else")),
                    _ => parts.extend([condition, &part["then"]]),
                }
            }
        }
        parts.truncate(MAX_PARTS);
        Self(parts)
    }

    pub fn allow_nothing(&self) -> bool {
        self.0.contains(&&Value::Bool(false))
    }

    pub fn all(&self, keyword: &str) -> impl Iterator<Item = &'s Value> {
        self.0.iter().filter_map(move |part| part.get(keyword))
    }

    pub fn first(&self, keyword: &str) -> Option<&'s Value> {
        self.all(keyword).next()
    }

    /// The tightest bounds on a count, such as those of `minItems` and `maxItems`.
    pub fn counts(&self, least: &str, most: &str) -> (usize, usize) {
        let count = |value| usize::try_from(as_integer(value)?).ok();
        let least = self.all(least).filter_map(count).max().unwrap_or(0);
        (least, self.all(most).filter_map(count).min().unwrap_or(usize::MAX))
    }

    /// One of the types that every part allows. Null is never the first choice.
    pub fn kind(&self, choices: &mut Unstructured) -> Option<&'static str> {
        if self.first("type").is_none() {
            let stated = |keyword: &&str| self.first(keyword).is_some();
            if let Some((kind, _)) = HINTS.iter().find(|(_, keywords)| keywords.iter().any(stated))
            {
                return Some(kind);
            }
        }
        let names = |types: &Value, kind| types == kind || items(types).iter().any(|t| t == kind);
        let mut kinds = vec!["string", "number", "integer", "boolean", "object", "array", "null"];
        kinds.retain(|&kind| {
            self.all("type").all(|t| names(t, kind) || (kind == "integer" && names(t, "number")))
        });
        choices.try_pick(&kinds)
    }

    pub fn required(&self) -> IndexSet<&'s str> {
        self.all("required").flat_map(items).filter_map(Value::as_str).collect()
    }

    pub fn declared(&self) -> IndexSet<&'s str> {
        let maps = self.all("properties").filter_map(Value::as_object);
        maps.flat_map(Map::keys).take(MAX_DECLARED).map(String::as_str).collect()
    }

    /// The members that must come with the member `name`.
    pub fn companions(&self, name: &str) -> impl Iterator<Item = &'s str> {
        let maps = self.all("dependentRequired").chain(self.all("dependencies"));
        maps.flat_map(move |map| items(&map[name])).filter_map(Value::as_str)
    }

    pub fn of_member(&self, name: &str) -> Vec<&'s Value> {
        let rule =
            |part: &&'s Value| part["properties"].get(name).or(part.get("additionalProperties"));
        self.0.iter().filter_map(rule).collect()
    }

    pub fn of_item(&self, index: usize) -> Vec<&'s Value> {
        let rule = |part: &&'s Value| match part.get("items") {
            Some(Value::Array(tuple)) => tuple.get(index).or(part.get("additionalItems")),
            rest => part["prefixItems"].get(index).or(rest),
        };
        let contained = self.all("contains").filter(|_| index == 0);
        self.0.iter().filter_map(rule).chain(contained).collect()
    }
}
