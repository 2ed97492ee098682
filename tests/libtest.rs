//! How a user's own test program fails. With `ROLE` set, this program is that one.

#[allow(dead_code)]
#[path = "it/secrets/echoes.rs"]
mod echoes;
#[allow(dead_code)]
#[path = "it/support.rs"]
mod support;

use std::env;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use mcp_conform::Server;
use support::{BINARY, Output, Sandbox};

const ROLE: &str = "MCP_CONFORM_TEST_ROLE";

macro_rules! trials {
    ($($(#[$only:meta])? $test:ident),* $(,)?) => {
        vec![$($(#[$only])? Trial::test(stringify!($test), || {
            $test();
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    match env::var(ROLE).as_deref() {
        Ok("cases") => return Server::configured().main(),
        Ok(_) => return snapshots_and_then_a_long_test(),
        Err(_) => {}
    }
    let trials = trials![
        a_finding_fails_the_case_that_expected_otherwise,
        what_any_message_shows_fails_the_watchers_alone,
        a_baseline_excuses_a_finding_until_it_is_mended,
        a_baseline_does_not_excuse_a_run_that_was_cut_short,
        a_server_that_does_not_start_fails_one_test,
        a_case_that_does_not_apply_is_ignored_even_alone,
        no_filter_hides_a_mistake_in_the_configuration,
        no_failure_holds_a_generated_secret,
        #[cfg(unix)]
        a_signal_still_ends_the_program_after_a_test,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn snapshots_and_then_a_long_test() -> ExitCode {
    Server::configured().assert_snapshots();
    println!("waiting");
    std::thread::sleep(std::time::Duration::from_secs(30));
    ExitCode::SUCCESS
}

/// A project with these settings, whose modern reference server has `fault`, if that is not empty.
fn project(settings: &str, fault: &str) -> Sandbox {
    let fault = if fault.is_empty() { String::new() } else { format!(", '--fault={fault}'") };
    let command = format!("['{BINARY}', 'reference', '--era=modern'{fault}]");
    let sandbox = Sandbox::new();
    sandbox.write("mcp-conform.toml", format!("{settings}\nserver.command = {command}"));
    sandbox
}

/// The same, with a baseline that lists `id`.
fn excusing(id: &str, settings: &str, fault: &str) -> Sandbox {
    let sandbox = project(&format!("baseline = 'known.toml'\n{settings}"), fault);
    sandbox.write("known.toml", format!("[[known]]\nid = '{id}'"));
    sandbox
}

fn program(sandbox: &Sandbox, role: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.env(ROLE, role).current_dir(sandbox.path(""));
    command.envs(sandbox.command([""]).get_envs().filter_map(|(name, it)| Some((name, it?))));
    command
}

/// Runs the cases that `filter` selects, and checks which tests fail.
#[track_caller]
fn assert_failing(sandbox: &Sandbox, filter: &str, expected: &[&str]) -> Output {
    let ended = program(sandbox, "cases").args(["--color=never", filter]).output().unwrap();
    let [stdout, stderr] = [ended.stdout, ended.stderr].map(|it| String::from_utf8(it).unwrap());
    let lines = stdout.lines().filter(|line| line.ends_with("... FAILED"));
    let failed: Vec<_> = lines.filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert_eq!(failed, expected, "{stdout}{stderr}");
    assert_eq!(ended.status.success(), expected.is_empty(), "{stdout}{stderr}");
    Output { status: ended.status.code(), stdout, stderr }
}

fn a_finding_fails_the_case_that_expected_otherwise() {
    let sandbox = project("suites = ['own.yaml']", "");
    let cases = "
- { requirement: own.rule }
- { case: own/broken, steps: [{ request: $any_list, expect: { own.rule: { error: $any } } }] }
- { case: own/held, steps: [{ request: $any_list, expect: { own.rule: { result: $any } } }] }";
    sandbox.write("own.yaml", cases);
    assert_failing(&sandbox, "", &["own/broken"]).says("FAIL own.rule");
}

fn what_any_message_shows_fails_the_watchers_alone() {
    assert_failing(&project("", "stdout-pollution"), "", &["watchers"]).says("FAIL stdio.");
}

fn a_baseline_excuses_a_finding_until_it_is_mended() {
    let id = "version.unsupported-error";
    assert_failing(&excusing(id, "", "version-checked-once"), "", &[]);
    assert_failing(&excusing(id, "", ""), "", &["watchers"])
        .says("known.toml:2")
        .says("now passes");
}

fn a_baseline_does_not_excuse_a_run_that_was_cut_short() {
    let sandbox =
        excusing("robustness.survives", "suites = ['own.yaml']", "dies-on-unknown-method");
    let case = |number| format!("- {{ case: own/{number}, steps: [request: unknown] }}\n");
    sandbox.write("own.yaml", (1..=40).map(case).collect::<String>());
    assert_failing(&sandbox, "own/", &["own/40"]).says("cut short");
}

fn a_server_that_does_not_start_fails_one_test() {
    assert_failing(&project("", "no-such-fault"), "", &["watchers"]).says("there is no fault");
}

fn a_case_that_does_not_apply_is_ignored_even_alone() {
    let sandbox = project("suites = ['own.yaml']", "");
    sandbox.write("own.yaml", "- { case: own/web, needs: http, steps: [http: GET] }");
    assert_failing(&sandbox, "own/web", &[]).says("1 ignored");
}

fn no_filter_hides_a_mistake_in_the_configuration() {
    assert_failing(&project("strcit = true", ""), "version/", &["configuration"])
        .says("did you mean `strict`?");
}

fn no_failure_holds_a_generated_secret() {
    echoes::for_each_seed(7..8, |echoes| {
        let sandbox = echoes.project(false, &[]);
        for role in ["cases", "snapshots"] {
            let mut command = program(&sandbox, role);
            command.env("INSTA_UPDATE", "new").env_remove("INSTA_FORCE_PASS");
            let ended = command.env_remove("INSTA_SNAPSHOT_REFERENCES_FILE").arg("own/").output();
            let ended = ended.unwrap();
            let printed = String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap();
            assert!(!ended.status.success(), "{printed}");
            assert!(role == "snapshots" || printed.contains("REDACTED"), "{printed}");
            echoes.assert_no_leak(&sandbox, &[&printed]);
        }
        assert!(sandbox.read("snapshots/modern.tools.snap.new").contains("REDACTED"));
    });
}

#[cfg(unix)]
fn a_signal_still_ends_the_program_after_a_test() {
    use std::io::{BufRead, BufReader};

    let sandbox = project("", "");
    let mut command = program(&sandbox, "snapshots");
    command.env("INSTA_UPDATE", "always").env_remove("INSTA_SNAPSHOT_REFERENCES_FILE");
    let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "waiting"));
    assert!(Command::new("kill").arg(child.id().to_string()).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
