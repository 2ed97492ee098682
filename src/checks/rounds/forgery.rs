//! Copies of a `requestState` that the server never issued.

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::prelude::{
    BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD,
};
use serde_json::Value;

use crate::client::MADE_UP;

const ENCODINGS: [GeneralPurpose; 4] =
    [BASE64_URL_SAFE_NO_PAD, BASE64_URL_SAFE, BASE64_STANDARD, BASE64_STANDARD_NO_PAD];

/// Gives `None` for a state that does not lend itself to it.
type Forge = fn(&str) -> Option<String>;

pub const FORGERIES: [(&str, Forge); 3] = [
    ("an invented requestState", |_| Some(format!("{MADE_UP}.%{{\"'"))),
    ("a requestState with one character changed", change_character),
    ("a requestState with a value inside it changed", rewrite),
];

/// Still well formed, so that a server cannot refuse it merely for failing to parse.
fn rewrite(state: &str) -> Option<String> {
    let rewritten = |part| Some(state.replacen(part, &rewrite_encoded(part)?, 1));
    rewrite_json(state.as_bytes()).or_else(|| state.rsplit(['.', ':']).find_map(rewritten))
}

/// Spares the last character of a Base64 run, whose low bits may not count.
fn change_character(text: &str) -> Option<String> {
    let bytes = text.as_bytes();
    let counts = |at: &usize| bytes[*at..=*at + 1].iter().all(u8::is_ascii_alphanumeric);
    let middle = bytes.len() / 2;
    let at = (middle..bytes.len().saturating_sub(1)).chain(0..middle).find(counts)?;
    let other = if bytes[at] == b'1' { '2' } else { '1' };
    Some(format!("{}{other}{}", &text[..at], &text[at + 1..]))
}

fn rewrite_encoded(text: &str) -> Option<String> {
    ENCODINGS
        .iter()
        .find_map(|base64| Some(base64.encode(rewrite_json(&base64.decode(text).ok()?)?)))
}

fn rewrite_json(bytes: &[u8]) -> Option<String> {
    let mut json: Value = serde_json::from_slice(bytes).ok()?;
    change_last_value(&mut json).then(|| json.to_string())
}

/// The first values tend to name a version or a step, which even an unguarded server looks at.
pub fn change_last_value(json: &mut Value) -> bool {
    *json = match json {
        Value::Object(members) => return members.values_mut().rev().any(change_last_value),
        Value::Array(items) => return items.iter_mut().rev().any(change_last_value),
        Value::Null => return false,
        Value::Bool(flag) => (!*flag).into(),
        Value::Number(number) => number.as_i64().unwrap_or_default().wrapping_add(1).into(),
        Value::String(text) => change_character(text).unwrap_or_else(|| format!("1{text}")).into(),
    };
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewritten_state_keeps_its_form_and_its_signature() {
        let sealed = |json: &str| format!("v1.{}.c2ln", BASE64_URL_SAFE_NO_PAD.encode(json));
        assert_eq!(rewrite(&sealed(r#"{"sum":5}"#)), Some(sealed(r#"{"sum":6}"#)));
        assert_eq!(rewrite(r#"[1,false]"#).unwrap(), "[1,true]");
        assert_eq!(rewrite("opaque-handle"), None);
    }

    #[test]
    fn a_changed_character_is_never_the_last_of_a_run() {
        assert_eq!(change_character("abcd.ef").unwrap(), "abcd.1f");
        for state in ["", "a", "é.é", "a.b"] {
            assert_eq!(change_character(state), None, "{state}");
        }
    }
}
