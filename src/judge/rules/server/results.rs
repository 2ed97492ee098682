//! What every result must carry, and the shape of each method's.

use serde_json::Value;

use super::{Watch, meta, pages};
use crate::judge::List;
use crate::protocol::json::{as_integer, brief, quoted, same};
use crate::protocol::meta::{SERVER_INFO, SUBSCRIPTION_ID, extension_id};
use crate::protocol::negotiation::agreed_in;
use crate::protocol::{Revision, shapes};

const CACHEABLE: &[&str] = &[
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/read",
];

pub fn result(watch: &mut Watch, method: &str, result: &Value) {
    meta::keys(watch, result);
    let modern = watch.revision().is_modern();
    if modern {
        result_type(watch, result);
        let named = result["_meta"].get(SERVER_INFO).is_some();
        watch.require("meta.server-info", named, || {
            format!("the result's `_meta` lacks `{SERVER_INFO}`")
        });
    }
    if modern && super::tasks::result(watch, method, result) {
        return;
    }
    if is_legacy_task(watch, result) {
        return;
    }
    super::asks::result(watch, method, result);
    match result["resultType"].as_str().filter(|_| modern) {
        None | Some("complete") => complete(watch, method, result),
        Some("input_required") => {
            let hinted = result.get("ttlMs").or(result.get("cacheScope")).is_some();
            watch.require(
                "cache.no-hints-on-interim",
                !hinted,
                || "an input_required result has cache hints",
            );
        }
        Some(_) => {}
    }
}

/// In 2025-11-25 a request may ask to run as a task, and then gets a handle in place of its result.
fn is_legacy_task(watch: &Watch, result: &Value) -> bool {
    watch.revision() == Revision::V2025_11_25
        && result["task"].is_object()
        && watch.sent().is_some_and(|sent| sent.params().get("task").is_some())
}

fn result_type(watch: &mut Watch, result: &Value) {
    let Some(kind) = result["resultType"].as_str() else {
        let found = result.get("resultType").map_or("none".to_owned(), brief);
        return watch.broke(
            "jsonrpc.result-type-present",
            format!("expected a string resultType, got {found}"),
        );
    };
    watch.held("jsonrpc.result-type-present");
    // A `task` is judged by the rows of its extension, and we cannot know what others add.
    let declared = |capabilities: &Value| {
        capabilities["extensions"].as_object().is_some_and(|all| !all.is_empty())
    };
    let extended = watch.sent().is_some_and(|sent| declared(sent.capabilities()))
        && (watch.state.capabilities().is_null() || declared(watch.state.capabilities()));
    let known = matches!(kind, "complete" | "input_required" | "task") || extended;
    watch.require("jsonrpc.result-type-known", known, || {
        format!("resultType is {}", brief(&result["resultType"]))
    });
}

fn complete(watch: &mut Watch, method: &str, result: &Value) {
    super::content::result(watch, method, result);
    if let Some(requirement) = shape_requirement(method) {
        let revision =
            agreed_in(result).filter(|_| method == "initialize").unwrap_or(watch.revision());
        if let Some(flaws) = shapes::check_result(revision, method, result) {
            match List::of_method(Some(method)) {
                Some(list) => pages::judge(watch, requirement, list, result, flaws),
                None => watch.check_shape(requirement, &flaws),
            }
        }
    }
    if !watch.revision().is_modern() {
        return;
    }
    if CACHEABLE.contains(&method) {
        cache_hints(watch, method, result);
    }
    match method {
        "server/discover" => discovery(watch, result),
        "subscriptions/listen" => {
            let stamp = &result["_meta"][SUBSCRIPTION_ID];
            let stamped = watch.sent().and_then(|sent| sent.id()).is_some_and(|id| same(id, stamp));
            watch.require("subscriptions.result-id", stamped, || {
                format!("the subscriptionId is {}", brief(stamp))
            });
        }
        _ => {}
    }
}

fn shape_requirement(method: &str) -> Option<&'static str> {
    Some(match method {
        "server/discover" => "discover.result-shape",
        "initialize" => "legacy.initialize-shape",
        "tools/list" => "tools.list-shape",
        "tools/call" => "tools.result-shape",
        "resources/list" => "resources.list-shape",
        "resources/templates/list" => "resources.templates-shape",
        "resources/read" => "resources.read-shape",
        "prompts/list" => "prompts.list-shape",
        "prompts/get" => "prompts.get-shape",
        "completion/complete" => "completion.result-shape",
        _ => return None,
    })
}

fn cache_hints(watch: &mut Watch, method: &str, result: &Value) {
    let missing: Vec<_> =
        ["ttlMs", "cacheScope"].into_iter().filter(|hint| result.get(hint).is_none()).collect();
    watch.require("cache.hints-present", missing.is_empty(), || {
        format!("the result of {method} lacks {}", missing.join(" and "))
    });
    if let Some(ttl) = result.get("ttlMs") {
        watch.require("cache.ttl-valid", as_integer(ttl).is_some_and(|ttl| ttl >= 0), || {
            format!("ttlMs is {}", brief(ttl))
        });
    }
    if let Some(scope) = result.get("cacheScope") {
        let valid = scope == "public" || scope == "private";
        watch.require("cache.scope-valid", valid, || format!("cacheScope is {}", brief(scope)));
    }
}

fn discovery(watch: &mut Watch, result: &Value) {
    if result["supportedVersions"].as_array().is_some_and(Vec::is_empty) {
        watch.broke("discover.result-shape", "supportedVersions is empty");
    }
    for id in
        result["capabilities"]["extensions"].as_object().into_iter().flat_map(|all| all.keys())
    {
        let flaw =
            extension_id(id).err().map(|flaw| format!("the extension {}: {flaw}", quoted(id)));
        watch.check("version.extension-id", flaw);
    }
}
