//! How large a value is, and how large a schema may be.

use std::iter;

use serde_json::Value;

pub const MAX_NESTING: usize = 128;
/// A metaschema's error may copy each part of a schema once for every level above it.
const MAX_SIZE_TIMES_DEPTH: usize = 500_000;
const BYTES_PER_SIZE: usize = 64;

/// Every value within `root`, with its depth. Uses no recursion.
pub fn nodes(root: &Value) -> impl Iterator<Item = (usize, &Value)> {
    let mut pending = vec![(1, root)];
    iter::from_fn(move || {
        let (depth, value) = pending.pop()?;
        match value {
            Value::Array(items) => pending.extend(items.iter().map(|item| (depth + 1, item))),
            Value::Object(map) => pending.extend(map.values().map(|member| (depth + 1, member))),
            _ => {}
        }
        Some((depth, value))
    })
}

/// About how many values would take as much memory as `value`.
pub fn size(value: &Value) -> usize {
    nodes(value).map(|(_, part)| own_size(part)).sum()
}

pub fn own_size(value: &Value) -> usize {
    let bytes = match value {
        Value::String(text) => text.len(),
        Value::Object(members) => members.keys().map(String::len).sum(),
        _ => 0,
    };
    1 + bytes / BYTES_PER_SIZE
}

/// The limit that `schema` is past, if any.
pub fn past_limits(schema: &Value) -> Option<&'static str> {
    let mut weight = 0;
    nodes(schema).find_map(|(depth, part)| {
        weight += depth * own_size(part);
        if depth > MAX_NESTING {
            return Some("the schema is nested more than 128 deep");
        }
        (weight > MAX_SIZE_TIMES_DEPTH).then_some("the schema is too large")
    })
}
