//! Options, configuration files and their mistakes.

use crate::support::{BINARY, Sandbox};

#[test]
fn completes_for_a_shell() {
    Sandbox::new().run(["completions", "bash"]).exits(0).says("complete -F");
}

#[test]
fn help_is_no_mistake_and_an_unknown_command_is() {
    Sandbox::new().run(["--help"]).exits(0).says("Exit status");
    Sandbox::new().run(["completion"]).exits(2).says("completions");
}

#[test]
fn an_option_after_the_command_is_pointed_out() {
    let output = Sandbox::new().run(["run", "--", BINARY, "reference", "--report=a.json"]);
    output.exits(3).says("--report went to the server");
}

#[test]
fn an_option_in_a_command_from_a_file_is_the_servers_own() {
    let sandbox = Sandbox::new();
    let host = r#"{"servers": {"mine": {"command": "./absent", "args": ["--only=reads"]}}}"#;
    sandbox.write("mcp.json", host);
    sandbox.write("mcp-conform.toml", "server.command = './absent --only=reads'");
    sandbox.run(["run"]).exits(3).never_says("went to the server");
    sandbox.run(["run", "--from=mcp.json"]).exits(3).never_says("went to the server");
}

#[test]
fn a_mistake_comes_with_the_right_form() {
    let sandbox = Sandbox::new();
    sandbox.write("late.toml", "[server]\ncommand = 'x'\ntimeout = '5s'").write("mcp.json", "{}");
    for (args, form) in [
        ("run node server.mjs", "-- node server.mjs"),
        ("run --reference --only version", "'version*'"),
        ("run --config late.toml", "before any [table]"),
        ("run --config mcp.json", "--from"),
    ] {
        sandbox.run(args.split(' ')).exits(2).says(form);
    }
}

#[test]
fn a_strict_probe_fails_on_a_client_that_cannot_connect() {
    let sandbox = Sandbox::new();
    sandbox.write("mcp-conform.toml", "strict = true");
    let server = ["--", BINARY, "reference", "--era=modern"];
    sandbox.run([&["probe"], &server[..]].concat()).exits(0);
    sandbox.run([&["probe", "--strict"], &server[..]].concat()).exits(1);
}
