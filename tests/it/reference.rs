//! The reference server and its fault engine, as real processes.

pub mod client;
mod faults;
mod http;
mod stdio;
