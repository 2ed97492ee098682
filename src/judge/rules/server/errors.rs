//! Error codes, and the data that MCP's own codes carry.

use serde_json::Value;

use super::Watch;
use crate::judge::ClientFeature::Form;
use crate::judge::List;
use crate::protocol::code::{self, Band};
use crate::protocol::headers;
use crate::protocol::json::{as_integer, brief};
use crate::protocol::meta::PROTOCOL_VERSION;
use crate::trace::{Sent, Validity};

const CONCISE_CHARS: usize = 300;

pub fn error(watch: &mut Watch, sent: &Sent, error: &Value) {
    let message = error["message"].as_str().unwrap_or_default();
    let is_wordy = message.trim_end().contains('\n') || message.chars().count() > CONCISE_CHARS;
    let remark = "An error message is long or has several lines.";
    watch.note_if("jsonrpc.error-message-concise", is_wordy, remark);
    let Some(code) = as_integer(&error["code"]).filter(|_| watch.revision().is_modern()) else {
        return;
    };
    // One cause is one finding, and this one has a requirement of its own.
    let is_read = sent.method() == Some("resources/read") && watch.state.declares("/resources");
    if code == code::RESOURCE_NOT_FOUND && is_read {
        return watch.broke("resources.not-found-code", "expected error -32602, got error -32002");
    }
    let bands = [
        ("jsonrpc.no-retired-codes", Band::Retired),
        ("jsonrpc.avoid-legacy-codes", Band::Grandfathered),
        ("jsonrpc.no-undefined-reserved-codes", Band::ReservedForMcp),
        ("jsonrpc.custom-codes-outside-range", Band::ReservedForJsonRpc),
    ];
    for (requirement, band) in bands {
        watch.require(requirement, Band::of(code) != band, || format!("got error {code}"));
    }
    if Band::of(code) == Band::Mcp {
        if let Some(flaw) = misuse(watch, sent, code, &error["data"]) {
            return watch.broke("jsonrpc.reserved-code-meaning", flaw);
        }
        watch.held("jsonrpc.reserved-code-meaning");
    }
    if code == code::MISSING_CAPABILITY {
        missing_capability(watch, sent, &error["data"]["requiredCapabilities"]);
    }
}

/// Why the request plainly lacked the fault that `code` stands for.
fn misuse(watch: &Watch, sent: &Sent, code: i64, data: &Value) -> Option<String> {
    let (method, revision) = (sent.method().unwrap_or_default(), watch.revision().as_str());
    let header = sent.http.as_ref().map(|request| request.header(headers::PROTOCOL_VERSION));
    let names_revision = sent.meta()[PROTOCOL_VERSION] == revision
        && header.is_none_or(|header| header == Some(revision.as_bytes()));
    let is_listed = |list| {
        let name = sent.params()["name"].as_str();
        name.is_some_and(|name| !watch.state.listed(list, name).is_empty())
    };
    // A real client may call a tool that it has from a list which the trace lacks.
    let is_recorded = !watch.state.connection.is_ours();
    let runs_a_tool = method == "tools/call" && (is_recorded || is_listed(List::Tools));
    // A list has no name to mirror, however wrong its parameters are.
    let headers_agree = names_revision
        && !sent.has_odd_headers()
        && (sent.validity == Validity::Valid || method.ends_with("/list"));
    let may_need_a_capability = runs_a_tool
        || (method == "prompts/get" && is_listed(List::Prompts))
        || matches!(method, "resources/read" | "subscriptions/listen")
        || method.starts_with("tasks/");
    match code {
        code::HEADER_MISMATCH if watch.state.is_logged => None,
        code::HEADER_MISMATCH if !watch.state.is_http() => {
            Some("got -32020 over stdio, which has no headers".to_owned())
        }
        // A tool may have gained a mirrored parameter since we listed it.
        code::HEADER_MISMATCH if headers_agree && !runs_a_tool => {
            Some("got -32020 although every header agreed with the body".to_owned())
        }
        code::UNSUPPORTED_VERSION
            if names_revision && watch.state.server.serves(watch.revision()) =>
        {
            Some(format!("got -32022 for {revision}, which the server otherwise serves"))
        }
        code::MISSING_CAPABILITY
            if !may_need_a_capability && data.get("requiredCapabilities").is_none() =>
        {
            Some(
                "got -32021 for a request that runs no tool or prompt, and the error \
                 names no capability"
                    .to_owned(),
            )
        }
        _ => None,
    }
}

fn missing_capability(watch: &mut Watch, sent: &Sent, required: &Value) {
    // An elicitation capability that names no mode stands for forms.
    let lacks_forms = Form.is_declared(required) && !Form.is_declared(sent.capabilities());
    let flaw = if !required.is_object() {
        Some(format!("data.requiredCapabilities: expected an object, got {}", brief(required)))
    } else if is_declared(required, sent.capabilities()) && !lacks_forms {
        Some(format!(
            "data.requiredCapabilities is {}, which names nothing that the request lacked",
            brief(required)
        ))
    } else {
        None
    };
    watch.check("meta.missing-capability-data", flaw);
    let Some((head, track)) = watch.head().zip(watch.track) else { return };
    let detail = format!("expected status 400 with -32021, got {}", head.status);
    match head.status {
        400 => watch.held("http.missing-capability-400"),
        // The status had already gone out with the notifications.
        _ if track.notified => watch.warn("http.missing-capability-400", detail),
        _ => watch.broke("http.missing-capability-400", detail),
    }
}

fn is_declared(required: &Value, declared: &Value) -> bool {
    let has = |(name, inner): (&String, &Value)| {
        declared.get(name).is_some_and(|declared| is_declared(inner, declared))
    };
    required.as_object().is_some_and(|members| members.iter().all(has))
}
