//! How clients sign in: what the proofs of each requirement leave out.

use super::built_in;
use crate::login::assert_keeps_secrets;
use crate::support::{Sandbox, TRACE, rows, verdicts, with_verdict};

const MODERN: &str = "--revision=2026-07-28";

#[test]
fn a_client_without_oauth_costs_one_start_and_is_not_blamed() {
    let client = built_in("{url}", &["--fault=never-signs-in"]);
    let (output, report) =
        Sandbox::new().report([&["client", "--only=client.auth.*"], &client[..]].concat());
    assert_eq!(report["process_starts"], 3, "two are the plain controls: {output:#?}");
    assert!(rows(&report).all(|row| row["verdict"] == "untested"), "{report:#}");
}

#[test]
fn a_client_with_a_public_id_is_not_blamed_and_has_its_fixed_port_to_itself() {
    let alone = r#"case $MCP_CONFORMANCE_SCENARIO in auth/*) mkdir port || exit; trap 'rmdir port' EXIT; esac; "$@""#;
    let client = built_in("{url}", &["--fault=own-public-id"]);
    let options =
        ["client", "--jobs=4", MODERN, "--only=oauth/short-tokens", "--only=oauth/*-pkce"];
    let (output, report) = Sandbox::new().report(
        [&options[..], &["--strict", "--", "sh", "-c", alone, "sh"], &client[1..]].concat(),
    );
    output.exits(0);
    let cases = report["cases"].as_array().unwrap();
    assert!(cases.len() == 3 && cases.iter().all(|case| case["verdict"] == "pass"), "{cases:#?}");
}

#[test]
fn a_client_that_acts_for_itself_passes_nothing_that_needs_a_code() {
    let context = r#"{"name":"client-credentials","client_id":"admin","client_secret":"admin-client-secret"}"#;
    let options = ["client", MODERN, "--only=oauth/no-pkce", "--only=oauth/other-resource"];
    let client = built_in("{url}", &["--fault=any-resource"]);
    let sandbox = Sandbox::new().env("MCP_CONFORMANCE_CONTEXT", context);
    let (output, report) = sandbox.report([&options[..], &client].concat());
    assert_eq!(verdicts(&report, "client.auth.resource-matches"), ["fail"], "{output:#?}");
    assert_eq!(verdicts(&report, "client.auth.pkce-support-checked"), ["untested"]);
}

#[test]
fn a_client_that_lists_its_tools_once_shows_nothing_of_its_cache() {
    let options = ["client", MODERN, "--only=oauth/private-list"];
    let (_, report) = Sandbox::new().report([&options[..], &built_in("{url}", &[])].concat());
    assert_eq!(verdicts(&report, "client.cache.private-not-shared"), ["untested"]);
}

#[test]
fn stopping_at_an_error_is_no_pass_for_a_client_that_ignores_iss() {
    let client = built_in("{url}", &["--fault=any-iss"]);
    let options = ["client", MODERN, "--only=oauth/error-with-wrong-iss"];
    let (_, report) = Sandbox::new().report([&options[..], &client].concat());
    assert_eq!(verdicts(&report, "client.auth.iss-on-errors"), ["untested"]);
}

#[test]
fn a_users_own_scenario_shows_no_secret() {
    let suite = "
- { requirement: desk.quiet, about: The client sends nothing. }
- scenario: desk/guarded
  about: The mock is behind OAuth.
  era: modern
  mock: { oauth: true }
  expect: { desk.quiet: { never: { path: /flow/token }, says: it asked for a token } }";
    let (sandbox, client) = (Sandbox::new(), built_in("{url}", &[]));
    sandbox.write("own.yaml", suite);
    let (output, _) = sandbox.report([&["client", "--suite=own.yaml"], &client[..]].concat());
    output.exits(1).says("code=REDACTED");
    assert_keeps_secrets(&sandbox, &output);
}

#[test]
fn a_trace_shows_the_same_faults_and_no_secret() {
    let shown = [
        ("assumes-pkce", "oauth/no-pkce", "client.auth.pkce-support-checked"),
        ("keeps-first-refresh-token", "oauth/short-tokens", "client.auth.refresh-rotated"),
        ("token-in-query", "oauth/control", "client.auth.token-not-in-url"),
        ("secret-twice", "oauth/unusual-challenge", "client.auth.token-endpoint-method"),
    ];
    for (fault, scenario, id) in shown {
        let (sandbox, client) = (Sandbox::new(), built_in("{url}", &["--fault", fault]));
        let reports = ["--report=r.html", "--report=r.md", "--report=r.xml", "--report=r.sarif"];
        let options = ["client", "-v", TRACE, MODERN, "--only", scenario];
        let (output, report) = sandbox.report([&options[..], &reports, &client].concat());
        assert_eq!(verdicts(&report, id), ["fail"], "{output:#?}");
        // With the method `plain`, it would be the verifier.
        assert!(sandbox.read("trace.jsonl").contains("code_challenge=REDACTED"));
        output.says(r#""code_challenge":"REDACTED""#);
        assert_keeps_secrets(&sandbox, &output);

        let (output, judged) = sandbox.report(["judge", "--party=client", "-v", "trace.jsonl"]);
        let found = [with_verdict(&judged, "fail"), with_verdict(&judged, "warn")].concat();
        let of_oauth: Vec<_> =
            found.into_iter().filter(|id| id.starts_with("client.auth.")).collect();
        assert_eq!(of_oauth, [id], "{output:#?}");
        assert_keeps_secrets(&sandbox, &output);
    }
}
