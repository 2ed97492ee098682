//! `record` passes everything on unchanged, and leaves a trace that `judge` reads.

#![cfg(unix)]

mod credentials;
mod http;
mod stdio;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Output, Stdio};
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::Sandbox;

const TRACE: &str = "trace.jsonl";

/// Ends its process when dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

impl Running {
    fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.0.id());
        assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// Lets it write the rest of its trace.
    pub fn stop(mut self) {
        self.signal("TERM");
        assert!(self.0.wait().unwrap().success());
    }
}

/// Starts the binary, and returns the URL at the end of the first line of its standard error.
pub fn serve(sandbox: &Sandbox, args: &[&str]) -> (Running, String) {
    let mut child = sandbox.command(args).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    let line = lines.next().unwrap().unwrap();
    (Running(child), line.split(' ').next_back().unwrap().to_owned())
}

pub fn proxy(sandbox: &Sandbox, url: &str) -> (Running, String) {
    serve(sandbox, &["record", "--out", TRACE, "--listen=0", "--url", url])
}

fn start(sandbox: &Sandbox, out: &str, server: &[&str]) -> Child {
    let mut command = sandbox.command([&["record", "--out", out, "--"], server].concat());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Sends `input` to a stdio server through `record`, and waits for the end.
fn through(sandbox: &Sandbox, server: &[&str], input: &[u8]) -> Output {
    finish(start(sandbox, TRACE, server), input)
}

fn finish(mut child: Child, input: &[u8]) -> Output {
    let mut stdin = child.stdin.take().unwrap();
    thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

/// Those after the header.
pub fn entries(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.read(TRACE).lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// As in "client message".
fn events(sandbox: &Sandbox) -> Vec<String> {
    let name = |it: &Value| format!("{} {}", it["from"], it["event"]).replace('"', "");
    entries(sandbox).iter().map(name).collect()
}

/// The bytes of each message that `from` sent. Its JSON must be compact.
fn messages(sandbox: &Sandbox, from: &str) -> Vec<Vec<u8>> {
    let bytes = |entry: &Value| match (entry.get("json"), entry["base64"].as_str()) {
        (Some(json), _) => json.to_string().into(),
        (_, Some(base64)) => BASE64_STANDARD.decode(base64).unwrap(),
        _ => entry["text"].as_str().unwrap_or_default().into(),
    };
    let is_wanted = |entry: &&Value| entry["from"] == from && entry["event"] == "message";
    entries(sandbox).iter().filter(is_wanted).map(bytes).collect()
}

fn request(id: usize, method: &str) -> String {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": {"_meta": meta}}).to_string()
}

/// Messages, line endings, text, bytes that are no UTF-8, and runs longer than any buffer.
fn pieces() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let piece = prop_oneof![
        4 => (0..9_usize).prop_map(|id| request(id, "tools/list").into_bytes()),
        4 => "\n|\r\n|\n\n".prop_map(String::into_bytes),
        2 => "data: \\PC{0,20}".prop_map(String::into_bytes),
        3 => prop::collection::vec(any::<u8>(), 1..200),
        1 => (any::<u8>(), 60_000..140_000_usize).prop_map(|(byte, size)| vec![byte | 0x40; size]),
    ];
    prop::collection::vec(piece, 0..12)
}

fn few_cases() -> ProptestConfig {
    ProptestConfig { cases: 24, failure_persistence: None, ..ProptestConfig::default() }
}
