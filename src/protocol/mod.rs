//! The Model Context Protocol as pure functions and data: no I/O and no verdicts.

pub mod code;
pub mod envelope;
pub(crate) mod json;
mod revision;

pub use revision::{Revision, UnknownRevision};
