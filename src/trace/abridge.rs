//! Messages as reports show them: short, on one line, and without resource bodies.

use std::fmt::Write;

use serde_json::Value;

use crate::protocol::json::shorten;
use crate::protocol::meta::{CLIENT_INFO, SERVER_INFO};

const TARGET_CHARS: usize = 300;
const STRING_CHARS: usize = 100;
const ARRAY_ITEMS: usize = 4;
const OBJECT_MEMBERS: usize = 16;
const RESERVED_PREFIX: &str = "io.modelcontextprotocol/";

/// `json` on one line, without what every message has, and with its deepest levels folded until it is short.
pub fn abridge(json: &Value) -> String {
    let mut text = String::new();
    for depth in [7, 5, 4, 3, 2] {
        text.clear();
        write(&mut text, json, depth);
        if text.len() <= TARGET_CHARS {
            break;
        }
    }
    text
}

/// Text that is not JSON, cut short, and before anything that may be a resource's body.
pub fn abridge_text(text: &str) -> String {
    let body = ["\"contents\"", "\"resource\""].iter().filter_map(|key| text.find(key)).min();
    let before_body = body.map_or(usize::MAX, |at| text[..at].chars().count());
    shorten(text, before_body.min(TARGET_CHARS)).into_owned()
}

fn write(text: &mut String, json: &Value, depth: usize) {
    match json {
        Value::String(string) => write_string(text, string),
        Value::Array(items) => {
            let shown = if depth == 0 { 0 } else { ARRAY_ITEMS };
            write_all(text, ['[', ']'], items.iter(), shown, |text, item| {
                write(text, item, depth - 1)
            });
        }
        Value::Object(members) => {
            let shown = if depth == 0 { 0 } else { OBJECT_MEMBERS };
            let telling =
                members.iter().filter(|(key, value)| *key != "jsonrpc" || *value != "2.0");
            write_all(text, ['{', '}'], telling, shown, |text, (key, value)| {
                write_string(text, &key.replacen(RESERVED_PREFIX, ".../", 1));
                text.push(':');
                match key.as_str() {
                    "contents" | "resource" => write_resource(text, value, depth - 1),
                    CLIENT_INFO if value["name"] == env!("CARGO_PKG_NAME") => write(text, value, 0),
                    SERVER_INFO if value["name"].is_string() && value["version"].is_string() => {
                        write(text, value, 0)
                    }
                    "blob" => text.push_str("(elided)"),
                    _ => write(text, value, depth - 1),
                }
            });
        }
        scalar => write!(text, "{scalar}").expect("a string takes any write"),
    }
}

/// Shows only what identifies a resource, wherever a faulty server may have put its body.
fn write_resource(text: &mut String, json: &Value, depth: usize) {
    match json {
        Value::Array(entries) if depth > 0 => {
            write_all(text, ['[', ']'], entries.iter(), ARRAY_ITEMS, |text, entry| {
                write_resource(text, entry, depth - 1)
            });
        }
        Value::Object(members) if depth > 0 => {
            write_all(text, ['{', '}'], members.iter(), OBJECT_MEMBERS, |text, (key, value)| {
                write_string(text, key);
                text.push(':');
                match key.as_str() {
                    "uri" | "mimeType" | "_meta" => write(text, value, depth - 1),
                    _ => write_resource(text, value, 0),
                }
            });
        }
        // Protected-resource metadata names the server's own URL as `resource`.
        Value::String(url) if depth > 0 && url.starts_with("http") && !url.contains(' ') => {
            write_string(text, url)
        }
        Value::String(_) => text.push_str("(elided)"),
        other => write(text, other, 0),
    }
}

fn write_all<T>(
    text: &mut String,
    [open, close]: [char; 2],
    items: impl Iterator<Item = T>,
    shown: usize,
    write_item: impl Fn(&mut String, T),
) {
    text.push(open);
    for (at, item) in items.enumerate() {
        if at > 0 {
            text.push(',');
        }
        if at == shown || text.len() > 4 * TARGET_CHARS {
            text.push('…');
            break;
        }
        write_item(text, item);
    }
    text.push(close);
}

fn write_string(text: &mut String, string: &str) {
    write!(text, "{}", Value::from(shorten(string, STRING_CHARS)))
        .expect("a string takes any write");
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn resource_bodies_are_elided_wherever_they_stand() {
        let messages = [
            json!({"result": {"contents": [{"uri": "a://b", "text": "private"}]}}),
            json!({"result": {"contents": {"uri": "a://b", "content": ["private"]}}}),
            json!({"result": {"contents": "private"}}),
            json!({"content": [{"type": "resource", "resource": {"text": "private"}}]}),
        ];
        for message in messages {
            assert!(!abridge(&message).contains("private"), "{message}");
            assert!(!abridge_text(&message.to_string()).contains("private"), "{message}");
        }
    }

    #[test]
    fn a_long_list_is_folded_and_its_neighbours_stay() {
        let tools = vec![json!({"name": "a", "description": "b".repeat(500)}); 10_000];
        let text = abridge(&json!({"result": {"tools": tools, "ttlMs": -1}}));
        assert_eq!(text, r#"{"result":{"tools":[{…},{…},{…},{…},…],"ttlMs":-1}}"#);
    }
}
