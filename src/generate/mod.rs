//! Values made from a JSON Schema. The validator confirms each one before it is handed out.
//!
//! A string that we make up names no real host, path or command. What a schema dictates through
//! `const` or `enum` is used as it is.

mod breach;
mod choices;
mod draw;
mod number;
mod rules;
mod strategy;
#[cfg(test)]
mod tests;
mod text;

use std::iter;

use arbitrary::Unstructured;
use serde_json::{Value, json};

pub use self::breach::Violation;
pub use self::choices::Choices;
use self::draw::Draw;
use self::strategy::Strategy;
use crate::protocol::schema::{Invalid, Unusable, Validator};

/// Drawing heeds most keywords but not all, so a value may be drawn several times.
const ATTEMPTS: usize = 8;
const ATTEMPTS_AT_SIMPLEST: u64 = 32;

/// Makes values for one schema.
#[derive(Debug)]
pub struct Generator {
    schema: Value,
    validator: Validator,
    simplest: Option<Value>,
}

impl Generator {
    pub fn new(schema: &Value) -> Result<Self, Unusable> {
        let validator = Validator::new(schema)?;
        let simplest = (0..ATTEMPTS_AT_SIMPLEST)
            .filter_map(|attempt| {
                let choices = fixed_choices(attempt);
                Draw::new(schema, &mut Unstructured::new(&choices), Strategy::Plain).root()
            })
            .find(|value| validator.validate(value).is_ok());
        Ok(Self { schema: schema.clone(), validator, simplest })
    }

    /// A small and unremarkable valid value, the same every time.
    pub fn simplest(&self) -> Option<Value> {
        self.simplest.clone()
    }

    /// A valid value, often at the edge of what the schema allows.
    pub fn valid(&self, choices: &mut Unstructured) -> Option<Value> {
        iter::repeat_with(|| Draw::with_any_strategy(&self.schema, choices).root())
            .take(ATTEMPTS)
            .flatten()
            .find(|value| self.validator.validate(value).is_ok())
            .or_else(|| self.simplest())
    }

    /// An object that is made like a valid one, but breaks the schema in one place.
    pub fn nearly_valid(&self, choices: &mut Unstructured) -> Option<Value> {
        iter::repeat_with(|| Draw::with_any_strategy(&self.schema, choices).breached_root())
            .take(ATTEMPTS)
            .flatten()
            .find(|value| self.is_invalid_object(value))
            .or_else(|| {
                Violation::ALL.into_iter().find_map(|violation| self.simplest_with(violation))
            })
    }

    /// An object that is invalid by this violation, the same every time. `None` if the schema allows no
    /// such violation.
    pub fn simplest_with(&self, violation: Violation) -> Option<Value> {
        let base = self.simplest().filter(Value::is_object).unwrap_or_else(|| json!({}));
        violation
            .made_in(&self.schema, &base)
            .into_iter()
            .find(|value| self.is_invalid_object(value))
    }

    fn is_invalid_object(&self, value: &Value) -> bool {
        value.is_object() && matches!(self.validator.validate(value), Err(Invalid::Mismatch(_)))
    }
}

/// No bytes at first, which takes the first of every choice.
fn fixed_choices(attempt: u64) -> Vec<u8> {
    let mut bytes = vec![0; if attempt == 0 { 0 } else { 256 }];
    fastrand::Rng::with_seed(attempt).fill(&mut bytes);
    bytes
}
