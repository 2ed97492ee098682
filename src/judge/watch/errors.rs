//! Error codes, and the data that MCP's own codes carry.

use serde_json::Value;

use super::Watch;
use crate::judge::ClientFeature::Form;
use crate::protocol::code::{self, Band};
use crate::protocol::json::{as_integer, brief};
use crate::protocol::meta::PROTOCOL_VERSION;
use crate::transcript::{Sent, Standing};

const CONCISE_CHARS: usize = 300;

pub fn error(watch: &mut Watch, sent: &Sent, error: &Value) {
    let message = error["message"].as_str().unwrap_or_default();
    if message.trim_end().contains('\n') || message.chars().count() > CONCISE_CHARS {
        watch.note(
            "jsonrpc.error-message-concise",
            "An error message is long or has several lines.",
        );
    } else {
        watch.held("jsonrpc.error-message-concise");
    }
    let Some(code) = as_integer(&error["code"]).filter(|_| watch.revision().is_modern()) else {
        return;
    };
    // One cause is one finding, and this one has a requirement of its own.
    let is_read = sent.method() == Some("resources/read") && watch.subject.declares("/resources");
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
        watch.check("jsonrpc.reserved-code-meaning", misuse(watch, sent, code));
    }
    if code == code::MISSING_CAPABILITY {
        missing_capability(watch, sent, &error["data"]["requiredCapabilities"]);
    }
}

/// Why the request plainly lacked the fault that `code` stands for.
fn misuse(watch: &Watch, sent: &Sent, code: i64) -> Option<String> {
    let version = &sent.meta()[PROTOCOL_VERSION];
    let flawless = sent.standing == Standing::Valid
        && !sent.has_altered_headers()
        && *version == watch.revision().as_str();
    match code {
        code::HEADER_MISMATCH if !watch.subject.is_http() => {
            Some("got -32020 over stdio, which has no headers".to_owned())
        }
        // A tool may have gained a mirrored parameter since we listed it.
        code::HEADER_MISMATCH if flawless && sent.method() != Some("tools/call") => {
            Some("got -32020 although every header agreed with the body".to_owned())
        }
        code::UNSUPPORTED_VERSION if flawless && watch.subject.era.is_some() => {
            Some(format!("got -32022 for {version}, which the server otherwise serves"))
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
