//! The named faults of the built-in client, read from `faults/`.

use std::sync::Arc;

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use crate::mock::{Rule, read_fault_files};
use crate::protocol::era::Era;
use crate::trace::Transport;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/reference_client/faults");

/// One way to be wrong, and what a run needs to show it. The default is the correct client.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClientFault {
    #[serde(rename(deserialize = "fault"))]
    pub name: String,
    about: String,
    breaks: Vec<String>,
    /// The era in which it shows.
    era: Era,
    transport: Transport,
    /// Whether it shows only once a request has timed out.
    times_out: bool,
    #[serde(skip_serializing)]
    pub(super) rules: Vec<Arc<Rule>>,
    /// Rules on its HTTP requests, as it signs in and adds its token.
    #[serde(skip_serializing)]
    pub(super) sign_in: Vec<Arc<Rule>>,
    #[serde(skip_serializing)]
    switches: Vec<Switch>,
    /// It exits when one read from the server matches this regular expression.
    #[serde(skip_serializing)]
    fails_on: Option<String>,
    /// It fetches each URL that a result holds under this name.
    #[serde(skip_serializing)]
    pub(super) fetches: Option<String>,
}

/// A change to the client's own logic, for what no rewrite of its messages can do.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Switch {
    /// It pages, retries and listens again for as long as the server lets it.
    NoLimits,
    NoTimeout,
    NoFallback,
    CancelsInitialize,
    /// It cancels on HTTP with a notification, and keeps the response open.
    KeepsResponseOpen,
    ProbesEachTime,
    /// It lists the tools once more when it has called them.
    ListsAgain,
    BuffersStreams,
    FetchesWithCookie,
    StderrUnread,
    StderrIsFailure,
    IgnoresServerExit,
    KillsAtOnce,
    NeverKills,
    SignsInForEver,
    /// Its client id is the URL of a metadata document, where that is offered.
    HasMetadataDocument,
    /// It falls back on the endpoints that 2025-03-26 prescribes.
    DefaultEndpoints,
}

impl ClientFault {
    /// The faults of each built-in file that holds `text`.
    pub fn built_in(text: &str) -> Result<Vec<Self>, String> {
        read_fault_files(&BUILT_IN, text)
    }

    pub(super) fn has(&self, switch: Switch) -> bool {
        self.switches.contains(&switch)
    }

    /// `limit`, unless the fault is to have none.
    pub(super) fn limit(&self, limit: usize) -> usize {
        if self.has(Switch::NoLimits) { usize::MAX } else { limit }
    }

    pub(super) fn check_read(&self, read: &[u8]) {
        let pattern = self.fails_on.as_deref().and_then(|it| regex::bytes::Regex::new(it).ok());
        if pattern.is_some_and(|pattern| pattern.is_match(read)) {
            std::process::exit(1);
        }
    }
}
