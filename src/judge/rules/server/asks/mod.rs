//! What a server asks of the client: inside a result, inside a task, or as a legacy request.

mod elicitation;
mod sampling;

use serde_json::Value;

pub use self::elicitation::leaks_credential;
use super::Watch;
use crate::judge::ClientFeature;
use crate::protocol::json::{brief, quoted};
use crate::protocol::{Revision, shapes};

const MAY_ASK: &[&str] = &["tools/call", "prompts/get", "resources/read"];
const KINDS: &str = "mrtr.request-kinds";
/// Bounds what one message can cost.
const MAX_ASKS: usize = 64;

/// Judges a modern result, which may or may not ask for input.
pub fn result(watch: &mut Watch, method: &str, result: &Value) {
    let Some(sent) = watch.sent().filter(|_| watch.revision().is_modern()) else { return };
    let declared = sent.capabilities();
    if result["resultType"] != "input_required" {
        if !MAY_ASK.contains(&method) && ClientFeature::Elicitation.is_declared(declared) {
            watch.held("mrtr.allowed-methods");
        }
        return;
    }
    if !MAY_ASK.contains(&method) {
        return watch.broke("mrtr.allowed-methods", format!("{method} returned input_required"));
    }
    watch.held("mrtr.allowed-methods");
    not_empty(watch, result);
    let Some(asks) = result.get("inputRequests") else { return };
    unique_keys(watch);
    embedded(watch, asks, None);
}

fn not_empty(watch: &mut Watch, result: &Value) {
    const ID: &str = "mrtr.not-empty";
    let mut flaws = shapes::check_input_required(result);
    flaws.retain(|flaw| flaw.path == "requestState");
    match (result.get("inputRequests"), result.get("requestState")) {
        (None, None) => watch.broke(ID, "the result has neither inputRequests nor requestState"),
        (Some(Value::Object(asks)), None) if asks.is_empty() => {
            watch.warn(ID, "inputRequests is empty, and there is no requestState")
        }
        _ => watch.check_shape(ID, &flaws),
    }
}

fn unique_keys(watch: &mut Watch) {
    let repeated = watch.frame.into_iter().flat_map(|frame| &frame.duplicate_keys);
    let key = repeated
        .filter_map(|path| path.strip_prefix("/result/inputRequests/"))
        .find(|key| !key.contains('/'));
    watch
        .check("mrtr.unique-keys", key.map(|key| format!("the key {} appears twice", quoted(key))));
}

/// Judges a map of `inputRequests`. An undeclared kind breaks `kind_rule`, if not the usual one.
pub fn embedded(watch: &mut Watch, asks: &Value, kind_rule: Option<&'static str>) {
    let Some(asks) = asks.as_object() else {
        return watch
            .broke(KINDS, format!("inputRequests: expected an object, got {}", brief(asks)));
    };
    let declared = watch.sent().map_or(&Value::Null, |sent| sent.capabilities());
    for (key, ask) in asks.iter().take(MAX_ASKS) {
        if let Some(flaw) = kind_flaw(ask) {
            watch.broke(KINDS, format!("the input request {} {flaw}", quoted(key)));
            continue;
        }
        let remark = "An entry of inputRequests has an `id` or a `jsonrpc`, and needs neither.";
        watch.note_if(KINDS, ask.get("id").or(ask.get("jsonrpc")).is_some(), remark);
        capabilities(watch, ask, declared, kind_rule);
        content(watch, ask);
    }
}

fn kind_flaw(ask: &Value) -> Option<String> {
    let needs_params = match ClientFeature::used_by(ask).first() {
        None => return Some(format!("has the method {}", brief(&ask["method"]))),
        Some(ClientFeature::Roots) => ask.get("params").is_some(),
        Some(_) => true,
    };
    (needs_params && !ask["params"].is_object()).then(|| "has no `params` object".to_owned())
}

/// Judges a legacy server's own request against the handshake.
pub fn request(watch: &mut Watch, request: &Value) {
    if watch.revision().is_modern() || request.get("id").is_none() {
        return;
    }
    if let Some(declared) = &watch.state.client_capabilities {
        capabilities(watch, request, declared, None);
    }
    content(watch, request);
}

fn capabilities(watch: &mut Watch, ask: &Value, declared: &Value, kind_rule: Option<&'static str>) {
    let mut used = ClientFeature::used_by(ask).into_iter();
    let Some(missing) = used.find(|feature| !feature.is_declared(declared)) else { return };
    let revision = watch.revision();
    let id = kind_rule.filter(|_| !missing.is_part()).unwrap_or(missing.requirement(revision));
    let detail = format!("the server used {}, which the client had not declared", missing.name());
    if revision < Revision::V2025_06_18 { watch.warn(id, detail) } else { watch.broke(id, detail) }
}

fn content(watch: &mut Watch, ask: &Value) {
    let (method, params) = (ask["method"].as_str().unwrap_or_default(), &ask["params"]);
    let Some(flaws) = shapes::check_server_request(watch.revision(), method, params) else {
        return;
    };
    match method {
        "elicitation/create" => elicitation::ask(watch, params, flaws),
        "sampling/createMessage" => sampling::ask(watch, params, &flaws),
        "roots/list" => watch.note("roots.deprecated", "The server asks for roots."),
        _ => {}
    }
}
