use std::borrow::Cow;
use std::path::PathBuf;

use serde_saphyr::Location;

use crate::files::UsageError;

/// The text of a case file, kept to show where a mistake is.
pub struct Source {
    pub path: PathBuf,
    pub text: Cow<'static, str>,
}

impl Source {
    pub fn error(&self, place: Location, message: impl Into<String>) -> UsageError {
        let before = (place.line() as usize).saturating_sub(1);
        let line_start: usize = self.text.split_inclusive('\n').take(before).map(str::len).sum();
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        let column = line.char_indices().nth((place.column() as usize).saturating_sub(1));
        let start = line_start + column.map_or(0, |(at, _)| at);
        UsageError::at(&self.path, &self.text, start..line_start + line.len(), message)
    }
}
