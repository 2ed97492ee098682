//! Reads the JSON report: the model itself, from which every other format can be rendered again.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::text::Text;
use crate::files::{UsageError, read_text};
use crate::outcome::Report;

/// Reads a saved report, or the array that several were saved as.
pub fn load(path: &Path) -> Result<Vec<Report>, UsageError> {
    let saved =
        serde_json::from_str(&read_text(path)?).map_err(|error| not_a_report(path, error))?;
    match saved {
        Value::Array(several) if !several.is_empty() => {
            several.into_iter().map(|one| parse(path, one)).collect()
        }
        one => Ok(vec![parse(path, one)?]),
    }
}

fn parse(path: &Path, saved: Value) -> Result<Report, UsageError> {
    match saved["format"].as_u64() {
        Some(format) if format == u64::from(Report::FORMAT) => {
            Report::deserialize(&saved).map_err(|error| match saved["version"].as_str() {
                // Within a format, a later version may know more revisions and jobs.
                Some(version) if numbers(version) > numbers(env!("CARGO_PKG_VERSION")) => {
                    let why = Text::new(format!("mcp-conform {version} wrote it: {error}"));
                    UsageError::new(format!("cannot read {}: {why}", path.display()))
                        .hint("upgrade mcp-conform")
                }
                _ => not_a_report(path, error),
            })
        }
        Some(format) if format > Report::FORMAT.into() => {
            let (path, known) = (path.display(), Report::FORMAT);
            let message = format!("{path} has format {format}; this mcp-conform reads {known}");
            Err(UsageError::new(message).hint("upgrade mcp-conform"))
        }
        _ => Err(not_a_report(path, "it has no known `format`")),
    }
}

fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).take(3).map_while(|part| part.parse().ok()).collect()
}

fn not_a_report(path: &Path, why: impl ToString) -> UsageError {
    let why = Text::new(why.to_string());
    UsageError::new(format!("{} is not a report of mcp-conform: {why}", path.display()))
        .hint("save one with `mcp-conform run --report FILE.json`")
}
