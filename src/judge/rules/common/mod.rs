//! The rules that bind both parties, each of which has ids of its own for them.

pub mod meta;
