//! The `_meta` objects that the protocol defines, in whatever the server sends.

use serde_json::Value;

use super::Watch;
use crate::judge::Mark;
use crate::judge::rules::common::meta::KeyRules;
use crate::protocol::meta;

/// Members whose items have a `_meta` of their own. Arguments and structured output are not ours to scan.
const CARRIERS: &[&str] = &[
    "tools",
    "resources",
    "resourceTemplates",
    "prompts",
    "contents",
    "content",
    "messages",
    "resource",
];
const KEYS: KeyRules = KeyRules {
    name_syntax: "meta.key-name-syntax",
    prefix_syntax: "meta.key-prefix-syntax",
    trace_format: "meta.trace-format",
    reverse_dns: "meta.key-reverse-dns",
    reserved_prefix: "meta.reserved-prefix",
    defined_keys: &[meta::SERVER_INFO, meta::SUBSCRIPTION_ID],
};

/// Judges the `_meta` of a result or of a notification's parameters, and of the items in it.
pub fn keys(watch: &mut Watch, carrier: &Value) {
    match carrier {
        Value::Array(items) => items.iter().for_each(|item| keys(watch, item)),
        Value::Object(members) => {
            KEYS.judge(&carrier["_meta"], |id, mark, detail| match mark {
                Mark::Held => watch.held(id),
                _ => watch.add(id, mark, detail),
            });
            CARRIERS
                .iter()
                .filter_map(|name| members.get(*name))
                .for_each(|inner| keys(watch, inner));
        }
        _ => {}
    }
}
