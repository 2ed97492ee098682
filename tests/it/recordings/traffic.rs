//! What real clients do, and our own does not, is not held against a correct server.

use serde_json::Value;

use super::script::trace;
use super::{findings, judge};
use crate::support::verdicts;

const NOBODY: [&str; 0] = [];

#[track_caller]
fn assert_blames_no_server(script: &str) -> Value {
    let (output, report) = judge(trace(script));
    assert_eq!(findings(&report, "server"), NOBODY, "{}", output.stdout);
    report
}

#[test]
fn a_session_of_each_era_passes() {
    let report = assert_blames_no_server(
        "stdio
        modern {tools: {}}
        > 1 tools/list
        < 1 {tools: []}
        stdio
        legacy {tools: {}}
        > 1 tools/call {name: t}
        < 1 ping
        > 1 {}
        < 1 {content: []}",
    );
    assert_eq!(findings(&report, "client"), NOBODY);
    assert_eq!(verdicts(&report, "tools.list-shape"), ["pass", "untested"]);
    assert_eq!(verdicts(&report, "tools.result-shape"), ["untested", "pass"]);
}

#[test]
fn a_legacy_server_may_refuse_ignore_or_die_of_the_probe() {
    let report = assert_blames_no_server(
        "stdio
        modern
        > probe server/discover
        <! probe {code: -32601}
        legacy {}
        stdio
        modern
        > probe server/discover
        legacy {}
        event {event: exit, problem: exited with status 0}
        stdio
        modern
        > probe server/discover
        event {event: exit, problem: exited with status 1}
        http
        modern
        > probe server/discover
        head 400 {content-type: application/json}
        <! ~ {code: -32000}
        end
        legacy {}",
    );
    assert_eq!(report["server"]["era"], "legacy");
    assert_eq!(verdicts(&report, "legacy.initialize-shape"), ["pass"]);
}

#[test]
fn a_session_spans_connections_and_two_servers_share_none() {
    let session = "http
        legacy {tools: {}}
        reconnect
        GET
        < 1 ping
        reconnect
        > 1 tools/list
        < 1 {tools: []}
        on 3\n";
    assert_blames_no_server(&session.repeat(2));
    let (_, report) = judge(trace(&format!("{session}< - notifications/tools/list_changed")));
    assert_eq!(findings(&report, "server"), ["legacy.notifications-declared At line 17 of input."]);
}

#[test]
fn a_stream_may_end_unanswered_if_it_is_resumed_cancelled_or_its_session_is_ended() {
    let start = "http\nlegacy {tools: {}}\n> 1 tools/call {name: t}\n";
    let open = "head 200 {content-type: text/event-stream, x-accel-buffering: 'no'}";
    let report = assert_blames_no_server(&format!(
        "{start}id a\n<= \nend\nGET {{last-event-id: a}}\nid b\n< 1 {{content: []}}
        {start}{open}\n> - notifications/cancelled {{requestId: 1}}\non 3\nend
        {start}{open}\nDELETE\nhead 200\nend\non 3\nend"
    ));
    assert_eq!(verdicts(&report, "tools.result-shape"), ["pass"]);
    let (_, report) = judge(trace(&format!("{start}{open}\nend")));
    assert_eq!(verdicts(&report, "jsonrpc.one-response"), ["fail"]);
}

#[test]
fn a_listen_outlives_two_thousand_other_messages() {
    let calls: String =
        (2..2002).map(|id| format!("> {id} tools/list\n< {id} {{tools: []}}\n")).collect();
    let report = assert_blames_no_server(&format!(
        "stdio
        modern {{tools: {{listChanged: true}}}}
        > 1 subscriptions/listen {{notifications: {{toolsListChanged: true}}}}
        < - notifications/subscriptions/acknowledged {{notifications: {{}}, _meta: {{mcp/subscriptionId: 1}}}}
        {calls}
        < - notifications/tools/list_changed {{_meta: {{mcp/subscriptionId: 1}}}}
        < 1 {{_meta: {{mcp/subscriptionId: 1}}}}"
    ));
    assert_eq!(verdicts(&report, "subscriptions.result-id"), ["pass"]);
}

#[test]
fn a_start_in_mid_session_blames_nobody() {
    let report = assert_blames_no_server(
        r#"stdio midway
        < 40 {content: []}
        < - notifications/progress {progressToken: p, progress: 1}
        < - notifications/resources/updated {uri: 'a:b'}
        < - notifications/cancelled {requestId: 3}
        > 4 {action: decline}
        > 41 tools/list
        <! ~ {code: -32700}
        <= [{"jsonrpc":"2.0","id":41,"result":{"tools":[]}}]
        http midway
        GET
        < - notifications/progress {progressToken: p, progress: 1}
        < 5 roots/list
        > 7 tools/list
        < 7 {tools: []}"#,
    );
    assert_eq!(findings(&report, "client"), NOBODY);
    assert_eq!(verdicts(&report, "legacy.initialize-shape"), ["untested"]);
    assert_eq!(verdicts(&report, "jsonrpc.result-id"), ["pass"]);
}

#[test]
fn a_client_may_rely_on_a_discovery_and_a_list_that_the_trace_lacks() {
    let report = assert_blames_no_server(
        "http
        modern
        > 1 tools/call {name: t, _meta: {mcp/clientCapabilities: {extensions: {com.example/a: {}}}}}
        < 1 {resultType: of-the-extension}
        > 2 tools/call {name: needs-a-header}
        head 400 {content-type: application/json}
        <! 2 {code: -32020}",
    );
    assert_eq!(verdicts(&report, "jsonrpc.reserved-code-meaning"), ["pass"]);
}

#[test]
fn an_exit_counts_only_if_nobody_asked_for_it_and_it_fails_or_drops_work() {
    let exit = |before: &str, how: &str| {
        format!("stdio\nlegacy {{}}\n{before}\nevent {{event: exit, problem: '{how}'}}\n")
    };
    let excused = [
        exit("", "exited with status 0"),
        exit("> 1 ping", "was ended by signal: 15 (SIGTERM)"),
        exit("> 1 ping\nevent {from: client, event: signal}", "exited with status 143"),
        exit("> 1 ping\nevent {from: client, event: close-input}", "exited with status 0"),
    ];
    assert_blames_no_server(&excused.concat());
    for crash in
        [exit("> 1 ping", "exited with status 0"), exit("", "was ended by signal: 11 (SIGSEGV)")]
    {
        assert_eq!(verdicts(&judge(trace(&crash)).1, "robustness.survives"), ["fail"], "{crash}");
    }
}
