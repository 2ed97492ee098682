//! The tools of the incident desk itself.

use serde_json::{Value, json};

use super::{Tool, fail, object, say, structured, tool};
use crate::mock::server::call::{Call, Outcome};
use crate::mock::server::change::Change;
use crate::mock::server::content;
use crate::mock::server::resources::INCIDENT_TEMPLATE;
use crate::protocol::json::{MAX_SAFE_INTEGER, as_integer};

pub fn tools() -> Vec<Tool> {
    let (string, number) = (json!({"type": "string"}), json!({"type": "number"}));
    let incident = object(json!({"id": string, "service": string, "summary": string}), &["id"]);
    let read_only = json!({"readOnlyHint": true, "openWorldHint": false});
    vec![
        tool("add", "Adds two numbers.", add)
            .takes(json!({"a": number, "b": number}), &["a", "b"])
            .returns(json!({"sum": number}), &["sum"])
            .with("annotations", read_only.clone()),
        tool("echo", "Repeats a text.", async |call: Call| say(call.text("text")))
            .takes(json!({"text": string}), &["text"])
            .with("annotations", read_only.clone()),
        tool("incident.search", "Finds the open incidents of a service.", search)
            .takes(json!({"service": string}), &["service"])
            .returns(json!({"incidents": {"type": "array", "items": incident}}), &["incidents"])
            .with("title", "Search incidents".into())
            .with("annotations", read_only),
        tool("incident.close", "Closes an incident, by default the oldest.", close)
            .takes(json!({"id": {"type": "string", "default": "INC-1"}}), &[])
            .with("title", "Close an incident".into())
            .with("annotations", json!({"destructiveHint": true, "idempotentHint": true}))
            .admin_only(),
    ]
}

async fn add(call: Call) -> Outcome {
    let sum: f64 = ["a", "b"].iter().filter_map(|name| call.argument(name).as_f64()).sum();
    if !sum.is_finite() {
        return fail("The sum is too large for JSON.");
    }
    let whole = as_integer(&sum.into()).filter(|_| sum.abs() <= MAX_SAFE_INTEGER as f64);
    structured(&call, json!({"sum": whole.map_or(sum.into(), Value::from)}))
}

async fn search(call: Call) -> Outcome {
    let incidents = content::incidents().into_iter();
    let found: Value = incidents.filter(|it| it["service"] == call.text("service")).collect();
    structured(&call, json!({"incidents": found}))
}

/// Keeps no record, so that every run finds the same desk.
async fn close(call: Call) -> Outcome {
    let id = call.argument("id").as_str().unwrap_or("INC-1");
    if content::incident(id).is_none() {
        return fail("No such incident.");
    }
    call.server.announce(Change::Resource(INCIDENT_TEMPLATE.replace("{id}", id)));
    say(&format!("Closed {id}."))
}
