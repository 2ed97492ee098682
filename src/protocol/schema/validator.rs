//! Whether a value fits a schema.

use std::fmt;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{PatternOptions, ValidationError};
use serde_json::{Value, json};

use super::graph::{Graph, Matching};
use super::legality::{SchemaVerdict, check_schema, dialect};
use super::mismatch::{Mismatch, branch_errors};
use super::pattern::{is_ecma, respell};
use super::{cost, formats};
use crate::protocol::json::{brief, quoted, shorten};

const MAX_PATTERNS: usize = 128;
const MAX_PATTERN_BYTES: usize = 4096;
const MAX_COMPILED_PATTERN_BYTES: usize = 512 << 10;
const MAX_BACKTRACKS: usize = 20_000;
const TOO_COSTLY: &str = "validating it would cost more than our limits allow";

/// A compiled schema. Formats and content encodings are annotations, unless it is told otherwise.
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
    /// Holds the reason why we cannot tell whether it fits.
    #[error("{0}")]
    Undecided(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Formats {
    Ignored,
    Standard,
    AsInClients,
}

impl Unusable {
    fn because(reason: impl fmt::Display) -> Self {
        Self(shorten(&reason.to_string(), 240).into_owned())
    }
}

impl Validator {
    pub fn new(schema: &Value) -> Result<Self, Unusable> {
        Self::with(schema, Formats::Ignored)
    }

    /// One that also holds strings to their `format`, as far as it is a standard one.
    pub fn asserting_formats(schema: &Value) -> Result<Self, Unusable> {
        Self::with(schema, Formats::Standard)
    }

    /// One that checks only the formats which clients check, and as leniently.
    pub fn checking_formats(schema: &Value) -> Result<Self, Unusable> {
        Self::with(schema, Formats::AsInClients)
    }

    fn with(schema: &Value, mode: Formats) -> Result<Self, Unusable> {
        let compile = |schema: &Value| compile(schema, mode);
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
        let compiled = compile(&graph.with_patterns_respelt(schema)).map_err(|error| {
            let fails = |pattern: &&String| compile(&json!({"pattern": respell(pattern)})).is_err();
            Unusable::because(match graph.patterns.keys().find(fails) {
                Some(pattern) => format!("we cannot compile the pattern {}", quoted(pattern)),
                None => format!("we cannot compile the schema: {error}"),
            })
        })?;
        Ok(Self { compiled, graph })
    }

    pub fn validate(&self, value: &Value) -> Result<(), Invalid> {
        if !cost::can_decide(&self.graph, value) {
            return Err(Invalid::Undecided(TOO_COSTLY.to_owned()));
        }
        if self.compiled.is_valid(value) {
            return Ok(());
        }
        if !cost::can_explain(&self.graph, value) {
            return Err(self.too_costly());
        }
        self.compiled
            .validate(value)
            .map_err(|error| self.doubt(&error).unwrap_or_else(|| self.mismatch(&error)))
    }

    fn too_costly(&self) -> Invalid {
        let patterns = self.graph.patterns.iter();
        let suspects = patterns.filter(|(_, matching)| **matching == Matching::Backtracking);
        let suspects: Vec<_> = suspects.take(3).map(|(pattern, _)| quoted(pattern)).collect();
        Invalid::Undecided(match suspects.is_empty() {
            true => TOO_COSTLY.to_owned(),
            false => format!("{TOO_COSTLY}, given the pattern {}", suspects.join(" or ")),
        })
    }

    /// Why `error` proves nothing, if it rests on a pattern that we could not match as ECMA-262 does.
    fn doubt(&self, error: &ValidationError) -> Option<Invalid> {
        match error.kind() {
            Kind::BacktrackLimitExceeded { .. } => Some(self.too_costly()),
            Kind::Pattern { pattern } => {
                let written = self.as_written(pattern).filter(|written| !is_ecma(written))?;
                let reason = format!("the pattern {} is not ECMA-262", quoted(written));
                Some(Invalid::Undecided(reason))
            }
            Kind::PropertyNames { error } => self.doubt(error),
            _ => branch_errors(error).find_map(|error| self.doubt(error)),
        }
    }

    fn mismatch(&self, error: &ValidationError) -> Invalid {
        let mut mismatch = Mismatch::of(error);
        let cause = if let Kind::PropertyNames { error } = error.kind() { error } else { error };
        if let Kind::Pattern { pattern } = cause.kind()
            && let Some(written) = self.as_written(pattern)
        {
            let (found, written) = (brief(cause.instance()), shorten(written, 160));
            mismatch.reason = format!("{found} does not match \"{written}\"");
        }
        Invalid::Mismatch(mismatch)
    }

    fn as_written(&self, respelt: &str) -> Option<&str> {
        self.graph.patterns.keys().map(String::as_str).find(|pattern| respell(pattern) == respelt)
    }
}

fn obstacle(graph: &Graph) -> Option<String> {
    if let Some(long) = graph.patterns.keys().find(|pattern| pattern.len() > MAX_PATTERN_BYTES) {
        return Some(format!("the pattern {} is longer than our limit", quoted(long)));
    }
    let obstacle = if graph.patterns.len() > MAX_PATTERNS {
        Some("the schema has more patterns than our limit")
    } else if graph.dynamic_anchors > 1 {
        Some("the cost of a schema with several dynamic anchors cannot be estimated")
    } else if !cost::ends(graph) {
        Some("the schema's references go round in a circle, or multiply past our limits")
    } else {
        None
    };
    obstacle.map(str::to_owned)
}

fn compile(schema: &Value, mode: Formats) -> Result<jsonschema::Validator, String> {
    let patterns = PatternOptions::fancy_regex()
        .backtrack_limit(MAX_BACKTRACKS)
        .size_limit(MAX_COMPILED_PATTERN_BYTES)
        .dfa_size_limit(MAX_COMPILED_PATTERN_BYTES);
    let options = jsonschema::options()
        .offline()
        .with_draft(dialect(schema))
        .with_pattern_options(patterns)
        .should_validate_formats(mode != Formats::Ignored)
        .without_content_media_type_support("application/json");
    let encodings = ["base16", "base32", "base32hex", "base64", "base64url"];
    let options = encodings.into_iter().fold(options, |o, e| o.without_content_encoding_support(e));
    let unchecked = formats::UNCHECKED.map(|name| (name, (|_| true) as formats::Test));
    let tests =
        formats::CHECKED.into_iter().chain(unchecked).filter(|_| mode == Formats::AsInClients);
    let options = tests.fold(options, |options, (name, test)| options.with_format(name, test));
    options.build(schema).map_err(|error| error.to_string())
}
