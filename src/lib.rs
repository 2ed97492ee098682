//! A conformance suite and fuzzing harness for Model Context Protocol servers.

#![warn(missing_docs)]

mod config;
mod outcome;
pub mod protocol;
