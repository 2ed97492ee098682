//! The reference server and its fault engine, as real processes.

mod client;
mod faults;
mod http;
mod stdio;
