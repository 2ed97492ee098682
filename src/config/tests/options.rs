use super::*;

fn command(words: &[&str]) -> Options {
    Options { command: strings(words), ..Options::default() }
}

fn url(url: &str) -> Options {
    Options { url: Some(url.into()), ..Options::default() }
}

#[test]
fn one_string_is_split_as_a_shell_would() {
    let settings = resolve(command(&["DEBUG=1 node 'my server.mjs'"])).unwrap();
    assert_eq!(launch(&settings).command, ["node", "my server.mjs"]);
    assert_eq!(launch(&settings).env["DEBUG"], "1");
    let settings = resolve(command(&["npx -y", "my notes"])).unwrap();
    assert_eq!(launch(&settings).command, ["npx", "-y", "my notes"]);
    let settings = resolve(command(&["TITLE=my notes", "node"])).unwrap();
    assert_eq!(launch(&settings).env["TITLE"], "my notes");
}

#[test]
fn a_program_with_a_space_in_its_path_is_not_split() {
    let folder = TempDir::new().unwrap();
    let program = save(&folder, "my server", "").display().to_string();
    assert_eq!(launch(&resolve(command(&[&program])).unwrap()).command, [program]);
}

#[test]
fn rerun_repeats_the_options_without_their_secrets() {
    let settings = resolve(Options {
        url: Some(format!("http://127.0.0.1:{{port}}/mcp?key={SECRET}")),
        headers: strings(&["Authorization: Bearer abc"]),
        allow_tools: strings(&["read_*"]),
        revisions: vec![Revision::LEGACY],
        only: strings(&["version/*"]),
        ..command(&["node", "server.mjs", "--password", "it's mine"])
    })
    .unwrap();
    assert_eq!(
        settings.rerun,
        "--revision 2025-11-25 --allow-tool 'read_*' \
         --url 'http://127.0.0.1:{port}/mcp?key=REDACTED' \
         --header 'Authorization: Bearer REDACTED' -- node server.mjs --password 'REDACTED'"
    );
    assert_eq!(settings.describe_target(), "http://127.0.0.1:{port}/mcp?key=REDACTED");
}

#[test]
fn an_inherited_variable_is_secret_if_it_is_named_so() {
    let secrets = resolve(command(&["server"])).unwrap().secrets;
    assert_eq!(secrets.mask(&format!("inherited-77 {SECRET}")), format!("REDACTED {SECRET}"));
}

#[test]
fn each_mistake_is_named() {
    let with_header = |line: String| Options { headers: vec![line], ..url("http://localhost/") };
    for (options, expected) in [
        (Options::default(), "no server to test"),
        (command(&[""]), "is empty"),
        (command(&["cd app && node server.mjs"]), "`&&` needs a shell"),
        (command(&["node 'server.mjs"]), "missing closing quote"),
        (command(&["http://localhost/mcp"]), "--url"),
        (url("localhost:3000/mcp"), "must start with http://"),
        (url("http://localhost:{port}/mcp"), "no command starts the server"),
        (url(&format!("http://ann:{SECRET}@localhost:99999/")), "invalid port"),
        (with_header(format!("Bearer {SECRET}")), "with a colon"),
        (with_header(format!("Bearer {SECRET}: x")), "name is not valid"),
        (with_header(format!("X-Key: {SECRET}\nx")), "line break"),
        (
            Options { headers: strings(&["A: b"]), ..command(&["server"]) },
            "needs a server with a URL",
        ),
        (Options { env: strings(&[SECRET]), ..command(&["server"]) }, "NAME=value"),
        (Options { env: strings(&["A=b"]), ..url("http://localhost/") }, "need a command"),
        (Options { cwd: Some("absent".into()), ..command(&["server"]) }, "absent is no folder"),
    ] {
        assert_refused(resolve(options), expected);
    }
}

#[test]
fn a_wait_is_above_zero_and_in_seconds_by_default() {
    assert_eq!(parse_duration("1.5"), Ok(Duration::from_millis(1500)));
    assert_eq!(parse_duration("1m 30s"), Ok(Duration::from_secs(90)));
    for refused in ["0", "-1", "soon", "9999999999999years"] {
        assert!(parse_duration(refused).is_err(), "{refused}");
    }
}
