//! JSON Schemas that servers publish: whether they are legal, and whether values fit them.
//!
//! Nothing is ever fetched. A schema may be built to explode, so work is estimated before it is
//! done, and what is past a limit is refused without blame.

mod cost;
mod formats;
mod graph;
mod legality;
mod mismatch;
mod pattern;
mod size;
#[cfg(test)]
mod tests;
mod validator;

pub(crate) use formats::names_checked_format;
pub(crate) use graph::{dangling_refs, referent, subschemas};
pub(crate) use jsonschema::Draft as Dialect;
pub(crate) use legality::{SchemaVerdict, check_schema, dialect, in_dialect, readings};
pub(crate) use pattern::{compiles_in_javascript, has_construct};
pub(crate) use validator::{Invalid, Unusable, Validator};
