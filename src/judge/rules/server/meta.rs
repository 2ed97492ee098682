//! The `_meta` objects that the protocol defines, in whatever the server sends.

use serde_json::Value;

use super::Watch;
use crate::protocol::json::shorten;
use crate::protocol::meta::{self, Key};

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
const KNOWN_RESERVED: &[&str] = &[meta::SERVER_INFO, meta::SUBSCRIPTION_ID];
const TOP_LEVEL_DOMAINS: &[&str] = &["com", "org", "net", "io", "dev", "ai"];

/// Judges the `_meta` of a result or of a notification's parameters, and of the items in it.
pub fn keys(watch: &mut Watch, carrier: &Value) {
    match carrier {
        Value::Array(items) => items.iter().for_each(|item| keys(watch, item)),
        Value::Object(members) => {
            for (key, value) in carrier["_meta"].as_object().into_iter().flatten() {
                entry(watch, key, value);
            }
            CARRIERS
                .iter()
                .filter_map(|name| members.get(*name))
                .for_each(|inner| keys(watch, inner));
        }
        _ => {}
    }
}

fn entry(watch: &mut Watch, text: &str, value: &Value) {
    let shown = shorten(text, 80);
    let key = match Key::parse(text) {
        Ok(key) => key,
        Err(flaw) => {
            let requirement =
                if flaw.is_prefix() { "meta.key-prefix-syntax" } else { "meta.key-name-syntax" };
            return watch.broke(requirement, format!("the `_meta` key `{shown}`: {flaw}"));
        }
    };
    watch.held("meta.key-name-syntax");
    if let Some(verdict) = meta::check_trace(text, value) {
        watch.check("meta.trace-format", verdict.err().map(|flaw| format!("`{shown}`: {flaw}")));
    }
    let Some(prefix) = key.prefix() else { return };
    watch.held("meta.key-prefix-syntax");
    let is_domain =
        |label: Option<&str>| label.is_some_and(|label| TOP_LEVEL_DOMAINS.contains(&label));
    let mut labels = prefix.trim_end_matches('/').split('.');
    if !is_domain(labels.next()) && is_domain(labels.next_back()) {
        watch.note(
            "meta.key-reverse-dns",
            format!("The prefix of `{shown}` looks like a domain that is not reversed."),
        );
    } else {
        watch.held("meta.key-reverse-dns");
    }
    if key.is_reserved() && !KNOWN_RESERVED.contains(&text) {
        watch.note(
            "meta.reserved-prefix",
            format!("`{shown}` has a reserved prefix; only an official extension may add it."),
        );
    } else {
        watch.held("meta.reserved-prefix");
    }
}
