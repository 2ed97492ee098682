//! The Model Context Protocol as pure functions and data: no I/O and no verdicts.

pub(crate) mod address;
pub mod code;
pub mod envelope;
pub(crate) mod headers;
pub(crate) mod json;
pub mod meta;
pub mod negotiation;
mod revision;
pub(crate) mod schema;
pub mod shapes;
pub(crate) mod sse;

pub use revision::{Revision, UnknownRevision};

/// Settings under which a property runs the same `cases` every time and writes no files.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};

    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
