//! A conformance suite and fuzzing harness for Model Context Protocol servers.

#![warn(missing_docs)]
// Without the binary, what only its commands use is left over.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod catalog;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
mod fuzz;
mod generate;
mod judge;
mod libtest;
#[cfg(feature = "cli")]
mod migrate;
mod outcome;
#[cfg(feature = "cli")]
mod probe;
pub mod protocol;
#[cfg(feature = "reference")]
#[doc(hidden)]
pub mod reference;
mod report;
mod runner;
mod snapshot;
mod transcript;
mod transport;

pub use fuzz::Fuzzer;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use fuzz::hooks as fuzzing;
pub use libtest::Server;
