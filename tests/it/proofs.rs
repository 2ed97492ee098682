//! Every check is shown to fail by a fault, and the clean reference server passes them all.
//!
//! `FAULTS=REGEX` narrows the proof to the faults whose name or requirement matches.

use std::sync::Mutex;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{BINARY, Output, Sandbox, rows};

/// Shorter than the default, so that faults which rest on silence cost little.
const TIMEOUT: &str = "--timeout=2s";
const THREADS: usize = 4;

const PRINCIPALS: &str = r#"
[tokens]
weak = "weak-token"
wrong_audience = "wrong-audience-token"

[principals.admin]
env = { API_TOKEN = "admin-token" }
headers = { Authorization = "Bearer admin-token" }

[principals.analyst]
env = { API_TOKEN = "analyst-token" }
headers = { Authorization = "Bearer analyst-token" }
hidden = { tools = ["incident.close"], resources = ["desk://audit-log"], prompts = ["incident.postmortem"] }
"#;

/// A way to run the reference server, as `--list-faults` describes one.
#[derive(Clone, Default, Deserialize)]
struct Setup {
    name: String,
    breaks: Vec<String>,
    era: String,
    transport: String,
    auth: bool,
    needs: Vec<String>,
    verdict: Option<String>,
    revision: Option<String>,
}

impl Setup {
    fn run(&self, options: &[&str]) -> (Output, Value) {
        let needs = |need| self.needs.iter().any(|own| own == need);
        let sandbox = Sandbox::new();
        if needs("principals") || self.auth {
            sandbox.write("mcp-conform.toml", PRINCIPALS);
        }
        let mut args = [&["run"], options].concat();
        let mut server = vec!["--", BINARY, "reference", "--era", &self.era];
        if needs("fixtures") {
            args.extend(["--allow-tool=*", "--allow-prompt=*"]);
        }
        if self.transport == "http" {
            args.push("--url=http://127.0.0.1:{port}/mcp");
            server.push("--http={port}");
        }
        args.extend(self.revision.iter().flat_map(|revision| ["--revision", revision]));
        server.extend(self.auth.then_some("--auth"));
        server.extend(
            Some(&self.name)
                .filter(|name| !name.is_empty())
                .iter()
                .flat_map(|name| ["--fault", name]),
        );
        sandbox.report([args, server].concat())
    }

    /// What is wrong, unless a run finds each requirement that the fault names broken.
    fn disprove(&self, catalog: &Value) -> Option<String> {
        self.breaks.iter().find_map(|id| {
            let requirement = rows(catalog).find(|row| row["id"] == *id);
            let Some(requirement) = requirement else {
                return Some(format!("{}: there is no {id}", self.name));
            };
            // The cases that name it are quicker than all that a watcher would ask for.
            let cases = requirement["cases"].as_array().unwrap().iter().filter_map(Value::as_str);
            let cases: Vec<_> = cases.flat_map(|case| ["--only", case]).collect();
            let shows = |selection: &[&str]| {
                let (output, report) = self.run(&[selection, &[TIMEOUT, "-v"]].concat());
                let shown =
                    rows(&report).any(|row| row["id"] == *id && self.is_expected(row, requirement));
                shown.then_some(()).ok_or(output)
            };
            let quick = if cases.is_empty() { vec!["--only", "jsonrpc/ids"] } else { cases };
            let output = shows(&quick).or_else(|_| shows(&["--only", id])).err()?;
            Some(format!("{} does not break {id}:\n{}{}", self.name, output.stdout, output.stderr))
        })
    }

    fn is_expected(&self, row: &Value, requirement: &Value) -> bool {
        if requirement["check"] == "advisory" {
            return row["notes"].as_array().is_some_and(|notes| !notes.is_empty());
        }
        let by_level = if requirement["level"] == "must" { "fail" } else { "warn" };
        row["verdict"] == self.verdict.as_deref().filter(|_| by_level == "fail").unwrap_or(by_level)
    }
}

fn catalog() -> Value {
    serde_json::from_str(&Sandbox::new().run(["explain", "--json"]).exits(0).stdout).unwrap()
}

fn faults() -> Vec<Setup> {
    let listed = Sandbox::new().run(["reference", "--list-faults"]);
    listed.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The complaints that `check` has about any of `setups`.
fn complaints(setups: Vec<Setup>, check: impl Fn(&Setup) -> Option<String> + Sync) -> String {
    assert!(!setups.is_empty());
    let (queue, found) = (Mutex::new(setups.into_iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                while let Some(setup) = next() {
                    let complaint = check(&setup);
                    found.lock().unwrap().extend(complaint);
                }
            });
        }
    });
    found.into_inner().unwrap().join("\n")
}

#[test]
fn every_fault_breaks_what_it_names() {
    let filter = regex::Regex::new(&std::env::var("FAULTS").unwrap_or_default()).unwrap();
    let mut faults = faults();
    faults
        .retain(|fault| fault.breaks.iter().chain([&fault.name]).any(|text| filter.is_match(text)));
    // Only the fuzzer reaches these, and its own tests show that it does.
    faults.retain(|fault| !fault.needs.contains(&"fuzz".to_owned()));
    let catalog = catalog();
    let complaints = complaints(faults, |fault| fault.disprove(&catalog));
    assert!(complaints.is_empty(), "{complaints}");
}

#[test]
fn every_checked_requirement_has_a_fault() {
    let (catalog, faults) = (catalog(), faults());
    let checked = rows(&catalog).filter(|row| row["check"] != "unchecked");
    let unproven: Vec<_> = checked
        .filter_map(|row| row["id"].as_str())
        .filter(|id| !faults.iter().any(|fault| fault.breaks.iter().any(|broken| broken == id)))
        .collect();
    assert!(unproven.is_empty(), "no fault breaks {unproven:#?}");
}

#[test]
fn the_clean_reference_has_no_failure_and_no_warning() {
    let mut setups = Vec::new();
    for transport in ["stdio", "http"] {
        let setup = |era: &str, needs: &[&str], revision: Option<&str>| Setup {
            era: era.to_owned(),
            transport: transport.to_owned(),
            needs: needs.iter().map(ToString::to_string).collect(),
            revision: revision.map(str::to_owned),
            auth: transport == "http" && needs.contains(&"principals"),
            ..Setup::default()
        };
        setups.extend(["modern", "legacy"].map(|era| setup(era, &[], None)));
        setups.push(setup("dual", &["fixtures", "principals"], None));
        setups.extend(
            ["2025-06-18", "2025-03-26", "2024-11-05"]
                .map(|old| setup("legacy", &["fixtures"], Some(old))),
        );
    }
    let complaints = complaints(setups, |setup| {
        let (output, report) = setup.run(&["--strict"]);
        let clean = output.status == Some(0) && report["server"]["era"] == setup.era;
        (!clean).then(|| {
            format!("{} on {}:\n{}{}", setup.era, setup.transport, output.stdout, output.stderr)
        })
    });
    assert!(complaints.is_empty(), "{complaints}");
}
