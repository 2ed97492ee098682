//! A second reading of the grammar of `_meta`, which shares no code with the parser that it checks.

use std::sync::LazyLock;

use mcp_conform::protocol::meta::RequestMeta;
use regex::Regex;
use serde_json::Value;

const LABEL: &str = "[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?";
const NAME: &str = "([A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?)?";
const BLANK: &str = "[ \t]*";
const LEVELS: &str = "debug info notice warning error critical alert emergency";

static KEY: LazyLock<Regex> = LazyLock::new(|| whole(&format!(r"({LABEL}(\.{LABEL})*/)?{NAME}")));
static TRACEPARENT: LazyLock<Regex> =
    LazyLock::new(|| whole("([0-9a-f]{2})-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}(-.*)?"));
static STATE_ENTRY: LazyLock<Regex> =
    LazyLock::new(|| whole("[a-z0-9][a-z0-9_*/@-]{0,255}=[ -~&&[^,=]]{1,256}"));
static BAGGAGE_ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    let key = format!("{BLANK}[A-Za-z0-9!#$%&'*+.^_`|~-]+{BLANK}");
    let value = format!(r#"{BLANK}[!-~&&[^",;\\]]*{BLANK}"#);
    whole(&format!("{key}={value}(;{key}(={value})?)*"))
});

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!("^(?s:{pattern})$")).unwrap()
}

/// Panics unless the parser accepts `meta` exactly if the grammar does, and then loses nothing of it.
pub fn check_parser(meta: &Value) {
    let parsed = RequestMeta::parse(meta);
    assert_eq!(parsed.is_ok(), is_well_formed(meta), "{meta} gave {parsed:?}");
    if let Ok(parsed) = parsed {
        assert_eq!(parsed.to_json(), *meta);
    }
}

fn is_well_formed(meta: &Value) -> bool {
    let has = |name: &str| meta.get(format!("io.modelcontextprotocol/{name}")).is_some();
    has("protocolVersion")
        && has("clientCapabilities")
        && each_member(meta, |key, value| KEY.is_match(key) && fits(key, value))
}

fn fits(key: &str, value: &Value) -> bool {
    let text = |test: fn(&str) -> bool| value.as_str().is_some_and(test);
    match (key, key.strip_prefix("io.modelcontextprotocol/")) {
        (_, Some("protocolVersion")) => value.is_string(),
        (_, Some("clientCapabilities")) => are_capabilities(value),
        (_, Some("clientInfo")) => is_implementation(value),
        (_, Some("logLevel")) => text(|level| LEVELS.split(' ').any(|known| known == level)),
        ("progressToken", _) => {
            value.is_string() || value.as_f64().is_some_and(|it| it % 1.0 == 0.0)
        }
        ("traceparent", _) => text(is_traceparent),
        ("tracestate", _) => text(is_tracestate),
        ("baggage", _) => text(is_baggage),
        _ => true,
    }
}

fn each_member(object: &Value, test: impl Fn(&str, &Value) -> bool) -> bool {
    object.as_object().is_some_and(|members| members.iter().all(|(key, value)| test(key, value)))
}

fn each_item(list: &Value, test: impl Fn(&Value) -> bool) -> bool {
    list.as_array().is_some_and(|items| items.iter().all(test))
}

fn are_capabilities(capabilities: &Value) -> bool {
    let has_objects = |value, names: [&str; 2]| {
        each_member(value, |name, inner| inner.is_object() || !names.contains(&name))
    };
    capabilities.as_object().is_some_and(|all| {
        all.iter().all(|(name, value)| match name.as_str() {
            "experimental" => each_member(value, |_, settings| settings.is_object()),
            "extensions" => each_member(value, |id, settings| {
                KEY.is_match(id) && id.contains('/') && settings.is_object()
            }),
            "roots" => value.is_object(),
            "sampling" => has_objects(value, ["context", "tools"]),
            "elicitation" => has_objects(value, ["form", "url"]),
            _ => true,
        })
    })
}

fn is_implementation(info: &Value) -> bool {
    info["name"].is_string()
        && info["version"].is_string()
        && each_member(info, |name, value| match name {
            "title" | "description" | "websiteUrl" => value.is_string(),
            "icons" => each_item(value, is_icon),
            _ => true,
        })
}

fn is_icon(icon: &Value) -> bool {
    icon["src"].is_string()
        && each_member(icon, |name, value| match name {
            "mimeType" => value.is_string(),
            "sizes" => each_item(value, Value::is_string),
            "theme" => value == "light" || value == "dark",
            _ => true,
        })
}

fn is_traceparent(text: &str) -> bool {
    TRACEPARENT.captures(text).is_some_and(|found| {
        let is_set = |group: usize| found[group].contains(|digit| digit != '0');
        &found[1] != "ff" && (is_set(1) || found.get(4).is_none()) && is_set(2) && is_set(3)
    })
}

fn is_tracestate(text: &str) -> bool {
    let entries = text.split(',').map(|entry| entry.trim_matches([' ', '\t']));
    let entries: Vec<_> = entries.filter(|entry| !entry.is_empty()).collect();
    entries.len() <= 32 && entries.iter().all(|entry| STATE_ENTRY.is_match(entry))
}

fn is_baggage(text: &str) -> bool {
    text.matches(',').count() < 180 && text.split(',').all(|entry| BAGGAGE_ENTRY.is_match(entry))
}
