//! Reads any legal JSON, including what `serde_json::Value` refuses.

use indexmap::IndexMap;
use serde_json::value::RawValue;
use serde_json::{Value, from_str};

use crate::protocol::json::measure;

/// Below this many levels, objects and arrays are read as empty.
const DEPTH: usize = 100;

/// `None` if `text` is not JSON.
pub fn parse(text: &[u8]) -> Option<Value> {
    serde_json::from_slice(text).ok().or_else(|| {
        let mended = measure(text).mend(text);
        approximate(serde_json::from_slice(&mended).ok()?, DEPTH)
    })
}

/// The nearest value that can be held: cut off at `depth`, with huge numbers made finite.
fn approximate(raw: &RawValue, depth: usize) -> Option<Value> {
    let text = raw.get();
    match (text.as_bytes().first()?, depth.checked_sub(1)) {
        (b'{', None) => Some(Value::Object(Default::default())),
        (b'[', None) => Some(Value::Array(Vec::new())),
        (b'{', Some(depth)) => {
            let members = from_str::<IndexMap<String, &RawValue>>(text).ok()?;
            members.into_iter().map(|(key, raw)| Some((key, approximate(raw, depth)?))).collect()
        }
        (b'[', Some(depth)) => {
            let items = from_str::<Vec<&RawValue>>(text).ok()?;
            items.into_iter().map(|raw| approximate(raw, depth)).collect()
        }
        _ => from_str(text)
            .ok()
            .or_else(|| Some(text.parse::<f64>().ok()?.clamp(f64::MIN, f64::MAX).into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_but_legal_json_keeps_its_other_members() {
        let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
        for awkward in [deep.as_str(), "1e999", r#""\ud800""#] {
            let json = parse(format!(r#"{{"x":{awkward},"id":7}}"#).as_bytes());
            assert_eq!(json.unwrap()["id"], 7);
        }
    }

    #[test]
    fn broken_json_is_refused() {
        for broken in [&b"{\"id\":1"[..], b"\"\xff\"", b"[1,]", b"inf"] {
            assert_eq!(parse(broken), None);
        }
    }
}
