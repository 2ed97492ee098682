//! Fuzzing: one input model and one oracle, run over the wire or in a server's own process.

#[cfg(feature = "cli")]
mod campaign;
mod case;
mod execution;
#[cfg(feature = "fuzzing")]
pub mod hooks;
mod in_process;
mod model;
mod oracle;
#[cfg(any(feature = "cli", feature = "fuzzing"))]
mod wire;

#[cfg(feature = "cli")]
pub use self::campaign::{Length, Options, fuzz};
pub use self::in_process::Fuzzer;
