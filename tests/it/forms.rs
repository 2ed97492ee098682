//! A server that mishandles one legal form of a request gets one finding from a whole run.

use serde_json::Value;

use crate::support::{Sandbox, reference, rows, with_rules, with_verdict};

fn run(era: &str, transport: &str, fault: &str) -> Value {
    let server = reference(era, transport, &["--fault", fault]);
    Sandbox::new().report([&["run"], &server[..]].concat()).1
}

/// The one requirement that failed or warned.
#[track_caller]
fn only_finding(report: &Value) -> &Value {
    let ids = [with_verdict(report, "fail"), with_verdict(report, "warn")].concat();
    let found: Vec<_> =
        rows(report).filter(|row| row["verdict"] == "fail" || row["verdict"] == "warn").collect();
    assert_eq!(ids.len(), 1, "{found:#?}");
    found[0]
}

#[test]
fn one_mishandled_form_is_one_finding_that_names_it() {
    for (era, transport, fault, id, words) in [
        ("legacy", "stdio", "params-demanded", "jsonrpc.params-optional", "`params`"),
        ("legacy", "http", "params-demanded", "jsonrpc.params-optional", "`params`"),
        ("legacy", "stdio", "zero-id-refused", "jsonrpc.any-id", "the id 0"),
        ("modern", "http", "string-id-refused", "jsonrpc.any-id", "a string as its id"),
        ("modern", "stdio", "large-id-rounded", "jsonrpc.result-id", "9007199254740992"),
        ("modern", "stdio", "line-buffer-4-kib", "jsonrpc.large-request", "5 KB"),
        ("legacy", "stdio", "bad-bytes-replaced", "jsonrpc.parse-error", "not UTF-8"),
    ] {
        let report = run(era, transport, fault);
        let finding = only_finding(&report);
        assert_eq!(finding["id"], id, "{fault} on {transport}");
        assert!(finding["reason"].as_str().unwrap().contains(words), "{finding:#}");
    }
}

#[test]
fn only_a_server_that_stops_checking_is_told_to_check_every_request() {
    for (fault, stops) in [("version-checked-once", true), ("old-date-taken-for-legacy", false)] {
        let report = run("modern", "stdio", fault);
        let fix = only_finding(&report)["fix"].as_str().unwrap();
        assert_eq!(fix.contains("every request"), stops, "{fault}: {fix}");
    }
}

#[test]
fn the_size_limit_of_a_web_framework_is_no_fault() {
    let rules = "{ when: { text: { minLength: 102400 } }, set: { status: 413 }, remove: [reply] }";
    let run = ["run", "--strict", "--only=jsonrpc/large-requests", "-v"];
    with_rules(&run, "dual", "http", rules).0.exits(0).says("status 413");
}

#[test]
fn a_parse_error_for_extreme_input_needs_no_id() {
    let rules = "{ at: request, when: { depth: { minimum: 100 } },
        answer: { id: null, error: { code: -32700, message: Too deep. } } }";
    let run = ["run", "--strict", "--only=robustness/extreme-input"];
    with_rules(&run, "modern", "stdio", rules).0.exits(0);
}
