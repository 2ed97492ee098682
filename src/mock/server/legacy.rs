//! The legacy era: the handshake, and what a request takes from its session.

use std::sync::Arc;

use serde_json::{Value, json};

use super::call::{Call, Outcome, Stop};
use super::session::Session;
use super::{insert_bounded, methods, modern};
use crate::protocol::negotiation::counter_offer;
use crate::protocol::{Revision, code};

/// Whether `json` is something that a legacy client may send before it has a session.
pub fn precedes_session(json: &Value) -> bool {
    json["method"] == "initialize" || (json["method"] == "ping" && !modern::names_version(json))
}

/// Answers `initialize`. A second one starts the session afresh.
pub fn open(call: &Call, id: &str) -> Outcome {
    let offered = call.string("protocolVersion")?;
    let (capabilities, client) = (&call.params["capabilities"], &call.params["clientInfo"]);
    if !(capabilities.is_object() && client["name"].is_string() && client["version"].is_string()) {
        return Err(Stop::invalid("`initialize` needs `capabilities` and `clientInfo`."));
    }
    let revision = counter_offer(offered, Revision::ALL).unwrap_or(Revision::LEGACY);
    let session = Session::new(revision, capabilities.clone());
    insert_bounded(&call.server.sessions, id.to_owned(), Arc::new(session))
        .inspect(|old| old.end());
    Ok(json!({
        "protocolVersion": revision,
        "capabilities": methods::capabilities(revision),
        "serverInfo": methods::identity(),
        "instructions": methods::INSTRUCTIONS,
    }))
}

/// Fills in what the session knows about `call`.
pub fn accept(call: &mut Call) -> Outcome<()> {
    call.optional("_meta", Value::is_object)?;
    let Some(session) = &call.session else {
        return match call.method.as_str() {
            "ping" => Ok(()),
            "server/discover" => Err(Stop::unknown_method()),
            _ => Err(Stop::error(code::INVALID_REQUEST, "Send `initialize` first.")),
        };
    };
    call.revision = session.revision;
    call.log_level = session.log_level();
    call.capabilities = session.capabilities();
    Ok(())
}
