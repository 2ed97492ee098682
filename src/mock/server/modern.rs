//! The modern era: what is checked, on every request, before any work is done.

use std::sync::Arc;

use serde_json::Value;

use super::call::{Call, InputChannel, Outcome, Stop};
use super::{input, tools};
use crate::mock::wire::Http;
use crate::protocol::meta::{self, RequestMeta};
use crate::protocol::negotiation::{Unsupported, negotiate};
use crate::protocol::{Revision, code, headers};

const SUPPORTED: &[Revision] = &[Revision::MODERN];

/// Whether the request `json` says which revision it is in.
pub fn names_version(json: &Value) -> bool {
    json["params"]["_meta"].get(meta::PROTOCOL_VERSION).is_some()
}

/// Fills in what the `_meta` of `call` says.
pub fn accept(call: &mut Call, http: Option<&Http>) -> Outcome<()> {
    if call.method == "initialize" {
        return Err(no_handshake(call));
    }
    let meta = RequestMeta::from_params(call.params.as_object()).map_err(|error| {
        // The cause quotes the client, so it is kept out of the one-line message.
        Stop::invalid("`_meta` is missing or malformed.").with_data(error.to_string().into())
    })?;
    if let Some(http) = http {
        check_literal(http, headers::PROTOCOL_VERSION, &meta.protocol_version)?;
    }
    call.revision = negotiate(&meta.protocol_version, SUPPORTED)?;
    if let Some(http) = http {
        check_mirrors(call, http)?;
    }
    call.capabilities = meta.client_capabilities.into();
    call.log_level = meta.log_level;
    call.input_channel = InputChannel::Retry(Arc::new(input::answers_so_far(call)?.into()));
    Ok(())
}

impl From<Unsupported> for Stop {
    fn from(unsupported: Unsupported) -> Self {
        Self::Error(unsupported.to_error())
    }
}

/// Refuses `initialize`, naming the revision that would work.
fn no_handshake(call: &Call) -> Stop {
    let advice = format!("This server speaks {}, which has no handshake.", Revision::MODERN);
    if call.params["_meta"][meta::PROTOCOL_VERSION] == Revision::MODERN.as_str() {
        return Stop::error(code::METHOD_NOT_FOUND, &advice);
    }
    let refused =
        call.params["protocolVersion"].as_str().and_then(|it| negotiate(it, SUPPORTED).err());
    refused.map_or_else(|| Stop::invalid(&advice), Stop::from)
}

fn check_mirrors(call: &Call, http: &Http) -> Outcome<()> {
    check_literal(http, headers::METHOD, &call.method)?;
    if let Some(name) = headers::name_of(&call.method, &call.params) {
        check(headers::NAME, decoded(http, headers::NAME)?.is_some_and(|header| header == name))?;
    }
    let schema = tools::input_schema(call).filter(|_| call.method == "tools/call");
    for mirrored in schema.map(headers::mirrored).unwrap_or_default() {
        let name = format!("{}{}", headers::PARAM_PREFIX, mirrored.header);
        let arguments = &call.params["arguments"];
        let header = decoded(http, &name)?;
        let number = mirrored.path.iter().fold(arguments, |value, member| &value[member]).as_f64();
        let same_number =
            number.is_some() && number == header.as_ref().and_then(|it| it.parse().ok());
        check(&name, same_number || header == mirrored.text_in(arguments))?;
    }
    Ok(())
}

/// For the headers that are never wrapped in Base64.
fn check_literal(http: &Http, name: &str, body: &str) -> Outcome<()> {
    check(name, http.header(name) == Some(body))
}

fn decoded(http: &Http, name: &str) -> Outcome<Option<String>> {
    let header = http.headers.get(name).map(|value| headers::decode(value.as_bytes()));
    header.transpose().map_err(|_| mismatch(name))
}

fn check(name: &str, agrees: bool) -> Outcome<()> {
    agrees.then_some(()).ok_or_else(|| mismatch(name))
}

fn mismatch(name: &str) -> Stop {
    Stop::error(code::HEADER_MISMATCH, &format!("The {name} header does not agree with the body."))
}
