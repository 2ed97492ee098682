use mcp_conform::protocol::{Revision, meta, shapes};
use serde_json::{Value, json};

use super::client::*;
use crate::support::Sandbox;

/// Talks in one revision, and checks the shape of all that comes back.
struct Tour {
    pipe: Pipe,
    revision: Revision,
}

impl Tour {
    fn start(revision: Revision) -> Self {
        let modern = revision.is_modern();
        let pipe =
            if modern { Pipe::as_principal("admin") } else { Pipe::in_session(revision.as_str()) };
        Self { pipe, revision }
    }

    /// The result of `method`, once all that the server asks for has been given.
    fn result(&mut self, method: &str, mut params: Value) -> Value {
        let build = if self.revision.is_modern() { modern } else { legacy };
        let mut message = self.pipe.ask(&build(method, params.clone()));
        while let Some(sent) = message["method"].as_str() {
            let check = match message.get("id") {
                Some(id) => {
                    // A visit that is declined ends in error -32042.
                    let is_visit = message["params"]["mode"] == "url";
                    let result = if is_visit { json!({"action": "accept"}) } else { answer(sent) };
                    self.pipe.send(&json!({"jsonrpc": "2.0", "id": id, "result": result}));
                    shapes::check_server_request
                }
                None => shapes::check_notification,
            };
            assert_eq!(check(self.revision, sent, &message["params"]), Some(vec![]), "{message}");
            message = self.pipe.next();
        }
        let result = message["result"].clone();
        let Some(asks) = result["inputRequests"].as_object() else {
            assert_eq!(
                shapes::check_result(self.revision, method, &result),
                Some(vec![]),
                "{message}"
            );
            return result;
        };
        assert_eq!(shapes::check_input_required(&result), []);
        params["requestState"] = result["requestState"].clone();
        params["inputResponses"] =
            asks.iter().map(|(key, ask)| (key, answer(ask["method"].as_str().unwrap()))).collect();
        self.result(method, params)
    }

    fn list(&mut self, method: &str, member: &str) -> Vec<Value> {
        let first = self.result(method, json!({}));
        let last = self.result(method, json!({"cursor": first["nextCursor"]}));
        assert_eq!(last.get("nextCursor"), None);
        [first, last].iter().flat_map(|page| page[member].as_array().unwrap().clone()).collect()
    }
}

fn answer(method: &str) -> Value {
    match method {
        "roots/list" => json!({"roots": []}),
        "elicitation/create" => json!({"action": "decline"}),
        _ => json!({"role": "assistant", "model": "m", "content": {"type": "text", "text": "Hi."}}),
    }
}

#[test]
fn everything_listed_works_and_has_the_shape_of_its_revision() {
    let arguments = json!({
        "service": "payments", "arg1": "a", "arg2": "b", "resourceUri": "test://a",
        "text": "a", "prompt": "a", "message": "a", "region": "a",
    });
    for &revision in Revision::ALL {
        let mut tour = Tour::start(revision);
        tour.list("resources/templates/list", "resourceTemplates");
        for resource in tour.list("resources/list", "resources") {
            tour.result("resources/read", json!({"uri": resource["uri"]}));
        }
        for prompt in tour.list("prompts/list", "prompts") {
            tour.result("prompts/get", json!({"name": prompt["name"], "arguments": arguments}));
        }
        let task_only = ["failing_job", "protocol_error_job", "test_tool_with_task"];
        for tool in tour.list("tools/list", "tools") {
            if !task_only.iter().any(|name| tool["name"] == *name) {
                let mut params = json!({"name": tool["name"], "arguments": arguments});
                params["arguments"]["seconds"] = 0.into();
                tour.result("tools/call", params);
            }
        }
    }
}

#[test]
fn each_era_accepts_its_own_clients() {
    for (era, takes_modern, takes_legacy) in
        [("modern", true, false), ("dual", true, true), ("legacy", false, true)]
    {
        let mut pipe = Pipe::start(&Sandbox::new(), &["--era", era]);
        let discovered = pipe.ask(&modern("server/discover", json!({})));
        let initialized = pipe.ask(&initialize("2025-06-18"));
        assert_eq!(discovered.get("result").is_some(), takes_modern, "{era}");
        assert_eq!(initialized.get("result").is_some(), takes_legacy, "{era}");
    }
}

#[test]
fn the_analyst_cannot_use_what_is_the_admins() {
    let requests = [
        modern("tools/call", json!({"name": "incident.close"})),
        modern("resources/read", json!({"uri": "desk://audit-log"})),
        modern("prompts/get", json!({"name": "incident.postmortem"})),
    ];
    let (mut admin, mut analyst) = (Pipe::as_principal("admin"), Pipe::as_principal("analyst"));
    for request in requests {
        assert_eq!(admin.ask(&request)["result"]["resultType"], "complete");
        assert_eq!(analyst.ask(&request)["error"]["code"], -32602);
    }
    let tools = analyst.ask(&modern("tools/list", json!({})));
    assert!(!tools.to_string().contains("incident.close"));
    assert_eq!(tools["result"]["cacheScope"], "private");
}

#[test]
fn request_state_moves_between_processes_but_not_between_principals_or_calls() {
    let name = "test_input_required_result_request_state";
    let asked = Pipe::as_principal("admin").ask(&modern("tools/call", json!({"name": name})));
    let state = asked["result"]["requestState"].as_str().unwrap();
    let retry = |principal, name: &str, state: &str| {
        let answers = json!({"confirm": {"action": "accept", "content": {"ok": true}}});
        let params = json!({"name": name, "requestState": state, "inputResponses": answers});
        Pipe::as_principal(principal).ask(&modern("tools/call", params))
    };
    assert_eq!(retry("admin", name, state)["result"]["resultType"], "complete");
    assert_eq!(retry("analyst", name, state)["error"]["code"], -32602);
    assert_eq!(
        retry("admin", "test_input_required_result_tampered_state", state)["error"]["code"],
        -32602
    );
    assert_eq!(retry("admin", name, &state.replacen('W', "X", 1))["error"]["code"], -32602);
}

#[test]
fn a_subscription_hears_changes_and_closes_gracefully() {
    let mut pipe = Pipe::as_principal("admin");
    let mut listen =
        modern("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
    listen["id"] = "listen".into();
    assert_eq!(pipe.ask(&listen)["params"]["notifications"], json!({"toolsListChanged": true}));
    let unwanted = pipe.ask(&modern("tools/call", json!({"name": "test_trigger_prompt_change"})));
    assert_eq!(unwanted["id"], 1);
    let notice = pipe.ask(&modern("tools/call", json!({"name": "test_trigger_tool_change"})));
    assert_eq!(notice["params"]["_meta"][meta::SUBSCRIPTION_ID], "listen");
    let (rest, status) = pipe.finish();
    assert!(rest.iter().any(|line| line.contains(r#""id":"listen","result""#)), "{rest:?}");
    assert_eq!(status, Some(0));
}

#[test]
fn a_cancelled_call_is_never_answered() {
    let mut pipe = Pipe::as_principal("admin");
    let mut listen = modern("subscriptions/listen", json!({"notifications": {}}));
    listen["id"] = 7.into();
    pipe.ask(&listen);
    pipe.send(&notification("notifications/cancelled", json!({"requestId": 7})));
    assert_eq!(pipe.finish(), (vec![], Some(0)));
}

#[test]
fn a_task_waits_for_all_its_input() {
    let mut capabilities = every_capability();
    capabilities["extensions"] = json!({"io.modelcontextprotocol/tasks": {}});
    let mut pipe = Pipe::as_principal("admin");
    let mut result = |method, params| {
        pipe.ask(&declaring(capabilities.clone(), method, params))["result"].take()
    };
    let handle = result("tools/call", json!({"name": "multi_input"}));
    assert_eq!(shapes::check_task_handle(&handle), []);
    let id = &handle["taskId"];
    let statuses = ["user_name", "confirm"].map(|key| {
        while result("tasks/get", json!({"taskId": id}))["status"] == "working" {}
        result(
            "tasks/update",
            json!({"taskId": id, "inputResponses": {key: {"action": "cancel"}}}),
        );
        let polls =
            std::iter::repeat_with(|| result("tasks/get", json!({"taskId": id}))["status"].take());
        polls.into_iter().find(|status| status != "working").unwrap()
    });
    assert_eq!(statuses, ["input_required", "completed"]);
}

#[test]
fn only_2025_03_26_takes_batches() {
    let batch =
        json!([legacy("ping", json!({})), notification("notifications/other", json!({})), 5]);
    let answers = Pipe::in_session("2025-03-26").ask(&batch);
    assert_eq!((&answers[0]["result"], &answers[1]["error"]["code"]), (&json!({}), &json!(-32600)));
    assert_eq!(Pipe::in_session("2025-06-18").ask(&batch)["error"]["code"], -32600);
}

#[test]
fn a_sum_that_json_cannot_hold_is_a_tool_error() {
    let mut pipe = Pipe::as_principal("admin");
    let mut add = |a: f64| {
        let params = json!({"name": "add", "arguments": {"a": a, "b": a}});
        pipe.ask(&modern("tools/call", params))["result"].take()
    };
    assert_eq!(add(1.5)["structuredContent"], json!({"sum": 3}));
    assert_eq!(add(1e308)["isError"], true);
}
