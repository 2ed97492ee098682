//! A secret reaches the server that it is meant for, and nothing that we write.

mod echoes;
mod property;

use crate::http::listener::{Listener, response};
use crate::support::{Output, Sandbox, reference};

/// Its quote, slash and ampersand are escaped in one format or another; its two ends never are.
const SECRET: &str = r#"Zq7hunter"/&Xk9swordfish"#;
const REPORTS: [&str; 5] = ["r.json", "r.xml", "r.sarif", "r.md", "r.html"];

/// Puts the token in the server's name, in an error, in a header and on stderr, and fails a requirement.
const ECHO: &str = r#"
- fault: echo
  about: It repeats the token everywhere.
  breaks: []
  rules:
    - stderr: "token ${token}"
      set:
        result/_meta/@serverInfo/name: "desk ${token}"
        result/tools/0/name: "${token}"
        error/message: "no, ${token}"
        reply-headers/mcp-session-id: "${token}"
    - { when: { error/code: -32022 }, set: { error/code: -32600 } }
"#;

/// Runs verbosely with every report format, and checks all that was written.
#[track_caller]
fn run_and_find_no_secret(sandbox: &Sandbox, args: &[&str]) -> Output {
    let reports = REPORTS.iter().flat_map(|report| ["--report", report]);
    let output = sandbox.run(["run", "-v"].into_iter().chain(reports).chain(args.iter().copied()));
    let written = REPORTS.map(|report| sandbox.read(report));
    for text in written.iter().chain([&output.stdout, &output.stderr]) {
        assert!(!text.contains("Zq7hunter") && !text.contains("Xk9swordfish"), "{text}");
    }
    output.says("REDACTED");
    output
}

#[test]
fn a_header_that_the_server_echoes_is_in_no_report_and_no_rerun_line() {
    let sandbox = Sandbox::new();
    sandbox.write("echo.yaml", ECHO);
    let header = format!("--header=Authorization: Bearer {SECRET}");
    let target = reference("modern", "http", &["--faults=echo.yaml", "--fault=echo"]);
    let args = [&["--only=version/unsupported", &header], &target[..]].concat();
    run_and_find_no_secret(&sandbox, &args).exits(1).says("rerun").says("no, REDACTED");
}

#[test]
fn a_principals_variable_that_the_server_echoes_is_in_no_report() {
    let sandbox = Sandbox::new().env("SECOND", SECRET);
    let config = "[principals.a]\nenv.API_TOKEN = 'admin-token'\n[principals.b]\nenv.API_TOKEN = '${SECOND}'";
    sandbox.write("echo.yaml", ECHO).write("mcp-conform.toml", config);
    let target = reference("modern", "stdio", &["--faults=echo.yaml", "--fault=echo"]);
    let args = [&["--only=principals/compare"], &target[..]].concat();
    run_and_find_no_secret(&sandbox, &args).says("Who sees what").never_says("admin-token");
}

#[test]
fn a_key_in_the_url_is_masked_when_a_redirect_repeats_it() {
    let server = Listener::start(|request| {
        let path = request.head.split(' ').nth(1).unwrap_or_default();
        response(&format!("308 Permanent Redirect\r\nLocation: /v2{path}"), "")
    });
    let url = format!("--url={}?key=Zq7hunter%22Xk9swordfish", server.url());
    run_and_find_no_secret(&Sandbox::new(), &[&url]).exits(3).says("/v2/mcp?key=REDACTED");
    assert!(server.requests()[0].head.contains("Zq7hunter"));
}

#[cfg(unix)]
#[test]
fn a_dying_server_that_prints_its_token_gives_nothing_away() {
    let sandbox = Sandbox::new().env("DESK_TOKEN", SECRET);
    let script = r#"echo "bad token $DESK_TOKEN" >&2; exit 1"#;
    run_and_find_no_secret(&sandbox, &["--", "sh", "-c", script])
        .exits(3)
        .says("bad token REDACTED");
}

#[cfg(unix)]
#[test]
fn a_principals_process_does_not_inherit_anothers_secret() {
    let sandbox = Sandbox::new().env("FIRST", "admin-token").env("SECOND", "analyst-token");
    let config =
        "[principals.a]\nenv.API_TOKEN = '${FIRST}'\n[principals.b]\nenv.API_TOKEN = '${SECOND}'";
    sandbox.write("mcp-conform.toml", config);
    let script = r#"env >> "$API_TOKEN.env"; exec "$0" reference"#;
    let server = ["--", "sh", "-c", script, crate::support::BINARY];
    sandbox.run([&["run", "--only=principals/compare"], &server[..]].concat()).exits(0);
    for (own, other) in [("admin-token", "analyst-token"), ("analyst-token", "admin-token")] {
        let inherited = sandbox.read(format!("{own}.env"));
        assert!(inherited.contains(own) && !inherited.contains(other), "{own} saw {other}");
    }
}
