//! Clients that never connect, hang, flood or fork, and a host that a person drives.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{BINARY, Output, Sandbox, verdicts};

const DISCOVER: &str = r#"{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#;

/// Runs `script` as a client, and asserts that none of the processes that it noted in `pids` is left.
fn judge(options: &[&str], script: &str) -> (Output, Value) {
    let sandbox = Sandbox::new().env("DISCOVER", DISCOVER).env("BINARY", BINARY);
    let script = format!("echo $$ >> pids; {script}");
    let command = ["--", "sh", "-c", &script, "sh", "{server}", "{config}"];
    let outcome =
        sandbox.report([&["client", "--only=paging/odd-cursor"], options, &command].concat());
    for pid in sandbox.read("pids").lines() {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        assert!(state.is_empty() || state.trim_ascii_start().starts_with(b"Z"), "{pid} still runs");
    }
    outcome
}

#[test]
fn a_client_that_never_connects_is_one_message() {
    let (output, report) = judge(&[], "echo no such option >&2; exit 4");
    output
        .exits(3)
        .says("exited with status 4 before it sent an MCP request")
        .says("no such option");
    assert!(report["server"]["era"].is_null() && report["requirements"] == serde_json::json!([]));
    judge(&["--startup-timeout=500ms"], "exec sleep 600")
        .0
        .exits(3)
        .says("sent no MCP request within 500ms");
}

#[test]
fn a_client_that_stays_ignores_signals_and_forks_is_judged_and_stopped() {
    let tour =
        r#"trap '' TERM; sleep 600 & echo $! >> pids; "$BINARY" reference --client "$1"; wait"#;
    let (output, report) = judge(&[], tour);
    output.exits(0);
    assert_eq!(verdicts(&report, "client.paging.cursor-opaque"), ["pass", "pass"]);
}

#[test]
fn with_one_job_no_two_clients_run_at_once() {
    let alone = r#"mkdir lock || touch overlap; trap 'rmdir lock' EXIT; trap exit TERM
        "$0" reference --client "$1""#;
    let only = ["timeout/*", "paging/loop", "oauth/wrong-state"].map(|it| format!("--only={it}"));
    let (sandbox, only) = (Sandbox::new(), only.iter().map(String::as_str));
    let command = ["--", "sh", "-c", alone, BINARY, "{url}"];
    let args = ["client", "--jobs=1"].into_iter().chain(only).chain(command);
    let (output, report) = sandbox.report(args);
    output.exits(0);
    assert!(report["process_starts"].as_u64() > Some(8));
    assert!(!sandbox.path("overlap").exists());
}

#[test]
fn a_client_that_floods_is_stopped() {
    let (_, report) = judge(&[], r#"yes & echo $! >> pids; yes "$DISCOVER" | "$1" > /dev/null"#);
    assert_eq!(verdicts(&report, "client.meta.required-fields"), ["pass"]);
}

#[test]
fn the_configuration_names_the_mock() {
    let tour = r#"exec "$BINARY" reference --client "$(sed -n 's/.*"\(url\|command\)": "\([^"]*\)".*/\2/p' "$2")""#;
    for transport in ["stdio", "http"] {
        let (output, report) = judge(
            &["--transport", transport],
            &tour.replace(
                r"\(url\|command\)",
                if transport == "http" { r"\(url\)" } else { r"\(command\)" },
            ),
        );
        output.exits(0);
        assert_eq!(report["server"]["transport"], transport);
    }
}

#[test]
fn a_served_host_is_judged_as_it_goes() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(["client", "--serve", "--http=0", "--report=r.json"]);
    let mut serving = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(serving.stderr.take().unwrap()).lines().map(Result::unwrap);
    let url = said
        .find_map(|line| Some(line.split_once(r#""url": ""#)?.1.trim_end_matches('"').to_owned()));
    sandbox
        .run(["reference", "--client", &url.unwrap(), "--fault=state-trimmed"])
        .exits(0)
        .says("test_mrtr_echo_state");
    assert!(said.any(|line| line == "found: client.input.echoes-state"));
    assert_eq!(verdicts(&sandbox.json("r.json"), "client.input.echoes-state"), ["fail"]);
    Command::new("kill").args(["-INT", &serving.id().to_string()]).status().unwrap();
    let mut printed = String::new();
    serving.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
    assert_eq!(serving.wait().unwrap().code(), Some(1), "{printed}");
    assert!(printed.contains("FAIL client.input.echoes-state"), "{printed}");
}
