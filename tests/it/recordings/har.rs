//! HAR files, as browsers and proxies export them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{findings, judge};
use crate::support::verdicts;

const URL: &str = "https://example.com/mcp?api_key=key-in-the-url";

fn headers(pairs: &[(&str, &str)]) -> Value {
    pairs.iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
}

fn message(mut members: Value) -> Value {
    members["jsonrpc"] = "2.0".into();
    members
}

fn stream(messages: &[Value]) -> Value {
    let event = |it: &Value| format!("event: message\r\ndata: {}\r\n\r\n", message(it.clone()));
    json!({"mimeType": "text/event-stream", "text": messages.iter().map(event).collect::<String>()})
}

/// A request within the session; a GET if there is no `body`.
fn entry(second: u32, body: Value, status: u16, content: Value) -> Value {
    let mut sent = vec![
        (":authority", "example.com"),
        ("accept", "application/json, text/event-stream"),
        ("content-type", "application/json"),
        ("authorization", "Bearer token-in-a-header"),
        ("cookie", "sid=value-of-a-cookie"),
        ("x-custom", "unnamed-credential"),
    ];
    if body["method"] != "initialize" {
        sent.extend([("mcp-session-id", "s"), ("mcp-protocol-version", "2025-11-25")]);
    }
    let mut request = json!({"method": "GET", "url": URL, "headers": headers(&sent)});
    if !body.is_null() {
        request["method"] = "POST".into();
        request["postData"] = json!({"text": message(body).to_string()});
    }
    let media_type = content["mimeType"].as_str().unwrap_or_default();
    let received =
        headers(&[(":status", "200"), ("content-type", media_type), ("mcp-session-id", "s")]);
    json!({
        "startedDateTime": format!("2026-03-01T10:00:{second:02}.000+01:00"),
        "request": request,
        "response": {"status": status, "headers": received, "content": content},
        "timings": {"blocked": -1, "send": 0, "wait": 250},
    })
}

/// A correct session and then `more`, out of order and amid other traffic.
fn archive(more: &[Value]) -> String {
    let software = json!({"name": "x", "version": "1"});
    let hello =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": software});
    let capabilities = json!({"tools": {}, "resources": {"subscribe": true}});
    let welcome = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": software});
    let welcome = BASE64_STANDARD.encode(message(json!({"id": 0, "result": welcome})).to_string());
    let welcome = json!({"mimeType": "application/json", "encoding": "base64", "text": welcome});
    let other = |verb, url, text| json!({"startedDateTime": "2026-03-01T09:00:00Z", "request": {"method": verb, "url": url, "postData": {"text": text}}, "response": {"status": 200, "content": {"text": "<html>"}}});
    let watched = json!({"uri": "a:b"});
    let entries = [
        entry(2, json!({"method": "notifications/initialized"}), 202, json!({"size": 0})),
        other("GET", URL, ""),
        other("OPTIONS", URL, ""),
        other("POST", "https://example.com/rpc", r#"{"jsonrpc":"2.0","id":1,"method":"eth_call"}"#),
        entry(1, json!({"id": 0, "method": "initialize", "params": hello}), 200, welcome),
        entry(
            3,
            Value::Null,
            200,
            stream(&[json!({"method": "notifications/resources/updated", "params": watched})]),
        ),
        entry(
            4,
            json!({"id": 1, "method": "resources/subscribe", "params": watched}),
            200,
            stream(&[json!({"id": 1, "result": {}})]),
        ),
    ];
    format!("{:#}", json!({"log": {"version": "1.2", "entries": ([&entries, more].concat())}}))
}

fn listing(content: Value) -> Value {
    entry(5, json!({"id": 2, "method": "tools/list"}), 200, content)
}

pub fn faulty() -> String {
    let echo = "token-in-a-header key-in-the-url value-of-a-cookie";
    archive(&[listing(stream(&[json!({"id": 2, "result": {"tools": echo}})]))])
}

#[test]
fn a_correct_session_passes_amid_other_traffic() {
    let (output, report) = judge(archive(&[]));
    output.exits(0);
    assert!(
        findings(&report, "server").is_empty() && findings(&report, "client").is_empty(),
        "{}",
        output.stdout
    );
    assert_eq!(report["server"]["target"], "https://example.com/mcp");
    for id in ["legacy.initialize-shape", "legacy.updates-subscribed", "http.notification-accepted"]
    {
        assert_eq!(verdicts(&report, id), ["pass"], "{id}");
    }
    assert_eq!(report["conversation"]["events"][1]["time"], 1772355601.25);
}

#[test]
fn a_finding_names_its_entry_and_no_credential() {
    let (output, report) = judge(faulty());
    output.exits(1).says("FAIL tools.list-shape").says("At entry 8 (line ");
    for credential in ["in-a-header", "in-the-url", "of-a-cookie", "unnamed-credential"] {
        assert!(!report.to_string().contains(credential), "{credential}");
    }
}

#[test]
fn a_body_that_is_missing_or_cut_short_is_untested() {
    let contents = [
        json!({"mimeType": "application/json", "size": 0}),
        json!({"mimeType": "application/json", "size": 900, "text": "{\"jsonrpc\":"}),
        json!({"mimeType": "text/event-stream", "text": "data: {\"jsonrpc\":"}),
    ];
    for content in contents {
        let (output, report) = judge(archive(&[listing(content)]));
        output.exits(0);
        assert_eq!(verdicts(&report, "tools.list-shape"), ["untested"]);
    }
}

#[test]
fn the_transport_that_answers_on_another_url_is_left_out() {
    let mut posted =
        entry(1, json!({"id": 0, "method": "initialize"}), 202, json!({"text": "Accepted"}));
    posted["request"]["url"] = "https://example.com/messages?sessionId=1".into();
    posted["request"]["postData"]["text"] =
        message(json!({"id": 1, "method": "tools/list"})).to_string().into();
    judge(archive(&[posted])).0.exits(0).says("deprecated HTTP+SSE");
}
