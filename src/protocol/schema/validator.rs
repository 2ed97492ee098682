//! Whether a value fits a schema.

use std::fmt;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{PatternOptions, ValidationError};
use serde_json::Value;

use super::cost;
use super::graph::Graph;
use super::legality::{SchemaVerdict, check_schema, draft};
use super::mismatch::{Mismatch, branch_errors};
use crate::protocol::json::shorten;

const MAX_PATTERNS: usize = 128;
const MAX_PATTERN_BYTES: usize = 4096;
const MAX_COMPILED_PATTERN_BYTES: usize = 512 << 10;
const MAX_BACKTRACKS: usize = 20_000;

/// A compiled schema. Formats and content encodings are annotations, and are not asserted.
#[derive(Debug)]
pub struct Validator {
    compiled: jsonschema::Validator,
    graph: Graph,
}

/// Why we cannot validate with a schema. It may well be legal: [`check_schema`] tells.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unusable(String);

/// Why a value was not accepted. Only a mismatch is the sender's fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    #[error("{0}")]
    Mismatch(Mismatch),
    #[error("validating it would cost more than our limits allow")]
    TooCostly,
}

impl Unusable {
    fn because(reason: impl fmt::Display) -> Self {
        Self(shorten(&reason.to_string(), 240).into_owned())
    }
}

impl Validator {
    pub fn new(schema: &Value) -> Result<Self, Unusable> {
        match check_schema(schema) {
            SchemaVerdict::Valid => Ok(()),
            SchemaVerdict::Invalid(flaw) => Err(format!("the schema is invalid: {flaw}")),
            SchemaVerdict::UnknownDialect(uri) => Err(format!("the dialect {uri:?} is unknown")),
            SchemaVerdict::PastLimits(limit) => Err(limit.to_owned()),
        }
        .map_err(Unusable::because)?;
        let graph = Graph::of(schema).map_err(Unusable::because)?;
        if let Some(obstacle) = obstacle(&graph) {
            return Err(Unusable::because(obstacle));
        }
        Ok(Self { compiled: compile(schema)?, graph })
    }

    pub fn validate(&self, value: &Value) -> Result<(), Invalid> {
        if !cost::can_decide(&self.graph, value) {
            return Err(Invalid::TooCostly);
        }
        if self.compiled.is_valid(value) {
            return Ok(());
        }
        if !cost::can_explain(&self.graph, value) {
            return Err(Invalid::TooCostly);
        }
        self.compiled.validate(value).map_err(|error| match gave_up(&error) {
            true => Invalid::TooCostly,
            false => Invalid::Mismatch(Mismatch::of(&error)),
        })
    }
}

fn obstacle(graph: &Graph) -> Option<&'static str> {
    let long = |pattern: &String| pattern.len() > MAX_PATTERN_BYTES;
    if graph.patterns.len() > MAX_PATTERNS || graph.patterns.iter().any(long) {
        Some("the schema has too many patterns, or one that is too long")
    } else if graph.dynamic_anchors > 1 {
        Some("the cost of a schema with several dynamic anchors cannot be estimated")
    } else if !cost::ends(graph) {
        Some("the schema's references go round in a circle, or multiply past our limits")
    } else {
        None
    }
}

fn compile(schema: &Value) -> Result<jsonschema::Validator, Unusable> {
    let patterns = PatternOptions::fancy_regex()
        .backtrack_limit(MAX_BACKTRACKS)
        .size_limit(MAX_COMPILED_PATTERN_BYTES)
        .dfa_size_limit(MAX_COMPILED_PATTERN_BYTES);
    let options = jsonschema::options()
        .offline()
        .with_draft(draft(schema))
        .with_pattern_options(patterns)
        .should_validate_formats(false)
        .without_content_media_type_support("application/json");
    let encodings = ["base16", "base32", "base32hex", "base64", "base64url"];
    let options = encodings.into_iter().fold(options, |o, e| o.without_content_encoding_support(e));
    let compiled = options.build(schema);
    compiled.map_err(|error| Unusable::because(format!("we cannot compile the schema: {error}")))
}

/// Whether `error` rests on a pattern that the engine could not finish.
fn gave_up(error: &ValidationError) -> bool {
    match error.kind() {
        Kind::BacktrackLimitExceeded { .. } => true,
        Kind::PropertyNames { error } => gave_up(error),
        _ => branch_errors(error).any(|error| gave_up(error)),
    }
}
