//! Changes that `run` asks for. A correct client cannot have relied on what they replace.

use serde_json::Value;

use crate::jobs::snapshot::path::Difference;
use crate::jobs::snapshot::recorded::{Key, Kind};
use crate::protocol::negotiation::agreed_in;
use crate::protocol::{Revision, code};

/// The members of a modern result, which `run` asks a legacy session to leave out.
const MODERN_MEMBERS: &[&str] = &["resultType", "ttlMs", "cacheScope"];

/// Whether an error case now gets the answer that the specification asks for, and did not before.
pub fn corrects_answer(key: &Key, old: &Value, new: &Value) -> bool {
    matches!(key.kind(), Kind::ErrorCase(case) if is_right(key, case, new) && !is_right(key, case, old))
}

fn is_right(key: &Key, case: &str, body: &Value) -> bool {
    let (error, status) = (&body["error"], body["status"].as_u64());
    // The body does not tell a 200 from stdio, which has no status.
    let is_error =
        |code: i64, over_http| error["code"] == code && status.is_none_or(|it| it == over_http);
    match (case, is_modern(key)) {
        ("unknown-method", true) => is_error(code::METHOD_NOT_FOUND, 404),
        ("unknown-method", false) => is_error(code::METHOD_NOT_FOUND, 200),
        ("unsupported-version", true) => {
            is_error(code::UNSUPPORTED_VERSION, 400) && error["data"]["supported"].is_array()
        }
        ("unsupported-version", false) => agreed_in(&body["result"]).is_some(),
        ("missing-meta", _) => is_error(code::INVALID_PARAMS, 400),
        ("header-mismatch", _) => is_error(code::HEADER_MISMATCH, 400),
        _ => error.is_object(),
    }
}

/// Whether one member of an answer has changed as `run` asks.
pub fn corrects_member(key: &Key, difference: &Difference, new_body: &Value) -> bool {
    match (key.kind(), difference.step(0), difference.new) {
        (Kind::ErrorCase(case), "status", _) => {
            difference.old.is_none() && is_right(key, case, new_body)
        }
        (_, "result", None) if difference.steps.len() == 2 => {
            let is_misplaced = !is_modern(key) && MODERN_MEMBERS.contains(&difference.step(1));
            is_misplaced
                || (difference.old.is_some_and(Value::is_null)
                    && difference.step(1) != "structuredContent")
        }
        _ => false,
    }
}

/// The `old` schema of a tool without the flaws of form that `run` fails, if `new` is rid of them.
pub fn corrected_schema(old: &Value, new: &Value) -> Option<Value> {
    let corrected = well_formed(old, new);
    (corrected != *old && well_formed(new, new) == *new).then_some(corrected)
}

fn well_formed(schema: &Value, new: &Value) -> Value {
    let mut corrected = schema.as_object().cloned().unwrap_or_default();
    corrected.retain(|keyword, value| match keyword.as_str() {
        "properties" => value.is_object(),
        "required" => value.is_array(),
        _ => true,
    });
    if new["type"] == "object" {
        corrected.entry("type").or_insert_with(|| "object".into());
    }
    corrected.into()
}

fn is_modern(key: &Key) -> bool {
    key.scope == "modern" || key.scope.parse().is_ok_and(Revision::is_modern)
}
