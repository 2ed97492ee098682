//! The verdicts that `tests/lab/mocks/verdicts.tsv` expects on the quirks of two Python mocks.
//!
//! `ROWS=REGEX` narrows the test to the rows whose name matches.

use std::sync::Mutex;

use serde_json::json;

use crate::support::{Sandbox, with_verdict};

const MOCKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/mocks");
/// A run mostly waits for its server.
const THREADS: usize = 4;

struct Row<'a> {
    name: &'a str,
    mock: &'a str,
    era: &'a str,
    transport: &'a str,
    mock_options: &'a str,
    options: &'a str,
    expected: &'a str,
    says: &'a str,
}

impl<'a> Row<'a> {
    fn parse(line: &'a str) -> Self {
        let cells: Vec<_> = line.split('\t').collect();
        let [name, mock, era, transport, mock_options, options, expected, says, _] = cells[..]
        else {
            panic!("expected nine columns: {line}");
        };
        Self { name, mock, era, transport, mock_options, options, expected, says }
    }

    fn arguments(&self, sandbox: &Sandbox) -> Vec<String> {
        let words = |text: &str| shell_words::split(text).unwrap();
        let script = format!("{MOCKS}/{}/server.py", self.mock);
        let mut ours = words(&format!("run {}", self.options));
        let mut theirs = words(&format!("--era {} {}", self.era, self.mock_options));
        if self.transport == "host-file" {
            let command = sandbox.path("a name with spaces.py");
            std::os::unix::fs::symlink(script, &command).unwrap();
            let file = json!({"mcpServers": {"mock": {"command": command, "args": theirs}}});
            sandbox.write("mcp.json", file.to_string());
            return [ours, words("--from mcp.json")].concat();
        }
        if self.transport == "http" {
            theirs.extend(words("--http {port}"));
            if !self.options.contains("--url") {
                ours.push(super::HTTP.to_owned());
            }
        }
        [ours, words("-- python3"), vec![script], theirs].concat()
    }

    /// What is wrong, unless a run gives the expected verdict and nothing else fails.
    fn complaint(&self) -> Option<String> {
        let sandbox = Sandbox::new();
        let (output, report) = sandbox.report(self.arguments(&sandbox).iter().map(String::as_str));
        let (failed, warned) = (with_verdict(&report, "fail"), with_verdict(&report, "warn"));
        let passes = output.status == Some(0) && failed.is_empty();
        let fits = match self.expected.split(' ').collect::<Vec<_>>()[..] {
            ["clean"] => passes,
            ["warn", id] => passes && warned.contains(&id),
            ["fail", id] => output.status == Some(1) && failed == [id],
            ["fail"] => output.status == Some(1) && failed.len() == 1,
            _ => panic!("{}: unknown verdict `{}`", self.name, self.expected),
        };
        let text = format!("{}{}", output.stdout, output.stderr);
        let unwrapped = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let Self { name, expected, says, .. } = self;
        (!fits || !unwrapped.contains(says))
            .then(|| format!("== {name}: expected {expected}, and the text {says:?}\n{text}"))
    }
}

#[test]
#[ignore = "needs Python"]
fn each_quirk_gets_its_verdict_and_nothing_else_fails() {
    let table = std::fs::read_to_string(format!("{MOCKS}/verdicts.tsv")).unwrap();
    let filter = regex::Regex::new(&std::env::var("ROWS").unwrap_or_default()).unwrap();
    let rows: Vec<_> =
        table.lines().skip(1).map(Row::parse).filter(|row| filter.is_match(row.name)).collect();
    assert!(!rows.is_empty(), "ROWS matches no row");
    let (queue, found) = (Mutex::new(rows.iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                while let Some(row) = next() {
                    let complaint = row.complaint();
                    found.lock().unwrap().extend(complaint);
                }
            });
        }
    });
    let complaints = found.into_inner().unwrap();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}
