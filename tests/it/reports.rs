//! Every job in every format, rendered from saved reports and read back by other people's parsers.

mod hostile;
mod links;
mod priorities;

use std::process::Stdio;

use junit_parser::TestSuites;
use serde_json::{Value, json};

use crate::support::{Output, Sandbox, reference};

const FILES: [&str; 5] = ["out.json", "out.xml", "out.sarif", "out.md", "out.html"];

/// A report of each job, and one of a server that could not be tested, by name.
fn samples() -> serde_json::Map<String, Value> {
    serde_json::from_str(include_str!("reports/samples.json")).unwrap()
}

/// Renders `saved` in every format.
fn render(saved: &Value, options: &[&str]) -> (Sandbox, Output) {
    let sandbox = Sandbox::new();
    sandbox.write("saved.json", saved.to_string()).write("server.mjs", "");
    let reports = FILES.iter().flat_map(|file| ["--report", file]);
    let output =
        sandbox.run(["report", "saved.json"].iter().chain(options).copied().chain(reports));
    output.exits(0);
    (sandbox, output)
}

#[track_caller]
fn assert_rendering(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => "../../snapshots/reports", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

fn junit(sandbox: &Sandbox) -> TestSuites {
    junit_parser::from_reader(sandbox.read("out.xml").as_bytes()).unwrap()
}

fn sarif(sandbox: &Sandbox) -> sarif_rust::SarifLog {
    let log = sarif_rust::from_str(&sandbox.read("out.sarif")).unwrap();
    sarif_rust::SarifValidator::new().validate_sarif_log(&log).unwrap();
    log
}

#[track_caller]
fn assert_matches_schema(report: &Value) {
    let schema = serde_json::from_str(include_str!("../../docs/report.schema.json")).unwrap();
    jsonschema::validate(&schema, report).unwrap();
}

#[test]
fn the_terminal_report_of_each_job() {
    for (name, saved) in samples() {
        assert_rendering(&format!("terminal-{name}"), &render(&saved, &[]).1.stdout);
    }
}

#[test]
fn verbose_shows_every_verdict_and_note() {
    let (_, output) = render(&samples()["run"], &["-v"]);
    output.says("PASS cache.hints").says("ttlMs is 0.").says("skipped in 2025-11-25");
    output.says("SKIP http.origin").says("UNTESTED tools.call-result").says("tool search");
}

#[test]
fn the_markdown_of_a_run() {
    assert_rendering("markdown", &render(&samples()["run"], &[]).0.read("out.md"));
}

#[test]
fn the_json_of_each_job_matches_the_schema_and_renders_the_same_again() {
    for saved in samples().values() {
        let (sandbox, first) = render(saved, &[]);
        assert_matches_schema(&sandbox.json("out.json"));
        assert_eq!(render(&sandbox.json("out.json"), &[]).1.stdout, first.stdout);
    }
}

#[test]
fn junit_is_red_for_just_what_fails_the_job() {
    let expected = [
        ("run", 3, 0),
        ("probe", 0, 0),
        ("migrate", 1, 0),
        ("fuzz", 2, 0),
        ("snapshot", 1, 0),
        ("untestable", 0, 1),
    ];
    for (name, failures, errors) in expected {
        let read = junit(&render(&samples()[name], &[]).0);
        assert_eq!((read.failures, read.errors), (failures, errors), "{name}");
        let cases = read.suites.iter().flat_map(|suite| &suite.cases);
        let names: std::collections::HashSet<_> = cases.map(|case| &case.name).collect();
        assert_eq!(names.len() as u64, read.tests, "{name} repeats a test's name");
    }
}

#[test]
fn strict_makes_a_warning_a_failure_everywhere() {
    let mut saved = samples()["run"].clone();
    saved["strict"] = true.into();
    let (sandbox, output) = render(&saved, &[]);
    output.says("Tools are listed in a stable order.");
    assert_eq!(junit(&sandbox).failures, 4);
    assert_eq!(sandbox.json("out.sarif")["runs"][0]["results"][3]["level"], "error");
}

#[test]
fn sarif_gives_each_finding_a_file_and_a_level() {
    let results = |name: &str| {
        let (sandbox, _) = render(&samples()[name], &[]);
        let log = serde_json::to_value(sarif(&sandbox)).unwrap();
        let brief = |result: &Value| {
            let file = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
            json!([result["ruleId"], result["level"], file])
        };
        log["runs"][0]["results"].as_array().unwrap().iter().map(brief).collect::<Value>()
    };
    let run = json!([
        ["version.unsupported-error", "error", "server.mjs"],
        ["robustness.survives", "error", "server.mjs"],
        ["baseline.stale", "error", "known.toml"],
        ["tools.stable-order", "warning", "server.mjs"],
    ]);
    assert_eq!(results("run"), run);
    assert_eq!(results("fuzz")[0][2], "found/null%20params.yaml");
    assert_eq!(
        results("snapshot")[1],
        json!(["snapshot.compatible", "warning", "snapshots/tools.snap"])
    );
}

#[test]
fn sarif_leaves_out_what_the_baseline_accepts() {
    let (sandbox, output) = render(&samples()["run"], &[]);
    output.says("KNOWN meta.required");
    let log = sandbox.read("out.sarif");
    assert!(!log.contains("meta.required") && !log.contains("suppressions"), "{log}");
}

#[test]
fn sarif_leaves_the_category_to_the_upload_unless_it_holds_several_runs() {
    let categories = |saved: &Value| {
        let log = render(saved, &[]).0.json("out.sarif");
        let runs = log["runs"].as_array().unwrap();
        runs.iter().map(|run| run["automationDetails"]["id"].clone()).collect::<Value>()
    };
    let run = &samples()["run"];
    assert_eq!(categories(run), json!([null]));
    assert_eq!(categories(&json!([run, run])), json!(["mcp-conform/run/1/", "mcp-conform/run/2/"]));
}

#[test]
fn sarif_fingerprints_differ_by_finding_but_not_by_evidence() {
    let fingerprints = |saved: &Value| {
        let log = render(saved, &[]).0.json("out.sarif");
        [0, 1].map(|index| log["runs"][0]["results"][index]["partialFingerprints"].clone())
    };
    let mut saved = samples()["fuzz"].clone();
    let before = fingerprints(&saved);
    saved["findings"][0]["evidence"][0]["text"] = "another id".into();
    saved["findings"][0]["hits"] = 99.into();
    assert_eq!(fingerprints(&saved), before);
    assert_ne!(before[0], before[1]);
}

#[test]
fn every_format_says_that_a_server_could_not_be_tested() {
    let (sandbox, _) = render(&samples()["untestable"], &[]);
    for file in FILES {
        assert!(sandbox.read(file).contains("cannot find module"), "{file}");
    }
    let log = sandbox.json("out.sarif");
    assert_eq!(log["runs"][0]["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn an_interrupted_probe_blames_no_client() {
    let mut saved = samples()["probe"].clone();
    saved["interrupted"] = true.into();
    render(&saved, &[]).1.says("INTERRUPTED").never_says("CANNOT CONNECT");
}

#[test]
fn several_reports_make_one_table() {
    let mut mended = samples()["run"].clone();
    mended["server"]["name"] = "mended".into();
    mended["requirements"][0]["verdict"] = "pass".into();
    let (sandbox, output) =
        render(&json!([samples()["run"], mended, samples()["untestable"]]), &[]);
    assert_rendering("terminal-several", &output.stdout);
    assert!(
        sandbox.read("out.md").contains("| version.unsupported-error | ❌ fail | ✅ pass | - |")
    );
    assert!(sandbox.read("out.html").contains(r#"<th scope="col">2 mended 1.2.0</th>"#));
    assert_eq!((junit(&sandbox).failures, sarif(&sandbox).runs.len()), (5, 3));
    assert_eq!(sandbox.json("out.json")[1]["server"]["name"], "mended");
}

#[test]
fn markdown_fits_a_step_summary_however_much_went_wrong() {
    let mut saved = samples()["run"].clone();
    let finding = |number| {
        let mut finding = saved["requirements"][0].clone();
        finding["id"] = format!("own.rule-{number}").into();
        finding["evidence"][1]["text"] = "x".repeat(3000).into();
        finding
    };
    saved["requirements"] = (0..150).map(finding).collect();
    let sandbox = Sandbox::new();
    sandbox.write("saved.json", saved.to_string());
    sandbox.run(["report", "saved.json", "--report", "out.md"]).exits(0);
    let markdown = sandbox.read("out.md");
    assert!(markdown.len() < 300_000 && markdown.contains("150 failed"));
    assert!(markdown.contains("did not fit"));
}

#[test]
fn the_json_of_explain_is_safe_to_print() {
    let sandbox = Sandbox::new();
    sandbox.write("own.yaml", r#"- { requirement: own.rule, about: "a\u202eb ##[error]" }"#);
    let output = sandbox.run(["explain", "own.rule", "--suite=own.yaml", "--json"]);
    output.exits(0).never_says("\u{202e}").never_says("##[");
    let read: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(read["requirements"][0]["says"], "a\u{202e}b ##[error]");
}

#[test]
fn what_is_not_a_report_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("newer.json", r#"{"format": 2}"#).write("package.json", r#"{"name": "x"}"#);
    sandbox.write("cut.json", r#"{"format": 1, "ser"#).write("part.json", r#"{"format": 1}"#);
    sandbox.run(["report", "newer.json"]).exits(2).says("format 2").says("upgrade");
    for file in ["package.json", "cut.json", "part.json"] {
        sandbox.run(["report", file]).exits(2).says(&format!("{file} is not a report"));
    }
    sandbox.run(["report", "absent.json"]).exits(2).says("cannot read absent.json");
}

#[test]
fn a_report_that_only_a_later_version_can_read_names_that_version() {
    let sandbox = Sandbox::new();
    for (pointer, novelty) in [("/command", "bench"), ("/server/revisions/0", "2031-01-01")] {
        let mut saved = samples()["run"].clone();
        *saved.pointer_mut(pointer).unwrap() = novelty.into();
        for (version, complaint) in [("99.0.0", "99.0.0 wrote it"), ("0.0.1", "is not a report")] {
            saved["version"] = version.into();
            sandbox.write("saved.json", saved.to_string());
            sandbox.run(["report", "saved.json"]).exits(2).says(complaint).says(novelty);
        }
    }
}

#[test]
fn a_report_that_cannot_be_written_is_refused_and_touches_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("saved.json", samples()["run"].to_string()).write("old.md", "kept");
    sandbox.write("folder.html/file", "");
    let refusals =
        [("out.txt", ".sarif"), ("folder.html", "cannot write"), ("old.md/a.xml", "cannot write")];
    for (path, complaint) in refusals {
        let output = sandbox.run(["report", "saved.json", "--report", "old.md", "--report", path]);
        output.exits(2).says(path).says(complaint).never_says("FAIL");
        assert_eq!(sandbox.read("old.md"), "kept");
    }
    sandbox.run(["run", "--reference", "--report=new/a.md", "--baseline=absent.toml"]).exits(2);
    assert!(!sandbox.path("new").exists());
    sandbox.run(["report", "saved.json", "--report", "new/folder/a.XML"]).exits(0);
    assert_eq!(std::fs::read_dir(sandbox.path("new/folder")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_report_keeps_the_permissions_of_its_file_and_replaces_nothing_but_a_file() {
    use std::fs::{Permissions, metadata, set_permissions};
    use std::os::unix::fs::{FileTypeExt, PermissionsExt};

    let sandbox = Sandbox::new();
    sandbox.write("saved.json", samples()["run"].to_string()).write("private.md", "");
    set_permissions(sandbox.path("private.md"), Permissions::from_mode(0o600)).unwrap();
    sandbox.run(["report", "saved.json", "--report=private.md"]).exits(0);
    assert_eq!(metadata(sandbox.path("private.md")).unwrap().permissions().mode() & 0o777, 0o600);

    std::process::Command::new("mkfifo").arg(sandbox.path("pipe.md")).status().unwrap();
    sandbox.run(["report", "saved.json", "--report=pipe.md"]).exits(2).says("not a regular file");
    assert!(metadata(sandbox.path("pipe.md")).unwrap().file_type().is_fifo());
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("saved.json", samples()["run"].to_string());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command(["report", "saved.json", "--report", "out.md"]);
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
    assert!(sandbox.read("out.md").contains("Failed"));
}

#[test]
fn a_real_run_goes_from_red_to_green_with_a_baseline_until_the_fault_is_mended() {
    let sandbox = Sandbox::new();
    let run = |options: &str| {
        sandbox.report(["run", "--reference"].into_iter().chain(options.split_whitespace()))
    };
    let fault = "--fault version-checked-once --only version.unsupported-error";
    let baseline = "--baseline mcp-conform-baseline.toml";
    run(fault).0.exits(1);
    run(&format!("{fault} --update-baseline")).0.exits(0).says("1 added").says("Later runs need");
    let (output, report) = run(&format!("{fault} {baseline}"));
    output.exits(0).says("KNOWN version.unsupported-error");
    assert_matches_schema(&report);
    run(baseline).0.exits(1).says("STALE version.unsupported-error");
}

#[test]
fn a_baseline_does_not_excuse_a_run_that_was_cut_short() {
    let sandbox = Sandbox::new();
    let case = |number| format!("- {{ case: own/{number}, steps: [request: unknown] }}\n");
    let known = "[[known]]\nid = 'robustness.survives'\n";
    sandbox.write("own.yaml", (0..40).map(case).collect::<String>()).write("known.toml", known);
    let run = |options: &[&str]| {
        let target = reference("modern", "stdio", &["--fault=dies-on-unknown-method"]);
        sandbox.report([&["run", "--suite=own.yaml"], options, &target].concat())
    };
    let (output, report) = run(&["--baseline=known.toml", "--report=out.xml"]);
    output.exits(3).says("KNOWN robustness.survives").says("CUT SHORT").says("kept dying");
    assert_eq!((&report["cut_short"], junit(&sandbox).errors), (&json!(true), 1));
    assert_matches_schema(&report);
    run(&["--update-baseline"]).0.exits(1).says("was not updated");
}

#[test]
fn a_server_that_does_not_start_still_gets_a_report() {
    let (output, report) = Sandbox::new().report(["run", "--", "./no-such-server"]);
    output.exits(3).says("no-such-server");
    assert_matches_schema(&report);
    assert_eq!(report["server"]["era"], Value::Null);
}
