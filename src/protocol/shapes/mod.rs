//! What the messages of each revision look like.

mod peers;
mod shape;
mod walk;

use std::fmt;

use serde_json::Value;

use super::Revision;

/// One place where a message departs from its shape.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flaw {
    /// Such as `tools[3].inputSchema.type`; empty for the checked value itself.
    pub path: String,
    /// Such as `a string`.
    pub expected: String,
    /// Such as `null`, or `nothing` for an absent member. Content is never quoted.
    pub found: String,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, expected, found } = self;
        let colon = if path.is_empty() { "" } else { ": " };
        write!(f, "{path}{colon}expected {expected}, got {found}")
    }
}

/// Checks the types of those fields that a modern request's `_meta` holds.
pub(super) fn check_request_meta(meta: &Value) -> Vec<Flaw> {
    walk::flaws(&peers::REQUEST_META, meta, Revision::MODERN)
}
