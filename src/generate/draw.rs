//! Draws one value, which is likely but not sure to be valid.

use arbitrary::Unstructured;
use serde_json::{Map, Value};

use super::rules::Rules;
use super::strategy::Strategy;
use super::{Choices, breach, number, text};
use crate::protocol::json::items;

const MAX_DEPTH: usize = 24;
/// Below this depth nothing optional is drawn, so that recursive schemas end.
const MAX_OPTIONAL_DEPTH: usize = 4;
const MAX_VALUES: usize = 2000;
/// After this many values nothing optional is drawn.
const MAX_OPTIONAL_VALUES: usize = 200;
const MAX_TEXT_BYTES: usize = 256 << 10;
const MAX_SUGGESTIONS: usize = 8;
const MAX_ALTERNATIVES: usize = 256;
const MANY_ITEMS: usize = 20;

pub struct Draw<'a, 'data> {
    root: &'a Value,
    choices: &'a mut Unstructured<'data>,
    strategy: Strategy,
    values: usize,
    text_bytes: usize,
    /// Whether some part is still to be made invalid.
    breach_due: bool,
}

impl<'a, 'data> Draw<'a, 'data> {
    pub fn new(root: &'a Value, choices: &'a mut Unstructured<'data>, strategy: Strategy) -> Self {
        Self { root, choices, strategy, values: 0, text_bytes: 0, breach_due: false }
    }

    pub fn with_any_strategy(root: &'a Value, choices: &'a mut Unstructured<'data>) -> Self {
        let strategy = match choices.below(8) {
            6 => Strategy::Greatest,
            7 => Strategy::Least,
            _ => Strategy::Mixed,
        };
        Self::new(root, choices, strategy)
    }

    pub fn root(mut self) -> Option<Value> {
        self.value(vec![self.root], 0)
    }

    pub fn breached_root(self) -> Option<Value> {
        Self { breach_due: true, ..self }.root()
    }

    fn value(&mut self, schemas: Vec<&'a Value>, depth: usize) -> Option<Value> {
        self.values += 1;
        if depth > MAX_DEPTH || self.values > MAX_VALUES || self.text_bytes > MAX_TEXT_BYTES {
            return None;
        }
        let rules = Rules::gather(self.root, schemas, self.choices);
        if rules.allow_nothing() {
            return None;
        }
        let value = self.stated(&rules).or_else(|| self.invented(&rules, depth))?;
        // The root is finished last, and so takes the breach if no part did.
        if self.breach_due && (depth == 0 || self.choices.one_in(4)) {
            self.breach_due = false;
            return self.choices.try_pick(&breach::near(&rules, &value, depth == 0));
        }
        Some(value)
    }

    /// A value that the schema itself dictates or suggests.
    fn stated(&mut self, rules: &Rules<'a>) -> Option<Value> {
        let examples = rules.all("examples").flat_map(items);
        let mut stated: Vec<_> =
            rules.all("default").chain(examples).take(MAX_SUGGESTIONS).collect();
        stated.retain(|value| !value.is_null() && !text::names_a_place(value));
        if let Some(only) = rules.first("const") {
            stated = vec![only];
        } else if let Some(allowed) = rules.first("enum").map(items) {
            stated.retain(|value| allowed.contains(value));
            stated.extend(allowed.iter().take(MAX_ALTERNATIVES));
        } else if !matches!(self.strategy, Strategy::Plain | Strategy::Mixed)
            || self.choices.below(4) > 0
        {
            return None;
        }
        let value = self.choices.try_pick(&stated)?;
        self.text_bytes += value.to_string().len();
        Some(value.clone())
    }

    fn invented(&mut self, rules: &Rules<'a>, depth: usize) -> Option<Value> {
        match rules.kind(self.choices)? {
            "object" => self.object(rules, depth).map(Value::Object),
            "array" => self.array(rules, depth).map(Value::Array),
            "string" => {
                let strategy = if self.text_bytes < MAX_TEXT_BYTES / 2 {
                    self.strategy
                } else {
                    Strategy::Plain
                };
                let text = text::draw(rules, strategy, self.choices)?;
                self.text_bytes += text.len();
                Some(text.into())
            }
            "boolean" => Some(self.choices.one_in(2).into()),
            "null" => Some(Value::Null),
            kind => number::draw(rules, kind == "integer", self.strategy, self.choices),
        }
    }

    fn lavish(&self, depth: usize) -> bool {
        self.strategy != Strategy::Plain
            && depth < MAX_OPTIONAL_DEPTH
            && self.values < MAX_OPTIONAL_VALUES
    }

    fn object(&mut self, rules: &Rules<'a>, depth: usize) -> Option<Map<String, Value>> {
        let (least, most) = rules.counts("minProperties", "maxProperties");
        let mut object = Map::new();
        for name in rules.required() {
            self.add(&mut object, name, rules, depth)?;
        }
        let mut optional = rules.declared();
        let is_map = rules.first("additionalProperties").is_some_and(Value::is_object);
        optional.extend((is_map || least > 0).then_some(text::WORD));
        for name in optional {
            let wanted =
                self.lavish(depth) && (self.strategy != Strategy::Mixed || self.choices.one_in(2));
            if object.len() < least || (wanted && object.len() < most) {
                // An optional member that cannot be drawn is left out.
                self.add(&mut object, name, rules, depth);
            }
        }
        Some(object)
    }

    fn add(
        &mut self,
        object: &mut Map<String, Value>,
        name: &'a str,
        rules: &Rules<'a>,
        depth: usize,
    ) -> Option<()> {
        for name in rules.companions(name).chain([name]) {
            if !object.contains_key(name) {
                self.text_bytes += name.len();
                object.insert(name.to_owned(), self.value(rules.of_member(name), depth + 1)?);
            }
        }
        Some(())
    }

    fn array(&mut self, rules: &Rules<'a>, depth: usize) -> Option<Vec<Value>> {
        let (least, most) = rules.counts("minItems", "maxItems");
        let least = least.max(rules.first("contains").map_or(0, |_| 1));
        let wanted = match self.strategy {
            _ if !self.lavish(depth) => 0,
            Strategy::Mixed => self.choices.try_pick(&[0, 1, 1, 2, 3, MANY_ITEMS])?,
            _ => 2,
        };
        let unique = rules.all("uniqueItems").any(|unique| unique == true);
        let strategy = self.strategy;
        let mut array = Vec::new();
        while array.len() < wanted.min(most).max(least) {
            match self.value(rules.of_item(array.len()), depth + 1) {
                Some(item) if !(unique && array.contains(&item)) => array.push(item),
                // One strategy tends to one value, and these must differ.
                Some(_) if array.len() < least && !self.choices.is_empty() => {
                    self.strategy = Strategy::Mixed
                }
                _ => break,
            }
        }
        self.strategy = strategy;
        (array.len() >= least).then_some(array)
    }
}
