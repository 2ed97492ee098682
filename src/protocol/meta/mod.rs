//! The [`_meta`] member: its keys, and what every modern request carries in it.
//!
//! ```
//! use mcp_conform::protocol::meta::{self, RequestMeta};
//! use serde_json::json;
//!
//! let whole = json!({meta::PROTOCOL_VERSION: "2026-07-28", meta::CLIENT_CAPABILITIES: {}});
//! assert_eq!(RequestMeta::parse(&whole).unwrap().protocol_version, "2026-07-28");
//!
//! let half = json!({meta::PROTOCOL_VERSION: "2026-07-28"});
//! assert!(RequestMeta::parse(&half).unwrap_err().is_missing());
//! ```
//!
//! [`_meta`]: https://modelcontextprotocol.io/specification/2026-07-28/basic/index#_meta

mod key;
mod request;
mod trace;

pub use key::{Key, KeyError, extension_id};
pub use request::{MetaError, RequestMeta};
pub use trace::{TraceError, check_trace};

pub use super::keys::*;
pub use super::level::{LogLevel, UnknownLogLevel};
