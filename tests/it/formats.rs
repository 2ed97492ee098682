//! Files that users keep must go on working. Never edit a sample under `formats/`: if a test here
//! fails, mend the code. What a format gains later gets a new sample.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{BINARY, Sandbox, reference, rows, verdicts, with_verdict};

/// A folder with these samples of format 1 in it.
fn with_samples(names: &[&str]) -> Sandbox {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/formats/1");
    let sandbox = Sandbox::new();
    for name in names {
        sandbox.write(name, fs::read(samples.join(name)).unwrap());
    }
    sandbox
}

/// Asserts that `new` differs from `old` only by further members.
fn assert_keeps(old: &Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old.iter().for_each(|(name, member)| {
            assert_keeps(member, new.get(name).unwrap_or_else(|| panic!("`{name}` is gone")));
        }),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_keeps(old, new));
        }
        _ => assert_eq!(old, new),
    }
}

#[test]
fn a_configuration_and_cases_with_every_key() {
    let sandbox =
        with_samples(&["mcp-conform.toml", "cases.yaml", "baseline.toml"]).env("SERVER", BINARY);
    for (target, on_http) in [(None, "pass"), (Some("--reference"), "skip")] {
        let (output, report) = sandbox.report(["run", "--only=sample/*"].into_iter().chain(target));
        output.exits(1);
        let cases = report["cases"].as_array().unwrap();
        assert_eq!(cases.len(), 5);
        for case in cases {
            let expected = match case["id"].as_str().unwrap() {
                "sample/patterns" => "warn",
                "sample/http" => on_http,
                _ => "pass",
            };
            assert_eq!(case["verdict"], expected, "{case}");
        }
        assert_eq!(verdicts(&report, "sample.holds"), ["pass", "pass"]);
        assert_eq!(with_verdict(&report, "warn"), ["sample.warns"]);
    }
}

#[test]
fn a_fuzz_finding_and_a_baseline_that_excuses_it() {
    let sandbox = with_samples(&["finding.yaml", "baseline.toml"]);
    let replay = ["run", "--suite=finding.yaml", "--reference"];
    sandbox.run(replay).exits(0);
    let faulty = [&replay[..], &["--fault=version-checked-once"]].concat();
    sandbox.run(&faulty).exits(1).says("FAIL version.unsupported-error");
    let (output, report) = sandbox.report([&faulty[..], &["--baseline=baseline.toml"]].concat());
    output.exits(0);
    assert!(rows(&report).any(|row| row["known"] == "The SDK checks the version only once."));
}

#[test]
fn a_report_of_each_job() {
    let sandbox = with_samples(&["reports.json"]);
    let (output, written) = sandbox.report(["report", "reports.json"]);
    output.exits(0);
    assert_keeps(&sandbox.json("reports.json"), &written);
}

#[test]
fn snapshots_under_names_that_hold_hashes() {
    let samples = [
        "snapshots/modern.as-on-call-28c3b0ed.call.add-211cb8db.snap",
        "snapshots/modern.as-on-call-28c3b0ed.error.unknown-method.snap",
    ];
    let sandbox = with_samples(&samples);
    let config =
        "principals.'On Call' = {}\ncalls = [{ tool = 'add', arguments = { b = 2.5, a = 1 } }]";
    sandbox.write("mcp-conform.toml", config);
    let (_, report) =
        sandbox.report([vec!["snapshot"], reference("modern", "stdio", &[])].concat());
    // What has no sample is new, and so a change.
    let changes = report["changes"].as_array().unwrap();
    let files = report["files"].as_array().unwrap().iter();
    let same = files.filter(|file| changes.iter().all(|change| change["file"] != **file));
    let same: Vec<_> = same.map(|file| format!("snapshots/{}", file.as_str().unwrap())).collect();
    assert_eq!(same, samples);
}

#[test]
fn a_trace_with_every_kind_of_event() {
    let (output, report) =
        with_samples(&["trace.jsonl"]).report(["judge", "trace.jsonl", "--party=server"]);
    output.exits(1);
    let failed =
        ["jsonrpc.result-id", "jsonrpc.utf8", "stdio.one-line-messages", "stdio.stdout-clean"];
    assert_eq!(with_verdict(&report, "fail"), failed);
    assert_eq!(with_verdict(&report, "warn"), ["hazard.no-exit-on-eof"]);
}
