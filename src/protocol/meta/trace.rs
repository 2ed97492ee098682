//! The grammars of [W3C Trace Context](https://www.w3.org/TR/trace-context-2/) and
//! [W3C Baggage](https://www.w3.org/TR/baggage/).

use serde_json::Value;

use crate::protocol::headers::{BLANKS, is_token};

const MAX_TRACESTATE_ENTRIES: usize = 32;
const MAX_TRACESTATE_PART: usize = 256;
const MAX_BAGGAGE_ENTRIES: usize = 180;

/// Why a value does not fit its trace context key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum TraceError {
    #[error("trace context must be a string")]
    NotAString,
    #[error("expected lower-case hex fields of 2, 32, 16 and 2 digits, joined by hyphens")]
    Traceparent,
    #[error("neither the trace id nor the parent id may be all zeros")]
    ZeroId,
    #[error("expected at most 32 comma-separated `key=value` entries with lower-case keys")]
    Tracestate,
    #[error("expected 1 to 180 comma-separated `key=value` entries with percent-encoded values")]
    Baggage,
}

/// Checks the value of `traceparent`, `tracestate` or `baggage`; `None` for any other key.
///
/// ```
/// use mcp_conform::protocol::meta::{TraceError, check_trace};
/// use serde_json::json;
///
/// assert_eq!(check_trace("baggage", &json!("tenant=a%20b;ttl=3")), Some(Ok(())));
/// assert_eq!(check_trace("traceparent", &json!("abc")), Some(Err(TraceError::Traceparent)));
/// assert_eq!(check_trace("progressToken", &json!(1)), None);
/// ```
pub fn check_trace(key: &str, value: &Value) -> Option<Result<(), TraceError>> {
    let check = match key {
        "traceparent" => traceparent,
        "tracestate" => tracestate,
        "baggage" => baggage,
        _ => return None,
    };
    Some(value.as_str().ok_or(TraceError::NotAString).and_then(check))
}

fn traceparent(text: &str) -> Result<(), TraceError> {
    let mut fields = text.split('-');
    let mut hex = |digits: usize| {
        let lower_hex = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        let field = fields.next().filter(|f| f.len() == digits && f.bytes().all(lower_hex));
        field.ok_or(TraceError::Traceparent)
    };
    let (version, trace, parent, _flags) = (hex(2)?, hex(32)?, hex(16)?, hex(2)?);
    // Only later versions may append fields.
    if version == "ff" || (version == "00" && fields.next().is_some()) {
        return Err(TraceError::Traceparent);
    }
    let zero = |id: &str| id.bytes().all(|digit| digit == b'0');
    if zero(trace) || zero(parent) { Err(TraceError::ZeroId) } else { Ok(()) }
}

fn tracestate(text: &str) -> Result<(), TraceError> {
    let entries = || text.split(',').map(|e| e.trim_matches(BLANKS)).filter(|e| !e.is_empty());
    let sound = entries().count() <= MAX_TRACESTATE_ENTRIES && entries().all(is_tracestate_entry);
    sound.then_some(()).ok_or(TraceError::Tracestate)
}

fn is_tracestate_entry(entry: &str) -> bool {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    entry.split_once('=').is_some_and(|(key, value)| {
        [key, value].iter().all(|part| (1..=MAX_TRACESTATE_PART).contains(&part.len()))
            && key.starts_with(plain)
            && key.chars().all(|c| plain(c) || "_-*/@".contains(c))
            && value.chars().all(|c| matches!(c, ' '..='~') && c != '=')
    })
}

fn baggage(text: &str) -> Result<(), TraceError> {
    let entries = || text.split(',');
    let sound = entries().count() <= MAX_BAGGAGE_ENTRIES && entries().all(is_baggage_entry);
    sound.then_some(()).ok_or(TraceError::Baggage)
}

fn is_baggage_entry(entry: &str) -> bool {
    let is_key = |key: &str| is_token(key.trim_matches(BLANKS));
    let octet = |c: char| c.is_ascii_graphic() && !matches!(c, '"' | '\\');
    entry.split(';').enumerate().all(|(position, part)| match part.split_once('=') {
        Some((key, value)) => is_key(key) && value.trim_matches(BLANKS).chars().all(octet),
        // Only the properties after the first part may lack a value.
        None => position > 0 && is_key(part),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::TraceError::*;
    use super::*;

    #[test]
    fn each_grammar_is_held_to_its_edges() {
        let (trace, parent) = ("1c".repeat(16), "2d".repeat(8));
        let entries = |count| vec!["k=v"; count].join(",");
        let cases = [
            ("traceparent", format!("00-{trace}-{parent}-01"), Ok(())),
            ("traceparent", format!("01-{trace}-{parent}-01-later"), Ok(())),
            ("traceparent", format!("00-{trace}-{parent}-01-later"), Err(Traceparent)),
            ("traceparent", format!("ff-{trace}-{parent}-01"), Err(Traceparent)),
            ("traceparent", format!("00-{trace}-{parent}-0A"), Err(Traceparent)),
            ("traceparent", format!("00-{trace}-{:016}-01", 0), Err(ZeroId)),
            ("tracestate", String::new(), Ok(())),
            ("tracestate", "7up@vendor=a b ,,\tk=1".into(), Ok(())),
            ("tracestate", entries(32), Ok(())),
            ("tracestate", entries(33), Err(Tracestate)),
            ("tracestate", "Key=1".into(), Err(Tracestate)),
            ("tracestate", "k=".into(), Err(Tracestate)),
            ("tracestate", "k=a=b".into(), Err(Tracestate)),
            ("baggage", "Key = a=b ; flag;p=1, empty=".into(), Ok(())),
            ("baggage", entries(180), Ok(())),
            ("baggage", entries(181), Err(Baggage)),
            ("baggage", "k=a b".into(), Err(Baggage)),
            ("baggage", "k".into(), Err(Baggage)),
        ];
        for (key, text, expected) in cases {
            assert_eq!(check_trace(key, &json!(text)), Some(expected), "{key}: {text}");
        }
        assert_eq!(check_trace("baggage", &json!({})), Some(Err(NotAString)));
    }
}
