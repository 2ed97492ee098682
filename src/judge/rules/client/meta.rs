//! The `_meta` of a client's requests and notifications.

use serde_json::Value;

use super::message::PARAMS;
use super::{Call, Watch};
use crate::judge::Mark;
use crate::judge::rules::common::meta::KeyRules;
use crate::protocol::envelope::is_id;
use crate::protocol::json::{brief, quoted};
use crate::protocol::meta::{
    CLIENT_CAPABILITIES, CLIENT_INFO, LOG_LEVEL, PROGRESS_TOKEN, PROTOCOL_VERSION, extension_id,
};
use crate::protocol::shapes::{Flaw, check_request_meta};
use crate::trace::Validity;

pub const CAPABILITIES_SHAPE: &str = "client.meta.capabilities-shape";
pub const LOG_LEVEL_VALID: &str = "client.logging.level-valid";
const EXTENSIONS: &str = "client.extensions.id-prefixed";
const KEYS: KeyRules = KeyRules {
    name_syntax: "client.meta.key-grammar",
    prefix_syntax: "client.meta.key-grammar",
    trace_format: "client.meta.trace-context",
    reverse_dns: "client.meta.reverse-dns",
    reserved_prefix: "client.meta.reserved-prefix",
    defined_keys: &[
        PROTOCOL_VERSION,
        CLIENT_CAPABILITIES,
        CLIENT_INFO,
        LOG_LEVEL,
        "io.modelcontextprotocol/related-task",
    ],
};

pub fn call(watch: &mut Watch, call: Call) {
    let found = call.params.get("_meta");
    let meta = found.unwrap_or(&Value::Null);
    if watch.is_modern() && call.id.is_some() {
        modern_request(watch, call, meta);
    } else if found.is_some_and(|meta| !meta.is_object()) {
        watch.broke(PARAMS, "`_meta` is not an object");
    }
    KEYS.judge(meta, |id, mark, detail| watch.add(id, mark, detail));
    if let Some(token) = meta.get(PROGRESS_TOKEN) {
        let flaw = (!is_id(token)).then(|| format!("the progress token is {}", brief(token)));
        watch.check("client.progress.token-type", Mark::Broken, flaw);
    }
}

fn modern_request(watch: &mut Watch, call: Call, meta: &Value) {
    let capabilities = &meta[CLIENT_CAPABILITIES];
    let flaw = if !meta[PROTOCOL_VERSION].is_string() {
        Some(format!("`_meta` has no string under `{PROTOCOL_VERSION}`"))
    } else {
        (!capabilities.is_object())
            .then(|| format!("`_meta` has no object under `{CLIENT_CAPABILITIES}`"))
    };
    watch.check("client.meta.required-fields", Mark::Broken, flaw);
    if !meta.is_object() {
        return;
    }
    // A valid message has been through this check already.
    let flaws =
        if call.sent.validity == Validity::Valid { Vec::new() } else { check_request_meta(meta) };
    let under = |key: &'static str| flaws.iter().filter(move |flaw| flaw.path.contains(key));
    let is_named = meta.get(CLIENT_INFO).is_some();
    let flaw = (!is_named).then(|| format!("`_meta` lacks `{CLIENT_INFO}`"));
    watch.check("client.meta.client-info", Mark::Warn, flaw);
    if is_named {
        watch.check_shape("client.meta.client-info-shape", under(CLIENT_INFO));
    }
    let asks_for_logs = meta.get(LOG_LEVEL).is_some();
    if asks_for_logs {
        watch.check_shape(LOG_LEVEL_VALID, under(LOG_LEVEL));
    }
    let Value::Object(declared) = capabilities else { return };
    let is_of_extension = |flaw: &&Flaw| flaw.path.contains("].extensions");
    watch.check_shape(
        CAPABILITIES_SHAPE,
        under(CLIENT_CAPABILITIES).filter(|it| !is_of_extension(it)),
    );
    if let Some(extensions) = declared.get("extensions") {
        watch.check_shape(EXTENSIONS, under(CLIENT_CAPABILITIES).filter(is_of_extension));
        for (id, _) in extensions.as_object().into_iter().flatten() {
            let flaw = extension_id(id).err().map(|flaw| format!("{}: {flaw}", quoted(id)));
            watch.check(EXTENSIONS, Mark::Broken, flaw);
        }
    }
    let deprecated = ["roots", "sampling"].into_iter().find(|name| declared.contains_key(*name));
    let deprecated = deprecated.or(asks_for_logs.then_some("logging"));
    let remark = deprecated.map(|name| format!("The client uses {name}, which is deprecated."));
    watch.check("client.deprecated.not-adopted", Mark::Note, remark);
}
