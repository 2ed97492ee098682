//! The traffic that `judge` read, as far as a report shows it.

use serde::{Deserialize, Serialize};

use super::Line;
use crate::protocol::Revision;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Conversation {
    /// How many events there were, including those that are left out.
    pub total: u64,
    /// False if all the input was plain logs, so that the server's `transport` means nothing.
    pub knows_transport: bool,
    /// The first events and those around each finding, in order.
    pub events: Vec<ShownEvent>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShownEvent {
    /// Counts from 1. A gap in the numbers stands for events that are left out.
    pub number: u64,
    pub file: String,
    pub line: usize,
    /// Its entry in a HAR file, counted from 1. Such a file may be all on one line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub har_entry: Option<usize>,
    /// Seconds since 1970, if the input tells.
    pub time: Option<f64>,
    /// The same for all that passed between one client and the server. Counts from 1.
    pub connection: u64,
    pub lines: Vec<Line>,
    /// The rows of the report that found fault with it.
    pub findings: Vec<RowKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowKey {
    pub id: String,
    pub revision: Revision,
}

impl ShownEvent {
    /// Such as "line 12".
    pub fn place(&self) -> String {
        match self.har_entry {
            Some(entry) => format!("entry {entry} (line {})", self.line),
            None => format!("line {}", self.line),
        }
    }
}
