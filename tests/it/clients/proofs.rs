//! Every checked requirement on clients fails under a fault of the built-in client, and passes without it.

use std::collections::BTreeSet;
use std::sync::Mutex;

use regex::Regex;
use serde_json::Value;

use super::built_in;
use crate::support::{Sandbox, rows, with_verdict};

/// It takes a client that loads icons to pass these, and the mock's are all at addresses that it must not load.
const OF_ICONS: [&str; 2] = ["client.icons.no-credentials", "client.icons.same-origin"];
const NEVER_PASSES: &str = "client.icons.safe-schemes";

fn checked() -> BTreeSet<String> {
    let listed = Sandbox::new().run(["explain", "--party=client", "--json"]).stdout;
    let listed: Value = serde_json::from_str(&listed).unwrap();
    let checked = rows(&listed).filter(|row| row["check"] == "cases" || row["check"] == "watcher");
    checked.map(|row| row["id"].as_str().unwrap().to_owned()).collect()
}

fn faults() -> Vec<Value> {
    let listed = Sandbox::new().run(["reference", "--client=x", "--list-faults"]);
    listed.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn breaks(fault: &Value) -> impl Iterator<Item = &str> {
    fault["breaks"].as_array().unwrap().iter().map(|id| id.as_str().unwrap())
}

fn run(options: &[&str], target: &str, client: &[&str]) -> Value {
    Sandbox::new().report([&["client"], options, &built_in(target, client)].concat()).1
}

#[test]
fn the_correct_client_breaks_nothing_and_passes_every_checked_requirement() {
    let mut unpassed = checked();
    let mut pass = |report: &Value| {
        let passed = with_verdict(report, "pass");
        unpassed.retain(|id| !passed.contains(&&**id))
    };
    for target in ["{server}", "{url}"] {
        let report = run(&["--client-timeout=6s"], target, &["--timeout=2s"]);
        let findings: Vec<_> = rows(&report)
            .filter(|row| row["verdict"] == "fail" || row["verdict"] == "warn")
            .collect();
        assert!(findings.is_empty(), "{findings:#?}");
        pass(&report);
    }
    pass(&run(&OF_ICONS.map(|id| ["--only", id]).concat(), "{url}", &["--fault=loads-own-icons"]));
    pass(&run(&["--only=client.meta.trace-context"], "{server}", &["--fault=sends-traceparent"]));
    let of_batches = ["--only=client.legacy.initialize-not-batched"];
    pass(&run(&of_batches, "{url}", &["--fault=signs-in-as-of-2025-03-26"]));
    pass(&run(&["--only=era/modern-only-refused"], "{server}", &["--fault=modern-only"]));
    pass(&run(&["--only=legacy/roots-twice"], "{server}", &["--fault=legacy-roots"]));
    for target in ["{server}", "{url}"] {
        let report = run(&["--only=legacy-tasks/received"], target, &["--fault=runs-tasks"]);
        let findings = ["fail", "warn"].map(|verdict| with_verdict(&report, verdict)).concat();
        assert!(findings.is_empty(), "{report:#}");
        pass(&report);
    }
    let of_url_ids = ["--only=oauth/control", "--only=oauth/fallbacks", "--revision=2026-07-28"];
    pass(&run(&of_url_ids, "{url}", &["--fault=has-metadata-document"]));
    pass(&run(&["--only=oauth/short-tokens", "--revision=2025-11-25"], "{url}", &[]));
    pass(&run(&["--only=oauth/private-list"], "{url}", &["--fault=lists-again"]));
    let of_oldest = ["--only=oauth/no-metadata", "--revision=2025-11-25"];
    pass(&run(&of_oldest, "{url}", &["--fault=signs-in-as-of-2025-03-26"]));
    assert_eq!(unpassed, [NEVER_PASSES.to_owned()].into());
}

#[test]
fn a_client_that_holds_a_definition_which_the_mock_has_changed_is_only_warned() {
    let report = run(&["--only=headers/mark-added"], "{url}", &["--fault=keeps-old-definition"]);
    assert_eq!(with_verdict(&report, "warn"), ["client.http.relists-on-mismatch"]);
    assert!(with_verdict(&report, "fail").is_empty(), "{report:#}");
}

#[test]
fn every_checked_requirement_has_a_fault() {
    let (mut lacking, faults) = (checked(), faults());
    lacking.retain(|id| faults.iter().flat_map(breaks).all(|broken| broken != id));
    assert!(lacking.is_empty(), "{lacking:#?}");
}

/// `FAULTS=regex` picks faults by their name or by what they break.
#[test]
fn every_fault_of_the_client_is_found() {
    let wanted = Regex::new(&std::env::var("FAULTS").unwrap_or_default()).unwrap();
    let is_wanted =
        |fault: &Value| breaks(fault).chain(fault["name"].as_str()).any(|it| wanted.is_match(it));
    let faults =
        faults().into_iter().filter(|fault| is_wanted(fault) && breaks(fault).next().is_some());
    let (queue, missed) = (Mutex::new(faults), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                while let Some(fault) = { queue.lock().unwrap().next() } {
                    let own = missed_of(&fault);
                    missed.lock().unwrap().extend(own);
                }
            });
        }
    });
    let missed = missed.into_inner().unwrap();
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}

fn missed_of(fault: &Value) -> Vec<String> {
    let mut options = vec!["--timeout=2s", "--client-timeout=2s"];
    options.extend(breaks(fault).flat_map(|id| ["--only", id]));
    match fault["era"].as_str() {
        Some("modern") => options.push("--revision=2026-07-28"),
        Some("legacy") => options.push("--revision=2025-11-25"),
        _ => {}
    }
    let name = fault["name"].as_str().unwrap();
    let timeout = if fault["times_out"] == true { "--timeout=1s" } else { "--timeout=30s" };
    let target = if fault["transport"] == "http" { "{url}" } else { "{server}" };
    let report = run(&options, target, &["--fault", name, timeout]);
    let found = [with_verdict(&report, "fail"), with_verdict(&report, "warn")].concat();
    let said = |id: &str| {
        rows(&report)
            .find(|row| row["id"] == id)
            .map(|row| format!("{} {}", row["verdict"], row["reason"]))
    };
    breaks(fault)
        .filter(|id| !found.contains(id))
        .map(|id| format!("{name} did not break {id}: {:?}", said(id)))
        .collect()
}
