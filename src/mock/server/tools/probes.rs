//! The tools that only a scripted server lists. Their names are unlike those of any real tool, since a
//! gateway may have other servers behind it, whose tools must never run.

use serde_json::json;

use super::{Tool, say, structured, tool};
use crate::mock::server::call::Call;

pub const PREFIX: &str = "conform_probe_";
pub const PLAIN: &str = "conform_probe_plain";
/// Its mark travels in a header too.
pub const MIRRORED: &str = "conform_probe_mirrored";
/// It has an output schema.
pub const STRUCTURED: &str = "conform_probe_structured";
/// The one that a user blocks, to have a gateway's policy tested.
pub const BLOCKED: &str = "conform_probe_blocked";

/// What is left of the mock's resource template if a gateway gives it another scheme or a prefix.
pub fn template_path() -> &'static str {
    let template = crate::mock::DATA_TEMPLATE;
    template.split_once("//").map_or(template, |(_, path)| path)
}

pub(super) const COUNT: usize = 4;

pub(super) fn tools() -> Vec<Tool> {
    let mark = json!({"type": "string"});
    let probe = |name: &str| {
        tool(name, &format!("Does nothing ({name})."), async |_| say("Done."))
            .takes(json!({"mark": mark, "data": {"type": "object"}}), &[])
    };
    let mirrored = json!({"mark": {"type": "string", "x-mcp-header": "Mark"}});
    let counts = async |call: Call| structured(&call, json!({"count": 1}));
    let tools: [_; COUNT] = [
        probe(PLAIN)
            .with("title", "Prüfung".into())
            .with("annotations", json!({"readOnlyHint": true, "openWorldHint": false}))
            .with("_meta", json!({"com.example/listed": true}))
            .with("exampleMember", json!({"from": "a later revision"})),
        probe(MIRRORED).takes(mirrored, &[]).with("annotations", json!({"readOnlyHint": true})),
        tool(STRUCTURED, &format!("Counts to one ({STRUCTURED})."), counts)
            .takes(json!({"mark": mark}), &[])
            .returns(json!({"count": {"type": "integer"}}), &["count"]),
        probe(BLOCKED),
    ];
    tools.into()
}
