//! Every small change to a message.

use std::collections::BTreeSet;

use crate::protocol::json::pointer_step;
use serde_json::{Value, json};

/// The words of the official schemas, so that mutation does not depend on what our shapes know.
#[derive(Default)]
pub struct Vocabulary {
    members: BTreeSet<String>,
    constants: BTreeSet<String>,
}

/// A message that was changed in one place.
pub struct Mutant {
    /// A JSON Pointer.
    pub place: String,
    pub message: Value,
}

impl Vocabulary {
    pub fn learn(&mut self, schema: &Value) {
        for (_, part) in places(schema, String::new()) {
            let members = part["properties"].as_object().into_iter().flatten();
            self.members.extend(members.map(|(name, _)| name.clone()));
            let constants = part["enum"].as_array().into_iter().flatten().chain([&part["const"]]);
            self.constants.extend(constants.filter_map(Value::as_str).map(str::to_owned));
        }
    }

    /// Calls `judge` with `message` itself, and with each mutant of it.
    pub fn mutate(&self, message: &Value, mut judge: impl FnMut(&Mutant)) {
        judge(&Mutant { place: String::new(), message: message.clone() });
        for (place, part) in places(message, String::new()) {
            let mut mutant = Mutant { place: String::new(), message: message.clone() };
            for (suffix, replacement) in self.replacements(part, place.is_empty()) {
                *mutant.message.pointer_mut(&place).unwrap() = replacement;
                mutant.place = format!("{place}{suffix}");
                judge(&mutant);
            }
        }
    }

    fn replacements(&self, part: &Value, is_root: bool) -> Vec<(String, Value)> {
        let others = json!([null, true, 0, 1.0, -1, 0.5, 2, "", "x", [], ["x"], [1], {}, {"x": 1}]);
        let mut others = if is_root { Vec::new() } else { others.as_array().unwrap().clone() };
        if part.as_str().is_some_and(|text| self.constants.contains(text)) {
            others.extend(self.constants.iter().map(|constant| json!(constant)));
        }
        let mut all: Vec<_> = others.into_iter().map(|other| (String::new(), other)).collect();
        if let Some(members) = part.as_object() {
            // Null fits almost no member, so it shows which names a revision knows here.
            for name in members.keys().chain(self.members.iter().filter(|n| part.get(n).is_none()))
            {
                let mut changed = members.clone();
                if changed.shift_remove(name).is_none() {
                    changed.insert(name.clone(), Value::Null);
                }
                all.push((step(name), changed.into()));
            }
        }
        all
    }
}

fn places(value: &Value, place: String) -> Vec<(String, &Value)> {
    let members = value.as_object().into_iter().flatten().map(|(name, part)| (step(name), part));
    let items = value.as_array().into_iter().flatten().enumerate();
    let parts = members.chain(items.map(|(index, item)| (format!("/{index}"), item)));
    let mut all: Vec<_> =
        parts.flat_map(|(step, part)| places(part, place.clone() + &step)).collect();
    all.push((place, value));
    all
}

fn step(name: &str) -> String {
    format!("/{}", pointer_step(name))
}
