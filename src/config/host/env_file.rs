//! Reads an `envFile` as editors do: unlike a shell, they expand nothing in it.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::config::Pairs;
use crate::files::{UsageError, read_text};

/// Any line. Only a value that is wholly in quotes may go on in the next.
const LINE: &str = r#"(?mxR)
    ^ [^\S\r\n]* (?: (?:export[\x20\t]+)? (?<name>[^\s=:\#]+) [^\S\r\n]* [=:] [^\S\r\n]* (?<value>
            (?: "(?:\\"|[^"])*" | '[^']*' ) [^\S\r\n]*
          | (?: "(?:\\"|[^"\r\n])*" | '[^'\r\n]*' | `[^`\r\n]*` | [^\#\r\n] )*
      ) )? (?:\#.*)? $
    | ^ (?<unreadable>.+)"#;

pub fn read(path: &Path) -> Result<Pairs, UsageError> {
    static LINES: LazyLock<Regex> = LazyLock::new(|| Regex::new(LINE).expect("a valid pattern"));
    let text = read_text(path)?;
    let mut variables = Pairs::new();
    for line in LINES.captures_iter(&text) {
        if let Some(unreadable) = line.name("unreadable") {
            // The line is not quoted, since it may be a secret.
            let (number, path) = (text[..unreadable.end()].lines().count(), path.display());
            return Err(UsageError::new(format!("line {number} of {path} is not NAME=value")));
        }
        if let (Some(name), Some(value)) = (line.name("name"), line.name("value")) {
            variables.insert(name.as_str().to_owned(), unquoted(value.as_str().trim()));
        }
    }
    Ok(variables)
}

fn unquoted(value: &str) -> String {
    let between = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    let text = match between('"') {
        Some(text) => &text.replace(r"\n", "\n").replace(r"\r", "\r"),
        None => between('\'').or(between('`')).unwrap_or(value),
    };
    if value.contains('\n') { text.replace("\r\n", "\n") } else { text.to_owned() }
}
