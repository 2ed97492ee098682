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
mod level;
mod request;
mod trace;

pub use key::{Key, KeyError, extension_id};
pub use level::{LogLevel, UnknownLogLevel};
pub use request::{MetaError, RequestMeta};
pub use trace::{TraceError, check_trace};

/// The revision of a request. Required.
pub const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
/// The name and version that a client claims.
pub const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
/// What the client can do for this request. Required.
pub const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
/// The least severe [`LogLevel`] that the client wants for this request.
pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
/// The name and version that a server claims, on a result.
pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
/// The id of the `subscriptions/listen` request that a message belongs to.
pub const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
/// Asks for progress notifications, which repeat its value.
pub const PROGRESS_TOKEN: &str = "progressToken";
