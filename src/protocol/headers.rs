//! The HTTP headers that [mirror a request's body].
//!
//! [mirror a request's body]: https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#request-metadata

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::json::as_integer;
use super::{Revision, meta};

pub const PROTOCOL_VERSION: &str = "MCP-Protocol-Version";
pub const METHOD: &str = "Mcp-Method";
pub const NAME: &str = "Mcp-Name";
/// Legacy revisions only.
pub const SESSION_ID: &str = "Mcp-Session-Id";
pub const PARAM_PREFIX: &str = "Mcp-Param-";

/// The white space that HTTP drops around a value.
pub const BLANKS: [char; 2] = [' ', '\t'];
const OPEN: &str = "=?base64?";
const CLOSE: &str = "?=";

/// Why a header's bytes stand for no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it contains a byte that is not visible ASCII")]
    IllegalByte,
    #[error("it is marked as Base64, but is not valid Base64")]
    Base64,
    #[error("its Base64 does not decode to UTF-8")]
    Utf8,
}

/// The first value of the header `name`, in any letter case.
pub fn find<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let found = headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.as_str())
}

/// Whether `text` may be the name of a header.
pub fn is_token(text: &str) -> bool {
    http::HeaderName::from_bytes(text.as_bytes()).is_ok()
}

/// Whether `name` is that of an `Mcp-Param-*` header, in any letter case.
pub fn is_param(name: &str) -> bool {
    name.get(..PARAM_PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(PARAM_PREFIX))
}

/// `value` as it is, if a header would carry it unchanged, and else wrapped.
pub fn encode(value: &str) -> String {
    let plain = value.chars().all(|c| matches!(c, ' '..='~'))
        && value.trim_matches(BLANKS) == value
        && !(value.starts_with(OPEN) && value.ends_with(CLOSE));
    if plain { value.to_owned() } else { wrap(value) }
}

/// `value` in the Base64 form, needed or not.
pub fn wrap(value: &str) -> String {
    format!("{OPEN}{}{CLOSE}", STANDARD.encode(value))
}

/// The value that an `Mcp-Name` or `Mcp-Param-*` header stands for.
pub fn decode(header: &[u8]) -> Result<String, DecodeError> {
    let legal = |text: &&str| text.chars().all(|c| matches!(c, '\t' | ' '..='~'));
    let text = str::from_utf8(header).ok().filter(legal).ok_or(DecodeError::IllegalByte)?;
    let text = text.trim_matches(BLANKS);
    let Some(base64) = text.strip_prefix(OPEN).and_then(|rest| rest.strip_suffix(CLOSE)) else {
        return Ok(text.to_owned());
    };
    let bytes = STANDARD.decode(base64).map_err(|_| DecodeError::Base64)?;
    String::from_utf8(bytes).map_err(|_| DecodeError::Utf8)
}

/// Whether `body` takes the modern headers in a connection of `revision`. The two openings keep to their own era.
pub fn are_modern(body: &Value, revision: Revision) -> bool {
    match body["method"].as_str() {
        Some("initialize") => body["params"]["_meta"].get(meta::PROTOCOL_VERSION).is_some(),
        Some("server/discover") => true,
        _ => revision.is_modern(),
    }
}

/// What `Mcp-Name` must stand for, if `method` has that header and `params` hold its source.
pub fn name_of<'a>(method: &str, params: &'a Value) -> Option<&'a str> {
    let source = match method {
        "tools/call" | "prompts/get" => "name",
        "resources/read" => "uri",
        "tasks/get" | "tasks/update" | "tasks/cancel" => "taskId",
        _ => return None,
    };
    params[source].as_str()
}

/// An argument that a tool wants repeated in a header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mirrored {
    /// The members that lead from `arguments` to the value.
    pub path: Vec<String>,
    /// The value of `x-mcp-header`: the header's name without [`PARAM_PREFIX`].
    pub header: String,
}

impl Mirrored {
    /// The argument as text, not yet encoded; `None` if there is to be no header.
    pub fn text_in(&self, arguments: &Value) -> Option<String> {
        match self.path.iter().try_fold(arguments, |value, member| value.get(member))? {
            Value::String(text) => Some(text.clone()),
            Value::Bool(flag) => Some(flag.to_string()),
            Value::Null | Value::Array(_) | Value::Object(_) => None,
            number => {
                Some(as_integer(number).map_or_else(|| number.to_string(), |n| n.to_string()))
            }
        }
    }
}

/// The properties, reached through `properties` alone, whose `x-mcp-header` can name a header.
/// Of several with one name, the first counts.
pub fn mirrored(input_schema: &Value) -> Vec<Mirrored> {
    let mut found = Vec::new();
    collect(input_schema, &mut Vec::new(), &mut found);
    let mut names = HashSet::new();
    found.retain(|mirrored| names.insert(mirrored.header.to_ascii_lowercase()));
    found
}

/// Whether every `x-mcp-header` in the schema is one that a client may act on.
pub(crate) fn has_valid_marks(input_schema: &Value) -> bool {
    fn count(value: &Value) -> usize {
        let own = value.as_object().into_iter().flatten().map(|(key, member)| match key.as_str() {
            "x-mcp-header" => 1,
            "properties" => {
                member.as_object().into_iter().flat_map(|it| it.values()).map(count).sum()
            }
            "const" | "default" | "enum" | "examples" => 0,
            _ => count(member),
        });
        own.chain(super::json::items(value).iter().map(count)).sum()
    }
    let is_primitive = |mirrored: &&Mirrored| {
        let property = mirrored.path.iter().fold(input_schema, |it, name| &it["properties"][name]);
        let is_allowed =
            |kind: &Value| matches!(kind.as_str(), Some("string" | "integer" | "boolean" | "null"));
        super::json::one_or_many(&property["type"]).iter().all(is_allowed)
            && property["type"] != "null"
    };
    mirrored(input_schema).iter().filter(is_primitive).count() == count(input_schema)
}

fn collect<'a>(schema: &'a Value, path: &mut Vec<&'a str>, found: &mut Vec<Mirrored>) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        path.push(name);
        if let Some(header) = property["x-mcp-header"].as_str().filter(|header| is_token(header)) {
            let path = path.iter().map(|&member| member.to_owned()).collect();
            found.push(Mirrored { path, header: header.to_owned() });
        }
        collect(property, path, found);
        path.pop();
    }
}

/// The full name and encoded value of each `Mcp-Param-*` header that a call must carry.
pub fn param_headers(input_schema: &Value, arguments: &Value) -> Vec<(String, String)> {
    let header = |mirrored: Mirrored| {
        let value = encode(&mirrored.text_in(arguments)?);
        Some((format!("{PARAM_PREFIX}{}", mirrored.header), value))
    };
    mirrored(input_schema).into_iter().filter_map(header).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_a_header_would_change_is_wrapped() {
        for plain in ["", "eu west", "=?BASE64?YQ==?=", "=?base64?open"] {
            assert_eq!(encode(plain), plain);
        }
        for unsafe_value in [" a", "a\t", "a\nb", "\u{e9}", "=?base64?a?="] {
            assert_eq!(encode(unsafe_value), wrap(unsafe_value));
        }
        assert_eq!(wrap("a"), "=?base64?YQ==?=");
    }

    #[test]
    fn each_undecodable_header_has_its_own_error() {
        assert_eq!(decode("\u{e9}".as_bytes()), Err(DecodeError::IllegalByte));
        assert_eq!(decode(b"=?base64?YQ?="), Err(DecodeError::Base64));
        assert_eq!(decode(b"=?base64?/w==?="), Err(DecodeError::Utf8));
    }

    #[test]
    fn the_name_comes_from_the_member_that_fits_the_method() {
        let params = json!({"name": "n", "uri": "u", "taskId": "t"});
        let methods = ["prompts/get", "resources/read", "tasks/cancel", "tools/list"];
        let names = methods.map(|method| name_of(method, &params));
        assert_eq!(names, [Some("n"), Some("u"), Some("t"), None]);
    }

    #[test]
    fn only_reachable_and_present_arguments_are_mirrored() {
        let schema = json!({"properties": {
            "zone": {"x-mcp-header": "Zone"},
            "again": {"x-mcp-header": "ZONE"},
            "spaced": {"x-mcp-header": "a b"},
            "null": {"x-mcp-header": "Null"},
            "list": {"items": {"x-mcp-header": "Item"}},
            "deep": {"properties": {"n": {"x-mcp-header": "N"}, "on": {"x-mcp-header": "On"}}},
        }});
        let arguments = json!({
            "zone": " a", "again": "b", "spaced": "c", "null": null, "list": ["d"],
            "deep": {"n": 42.0, "on": true},
        });
        let expected = [
            ("Mcp-Param-Zone", "=?base64?IGE=?="),
            ("Mcp-Param-N", "42"),
            ("Mcp-Param-On", "true"),
        ];
        let expected = expected.map(|(name, value)| (name.to_owned(), value.to_owned()));
        assert_eq!(param_headers(&schema, &arguments), expected);
    }

    proptest! {
        #![proptest_config(crate::protocol::seeded(300))]

        #[test]
        fn every_value_survives_a_header(value in "(=\\?base64\\?)?(?s:.){0,6}(\\?=| )?") {
            prop_assert_eq!(decode(encode(&value).as_bytes()), Ok(value));
        }
    }
}
