//! How much a warning matters, and why a requirement is untested.

use serde::{Deserialize, Serialize};

/// How much what was seen matters to the users of a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    /// No correct client would notice.
    Low,
    /// A real client may stop or misbehave on it, or data is at stake.
    High,
}

/// Ordered so that the greatest of several reasons for one requirement stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UntestedBecause {
    /// No run can see it.
    NotObservable,
    /// The server showed no sign of the feature, or only a fixture reaches it.
    FeatureUnused,
    /// We tried, and a rate limit, an outage, a timeout or another finding got in the way.
    Inconclusive,
    /// A permission, a principal or a token would reach it on this server.
    NeedsSetup,
}
