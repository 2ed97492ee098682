//! Fixtures for content, progress, logs, changes, headers and schemas.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use super::{Tool, fail, fixed, say, structured, tool};
use crate::mock::server::call::{Call, Outcome};
use crate::mock::server::change::Change;
use crate::mock::server::content::{audio, embedded, image, text};
use crate::mock::server::resources::WATCHED;
use crate::protocol::Revision;
use crate::protocol::json::MAX_SAFE_INTEGER;
use crate::protocol::meta::LogLevel::{self, Debug, Error, Info, Warning};

const STEP: Duration = Duration::from_millis(50);

pub fn tools() -> Vec<Tool> {
    let link = json!({"type": "resource_link", "uri": "test://static-text", "name": "static-text"});
    let mixed = json!([text("Three kinds:"), image(), embedded("test://mixed-content-resource")]);
    vec![
        fixed("test_simple_text", "Returns a text.", json!([text("A simple text.")])),
        fixed("test_image_content", "Returns a picture.", json!([image()])),
        fixed("test_audio_content", "Returns a sound.", json!([audio()]))
            .since(Revision::V2025_03_26),
        fixed(
            "test_embedded_resource",
            "Embeds a note.",
            json!([embedded("test://embedded-resource")]),
        ),
        fixed("test_multiple_content_types", "Returns three kinds of content.", mixed),
        fixed("test_resource_link", "Links to a resource.", json!([link]))
            .since(Revision::V2025_06_18),
        tool("test_error_handling", "Always fails.", async |_| fail("This tool fails on purpose.")),
        tool("test_tool_with_progress", "Reports progress three times.", with_progress),
        tool("test_tool_with_logging", "Logs three times.", |call| logs(call, &[Info; 3])),
        tool("test_logging_tool", "Logs at four levels.", |call| {
            logs(call, &[Debug, Info, Warning, Error])
        }),
        tool("test_trigger_tool_change", "Says that the tools changed.", |call| {
            announce(call, Change::List("tools"))
        }),
        tool("test_trigger_prompt_change", "Says that the prompts changed.", |call| {
            announce(call, Change::List("prompts"))
        }),
        tool("test_trigger_resource_change", "Says that the resources changed.", |call| {
            announce(call, Change::List("resources"))
        }),
        tool("test_trigger_resource_update", "Says that the watched resource changed.", |call| {
            announce(call, Change::Resource(WATCHED.into()))
        }),
        tool(
            "test_mirrored_headers",
            "Repeats arguments that travel in headers too.",
            async |call: Call| say(&call.params["arguments"].to_string()),
        )
        .takes(mirrored_properties(), &["region"]),
        tool("test_structured_output", "Returns data that fits a schema.", async |call: Call| {
            structured(&call, json!({"open": 3}))
        })
        .returns(json!({"open": {"type": "integer"}}), &["open"]),
        fixed("json_schema_2020_12_tool", "Has a rich input schema.", json!([text("Noted.")]))
            .with("inputSchema", contact_schema()),
        tool("test_reconnection", "Answers after a pause.", with_progress),
    ]
}

async fn with_progress(call: Call) -> Outcome {
    call.progress(0, 100);
    for done in [50, 100] {
        sleep(STEP).await;
        call.progress(done, 100);
    }
    say("Done.")
}

async fn logs(call: Call, levels: &[LogLevel]) -> Outcome {
    for (step, level) in levels.iter().enumerate() {
        call.log(*level, &format!("Step {}.", step + 1));
        sleep(STEP / 5).await;
    }
    say("Done.")
}

/// Changes nothing, so that every connection goes on seeing the same lists.
async fn announce(call: Call, change: Change) -> Outcome {
    call.server.announce(change);
    // Lets the notices go out ahead of this answer.
    sleep(STEP / 5).await;
    say("Announced.")
}

fn mirrored_properties() -> Value {
    json!({
        "region": {"type": "string", "x-mcp-header": "Region"},
        "priority": {
            "type": "integer",
            "minimum": -MAX_SAFE_INTEGER,
            "maximum": MAX_SAFE_INTEGER,
            "x-mcp-header": "Priority",
        },
        "urgent": {"type": "boolean", "x-mcp-header": "Urgent"},
    })
}

fn contact_schema() -> Value {
    let string = json!({"type": "string"});
    let needs = |name: &str| json!({"required": [name]});
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "name": string,
            "phone": string,
            "email": string,
            "contactMethod": {"type": "string", "enum": ["phone", "email"]},
            "address": {"$ref": "#/$defs/address"},
        },
        "allOf": [{"anyOf": [needs("phone"), needs("email")]}],
        "if": {"required": ["contactMethod"], "properties": {"contactMethod": {"const": "phone"}}},
        "then": needs("phone"),
        "else": needs("email"),
        "$defs": {"address": {
            "$anchor": "addressDef",
            "type": "object",
            "properties": {"street": string, "city": string},
        }},
    })
}
