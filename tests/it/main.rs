//! Tests that run the built binary. They are one crate so that they are linked once.

#![cfg(feature = "cli")]

mod cases;
mod config;
mod features;
mod interop;
mod legacy;
mod migrate;
mod probe;
mod proofs;
mod reference;
mod reports;
mod rounds;
mod run;
mod snapshot;
mod support;
