//! How a client and a server [agree on a revision].
//!
//! ```
//! use mcp_conform::protocol::Revision;
//! use mcp_conform::protocol::negotiation::{negotiate, pick};
//!
//! // The server refuses, and says what it speaks.
//! let refusal = negotiate("2099-01-01", &[Revision::MODERN]).unwrap_err();
//! assert_eq!(refusal.to_error()["code"], -32022);
//!
//! // The client picks from that list and tries again.
//! let retry = pick(Revision::ALL, refusal.supported.iter().map(String::as_str)).unwrap();
//! assert_eq!(negotiate(retry.as_str(), &[Revision::MODERN]), Ok(Revision::MODERN));
//! ```
//!
//! [agree on a revision]: https://modelcontextprotocol.io/specification/2026-07-28/basic/versioning#protocol-version-negotiation

use serde_json::{Value, json};

use super::{Revision, code};

/// A server's refusal of a version.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Unsupported protocol version; this server speaks {}", supported.join(", "))]
#[non_exhaustive]
pub struct Unsupported {
    /// The version that was refused.
    pub requested: String,
    /// The versions on offer, which may include some that are no known [`Revision`].
    pub supported: Vec<String>,
}

impl Unsupported {
    /// The `error` member of the answer: code -32022, a message and both members of `data`.
    pub fn to_error(&self) -> Value {
        json!({
            "code": code::UNSUPPORTED_VERSION,
            "message": self.to_string(),
            "data": {"supported": self.supported, "requested": self.requested},
        })
    }
}

/// The revision in which a server serves a request whose `_meta` asks for `requested`.
///
/// A legacy revision has no per-request form, so it is refused even if `supported` holds it. A
/// refusal lists the newest revision first and never offers the refused one, which would send a
/// client round in circles.
pub fn negotiate(requested: &str, supported: &[Revision]) -> Result<Revision, Unsupported> {
    pick(supported, [requested]).filter(|revision| revision.is_modern()).ok_or_else(|| {
        let newest_first = Revision::ALL.iter().rev().filter(|known| supported.contains(known));
        let others = newest_first.filter(|revision| revision.as_str() != requested);
        Unsupported {
            requested: requested.to_owned(),
            supported: others.map(Revision::to_string).collect(),
        }
    })
}

/// The revision with which a server answers `initialize`: the one requested if it can, else its
/// newest legacy one. `None` if it has none, since a handshake never agrees on a modern revision.
///
/// ```
/// use mcp_conform::protocol::{Revision, negotiation::counter_offer};
///
/// assert_eq!(counter_offer("2026-07-28", Revision::ALL), Some(Revision::LEGACY));
/// assert_eq!(counter_offer("2025-11-25", &[Revision::MODERN]), None);
/// ```
pub fn counter_offer(requested: &str, supported: &[Revision]) -> Option<Revision> {
    let legacy = supported.iter().copied().filter(|revision| !revision.is_modern());
    legacy.max_by_key(|&revision| (revision.as_str() == requested, revision))
}

/// The revision that a result of `initialize` names, if it is a legacy one.
pub(crate) fn agreed_in(result: &Value) -> Option<Revision> {
    result["protocolVersion"].as_str()?.parse().ok().filter(|it: &Revision| !it.is_modern())
}

/// The newest revision that a client shares with a server's list. Unknown entries are passed over.
pub fn pick<'a>(ours: &[Revision], theirs: impl IntoIterator<Item = &'a str>) -> Option<Revision> {
    let shared = |date| ours.iter().copied().find(|revision| revision.as_str() == date);
    theirs.into_iter().filter_map(shared).max()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};

    use super::*;

    fn revisions() -> impl Strategy<Value = Vec<Revision>> {
        subsequence(Revision::ALL, 0..=Revision::ALL.len()).prop_shuffle()
    }

    fn version() -> impl Strategy<Value = String> {
        let known = select(Revision::ALL).prop_map(|revision| revision.to_string());
        prop_oneof![2 => known, 1 => " ?202[56]-07-28 ?", 1 => ".{0,12}"]
    }

    proptest! {
        #![proptest_config(crate::protocol::seeded(500))]

        #[test]
        fn a_request_is_served_as_asked_or_refused_in_full(asked in version(), ours in revisions()) {
            let servable = ours.iter().any(|ours| ours.is_modern() && ours.as_str() == asked);
            match negotiate(&asked, &ours) {
                Ok(served) => prop_assert!(servable && served.as_str() == asked),
                Err(refusal) => {
                    prop_assert!(!servable && refusal.requested == asked);
                    for revision in Revision::ALL {
                        let due = ours.contains(revision) && revision.as_str() != asked;
                        prop_assert_eq!(refusal.supported.contains(&revision.to_string()), due);
                    }
                    let data = json!({"supported": refusal.supported, "requested": asked});
                    prop_assert_eq!(&refusal.to_error()["data"], &data);
                }
            }
        }

        #[test]
        fn a_handshake_echoes_or_offers_the_newest_legacy(asked in version(), ours in revisions()) {
            let legacy: Vec<_> = ours.iter().copied().filter(|ours| !ours.is_modern()).collect();
            let echo = asked.parse().ok().filter(|asked| legacy.contains(asked));
            prop_assert_eq!(counter_offer(&asked, &ours), echo.or(legacy.iter().copied().max()));
        }

        #[test]
        fn both_sides_pick_the_newest_they_share(ours in revisions(), theirs in revisions()) {
            let offered = theirs.iter().map(|revision| revision.as_str()).chain(["2099-01-01"]);
            let newest = Revision::ALL.iter().rfind(|r| ours.contains(r) && theirs.contains(r));
            prop_assert_eq!(pick(&ours, offered), newest.copied());
        }
    }
}
