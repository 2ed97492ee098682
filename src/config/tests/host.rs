use super::*;

fn from(
    folder: &TempDir,
    name: &str,
    text: &str,
    server: Option<&str>,
) -> Result<Settings, String> {
    let from = Some(save(folder, name, text));
    resolve(Options { from, server: server.map(String::from), ..Options::default() })
}

#[test]
fn reads_a_desktop_file_under_any_root_key() {
    let servers = r#"{
        // The only one that is enabled.
        "notes": {"command": "npx -y", "args": ["notes", 7,], "env": {"N": 1, "GONE": null}, "alwaysAllow": []},
        "old": {"command": "${UNSET}", "disabled": true},
    }"#;
    for wrapper in [r#"{"mcpServers": @}"#, r#"{"servers": @}"#, r#"{"mcp": {"servers": @}}"#, "@"]
    {
        let text = format!("\u{feff}{}", wrapper.replace('@', servers).replace('\n', "\r\n"));
        let settings = from(&TempDir::new().unwrap(), "desktop.json", &text, None).unwrap();
        assert_eq!(launch(&settings).command, ["npx", "-y", "notes", "7"]);
        assert_eq!(launch(&settings).env, Pairs::from([("N".into(), "1".into())]));
    }
}

#[test]
fn expands_an_editors_placeholders_in_its_project() {
    let text = r#"{
        "inputs": [{"id": "region", "default": "north"}],
        "servers": {"app": {
            "command": "node",
            "args": ["${workspaceFolder}${/}app.mjs", "${input:region}", "${input:ci-token}"],
            "env": {"WHO": "${env:ADMIN}"},
            "envFile": ".env"
        }}
    }"#;
    let folder = TempDir::new().unwrap();
    save(&folder, ".env", "# Local\r\nDB_KEY=\"from file\"\r\nWHO=nobody\r\n");
    let settings = from(&folder, ".vscode/mcp.json", text, None).unwrap();
    let (launch, script) = (launch(&settings), folder.path().join("app.mjs").display().to_string());
    assert_eq!(launch.command, ["node", &script, "north", "inherited-77"]);
    assert_eq!(launch.cwd.as_deref(), Some(folder.path()));
    assert_eq!([&launch.env["WHO"], &launch.env["DB_KEY"]], [SECRET, "from file"]);
    assert_eq!(settings.secrets.mask(&format!("{SECRET}, from file")), "REDACTED, REDACTED");
}

#[test]
fn leaves_a_bridge_the_variable_that_its_entry_sets() {
    let text = r#"{"mcpServers": {"remote": {
        "command": "npx", "args": ["mcp-remote", "--header", "Authorization:${AUTH_HEADER}"],
        "env": {"AUTH_HEADER": "Bearer abcdef123456"}
    }}}"#;
    let settings = from(&TempDir::new().unwrap(), "desktop.json", text, None).unwrap();
    assert_eq!(launch(&settings).command[3], "Authorization:${AUTH_HEADER}");
    assert_eq!(settings.secrets.mask("abcdef123456"), "REDACTED");
}

#[test]
fn reads_a_codex_file() {
    let text = r#"
        model = "any"
        [mcp_servers.local]
        command = "uvx"
        env_vars = ["A", { name = "B" }]
        [mcp_servers.remote]
        url = "https://localhost/mcp"
        bearer_token_env_var = "ADMIN"
        http_headers = { X-Region = "north" }
        env_http_headers = { X-User = "ANALYST" }
    "#;
    let folder = TempDir::new().unwrap();
    assert_eq!(
        launch(&from(&folder, "config.toml", text, Some("local")).unwrap()).command,
        ["uvx"]
    );
    let target = from(&folder, "config.toml", text, Some("remote")).unwrap().target;
    let values: Vec<_> = target.headers.values().collect();
    assert_eq!(values, ["north", "an4lyst-pw", &format!("Bearer {SECRET}")]);
    assert_refused(from(&folder, "config.toml", text, None), "--server: local, remote");
    assert_refused(from(&folder, "config.toml", text, Some("x")), "no server called `x`");
}

#[test]
fn each_mistake_is_named_without_its_values() {
    let folder = TempDir::new().unwrap();
    for (entry, expected) in [
        (r#""command": "x", "disabled": true"#, "--server: app (disabled)"),
        (r#""command": "x", "args": ["@", "${input:db.url}"]"#, "variable DB_URL"),
        (r#""command": "x", "args": ["@", "${config:python}"]"#, "only the editor"),
        (r#""command": "x", "args": ["@", "${UNSET}"]"#, "`UNSET` is not set"),
        (r#""command": "x", "env": "KEY=@""#, "invalid type: string, expected a map"),
        (r#""command": "x", "env": {"KEY": @}"#, "mcp.json:1:"),
        (r#""type": "sse", "url": "http://localhost/?key=@""#, "HTTP+SSE"),
        (r#""command": "C:\Users\@.exe""#, "a backslash is written twice"),
        (r#""command": “@”"#, "typographic quotes"),
        (r#""args": ["@"]"#, "neither `command` nor `url`"),
    ] {
        let text = format!(r#"{{"mcpServers": {{"app": {{{}}}}}}}"#, entry.replace('@', SECRET));
        assert_refused(from(&folder, "mcp.json", &text, None), expected);
    }
    assert_refused(from(&folder, "mcp-conform.toml", "[server]\nurl = 'x'", None), "--config");
    for empty in ["", "[]", r#"{"mcpServers": {}}"#] {
        assert_refused(from(&folder, "mcp.json", empty, None), "lists no servers");
    }
}
