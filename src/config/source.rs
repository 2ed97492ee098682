//! A file that may hold secrets, and errors that point into it without showing them.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jsonc_parser::ParseOptions;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{UsageError, read_text, suggest};

/// Added at the end of the configuration, these land in its last table.
const TOP_KEYS: &[&str] = &["suites", "baseline", "strict", "jobs", "timeout", "startup_timeout"];

pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

/// Text that people often leave unquoted, as in `PORT = 3000`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string")]
pub enum Scalar {
    Text(String),
    Number(serde_json::Number),
    Switch(bool),
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Switch(switch) => switch.fmt(f),
        }
    }
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, UsageError> {
        Ok(Self { path: path.to_owned(), text: read_text(path)? })
    }

    /// The folder that holds the file; empty for the current one.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn toml<T: DeserializeOwned>(&self) -> Result<T, UsageError> {
        toml::from_str(&self.text)
            .map_err(|error| self.unparsed(error.span().unwrap_or_default(), error.message()))
    }

    /// Reads JSON that may have comments and trailing commas.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, UsageError> {
        // With JSON5's escapes, `C:\Users` would silently lose its backslash.
        let options = ParseOptions { allow_extended_string_escapes: false, ..Default::default() };
        jsonc_parser::parse_to_serde_value(&self.text, &options).map_err(|error| {
            self.unparsed(error.range().start..error.range().end, &error.kind().to_string())
        })
    }

    fn unparsed(&self, span: Range<usize>, message: &str) -> UsageError {
        let error = misread(message).placed(&self.path, &self.text, span);
        error.noting_slips().rewriting_line(without_values)
    }

    /// Points `error` at a part of the file.
    pub fn place(&self, span: Range<usize>, error: UsageError) -> UsageError {
        error.placed(&self.path, &self.text, span).rewriting_line(without_values)
    }
}

/// Turns a parser's message into ours: it quotes no value, and suggests a key.
pub fn misread(message: &str) -> UsageError {
    static QUOTED_VALUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)^(invalid \w+: [a-z ]+) ["`].*["`], expected"#).expect("a valid pattern")
    });
    let Some(keys) = message.strip_prefix("unknown field ") else {
        let message = QUOTED_VALUE.replace(message, "$1, expected");
        return UsageError::new(
            message.replace("a sequence", "an array").replace("sequence,", "array,"),
        );
    };
    let mut keys = keys.split('`').skip(1).step_by(2);
    let unknown = keys.next().unwrap_or_default();
    let known: Vec<_> = keys.collect();
    UsageError::new(format!("unknown key `{unknown}`")).hint(
        match suggest(unknown, known.iter().copied()) {
            Some(key) => format!("did you mean `{key}`?"),
            None if TOP_KEYS.contains(&unknown) => {
                "it belongs at the top of mcp-conform.toml, before any [table]".to_owned()
            }
            None => format!("the keys here are {}", known.join(", ")),
        },
    )
}

/// Stars out a line's values: in a broken file, any of them may be a secret.
fn without_values(line: &str) -> String {
    const PATTERN: &str = r#"(?x)
        (?<kept> ^\s*\[+[\w.-]+\]*\s*$                            # a table's header
          | "(?:Bearer\x20)?\$\{[\w:]+\}"                         # a placeholder
          | (?:^|[{,]) \s* (?: [\w.-]+\s*= | "[\w.-]+"\s*[=:] ) ) # a key
        | "(?:[^"\\]|\\.)*"? | '[^']*'? | [^\s{}\[\],]+"#;
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(PATTERN).expect("a valid pattern"));
    let star = |byte| if matches!(byte, b'"' | b'\'') { char::from(byte) } else { '*' };
    let hide = |token: &Captures| match token.name("kept") {
        Some(kept) => kept.as_str().to_owned(),
        None => token[0].bytes().map(star).collect(),
    };
    TOKEN.replace_all(line, hide).into_owned()
}
