use serde_json::json;

use super::*;
use crate::protocol::Revision::*;

const MODERN: Revision = Revision::MODERN;

fn sentences(flaws: impl Into<Option<Vec<Flaw>>>) -> Vec<String> {
    flaws.into().unwrap().iter().map(Flaw::to_string).collect()
}

#[test]
fn a_flaw_names_its_place_and_both_sides() {
    let page = json!({
        "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "desk"}},
        "nextCursor": null,
        "tools": [{"name": "a", "inputSchema": {"type": "array"}}, 3],
    });
    let expected = [
        r#"_meta["io.modelcontextprotocol/serverInfo"].version: expected a string, got nothing"#,
        "nextCursor: expected a string, got null",
        r#"tools[0].inputSchema.type: expected "object", got "array""#,
        "tools[1]: expected an object, got a number",
    ];
    assert_eq!(sentences(check_result(MODERN, "tools/list", &page)), expected);
}

#[test]
fn each_revision_is_judged_by_its_own_members() {
    let result = json!({
        "content": [{"type": "audio", "data": "", "mimeType": "audio/wav"}],
        "structuredContent": [],
    });
    let flaws = |revision| sentences(check_result(revision, "tools/call", &result));
    let no_audio = r#"content[0].type: expected one of "text", "image", "resource", got "audio""#;
    assert_eq!(flaws(V2024_11_05), [no_audio]);
    assert_eq!(flaws(V2025_06_18), ["structuredContent: expected an object, got an array"]);
    assert!(flaws(V2025_03_26).is_empty() && flaws(MODERN).is_empty());
}

#[test]
fn a_method_of_another_revision_has_no_shape() {
    assert_eq!(check_result(MODERN, "ping", &json!({})), None);
    assert_eq!(check_server_request(V2025_03_26, "elicitation/create", &json!({})), None);
}

#[test]
fn absent_params_are_empty_params() {
    assert_eq!(check_client_request(MODERN, "tools/list", &Value::Null), Some(vec![]));
    let flaws = check_notification(MODERN, "notifications/resources/updated", &Value::Null);
    assert_eq!(sentences(flaws), ["uri: expected a string, got nothing"]);
}

#[test]
fn the_body_of_a_resource_is_never_quoted() {
    let result = json!({"contents": [
        {"uri": "a:", "text": {"pin": "1234"}},
        {"uri": "a:", "blob": 1234},
        {"uri": "a:", "text": "1234", "blob": "1234"},
        {"uri": "a:", "body": "1234"},
        "1234",
    ]});
    let flaws = sentences(check_result(MODERN, "resources/read", &result));
    assert_eq!(flaws.len(), 4);
    assert!(!flaws.concat().contains("1234"), "{flaws:?}");
}

#[test]
fn flaws_stop_at_twenty() {
    let page = json!({"prompts": vec![json!({}); 500]});
    assert_eq!(check_result(MODERN, "prompts/list", &page).unwrap().len(), 20);
}

#[test]
fn a_completion_holds_at_most_a_hundred_values() {
    let flaws = |count| {
        let result = json!({"completion": {"values": vec![""; count]}});
        sentences(check_result(V2024_11_05, "completion/complete", &result))
    };
    assert!(flaws(100).is_empty());
    assert_eq!(flaws(101), ["completion.values: expected at most 100 strings, got 101 items"]);
}

#[test]
fn a_form_inside_a_result_must_be_flat() {
    let form = json!({"type": "object", "properties": {"home": {"type": "object"}}});
    let result = json!({"inputRequests": {"who": {
        "method": "elicitation/create",
        "params": {"message": "Who?", "requestedSchema": form},
    }}});
    let paths: Vec<_> = check_input_required(&result).into_iter().map(|flaw| flaw.path).collect();
    assert_eq!(paths, ["inputRequests.who.params.requestedSchema.properties.home.type"]);
}

#[test]
fn a_poll_needs_the_detail_that_a_handle_may_omit() {
    let details = [
        ("input_required", "inputRequests", json!({})),
        ("completed", "result", json!({"content": []})),
        ("failed", "error", json!({"code": -32603, "message": "m"})),
    ];
    for (status, member, detail) in details {
        let mut task = json!({
            "taskId": "t", "status": status, "createdAt": "", "lastUpdatedAt": "", "ttlMs": null,
        });
        assert_eq!(check_task_handle(&task), []);
        assert_eq!(check_result(MODERN, "tasks/get", &task).unwrap()[0].path, member);
        task[member] = detail;
        assert_eq!(check_notification(MODERN, "notifications/tasks", &task), Some(vec![]));
        task["ttlMs"] = json!(0.5);
        let expected = ["ttlMs: expected an integer or null, got 0.5"];
        assert_eq!(sentences(check_task_handle(&task)), expected);
    }
}
