//! The file formats, told apart by extension.

use std::path::Path;

use super::json;
use crate::outcome::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
}

impl Format {
    /// The extensions, for a message.
    pub const CHOICES: &str = ".json";

    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    /// Renders one report, or several side by side.
    pub fn render(self, reports: &[Report]) -> String {
        match (self, reports) {
            (Self::Json, [report]) => json::render(report),
            (Self::Json, _) => json::render(&reports),
        }
    }
}
