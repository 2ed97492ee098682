//! Input rounds and tasks are found by behaviour, and what is merely unusual is not blamed.

use serde_json::Value;

use crate::support::with_rules;

/// The rows of the routine for allowed calls, on the modern reference server with `rules` around it.
fn explore(allowed: &str, rules: &str) -> Vec<Value> {
    let run = ["run", "--only=mrtr/allowed-calls", "--allow-tool", allowed];
    let (_, report) = with_rules(&run, "modern", "stdio", rules);
    report["requirements"].as_array().unwrap().clone()
}

/// Each failure and warning, as `VERDICT ID`.
fn findings(rows: &[Value]) -> Vec<String> {
    let text = |row: &Value, member: &str| row[member].as_str().unwrap().to_owned();
    let found = rows.iter().filter(|row| row["verdict"] == "fail" || row["verdict"] == "warn");
    found.map(|row| format!("{} {}", text(row, "verdict"), text(row, "id"))).collect()
}

fn verdict<'a>(rows: &'a [Value], id: &str) -> &'a Value {
    &rows.iter().find(|row| row["id"] == id).unwrap()["verdict"]
}

#[test]
fn the_reference_server_exercises_every_row_that_one_principal_on_stdio_can() {
    let rows = explore("*", "");
    let unpassed: Vec<_> =
        rows.iter().filter(|row| row["verdict"] != "pass").map(|row| &row["id"]).collect();
    let expected = [
        "elicitation.url-no-user-data",
        "elicitation.bound-to-user",
        "http.missing-capability-400",
        "mrtr.state-principal",
        "tasks.name-header-match",
        "tasks.authorize-each-request",
    ];
    assert_eq!(unpassed, expected);
}

#[test]
fn a_tool_that_asks_nothing_is_called_once_and_passes_nothing() {
    let rows = explore("add", "{ at: request, when: { method: tools/call, count: 2 }, exit: 1 }");
    assert_eq!(findings(&rows), [""; 0]);
    for id in ["mrtr.declared-kinds-only", "mrtr.state-integrity", "tasks.only-when-declared"] {
        assert_eq!(verdict(&rows, id), "untested", "{id}");
    }
}

#[test]
fn an_undeclared_ask_is_one_finding() {
    let rule = "{ at: request, when: { meta/@clientCapabilities/elicitation: $absent }, \
                set: { meta/@clientCapabilities/elicitation: {} } }";
    let rows = explore("test_elicitation", rule);
    assert_eq!(findings(&rows), ["fail mrtr.declared-kinds-only"]);
    assert_eq!(verdict(&rows, "meta.no-undeclared-capability"), "untested");
}

#[test]
fn an_undeclared_ask_is_found_behind_a_round_of_state_alone() {
    let rules = "
        { at: request, when: { method: tools/call, params/requestState: $absent },
          answer: { result: { resultType: input_required, requestState: wait } } },
        { at: request, when: { params/requestState: wait }, remove: [params/requestState],
          set: { meta/@clientCapabilities/sampling: {} } }";
    assert_eq!(verdict(&explore("test_sampling", rules), "mrtr.declared-kinds-only"), "fail");
}

#[test]
fn ignored_state_only_warns_where_it_is_not_known_to_matter() {
    let rows = explore("test_elicitation", "{ at: request, remove: [params/requestState] }");
    assert_eq!(findings(&rows), ["warn mrtr.state-integrity"]);
}

#[test]
fn state_is_tried_on_other_arguments_when_one_tool_is_allowed() {
    let rules = r#"
        { when: { result/requestState: $present },
          set: { "memory/${result/requestState}": true, memory/latest: "${result/requestState}" } },
        { at: request, when: { "memory/${params/requestState}": $present },
          set: { params/requestState: "${memory/latest}" } }"#;
    assert_eq!(findings(&explore("test_elicitation", rules)), ["warn mrtr.state-request-bound"]);
}

#[test]
fn asking_for_ever_is_legal_and_proves_nothing_about_state() {
    let rows = explore("test_elicitation", "{ at: request, remove: [params/inputResponses] }");
    assert_eq!(findings(&rows), [""; 0]);
    assert_eq!(verdict(&rows, "mrtr.state-integrity"), "untested");
}

#[test]
fn a_tool_that_can_finish_only_once_is_not_blamed_for_later_errors() {
    let rules = "
        { when: { method: tools/call, memory/done: true }, remove: [error],
          set: { result: { resultType: complete, isError: true, content: [], _meta: '${memory/meta}' } } },
        { when: { result/content: $present }, set: { memory/done: true, memory/meta: '${result/_meta}' } }";
    assert_eq!(findings(&explore("test_elicitation", rules)), [""; 0]);
}

#[test]
fn a_limit_on_polling_is_not_taken_for_a_wrong_refusal() {
    let rules = "
        { at: request, when: { method: tools/call }, remove: [memory/polled] },
        { at: request, when: { method: tasks/get, memory/polled: true },
          answer: { error: { code: 429, message: Too fast. } } },
        { at: request, when: { method: tasks/get }, set: { memory/polled: true } }";
    let rows = explore("confirm_delete", rules);
    assert_eq!(findings(&rows), [""; 0]);
    assert_eq!(verdict(&rows, "tasks.methods-need-capability"), "pass");
}

#[test]
fn a_missing_elicitation_capability_may_be_named_without_its_mode() {
    let rule = "{ when: { error/data/requiredCapabilities/elicitation: $present }, \
                set: { error/data/requiredCapabilities/elicitation: {} } }";
    let rows = explore("test_elicitation", rule);
    assert_eq!(findings(&rows), [""; 0]);
    assert_eq!(verdict(&rows, "meta.missing-capability-data"), "pass");
}

#[test]
fn a_cancel_that_is_acknowledged_and_ignored_is_legal() {
    let rule = "{ at: request, when: { method: tasks/cancel, meta/@clientCapabilities/extensions: $present }, \
                answer: { result: { _meta: { io.modelcontextprotocol/serverInfo: { name: a, version: b } } } } }";
    let rows = explore("confirm_delete", rule);
    assert_eq!(findings(&rows), [""; 0]);
    assert_eq!(verdict(&rows, "tasks.cancel-ack"), "pass");
}
