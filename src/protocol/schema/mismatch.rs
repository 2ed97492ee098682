use std::fmt;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;

use crate::protocol::json::{brief, shorten};

/// The first place where a value departs from a schema, or a schema from its metaschema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// A JSON Pointer into the value; empty for the value itself.
    pub path: String,
    pub reason: String,
}

impl Mismatch {
    pub(super) fn of(error: &ValidationError) -> Self {
        let reason = error.masked_with(brief(error.instance())).to_string();
        Self {
            path: shorten(error.instance_path().as_str(), 200).into_owned(),
            reason: shorten(&reason, 240).into_owned(),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.path.is_empty() { "" } else { ": " };
        write!(f, "{}{colon}{}", self.path, self.reason)
    }
}

/// The errors of every branch, if `error` is that of a union which no branch fits.
pub(super) fn branch_errors<'a>(
    error: &'a ValidationError<'a>,
) -> impl Iterator<Item = &'a ValidationError<'static>> {
    let branches = match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => context.as_slice(),
        _ => &[],
    };
    branches.iter().flatten()
}
