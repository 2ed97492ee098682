use serde_json::json;

use super::client::*;
use crate::support::Sandbox;

#[test]
fn headers_must_agree_with_the_body() {
    let server = Endpoint::start(&Sandbox::new(), &[]);
    let arguments = json!({"region": "é", "priority": 42});
    let call =
        modern("tools/call", json!({"name": "test_mirrored_headers", "arguments": arguments}));
    let good = [("Mcp-Param-Region", "=?base64?w6k=?="), ("Mcp-Param-Priority", "42.0")];
    assert_eq!(server.post(&call, &good).status, 200);
    let flaws = [
        ("MCP-Protocol-Version", "2025-11-25"),
        ("Mcp-Method", "TOOLS/CALL"),
        ("Mcp-Name", "echo"),
        ("Mcp-Param-Region", "é"),
        ("Mcp-Param-Priority", "43"),
        ("Mcp-Param-Urgent", "true"),
    ];
    for flaw in flaws {
        let headers: Vec<_> =
            good.into_iter().filter(|(name, _)| *name != flaw.0).chain([flaw]).collect();
        let response = server.post(&call, &headers);
        assert_eq!(response.status, 400, "{flaw:?}");
        assert_eq!(response.json()["error"]["code"], -32020, "{flaw:?}");
    }
}

#[test]
fn a_modern_server_gives_the_fixed_statuses() {
    let server = Endpoint::start(&Sandbox::new(), &["--era", "modern"]);
    let list = modern("tools/list", json!({}));
    assert_eq!(server.post(&list, &[("Origin", "http://localhost:1")]).status, 200);
    assert_eq!(server.post(&list, &[("Origin", "http://localhost.invalid")]).status, 403);
    assert_eq!(server.post(&modern("no/such", json!({})), &[]).status, 404);
    assert_eq!(server.post(&notification("notifications/other", json!({})), &[]).status, 202);
    assert_eq!(server.send("GET /mcp", &[], "").status, 405);
    assert_eq!(server.send("POST /mcp", &[], &initialize("2025-11-25").to_string()).status, 400);
}

#[test]
fn tokens_are_demanded_only_with_auth() {
    let server = Endpoint::start(&Sandbox::new(), &["--auth"]);
    let list = modern("tools/list", json!({}));
    let anonymous = server.post(&list, &[]);
    assert_eq!(anonymous.status, 401);
    assert!(anonymous.header("www-authenticate").unwrap().contains("resource_metadata="));
    for (token, status) in
        [("analyst-token", 200), ("weak-token", 403), ("wrong-audience-token", 401)]
    {
        assert_eq!(
            server.post(&list, &[("Authorization", &format!("Bearer {token}"))]).status,
            status
        );
    }
    let metadata = server.send("GET /.well-known/oauth-protected-resource/mcp", &[], "").json();
    assert!(metadata["resource"].as_str().unwrap().ends_with("/mcp"));
}

#[test]
fn a_legacy_session_streams_asks_and_ends() {
    let server = Endpoint::start(&Sandbox::new(), &[]);
    let opened = server.send("POST /mcp", &[], &initialize("2025-11-25").to_string());
    let session = [("Mcp-Session-Id", opened.header("mcp-session-id").unwrap())];
    let post =
        |message: serde_json::Value| server.send("POST /mcp", &session, &message.to_string());
    assert_eq!(post(notification("notifications/initialized", json!({}))).status, 202);

    let mut notices = server.send("GET /mcp", &session, "");
    post(legacy("tools/call", json!({"name": "test_trigger_tool_change"})));
    assert_eq!(notices.event()["method"], "notifications/tools/list_changed");

    let mut call =
        post(legacy("tools/call", json!({"name": "test_input_required_result_list_roots"})));
    let roots = json!({"roots": [{"uri": "file:///desk"}]});
    assert_eq!(
        post(json!({"jsonrpc": "2.0", "id": call.event()["id"], "result": roots})).status,
        202
    );
    assert!(call.event()["result"].to_string().contains("file:///desk"));

    assert_eq!(server.send("DELETE /mcp", &session, "").status, 200);
    assert_eq!(post(legacy("ping", json!({}))).status, 404);
    assert_eq!(server.send("POST /mcp", &[], &legacy("ping", json!({})).to_string()).status, 400);
}
