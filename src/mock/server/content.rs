//! The desk's records, and the content blocks that tools and prompts return.

use serde_json::{Value, json};

/// One grey pixel.
pub const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";
/// Two samples of silence.
const WAV: &str = "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQIAAACAgA==";

pub const SERVICES: [&str; 3] = ["payments", "search", "storage"];

pub fn incidents() -> [Value; 3] {
    [
        json!({"id": "INC-1", "service": "payments", "summary": "Card charges time out."}),
        json!({"id": "INC-2", "service": "payments", "summary": "Refunds are sent twice."}),
        json!({"id": "INC-3", "service": "search", "summary": "“Zürich” finds nothing."}),
    ]
}

pub fn incident(id: &str) -> Option<Value> {
    incidents().into_iter().find(|incident| incident["id"] == id)
}

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub fn image() -> Value {
    json!({"type": "image", "data": PNG, "mimeType": "image/png"})
}

pub fn audio() -> Value {
    json!({"type": "audio", "data": WAV, "mimeType": "audio/wav"})
}

pub fn embedded(uri: &str) -> Value {
    let resource = json!({"uri": uri, "mimeType": "text/plain", "text": "An embedded note."});
    json!({"type": "resource", "resource": resource})
}
