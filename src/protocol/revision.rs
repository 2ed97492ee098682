use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A published revision of MCP. Later revisions compare greater.
///
/// ```
/// use mcp_conform::protocol::Revision;
///
/// let revision: Revision = "2025-11-25".parse().unwrap();
/// assert!(!revision.is_modern() && revision < Revision::MODERN);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
#[non_exhaustive]
pub enum Revision {
    /// The first revision, whose HTTP transport is HTTP+SSE.
    V2024_11_05,
    /// Brought Streamable HTTP and batches.
    V2025_03_26,
    /// Brought structured output and elicitation, and dropped batches.
    V2025_06_18,
    /// The last revision with a handshake.
    V2025_11_25,
    /// The first stateless revision.
    V2026_07_28,
}

impl Revision {
    /// Every known revision, oldest first. Later releases add to it.
    pub const ALL: &[Self] = &[
        Self::V2024_11_05,
        Self::V2025_03_26,
        Self::V2025_06_18,
        Self::V2025_11_25,
        Self::V2026_07_28,
    ];
    /// The newest revision in which each request carries its own version.
    ///
    /// It moves when a release learns a newer one. To stay on one revision, name its variant.
    pub const MODERN: Self = Self::V2026_07_28;
    /// The newest revision that opens with `initialize`.
    pub const LEGACY: Self = Self::V2025_11_25;

    /// The date that names this revision on the wire.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    /// Whether requests carry their version in `_meta`, with no handshake.
    pub fn is_modern(self) -> bool {
        self > Self::LEGACY
    }
}

/// A string that names no [`Revision`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown revision `{0}`; expected one of {known}", known = known())]
pub struct UnknownRevision(String);

fn known() -> String {
    let dates: Vec<_> = Revision::ALL.iter().map(|revision| revision.as_str()).collect();
    dates.join(", ")
}

impl FromStr for Revision {
    type Err = UnknownRevision;

    fn from_str(date: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().find(|revision| revision.as_str() == date);
        found.copied().ok_or_else(|| UnknownRevision(date.to_owned()))
    }
}

impl TryFrom<String> for Revision {
    type Error = UnknownRevision;

    fn try_from(date: String) -> Result<Self, Self::Error> {
        date.parse()
    }
}

impl From<Revision> for &'static str {
    fn from(revision: Revision) -> Self {
        revision.as_str()
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
