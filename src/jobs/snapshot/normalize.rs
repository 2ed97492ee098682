//! Takes out of a response what differs from run to run, or must not be written down.

use std::borrow::Cow;

use regex::regex;
use serde_json::{Value, json};

use super::recorded::{Kind, Recorded, fingerprint};
use crate::protocol::json::pointer_step;
use crate::protocol::meta::SERVER_INFO;

/// Members that hold a set, in a schema or in a list of versions.
const UNORDERED: &[&str] = &["required", "enum", "type", "supportedVersions", "supported"];
/// Members of `_meta` that are new for each request.
const TRACING: &[&str] = &["traceparent", "tracestate", "baggage"];

/// For a response as it came from the server.
pub fn steady(Recorded { key, body }: &mut Recorded) {
    if let Some(meta) = body.pointer_mut("/result/_meta").and_then(Value::as_object_mut) {
        let introduces = matches!(key.kind(), Kind::Introduction);
        meta.retain(|name, _| {
            !TRACING.contains(&name.as_str()) && (introduces || name != SERVER_INFO)
        });
        if meta.is_empty() {
            body["result"].as_object_mut().and_then(|result| result.remove("_meta"));
        }
    }
    let in_meta = format!("/result/_meta/{}/version", pointer_step(SERVER_INFO));
    for pointer in ["/result/serverInfo/version", &in_meta] {
        replace(body, pointer, "[version]");
    }
    if matches!(key.kind(), Kind::Call(_)) {
        replace(body, "/result/requestState", "[state]");
        let blocks = body.pointer_mut("/result/content").and_then(Value::as_array_mut);
        blocks.into_iter().flatten().for_each(content_block);
    }
    for member in ["result", "error"] {
        body.get_mut(member)
            .into_iter()
            .for_each(|answer| scrub(answer, matches!(key.kind(), Kind::Call(_))));
    }
}

/// Puts keys, listed items and sets in order. An answer to a call keeps the order of its arrays.
pub fn sort(Recorded { key, body }: &mut Recorded) {
    body.sort_all_objects();
    if !matches!(key.kind(), Kind::Call(_)) {
        sort_sets(body);
    }
    if let Kind::List(list) = key.kind()
        && let Some(Value::Array(items)) = body.pointer_mut(&format!("/result/{}", list.member()))
    {
        items.sort_by_cached_key(|item| {
            (item[list.key()].as_str().map(str::to_owned), item.to_string())
        });
        // Pages may overlap.
        items.dedup();
    }
}

fn replace(body: &mut Value, pointer: &str, placeholder: &str) {
    if let Some(value) = body.pointer_mut(pointer) {
        *value = placeholder.into();
    }
}

fn content_block(block: &mut Value) {
    if let Some(Value::String(data)) = block.get_mut("data") {
        *data = format!("[{} characters, sha256 {}]", data.len(), fingerprint(data));
    }
    // Parsed, its key order no longer shows, and a redaction can reach inside.
    if let Some(text) = block.get_mut("text")
        && let Some(Ok(json @ (Value::Object(_) | Value::Array(_)))) =
            text.as_str().map(serde_json::from_str)
    {
        *text = json!({ "json": json });
    }
}

/// Hides local ports and, where there may be any, the bodies of resources.
fn scrub(value: &mut Value, has_resources: bool) {
    let local_port = regex!(r"(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):[0-9]{1,5}\b");
    match value {
        Value::String(text) => {
            if let Cow::Owned(portless) = local_port.replace_all(text, "$1:[port]") {
                *text = portless;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| scrub(item, has_resources)),
        Value::Object(members) => {
            for (name, member) in members {
                if has_resources && matches!(name.as_str(), "resource" | "contents") {
                    elide_body(member);
                }
                scrub(member, has_resources);
            }
        }
        _ => {}
    }
}

fn elide_body(resource: &mut Value) {
    match resource {
        Value::Array(entries) => entries.iter_mut().for_each(elide_body),
        _ => ["/text", "/blob"].into_iter().for_each(|body| replace(resource, body, "[elided]")),
    }
}

fn sort_sets(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(sort_sets),
        Value::Object(members) => {
            for (name, member) in members {
                match member {
                    Value::Array(set) if UNORDERED.contains(&name.as_str()) => {
                        set.sort_by_cached_key(Value::to_string)
                    }
                    _ => sort_sets(member),
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jobs::snapshot::recorded::Key;

    fn normalized(subject: &str, result: Value) -> String {
        let key = Key { scope: "modern".into(), principal: None, subject: subject.into() };
        let mut recorded = Recorded { key, body: json!({ "result": result }) };
        steady(&mut recorded);
        sort(&mut recorded);
        recorded.body["result"].to_string()
    }

    #[test]
    fn order_ports_and_the_version_number_do_not_show() {
        let tool = |name: &str, required: [&str; 2], port: u16| json!({"name": name, "inputSchema": {"required": required}, "title": format!("http://localhost:{port}/")});
        let one = json!({"tools": [tool("a", ["x", "y"], 80), tool("b", ["x", "y"], 80)], "_meta": {SERVER_INFO: {}}});
        let other = json!({"tools": [tool("b", ["y", "x"], 4711), tool("a", ["x", "y"], 4711)]});
        assert_eq!(normalized("tools", one), normalized("tools", other));
        let info = |version| json!({"_meta": {SERVER_INFO: {"name": "desk", "version": version}}});
        assert_eq!(normalized("discover", info("1.0")), normalized("discover", info("1.1")));
        assert!(normalized("discover", info("1.0")).contains("desk"));
    }

    #[test]
    fn an_answer_keeps_the_order_of_its_arrays_but_not_of_its_keys() {
        let answer =
            |text: &str| normalized("call.t", json!({"content": [{"type": "text", "text": text}]}));
        assert_eq!(answer(r#"{"a":1,"b":2}"#), answer(r#"{"b":2,"a":1}"#));
        assert_ne!(answer(r#"{"required":[1,2]}"#), answer(r#"{"required":[2,1]}"#));
    }
}
