//! The client that we play: what it answers when a server asks for input.

use serde_json::{Value, json};

/// Filling in a form costs the compiling of its schema.
const MAX_ANSWERS: usize = 64;

/// Every kind of input that [`answer`] can give.
pub fn all_capabilities() -> Value {
    json!({"elicitation": {"form": {}, "url": {}}, "sampling": {"tools": {}, "context": {}}, "roots": {}})
}

/// The result for a legacy server's request or a modern one's embedded ask; `None` for any other method.
pub fn answer(method: &str, params: &Value) -> Option<Value> {
    Some(match method {
        "ping" => json!({}),
        "roots/list" => {
            json!({"roots": [{"uri": "file:///mcp-conform-no-such-thing", "name": "nowhere"}]})
        }
        "sampling/createMessage" => json!({
            "role": "assistant",
            "content": {"type": "text", "text": "A canned reply."},
            "model": "mcp-conform",
            "stopReason": "endTurn",
        }),
        // We open no link, so we cannot claim to have.
        "elicitation/create" if params["mode"] == "url" => json!({"action": "decline"}),
        "elicitation/create" => match fill_in(&params["requestedSchema"]) {
            Some(content) => json!({"action": "accept", "content": content}),
            None => json!({"action": "decline"}),
        },
        _ => return None,
    })
}

/// The `inputResponses` for these `inputRequests`.
pub fn answer_all<'a>(asks: impl IntoIterator<Item = (&'a String, &'a Value)>) -> Value {
    let answered = |(key, ask): (&'a String, &Value)| {
        Some((key, answer(ask["method"].as_str()?, &ask["params"])?))
    };
    asks.into_iter().take(MAX_ANSWERS).filter_map(answered).collect()
}

fn fill_in(form: &Value) -> Option<Value> {
    crate::generate::Generator::new(form).ok()?.simplest()
}
