//! A file that may hold secrets, and errors that point into it without showing them.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_saphyr::Location;
use toml::Spanned;

use super::{UsageError, misread, read_text, yaml_cause};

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

    /// `top_keys` are as for [`misread`].
    pub fn toml<T: DeserializeOwned>(&self, top_keys: &[&str]) -> Result<T, UsageError> {
        toml::from_str(&self.text).map_err(|error| {
            self.unparsed(error.span().unwrap_or_default(), misread(error.message(), top_keys))
        })
    }

    /// Reads JSON that may have comments and trailing commas.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, UsageError> {
        // With JSON5's escapes, `C:\Users` would silently lose its backslash.
        let options = ParseOptions { allow_extended_string_escapes: false, ..Default::default() };
        jsonc_parser::parse_to_serde_value(&self.text, &options).map_err(|error| {
            self.unparsed(
                error.range().start..error.range().end,
                misread(&error.kind().to_string(), &[]),
            )
        })
    }

    pub fn yaml<T: DeserializeOwned>(&self) -> Result<T, UsageError> {
        parse_yaml(&self.text).map_err(|flaw| {
            let span = yaml_span(&self.text, flaw.location().unwrap_or(Location::UNKNOWN));
            self.unparsed(span, UsageError::new(yaml_cause(&flaw)))
        })
    }

    fn unparsed(&self, span: Range<usize>, error: UsageError) -> UsageError {
        error.placed(&self.path, &self.text, span).noting_slips().hiding_secrets_of(&self.text)
    }

    /// Points `error` at a part of the file.
    pub fn place(&self, span: Range<usize>, error: UsageError) -> UsageError {
        error.placed(&self.path, &self.text, span).hiding_secrets_of(&self.text)
    }
}

/// Refuses a TOML file of another format. It comes first, since a later format's keys would be
/// reported as unknown; any other mistake is left for reading the whole file to find.
pub fn check_format(path: &Path, text: &str, known: u32) -> Result<(), UsageError> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Spanned<u32>,
    }
    match toml::from_str(text) {
        Ok(Versioned { format }) if *format.get_ref() != known => {
            let message = format!("this file is in format {format}");
            let hint =
                format!("this mcp-conform reads format {known}; a later one needs an upgrade");
            let error = UsageError::at(path, text, format.span(), message);
            Err(error.hint(hint).hiding_secrets_of(text))
        }
        _ => Ok(()),
    }
}

/// Only `true` and `false` are booleans, so that `No` stays a word.
pub fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T, serde_saphyr::Error> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options)
}

/// The bytes of `text` from `place` to the end of its line.
pub fn yaml_span(text: &str, place: Location) -> Range<usize> {
    let before = (place.line() as usize).saturating_sub(1);
    let line_start: usize = text.split_inclusive('\n').take(before).map(str::len).sum();
    let line = text[line_start..].lines().next().unwrap_or_default();
    let column = line.char_indices().nth((place.column() as usize).saturating_sub(1));
    line_start + column.map_or(0, |(at, _)| at)..line_start + line.len()
}
