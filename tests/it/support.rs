//! Runs the built binary in a folder of its own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// The path of the binary under test.
pub const BINARY: &str = env!("CARGO_BIN_EXE_mcp-conform");

/// The arguments with which the reference server follows [`Sandbox::rules`].
pub const ODD: [&str; 2] = ["--faults=odd.yaml", "--fault=odd"];

/// An empty working directory, removed when dropped.
pub struct Sandbox {
    directory: TempDir,
    env: Vec<(String, String)>,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { directory: TempDir::new().unwrap(), env: Vec::new() }
    }

    /// Sets a variable for every later run.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Writes the fault that [`ODD`] names.
    pub fn rules(&self, rules: &str) -> &Self {
        self.write(
            "odd.yaml",
            format!("- {{ fault: odd, about: Odd., breaks: [], rules: [{rules}] }}"),
        )
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, name: impl AsRef<Path>) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The binary, ready to start here, for a test that handles the process itself.
    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(self.directory.path()).stdin(Stdio::null());
        command.env("NO_COLOR", "1").envs(self.env.iter().cloned());
        command
    }

    /// Runs the binary to its end.
    pub fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Output {
        let output = self.command(args).output().unwrap();
        let output = Output {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        };
        output.never_says("This is a bug in mcp-conform");
        output
    }

    /// Runs a subcommand with `--report`, and reads the JSON report.
    #[track_caller]
    pub fn report<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> (Output, Value) {
        let mut args: Vec<_> = args.into_iter().collect();
        args.insert(1, "--report=report.json");
        let output = self.run(args);
        assert!(self.path("report.json").exists(), "no report was written: {output:#?}");
        (output, self.json("report.json"))
    }
}

/// With this option, [`Sandbox::assert_trace_agrees`] can follow a run.
pub const TRACE: &str = "--trace=trace.jsonl";

impl Sandbox {
    /// Asserts that `judge` finds in the trace of a run what its watchers found, and no more.
    #[track_caller]
    pub fn assert_trace_agrees(&self, run: &Value) {
        self.run(["judge", "--report=judged.json", "trace.jsonl"]);
        let judged = self.json("judged.json");
        let is_servers = |row: &&Value| row["party"] != "client";
        let gravity = |row: &Value| ["warn", "fail"].iter().position(|it| row["verdict"] == *it);
        let gravest = |report: &Value, id: &Value| {
            rows(report).filter(|row| row["id"] == *id).map(gravity).max()
        };
        let is_liveness = |row: &Value| {
            row["id"] == "robustness.survives"
                || row["reason"].as_str().is_some_and(|it| it.ends_with("a later one was answered"))
        };
        let missed = rows(run).filter(|row| row["watched"] == true || is_liveness(row));
        let missed = missed.filter(|row| row["id"] != "version.revision-spoken");
        let missed: Vec<_> =
            missed.filter(|row| gravest(&judged, &row["id"]).flatten() < gravity(row)).collect();
        // A run reports only what was selected.
        let added = rows(&judged).filter(is_servers).filter(|row| match gravest(run, &row["id"]) {
            None => gravity(row).is_some() && run["filtered"] == false,
            Some(found) => found < gravity(row),
        });
        let added: Vec<_> = added.collect();
        assert!(
            missed.is_empty() && added.is_empty(),
            "in the trace of {}, `judge` misses {missed:#?} and adds {added:#?}",
            run["server"]["target"]
        );
    }
}

/// The arguments that aim a command at the reference server.
pub fn reference<'a>(era: &'a str, transport: &str, more: &[&'a str]) -> Vec<&'a str> {
    let server = [&["--", BINARY, "reference", "--era", era], more].concat();
    match transport {
        "http" => {
            [&["--url=http://127.0.0.1:{port}/mcp"], &server[..], &["--http={port}"]].concat()
        }
        _ => server,
    }
}

/// Runs `command` on a reference server whose traffic `rules` rewrite.
pub fn with_rules(command: &[&str], era: &str, transport: &str, rules: &str) -> (Output, Value) {
    let sandbox = Sandbox::new();
    sandbox.rules(rules).report([command, &reference(era, transport, &ODD)].concat())
}

/// The verdicts of a JSON report on one requirement, newest revision first.
pub fn verdicts<'a>(report: &'a Value, id: &str) -> Vec<&'a str> {
    rows(report).filter(|row| row["id"] == id).filter_map(|row| row["verdict"].as_str()).collect()
}

/// The requirements to which a JSON report gives `verdict`, each once and in order of id.
pub fn with_verdict<'a>(report: &'a Value, verdict: &str) -> Vec<&'a str> {
    let ids =
        rows(report).filter(|row| row["verdict"] == verdict).filter_map(|row| row["id"].as_str());
    ids.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

pub fn rows(report: &Value) -> impl Iterator<Item = &Value> {
    report["requirements"].as_array().into_iter().flatten()
}

/// What one run left behind.
#[derive(Debug)]
pub struct Output {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, Some(status), "\n{}", self.text());
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.text().contains(text), "`{text}` is missing from:\n{}", self.text());
        self
    }

    /// Asserts that neither stream holds `text`.
    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.text().contains(text), "`{text}` is in:\n{}", self.text());
        self
    }

    fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}
