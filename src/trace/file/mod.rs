//! A trace on disk: JSON Lines, with a first line that gives the format.

mod decode;
mod entry;
mod read;
mod write;

pub use self::decode::{Decoded, Decoder};
pub use self::entry::{Entry, EntryKind};
pub use self::read::{ReadError, is_trace, read_entries, read_lines};
pub use self::write::{ConnectionWriter, Writer};

const FORMAT: u32 = 1;

/// The first line of a trace.
#[derive(serde::Serialize, serde::Deserialize)]
struct Header {
    /// Always `mcp-conform`.
    trace: String,
    format: u32,
}
