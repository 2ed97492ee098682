//! Generated secrets, a project whose server repeats them in many spellings, and the search for
//! what is left of them. The search shares no code with the masking.

use std::collections::HashSet;
use std::fs;

use base64::prelude::*;
use fastrand::Rng;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::{BINARY, Sandbox};

/// This many characters of a secret in a row are a leak.
const LEAK: usize = 7;
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";
const MIXED: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

pub struct Echoes {
    pub seed: u64,
    /// A token first, which is also fit to be a tool's name.
    pub secrets: Vec<String>,
    /// Each secret in each spelling, in random order.
    pub spellings: Vec<String>,
    leaks: HashSet<Vec<u8>>,
}

/// `SECRET_SEEDS=0..100` tries others than the usual `seeds`.
pub fn for_each_seed(seeds: std::ops::Range<u64>, test: impl Fn(Echoes)) {
    let chosen = std::env::var("SECRET_SEEDS").ok().map(|range| {
        let (first, end) = range.split_once("..").expect("FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    chosen.unwrap_or(seeds).map(Echoes::new).for_each(test);
}

impl Echoes {
    fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let mut random_parts = Vec::new();
        let mut part = |alphabet: &str, lengths: std::ops::Range<usize>| {
            let pick = |rng: &mut Rng| char::from(*rng.choice(alphabet.as_bytes()).unwrap());
            let text: String = (0..rng.usize(lengths)).map(|_| pick(rng)).collect();
            random_parts.push(text.clone());
            text
        };
        let key = part(&format!("{MIXED}+/"), 1400..1700);
        let secrets = vec![
            format!("sk-{}", part(MIXED, 24..60)),
            part("0123456789abcdef", 32..65),
            format!("{} {} {}", part(LETTERS, 8..10), part(LETTERS, 8..10), part(LETTERS, 8..10)),
            format!(r#"{}"/&'%\<é{}"#, part(MIXED, 8..10), part(MIXED, 8..10)),
            format!("http://127.0.0.1:8080/hook/{}", part(MIXED, 8..30)),
            json!({"user": part(LETTERS, 8..10), "key": part(MIXED, 20..40)}).to_string(),
            format!("-----BEGIN KEY-----\n{}\n-----END KEY-----", wrapped(&key, 64)),
        ];
        let mut spellings = Vec::new();
        for secret in &secrets {
            let base64 = BASE64_STANDARD.encode(secret);
            let percent = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
            let prefixed = |text: &str| text.replace('\n', "\n12:00:01 WARN [desk] ");
            spellings.extend([
                secret.clone(),
                json!(secret).to_string(),
                percent(&percent(secret)),
                wrapped(secret, rng.usize(5..40)),
                prefixed(&wrapped(secret, rng.usize(5..40))),
                wrapped(&base64, rng.usize(16..77)).replace('\n', "\r\n"),
            ]);
            random_parts.push(base64);
        }
        rng.shuffle(&mut spellings);
        let runs = random_parts.iter().flat_map(|part| part.as_bytes().windows(LEAK));
        Self { seed, leaks: runs.map(<[u8]>::to_vec).collect(), secrets, spellings }
    }

    /// A project whose server follows `rules`, and gets the secrets in different ways. Its suite
    /// fails once for each spelling, with that spelling in the evidence.
    pub fn project(&self, is_http: bool, rules: &[Value]) -> Sandbox {
        let rng = &mut Rng::with_seed(self.seed);
        let (mut rules, mut suite) = (rules.to_vec(), Vec::new());
        for (number, spelling) in self.spellings.iter().enumerate() {
            let id = format!("own.echo-{number}");
            // The padding moves the secret across the places where text is cut short.
            let message = format!("{} {spelling} is refused", "x".repeat(rng.usize(0..100)));
            rules.push(json!({"when": {"method": id}, "set": {"error/message": message}}));
            let steps = json!([{"request": id, "expect": {&id: {"error": {"message": "no"}}}}]);
            suite.extend([
                json!({"requirement": id}),
                json!({"case": format!("own/{number}"), "steps": steps}),
            ]);
        }
        let block = |text| json!({"type": "text", "text": text});
        let blocks: Vec<_> = self.spellings.iter().map(block).collect();
        rules.extend([
            json!({"set": {"result/_meta/@serverInfo/name": self.spellings[0]}}),
            json!({"set": {"result/tools/0/description": self.spellings.join(" and ")}}),
            json!({"when": {"params/name": "add"}, "set": {"result/content": blocks}}),
        ]);
        let fault = json!([{"fault": "echo", "about": "Echoes.", "breaks": [], "rules": rules}]);

        let [token, hex, words, odd, hook, account, key] = &self.secrets[..] else { panic!() };
        let mut command = vec![BINARY, "reference", "--era=modern", "--faults=given/echo.yaml"];
        command.extend(["--fault=echo"].into_iter().chain(is_http.then_some("--http={port}")));
        let mut server = json!({
            "command": command,
            "env": {"HOOK": "${HOOK}", "DB_PASSWORD": words, "SIGNING": "${SIGNING}"},
        });
        if is_http {
            server["url"] = format!("http://127.0.0.1:{{port}}/mcp?sig={hex}").into();
            server["headers"] = json!({"Authorization": format!("Bearer {token}")});
        } else {
            server["env"]["DSN"] = format!("postgres://desk:{hex}@localhost/desk").into();
            server["env"]["API_KEY"] = token.as_str().into();
        }
        let calls = json!([{"tool": "add", "arguments": {"a": 1, "b": 2}}]);
        let config = json!({"suites": ["given/own.yaml"], "server": server, "calls": calls});
        let sandbox = Sandbox::new().env("HOOK", hook).env("SIGNING", key);
        let sandbox = sandbox.env("INHERITED_SECRET", odd).env("CLOUD_CREDENTIALS", account);
        sandbox.write("mcp-conform.toml", toml::to_string(&config).unwrap());
        sandbox.write("given/echo.yaml", fault.to_string());
        sandbox.write("given/own.yaml", json!(suite).to_string());
        sandbox
    }

    /// Searches `printed`, and the name and the text of every file that we did not write ourselves.
    #[track_caller]
    pub fn assert_no_leak(&self, sandbox: &Sandbox, printed: &[&str]) {
        printed.iter().for_each(|text| self.search("what was printed", text));
        let is_given = |name: &std::ffi::OsStr| name == "given" || name == "mcp-conform.toml";
        let all = walkdir::WalkDir::new(sandbox.path("")).into_iter();
        for entry in all.filter_entry(|entry| !is_given(entry.file_name())).map(Result::unwrap) {
            if entry.file_type().is_file() {
                let name = entry.file_name().to_string_lossy();
                self.search(
                    &name,
                    &format!("{name} {}", fs::read_to_string(entry.path()).unwrap()),
                );
            }
        }
    }

    #[track_caller]
    fn search(&self, place: &str, text: &str) {
        if let Some(at) = text.as_bytes().windows(LEAK).position(|run| self.leaks.contains(run)) {
            let around = text.floor_char_boundary(at.saturating_sub(200))
                ..text.floor_char_boundary(at + 200);
            let leak = &text[at..at + LEAK];
            panic!("seed {}: `{leak}` is in {place}:\n{}", self.seed, &text[around]);
        }
    }
}

/// `text` with no line longer than `width`.
fn wrapped(text: &str, width: usize) -> String {
    let characters: Vec<_> = text.chars().collect();
    let lines = characters.split(|next| *next == '\n').flat_map(|line| line.chunks(width));
    lines.map(String::from_iter).collect::<Vec<_>>().join("\n")
}
