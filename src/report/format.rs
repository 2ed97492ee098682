//! The file formats, told apart by extension.

use std::path::Path;

use super::digest::Digest;
use super::text::inert_json;
use super::{html, junit, markdown, sarif};
use crate::outcome::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Junit,
    Sarif,
    Markdown,
    Html,
}

impl Format {
    /// The extensions, for a message.
    pub const CHOICES: &str = ".json, .xml (JUnit), .sarif, .md or .html";

    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "xml" => Some(Self::Junit),
            "sarif" => Some(Self::Sarif),
            "md" => Some(Self::Markdown),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }

    /// Renders one report, or several side by side.
    pub fn render(self, reports: &[Report]) -> String {
        let digests = || reports.iter().map(Digest::new).collect::<Vec<_>>();
        match (self, reports) {
            (Self::Json, [report]) => inert_json(report),
            (Self::Json, _) => inert_json(&reports),
            (Self::Junit, _) => junit::render(&digests()),
            (Self::Sarif, _) => sarif::render(&digests()),
            (Self::Markdown, _) => markdown::render(&digests()),
            (Self::Html, _) => html::render(&digests()),
        }
    }
}
