//! Whether a schema is legal in its own dialect.

use std::sync::LazyLock;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, ValidationError, draft201909, draft202012};
use serde_json::{Value, json};

use super::mismatch::{Mismatch, branch_errors};
use super::size::{nodes, past_limits};
use crate::protocol::Revision;

/// What the metaschema says of a schema. Only `Invalid` is the server's fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SchemaVerdict {
    Valid,
    Invalid(Mismatch),
    /// Holds the `$schema` that we do not know.
    UnknownDialect(String),
    /// Holds the limit, as a sentence.
    PastLimits(&'static str),
}

/// The dialect that `schema` names, and 2020-12 if it names none.
pub fn dialect(schema: &Value) -> Draft {
    Draft::Draft202012.detect(schema)
}

/// Each way to read `schema` in `revision`. The older ones name no default dialect.
pub fn readings(schema: &Value, revision: Revision) -> Vec<Value> {
    let is_open = revision < Revision::V2025_11_25 && schema.get("$schema").is_none();
    let older = [7, 4].into_iter().filter(|_| is_open).map(|number| in_dialect(schema, number));
    [schema.clone()].into_iter().chain(older).collect()
}

/// `schema` as if it named draft `number`.
pub fn in_dialect(schema: &Value, number: u8) -> Value {
    let mut schema = schema.clone();
    if schema.is_object() {
        schema["$schema"] = draft_uri(number).into();
    }
    schema
}

fn draft_uri(number: u8) -> String {
    format!("http://json-schema.org/draft-0{number}/schema#")
}

/// Checks `schema` against its metaschema. Neither patterns nor references are looked into.
pub fn check_schema(schema: &Value) -> SchemaVerdict {
    if let Some(limit) = past_limits(schema) {
        return SchemaVerdict::PastLimits(limit);
    }
    let check = |meta: &jsonschema::Validator| meta.validate(schema);
    let error = match dialect(schema) {
        Draft::Draft4 => check(&DRAFT_4).err(),
        Draft::Draft6 => check(&DRAFT_6).err(),
        Draft::Draft7 => check(&DRAFT_7).err(),
        Draft::Draft201909 if draft201909::meta::is_valid(schema) => None,
        Draft::Draft201909 => draft201909::meta::validate(schema).err(),
        Draft::Draft202012 if draft202012::meta::is_valid(schema) => None,
        Draft::Draft202012 => draft202012::meta::validate(schema).err(),
        _ => return unknown_dialect(schema),
    };
    let Some(error) = error else { return SchemaVerdict::Valid };
    // An embedded schema may have a dialect of its own, which this metaschema cannot judge.
    let own = dialect(schema);
    match nodes(schema).find(|(_, part)| own.detect(part) != own) {
        Some((_, embedded)) => unknown_dialect(embedded),
        None => SchemaVerdict::Invalid(Mismatch::of(deepest(&error))),
    }
}

fn unknown_dialect(schema: &Value) -> SchemaVerdict {
    SchemaVerdict::UnknownDialect(schema["$schema"].as_str().unwrap_or_default().to_owned())
}

/// The branch of a metaschema's union that got furthest says best what is wrong.
fn deepest<'a>(error: &'a ValidationError<'a>) -> &'a ValidationError<'a> {
    let progress = |error: &&ValidationError| {
        let right_type = !matches!(error.kind(), ValidationErrorKind::Type { .. });
        (error.instance_path().as_str().len(), right_type)
    };
    branch_errors(error).max_by_key(progress).map_or(error, deepest)
}

static DRAFT_4: LazyLock<jsonschema::Validator> = LazyLock::new(|| without_formats(4));
static DRAFT_6: LazyLock<jsonschema::Validator> = LazyLock::new(|| without_formats(6));
static DRAFT_7: LazyLock<jsonschema::Validator> = LazyLock::new(|| without_formats(7));

/// The crate's own validators for these drafts assert formats, and so refuse some legal patterns.
fn without_formats(number: u8) -> jsonschema::Validator {
    let uri = draft_uri(number);
    let options = jsonschema::options().offline().should_validate_formats(false);
    options.build(&json!({"$schema": uri, "$ref": uri})).expect("the crate bundles this metaschema")
}
