//! Error codes, and the [bands] into which 2026-07-28 divides them.
//!
//! ```
//! use mcp_conform::protocol::code::Band;
//!
//! assert_eq!(Band::of(-32022), Band::Mcp);
//! assert_eq!(Band::of(-32002), Band::Retired);
//! assert_eq!(Band::of(404), Band::Application);
//! ```
//!
//! [bands]: https://modelcontextprotocol.io/specification/2026-07-28/basic/index#error-codes

/// The text was not JSON.
pub const PARSE_ERROR: i64 = -32700;
/// The JSON was not a request.
pub const INVALID_REQUEST: i64 = -32600;
/// The server has no such method.
pub const METHOD_NOT_FOUND: i64 = -32601;
/// The parameters, `_meta` included, are wrong.
pub const INVALID_PARAMS: i64 = -32602;
/// The server itself broke.
pub const INTERNAL_ERROR: i64 = -32603;
/// An HTTP header is missing, malformed or at odds with the body.
pub const HEADER_MISMATCH: i64 = -32020;
/// The request needs a client capability that it did not declare.
pub const MISSING_CAPABILITY: i64 = -32021;
/// The server does not speak the request's revision.
pub const UNSUPPORTED_VERSION: i64 = -32022;
/// A missing resource, in legacy revisions only.
pub const RESOURCE_NOT_FOUND: i64 = -32002;
/// The user must first visit a URL, in 2025-11-25 only.
pub const URL_ELICITATION_REQUIRED: i64 = -32042;

/// Who owns an error code in 2026-07-28.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Band {
    /// One of the five codes of JSON-RPC 2.0.
    JsonRpc,
    /// One of the three codes that MCP assigns.
    Mcp,
    /// Assigned by an earlier revision, and forbidden since.
    Retired,
    /// -32019 to -32000: chosen by implementations before MCP had a policy.
    Grandfathered,
    /// -32099 to -32020, kept for MCP and not yet assigned.
    ReservedForMcp,
    /// Elsewhere in -32768 to -32000, which JSON-RPC keeps for itself.
    ReservedForJsonRpc,
    /// Free for any use.
    Application,
}

impl Band {
    /// The band that holds `code`.
    pub fn of(code: i64) -> Self {
        match code {
            PARSE_ERROR | INTERNAL_ERROR..=INVALID_REQUEST => Self::JsonRpc,
            UNSUPPORTED_VERSION..=HEADER_MISMATCH => Self::Mcp,
            RESOURCE_NOT_FOUND | URL_ELICITATION_REQUIRED => Self::Retired,
            -32019..=-32000 => Self::Grandfathered,
            -32099..=-32020 => Self::ReservedForMcp,
            -32768..=-32000 => Self::ReservedForJsonRpc,
            _ => Self::Application,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Band::{self, *};

    #[test]
    fn each_band_ends_where_the_specification_says() {
        let edges = [
            (-31999, Application),
            (-32000, Grandfathered),
            (-32002, Retired),
            (-32019, Grandfathered),
            (-32020, Mcp),
            (-32022, Mcp),
            (-32023, ReservedForMcp),
            (-32042, Retired),
            (-32099, ReservedForMcp),
            (-32100, ReservedForJsonRpc),
            (-32600, JsonRpc),
            (-32603, JsonRpc),
            (-32604, ReservedForJsonRpc),
            (-32700, JsonRpc),
            (-32768, ReservedForJsonRpc),
            (-32769, Application),
        ];
        for (code, band) in edges {
            assert_eq!(Band::of(code), band, "{code}");
        }
    }
}
