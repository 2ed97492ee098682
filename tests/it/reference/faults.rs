use serde_json::{Value, json};

use super::client::*;
use crate::support::Sandbox;

const OWN: &[&str] = &["--faults", "own.yaml", "--fault", "own"];

fn with_rules(rules: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let rules = rules.join(", ");
    sandbox
        .write("own.yaml", format!("- {{ fault: own, about: a, breaks: [b], rules: [{rules}] }}"));
    sandbox
}

fn discover() -> Value {
    modern("server/discover", json!({}))
}

#[test]
fn faults_are_listed_and_a_misspelt_one_is_suggested() {
    let sandbox = Sandbox::new();
    let listed = sandbox.run(["reference", "--list-faults"]);
    let mut faults = listed.exits(0).stdout.lines().map(|line| line.parse::<Value>().unwrap());
    let fault = faults.find(|fault| fault["name"] == "first-callers-list-cached").unwrap();
    assert_eq!((&fault["transport"], &fault["needs"]), (&json!("http"), &json!(["principals"])));
    sandbox.run(["reference", "--fault", "stdout-polution"]).exits(2).says("`stdout-pollution`");
}

#[test]
fn a_mistake_in_a_fault_is_a_usage_error() {
    for (rule, says) in [
        ("{ sett: {} }", "sett"),
        ("{ remove: [reslt] }", "reslt"),
        ("{ when: { id: ~( } }", "`own`"),
    ] {
        with_rules(&[rule]).run([&["reference"], OWN].concat()).exits(2).says(says);
    }
}

#[test]
fn a_fault_implies_its_era_unless_one_is_given() {
    let handshake = |args| Pipe::start(&Sandbox::new(), args).ask(&initialize("2025-11-25"));
    assert!(handshake(&["--fault", "missing-meta-wrong-code"]).get("error").is_some());
    assert!(
        handshake(&["--fault", "missing-meta-wrong-code", "--era", "dual"]).get("result").is_some()
    );
}

#[test]
fn a_fault_can_depend_on_what_came_before() {
    let mut pipe = Pipe::start(&Sandbox::new(), &["--fault", "version-checked-once"]);
    let unknown = discover().to_string().replace("2026-07-28", "1900-01-01").parse().unwrap();
    let codes = [&unknown, &discover(), &unknown]
        .map(|request| pipe.ask(request)["error"]["code"].as_i64());
    assert_eq!(codes, [Some(-32022), None, None]);
}

#[test]
fn extra_output_surrounds_the_servers() {
    let sandbox = with_rules(&[
        "{ at: start, before: [hello] }",
        r#"{ at: request, answer: { result: { n: "${nth}" } } }"#,
        r#"{ set: { reply: "${result/n} ${result/resultType}" }, replace: { "\n": "!\n" }, after: [{ id: "${id}" }] }"#,
        "{ at: eof, before: [bye], exit: 7 }",
    ]);
    let mut pipe = Pipe::start(&sandbox, OWN);
    pipe.send(&discover());
    let (lines, status) = pipe.finish();
    assert_eq!(lines, ["hello", "1 complete!", r#"{"id":1,"jsonrpc":"2.0"}"#, "bye"]);
    assert_eq!(status, Some(7));
}

#[test]
fn a_hang_swallows_all_that_follows() {
    let mut pipe = Pipe::start(&Sandbox::new(), &["--fault", "hangs-on-unknown-method"]);
    assert_eq!(pipe.ask(&discover())["id"], 1);
    pipe.send(&modern("no/such", json!({})));
    pipe.send(&discover());
    assert_eq!(pipe.finish(), (vec![], Some(0)));
}

#[test]
fn a_delayed_reply_is_overtaken() {
    let sandbox = with_rules(&[
        "{ when: { nth: 1 }, delay: 600000 }",
        "{ when: { nth: 2 }, delay: 1, set: { reply/id: 2 } }",
    ]);
    let mut pipe = Pipe::start(&sandbox, OWN);
    pipe.send(&discover());
    assert_eq!(pipe.ask(&discover())["id"], 2);
}

#[test]
fn http_requests_and_responses_can_be_rewritten() {
    let sandbox = with_rules(&[
        r#"{ at: request, set: { headers/Mcp-Method: "${method}" }, remove: [headers/origin] }"#,
        r#"{ set: { status: 201, reply-headers/x-from: "${headers/origin}", reply: "${result/ttlMs}" } }"#,
        r#"{ replace: { "0+": '\xFF' } }"#,
    ]);
    let server = Endpoint::start(&sandbox, OWN);
    let response =
        server.post(&discover(), &[("Mcp-Method", "other"), ("Origin", "http://a.invalid")]);
    assert_eq!((response.status, response.header("x-from")), (201, Some("http://a.invalid")));
    assert_eq!(response.bytes(), b"6\xFF");
}

#[test]
fn a_held_response_carries_another_requests_messages() {
    let sandbox = with_rules(&[
        "{ when: { nth: 1 }, hold: first, set: { stream: true } }",
        r#"{ when: { nth: 2 }, via: first, before: [{ method: "${method}" }] }"#,
        "{ when: { nth: 3 }, before: [{ method: extra }] }",
    ]);
    let server = Endpoint::start(&sandbox, OWN);
    let mut first = server.post(&discover(), &[]);
    assert_eq!(first.event()["id"], 1);
    assert_eq!(server.post(&modern("tools/list", json!({})), &[]).json()["id"], 1);
    assert_eq!(first.event()["method"], "tools/list");
    let mut third = server.post(&discover(), &[]);
    assert_eq!(
        (third.event()["method"].take(), third.event()["id"].take()),
        (json!("extra"), json!(1))
    );
}

#[test]
fn a_shared_cache_shows_the_admins_tools_to_the_analyst() {
    for (args, leaks) in [(&[][..], false), (&["--fault", "first-callers-list-cached"], true)] {
        let server = Endpoint::start(&Sandbox::new(), args);
        let list = modern("tools/list", json!({}));
        server.post(&list, &[("Authorization", "Bearer admin-token")]);
        let seen = server.post(&list, &[("Authorization", "Bearer analyst-token")]).json();
        assert_eq!(seen.to_string().contains("incident.close"), leaks);
    }
}

#[test]
fn a_list_can_be_reversed_and_an_extra_can_wait() {
    let sandbox = with_rules(&[
        "{ reverse: [result/prompts], after: [{ method: never }], wait: 600000 }",
        "{ after: [{ method: soon }], wait: 1 }",
    ]);
    let mut pipe = Pipe::start(&sandbox, OWN);
    let listed = pipe.ask(&modern("prompts/list", json!({})));
    assert_eq!(listed["result"]["prompts"][4]["name"], "incident.triage");
    assert_eq!(pipe.next()["method"], "soon");
}
