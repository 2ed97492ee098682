//! What a harness must know about JSON that `serde_json::Value` forgets or refuses.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::secrets;

/// The largest integer that every JSON implementation keeps exactly.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// Whether `value` is a whole number, however it is spelt: `1.0` is one.
pub fn is_integer(value: &Value) -> bool {
    value.as_f64().is_some_and(|number| number.fract() == 0.0)
}

/// A whole number, saturated to `i64`.
pub fn as_integer(value: &Value) -> Option<i64> {
    let whole = || value.as_f64().filter(|number| number.fract() == 0.0);
    value.as_i64().or_else(|| whole().map(|number| number as i64))
}

/// Equality as JSON means it: `1.0` equals `1`, and the order of members is free.
pub fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => left == right,
    }
}

/// `value` as compact JSON, cut to fit in a sentence.
pub fn brief(value: &Value) -> String {
    shorten(&value.to_string(), 80).into_owned()
}

/// A server's word in quotes, cut to fit in a sentence.
pub fn quoted(word: &str) -> String {
    brief(&word.into())
}

/// The items of an array, and none of anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The items of an array, or else the value itself.
pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Every string in `value`, at any depth.
pub fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(members) => members.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

/// A string without its quotes, and anything else as JSON.
pub fn text_of(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

/// `name` as one step of a JSON pointer.
pub fn pointer_step(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

/// The first `chars` characters of `text`, with `…` where it was cut. Secrets are masked first, so
/// that none is cut in two. All text that a user will see is cut with this.
pub fn shorten(text: &str, chars: usize) -> Cow<'_, str> {
    /// Enough of what follows the cut to recognise a secret that lies across it.
    const LOOK_AHEAD: usize = 512;
    let Some(end) = offset_after(text, chars) else { return text.into() };
    let examined = cut_unmasked(text, chars + LOOK_AHEAD);
    format!("{}…", secrets::masked_part(&examined, 0..end)).into()
}

/// Like [`shorten`], for text that is kept to be judged. To be shown, it must be shortened further.
pub fn cut_unmasked(text: &str, chars: usize) -> Cow<'_, str> {
    offset_after(text, chars).map_or(text.into(), |end| format!("{}…", &text[..end]).into())
}

/// Where the first `chars` characters end, if more follow.
fn offset_after(text: &str, chars: usize) -> Option<usize> {
    (text.len() > chars).then(|| text.char_indices().nth(chars)).flatten().map(|(end, _)| end)
}

/// What one pass over JSON text tells without building it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Measure {
    pub depth: usize,
    /// About how many values the text holds.
    pub values: usize,
    /// How many members its objects have, repeated keys included.
    members: usize,
    /// The offset of each `\uXXXX` escape that is half of a pair and has no other half.
    pub lone_surrogates: Vec<usize>,
}

/// Measures `text`, which need not be valid.
pub fn measure(text: &[u8]) -> Measure {
    let mut measure = Measure { values: 1, ..Measure::default() };
    let (mut at, mut depth) = (0, 0usize);
    while let Some(byte) = text.get(at) {
        at += 1;
        match byte {
            b'"' => at = skip_string(text, at, &mut measure.lone_surrogates),
            b'[' | b'{' => {
                depth += 1;
                measure.depth = measure.depth.max(depth);
                measure.values += 1;
            }
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' => measure.values += 1,
            b':' => measure.members += 1,
            _ => {}
        }
    }
    measure
}

fn skip_string(text: &[u8], mut at: usize, lone_surrogates: &mut Vec<usize>) -> usize {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    while let Some(ahead) = text.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += ahead;
        if text[at] == b'"' {
            return at + 1;
        }
        at += match unit(at) {
            Some(0xD800..=0xDBFF) if matches!(unit(at + 6), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                lone_surrogates.push(at);
                6
            }
            _ => 2,
        };
    }
    text.len()
}

impl Measure {
    /// Whether the measured text, which was parsed as `value`, repeats a key of an object.
    pub fn repeats_keys(&self, value: &Value) -> bool {
        fn members(value: &Value) -> usize {
            match value {
                Value::Object(all) => all.values().map(|member| 1 + members(member)).sum(),
                Value::Array(items) => items.iter().map(members).sum(),
                _ => 0,
            }
        }
        !value.is_null() && self.members != members(value)
    }

    /// The measured `text` with U+FFFD for each lone surrogate: legal JSON that Rust cannot hold.
    pub fn mend<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let mut text = Cow::Borrowed(text);
        for &at in &self.lone_surrogates {
            text.to_mut()[at..at + 6].copy_from_slice(b"\\ufffd");
        }
        text
    }
}

/// The path, such as `/params/name`, of each member that repeats a key of its object.
pub fn duplicate_keys(text: &[u8]) -> serde_json::Result<Vec<String>> {
    let mut found = Vec::new();
    let mut parser = serde_json::Deserializer::from_slice(text);
    Duplicates { path: &mut String::new(), found: &mut found }.deserialize(&mut parser)?;
    parser.end().map(|()| found)
}

struct Duplicates<'a> {
    path: &'a mut String,
    found: &'a mut Vec<String>,
}

impl Duplicates<'_> {
    fn below(&mut self, parent: usize, step: &str) -> Duplicates<'_> {
        self.path.truncate(parent);
        self.path.extend(["/", step]);
        Duplicates { path: self.path, found: self.found }
    }
}

impl<'de> DeserializeSeed<'de> for Duplicates<'_> {
    type Value = ();

    fn deserialize<D: serde::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! ignore_scalars {
    ($($method:ident($($scalar:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $scalar)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for Duplicates<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    ignore_scalars!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let parent = self.path.len();
        while items.next_element_seed(self.below(parent, "*"))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let parent = self.path.len();
        let mut keys = HashSet::new();
        while let Some(key) = members.next_key::<String>()? {
            let member = self.below(parent, &key);
            if !keys.insert(key) {
                member.found.push(member.path.clone());
            }
            members.next_value_seed(member)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn brackets_inside_strings_are_not_depth() {
        assert_eq!(measure(br#"{"a":["[[[\"[",{}]}"#).depth, 3);
    }

    #[test]
    fn only_unpaired_surrogates_are_mended() {
        let text = br#""\ud83d\ude00 \\ud800 \ud83d""#;
        let mended: Value = serde_json::from_slice(&measure(text).mend(text)).unwrap();
        assert_eq!(mended, "😀 \\ud800 \u{fffd}");
    }

    #[test]
    fn duplicates_are_found_by_path_and_through_escapes() {
        let found = duplicate_keys(br#"{"a":{"b":1,"\u0062":2},"c":[{"b":1},{"d":1,"d":1}]}"#);
        assert_eq!(found.unwrap(), ["/a/b", "/c/*/d"]);
    }

    #[test]
    fn numbers_are_the_same_by_value() {
        assert!(same(&json!({"a": [1], "b": 2}), &json!({"b": 2.0, "a": [1.0]})));
        assert!(!same(&json!(1), &json!("1")));
        assert!(!same(&json!(9_007_199_254_740_993_u64), &json!(9_007_199_254_740_992_u64)));
    }
}
