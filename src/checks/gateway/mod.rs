//! Routines that judge a gateway. Each has our client in front of it and the scripted mock behind.

pub mod auth;
pub mod bridging;
pub mod cache;
pub mod callers;
mod connections;
pub mod consent;
mod difference;
pub mod failures;
pub mod forwarding;
pub mod headers;
pub mod input;
pub mod list_cache;
pub mod listen;
pub mod lists;
mod passage;
mod probe;
pub mod streams;
mod waiting;
