//! `mcp-conform migrate`.

use serde_json::Value;

use crate::support::{Sandbox, reference, with_rules};

fn statuses(report: &Value) -> String {
    let steps = report["steps"].as_array().unwrap().iter();
    steps.map(|step| step["status"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_dual_era_reference_has_nothing_to_do() {
    for transport in ["stdio", "http"] {
        let (output, report) =
            Sandbox::new().report([vec!["migrate"], reference("dual", transport, &[])].concat());
        output.exits(0);
        assert_eq!(statuses(&report), "done done manual done done done manual done");
    }
}

#[test]
fn an_allowed_call_settles_how_input_is_asked_for() {
    let (output, report) = Sandbox::new().report(["migrate", "--fixtures", "--reference"]);
    output.exits(0);
    assert_eq!(report["steps"][2]["status"], "done");

    let target = reference("legacy", "stdio", &[]);
    let (output, report) = Sandbox::new().report([vec!["migrate", "--fixtures"], target].concat());
    output.says("sends the request sampling/createMessage").says("Sampling is deprecated");
    assert_eq!(report["steps"][2]["status"], "todo");
}

#[test]
fn a_legacy_server_gets_a_list_of_what_it_uses() {
    let (output, report) =
        Sandbox::new().report([vec!["migrate"], reference("legacy", "http", &[])].concat());
    output.exits(1).says("Mcp-Session-Id").says("resources.subscribe").says("logging/setLevel");
    assert_eq!(statuses(&report), "todo todo manual todo todo todo manual todo");

    let declaring = |capabilities: &str| {
        let rules = format!(
            "{{ when: {{ method: initialize }}, set: {{ result/capabilities: {capabilities} }} }}"
        );
        statuses(&with_rules(&["migrate"], "legacy", "stdio", &rules).1)
    };
    assert_eq!(declaring("{ prompts: {} }"), "todo todo manual skip skip todo manual todo");
    assert_eq!(
        declaring("{ tools: {}, tasks: {} }"),
        "todo todo manual todo skip todo manual todo"
    );
}

#[test]
fn a_fault_leaves_its_own_step_to_do() {
    let expected = [
        ("discover-wrong-shape", 1),
        ("version-checked-once", 2),
        ("server-sends-request", 3),
        ("listen-not-implemented", 5),
        ("cache-hints-missing", 6),
        ("dual-era-forgets-handshake", 8),
    ];
    for (fault, step) in expected {
        let (output, report) = Sandbox::new().report(["migrate", "--reference", "--fault", fault]);
        output.exits(1);
        assert_eq!(report["steps"][step - 1]["status"], "todo", "{fault}");
    }
}

#[test]
fn a_modern_only_server_has_yet_to_serve_legacy_clients() {
    let (output, report) =
        Sandbox::new().report([vec!["migrate"], reference("modern", "stdio", &[])].concat());
    output.exits(1).says("A legacy client cannot connect");
    assert_eq!(statuses(&report), "done done manual done done done manual todo");
}

#[test]
fn a_migration_that_was_cut_short_does_not_pass() {
    let rules = "{ when: { era: modern, error: $present, warm: true }, exit: 1 }";
    let (output, report) = with_rules(&["migrate"], "dual", "stdio", rules);
    output.exits(3).says("CUT SHORT");
    assert!(!statuses(&report).contains("todo"));
}
