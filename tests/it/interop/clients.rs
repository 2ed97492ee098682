//! The lab's clients work through `record`, and `judge` fails only what `tests/lab/CLIENTS.md` says.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::launcher;
use crate::record::{Running, entries, proxy};
use crate::support::{BINARY, Sandbox, rows};

/// The lab's own servers. The tour calls every tool, so no published server is among them.
const SERVERS: [&str; 7] = ["ts2", "ts2-modern", "py2", "fastmcp", "rmcp", "ts1", "py1"];

/// Tours `usual` or, with `MCP_LAB_PAIRS=all`, every server that shares an era with the client.
fn check(client: &str, is_legacy: bool, transport: &str, usual: &str) {
    let wants_all = std::env::var("MCP_LAB_PAIRS").is_ok_and(|pairs| pairs == "all");
    let servers = SERVERS.into_iter().filter(|server| !(is_legacy && *server == "ts2-modern"));
    let servers = servers.filter(|server| wants_all || *server == usual);
    let flaws: Vec<_> = servers
        .filter_map(|server| Some(format!("{server}: {}", tour(client, server, transport).err()?)))
        .collect();
    assert!(flaws.is_empty(), "{}", flaws.join("\n"));
}

fn tour(client: &str, server: &str, transport: &str) -> Result<(), String> {
    let sandbox = Sandbox::new();
    let mut client = Command::new(launcher(&format!("client-{client}")));
    client.current_dir(sandbox.path(""));
    let output = if transport == "http" {
        let (_server, url) = listen(server);
        let (record, url) = proxy(&sandbox, &url);
        let output = client.arg(url).output().unwrap();
        record.stop();
        output
    } else {
        let trace = sandbox.path("trace.jsonl").display().to_string();
        let words = [BINARY, "record", "--out", &trace, "--", &launcher(server)];
        sandbox.write("server", format!("#!/bin/sh\nexec {}\n", shell_words::join(words)));
        fs::set_permissions(sandbox.path("server"), fs::Permissions::from_mode(0o755)).unwrap();
        client.arg(sandbox.path("server")).output().unwrap()
    };
    let printed = String::from_utf8_lossy(&output.stdout);
    let calls = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let served =
        calls.filter(|call| call["result"].is_object() && call["result"]["isError"] != true);
    let is_call = |entry: &&Value| entry["json"]["method"] == "tools/call";
    let counts = [served.count(), entries(&sandbox).iter().filter(is_call).count()];
    if !output.status.success() || counts != [2, 2] {
        return Err(format!("{counts:?} calls were served and saved, not 2: {output:?}"));
    }
    let (_, report) = sandbox.report(["judge", "trace.jsonl"]);
    let failed: Vec<_> = rows(&report).filter(|row| row["verdict"] == "fail").collect();
    let passed = rows(&report).filter(|row| row["verdict"] == "pass").count();
    match failed.is_empty() && passed >= 10 {
        true => Ok(()),
        false => Err(format!("{passed} requirements pass, and these fail: {failed:#?}")),
    }
}

fn listen(server: &str) -> (Running, String) {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = Command::new(launcher(server));
    command.args(["--http", &address.port().to_string()]);
    let mut running = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    while TcpStream::connect(address).is_err() {
        assert!(running.0.try_wait().unwrap().is_none(), "{server} ended before it listened");
        std::thread::sleep(Duration::from_millis(20));
    }
    (running, format!("http://{address}/mcp"))
}

macro_rules! tours {
    ($($test:ident: $client:literal, $era:literal, $transport:literal, $usual:literal;)*) => {$(
        #[test]
        #[ignore = "needs the lab"]
        fn $test() {
            check($client, $era == "legacy", $transport, $usual);
        }
    )*};
}

tours! {
    ts2_on_stdio: "ts2", "dual", "stdio", "ts1";
    ts2_on_http: "ts2", "dual", "http", "py2";
    py2_on_stdio: "py2", "dual", "stdio", "ts2-modern";
    py2_on_http: "py2", "dual", "http", "py1";
    fastmcp_on_stdio: "fastmcp", "dual", "stdio", "rmcp";
    fastmcp_on_http: "fastmcp", "dual", "http", "ts2";
    ts1_on_stdio: "ts1", "legacy", "stdio", "fastmcp";
    ts1_on_http: "ts1", "legacy", "http", "rmcp";
    py1_on_stdio: "py1", "legacy", "stdio", "ts2";
    py1_on_http: "py1", "legacy", "http", "ts1";
}
