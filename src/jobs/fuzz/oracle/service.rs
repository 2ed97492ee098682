//! Requests that must be served.

use serde_json::{Map, Value, json};

use super::expectation;
use crate::jobs::fuzz::model::{self, Model};
use crate::protocol::meta::{self, CLIENT_CAPABILITIES, CLIENT_INFO, Key, LOG_LEVEL};
use crate::protocol::{Revision, shapes};
use crate::trace::{Kind, Sent, Validity};

pub const OTHER_KEYS: &str = "meta.other-keys-accepted";
const WITHOUT_CLIENT_INFO: &str = "meta.client-info-optional";
const ANY_ID: &str = "jsonrpc.result-id";
const PLAIN: &str = "meta.no-connection-context";
const FIELDS: [&str; 4] = [meta::PROTOCOL_VERSION, CLIENT_CAPABILITIES, CLIENT_INFO, LOG_LEVEL];

/// One name for all requirements that a refused request may break, since shrinking moves among them.
pub fn family(requirement: &str) -> &str {
    match requirement {
        WITHOUT_CLIENT_INFO | ANY_ID | PLAIN => OTHER_KEYS,
        other => other,
    }
}

/// For a message in which nothing calls for a refusal.
pub fn expect(sent: &Sent, model: &Model) -> Option<Map<String, Value>> {
    is_flawless(sent, model).then(|| {
        let plain = model.plain(sent.method().unwrap_or_default()).json;
        let (given, usual) = (sent.meta(), &plain["params"]["_meta"]);
        let differs = |(key, value): (&String, &Value)| usual.get(key) != Some(value);
        let requirement =
            if model.opens || given.as_object().is_some_and(|all| all.iter().any(differs)) {
                OTHER_KEYS
            } else if usual.get(CLIENT_INFO).is_some() && given.get(CLIENT_INFO).is_none() {
                WITHOUT_CLIENT_INFO
            } else if model.revision().is_modern() && is_serial(&sent.json["id"]) {
                PLAIN
            } else {
                ANY_ID
            };
        expectation(requirement, json!({"result": "$any"}))
    })
}

fn is_serial(id: &Value) -> bool {
    id.as_u64().is_some_and(|id| (model::ANY_ID..model::ANY_ID + model::SERIALS).contains(&id))
}

/// Whether it differs from a request that was served only in ways that no server may mind.
fn is_flawless(sent: &Sent, model: &Model) -> bool {
    let is_own_version = |version: &Value| *version == model.revision().as_str();
    sent.kind == Kind::Request
        && sent.validity == Validity::Valid
        && model.serves(sent.method())
        && sent.meta().get(meta::PROTOCOL_VERSION).is_none_or(is_own_version)
        && !sent.has_odd_headers()
        && has_valid_content(sent, model)
}

/// Whether the parameters are beyond doubt, leaving aside a modern version and what is missing.
pub fn has_valid_content(sent: &Sent, model: &Model) -> bool {
    let (params, meta) = (sent.params(), sent.meta());
    let has_only = |names: &[&str]| keys(params).all(|key| names.contains(&key));
    if model.opens {
        return params["protocolVersion"] == model.revision().as_str()
            && has_only(&["protocolVersion", "capabilities", "clientInfo", "_meta"])
            && FIELDS.iter().all(|field| meta.get(field).is_none())
            && is_valid_client(params.get("capabilities"), params.get("clientInfo"));
    }
    has_only(&["_meta"])
        && match model.revision().is_modern() {
            true => is_valid_client(meta.get(CLIENT_CAPABILITIES), meta.get(CLIENT_INFO)),
            false => FIELDS.iter().all(|field| meta.get(field).is_none()),
        }
}

/// Whether it has a key that MCP keeps for itself and may have given a meaning elsewhere.
pub fn has_reserved_key(meta: &Value) -> bool {
    keys(meta).any(|key| !FIELDS.contains(&key) && is_reserved(key))
}

fn is_reserved(key: &str) -> bool {
    Key::parse(key).is_ok_and(|key| key.is_reserved())
}

/// SDKs share these types between the eras, so they must fit both.
fn is_valid_client(capabilities: Option<&Value>, info: Option<&Value>) -> bool {
    let (none, nameless) = (json!({}), json!({"name": "", "version": ""}));
    let (capabilities, info) = (capabilities.unwrap_or(&none), info.unwrap_or(&nameless));
    let opening = json!({"protocolVersion": "", "capabilities": capabilities, "clientInfo": info});
    let flaws = shapes::check_client_request(Revision::LEGACY, "initialize", &opening);
    let is_object =
        |value: &Value| value.as_object().is_some_and(|all| all.values().all(Value::is_object));
    let extensions = capabilities.get("extensions").unwrap_or(&none);
    flaws.is_some_and(|flaws| flaws.is_empty())
        && ["icons", "websiteUrl"].iter().all(|with_uri| info.get(with_uri).is_none())
        && is_object(capabilities)
        && is_object(extensions)
        && keys(extensions).all(|id| meta::extension_id(id).is_ok() && !is_reserved(id))
        && suits_the_json_schema(capabilities)
}

/// The published JSON Schema has neither null nor fractions in settings, although the source has.
fn suits_the_json_schema(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Number(number) => number.is_i64(),
        Value::Array(items) => items.iter().all(suits_the_json_schema),
        Value::Object(members) => members.values().all(suits_the_json_schema),
        Value::Bool(_) | Value::String(_) => true,
    }
}

fn keys(object: &Value) -> impl Iterator<Item = &str> {
    object.as_object().into_iter().flat_map(Map::keys).map(String::as_str)
}
