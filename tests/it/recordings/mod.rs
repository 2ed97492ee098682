//! `judge` on saved traffic.

mod conversation;
mod har;
mod inputs;
mod rules;
mod script;
mod traffic;

use serde_json::Value;

use crate::support::{Output, Sandbox, rows};

fn judge(content: impl AsRef<[u8]>) -> (Output, Value) {
    Sandbox::new().write("input", content).report(["judge", "input"])
}

/// Each requirement that `party` broke, and where.
fn findings(report: &Value, party: &str) -> Vec<String> {
    let is_finding = |row: &&Value| row["verdict"] == "fail" || row["verdict"] == "warn";
    let line = |row: &Value| {
        format!("{} {}", row["id"].as_str().unwrap(), row["context"].as_str().unwrap())
    };
    rows(report).filter(|row| row["party"] == party).filter(is_finding).map(line).collect()
}
