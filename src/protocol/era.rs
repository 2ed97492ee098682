use serde::{Deserialize, Serialize};

use super::Revision;

/// Which generations of the protocol a server or a client speaks, or a case is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Era {
    /// 2026-07-28 and later.
    Modern,
    /// Every revision.
    #[default]
    #[serde(alias = "both")]
    Dual,
    /// The revisions that open with `initialize`.
    Legacy,
}

impl Era {
    /// The revision that stands for a single era, where nothing names another.
    pub(crate) fn newest(self) -> Revision {
        if self == Self::Modern { Revision::MODERN } else { Revision::LEGACY }
    }

    /// How a report names it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Modern => "modern",
            Self::Dual => "dual-era",
            Self::Legacy => "legacy",
        }
    }
}

impl From<Revision> for Era {
    fn from(revision: Revision) -> Self {
        if revision.is_modern() { Self::Modern } else { Self::Legacy }
    }
}
