//! What a default run tells the author of a server that adds nothing to its SDK.
//!
//! Reports name the SDKs that share a finding, from `src/report/digest/sdks.tsv`. These tests fail if
//! that file differs from what they see, and rewrite it if `MCP_LAB_UPDATE` is set.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Mutex;

use regex::Regex;
use serde_json::Value;

use super::judge;
use crate::support::{Sandbox, rows};

const MAX_WARNINGS_IN_FULL: usize = 3;
const MIN_PERCENT_REACHED: usize = 80;
const UPDATE: &str =
    "MCP_LAB_UPDATE=1 MCP_LAB=DIR cargo test --test it -- --ignored interop::stdio_ interop::http_";

/// A launcher, its SDK, the file of the lab that pins the SDK, and what stands before the version there.
const BARE: [[&str; 4]; 7] = [
    ["ts2", "TypeScript SDK", "ts2/package.json", "\"@modelcontextprotocol/server\": \""],
    ["ts2-modern", "TypeScript SDK", "ts2/package.json", "\"@modelcontextprotocol/server\": \""],
    ["ts1", "TypeScript SDK", "ts1/package.json", "\"@modelcontextprotocol/sdk\": \""],
    ["py2", "Python SDK", "py/py2.txt", "\nmcp=="],
    ["py1", "Python SDK", "py/py1.txt", "\nmcp=="],
    ["fastmcp", "FastMCP", "py/fastmcp.txt", "\nfastmcp=="],
    ["rmcp", "Rust SDK", "rmcp/Cargo.lock", "name = \"rmcp\"\nversion = \""],
];

/// Checks `report`, which a default run has just left in `sandbox`, if `server` is a bare one.
pub fn check(sandbox: &Sandbox, options: &[&str], server: &str, report: &Value) {
    let Some([_, sdk, pins, before]) = BARE.iter().find(|[launcher, ..]| *launcher == server)
    else {
        return;
    };
    let pins = fs::read_to_string(checkout().join("tests/lab").join(pins)).unwrap();
    let mut after = pins.split_once(before).unwrap().1.split(['"', '\n']);
    assert_listed(server, &format!("{sdk} {}", after.next().unwrap()), report);

    let shown = sandbox.run(["report", "report.json"]).stdout;
    let in_full = shown.lines().filter(|line| line.starts_with("WARN ")).count();
    assert!(in_full <= MAX_WARNINGS_IN_FULL, "{shown}");
    assert_hints_hold(options, server, report, &shown);
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn assert_listed(server: &str, sdk: &str, report: &Value) {
    static WRITING: Mutex<()> = Mutex::new(());

    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let transport = text(&report["server"]["transport"]);
    let findings = rows(report).filter(|row| row["verdict"] == "fail" || row["verdict"] == "warn");
    let varying = Regex::new(r"\b(id|within) [0-9.]+( ?m?s\b)?").unwrap();
    let line = |row: &Value| {
        let finding = [&row["revision"], &row["id"], &row["reason"]].map(text).join("\t");
        format!("{server}\t{sdk}\t{transport}\t{}\n", varying.replace_all(&finding, "$1 *"))
    };
    let seen: BTreeSet<_> = findings.map(line).collect();

    let turn = WRITING.lock().unwrap();
    let path = checkout().join("src/report/digest/sdks.tsv");
    let file = fs::read_to_string(&path).unwrap();
    let is_own = |line: &String| line.split('\t').step_by(2).take(2).eq([server, &transport]);
    let (listed, others): (BTreeSet<_>, _) =
        file.split_inclusive('\n').map(str::to_owned).partition(is_own);
    if std::env::var_os("MCP_LAB_UPDATE").is_some() {
        return fs::write(path, others.union(&seen).cloned().collect::<String>()).unwrap();
    }
    drop(turn);
    let (new, gone) = (&seen - &listed, &listed - &seen);
    assert!(seen == listed, "new: {new:#?}\ngone: {gone:#?}\nIf that is right, run: {UPDATE}");
}

/// Adds the options that the report suggests, and counts how much of what it promised is then judged.
fn assert_hints_hold(options: &[&str], server: &str, report: &Value, shown: &str) {
    let suggestion = Regex::new(r"--allow-(tool|prompt)\s+(\w+)").unwrap();
    // Where a hint leaves the choice to the user, every tool of a bare server is safe to run.
    let added: Vec<_> = suggestion
        .captures_iter(shown)
        .map(|found| format!("--allow-{}={}", &found[1], found[2].replace("NAME", "*")))
        .collect();
    let promised = rows(report).filter(|row| row["untested_because"] == "needs-setup");
    let promised: BTreeSet<_> = promised.map(|row| row["id"].as_str().unwrap()).collect();
    // The other cases would only cost starts of the server.
    let only = promised.iter().flat_map(|id| ["--only", id]);
    let options = options.iter().copied().chain(added.iter().map(String::as_str)).chain(only);
    let after = judge(&Sandbox::new(), &options.collect::<Vec<_>>(), server);

    let is_judged = |row: &&Value| row["verdict"] != "untested" && row["verdict"] != "skip";
    let judged = rows(&after).filter(is_judged).map(|row| row["id"].as_str().unwrap()).collect();
    let missed = &promised - &judged;
    let reached = promised.len() - missed.len();
    println!("{server} {added:?}: {reached} of {} reached", promised.len());
    assert!(
        reached > 0 && reached * 100 >= promised.len() * MIN_PERCENT_REACHED,
        "{added:?} did not reach {missed:#?}, as promised in:\n{shown}"
    );
}
