//! Turns traffic into the JSON scene that rules see, and their edits back into traffic.

use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use serde_json::{Value, json};

use crate::protocol::Revision;
use crate::protocol::json::{measure, text_of};
use crate::reference::wire::{Head, Request};

pub fn of_request(request: &Request, json: Option<Value>, revision: Revision) -> Value {
    let mut scene = json!({
        "text": String::from_utf8_lossy(&request.body),
        "depth": measure(&request.body).depth,
        "torn": request.torn,
        "era": if revision.is_modern() { "modern" } else { "legacy" },
        "revision": revision,
        "connection": request.http.as_ref().map_or(0, |http| http.connection),
        "note": {},
    });
    if let Some(json) = json {
        scene["request"] = json;
    }
    if let Some(token) = &request.token {
        scene["token"] = token.as_str().into();
    }
    if let Some(http) = &request.http {
        scene["verb"] = http.verb.as_str().into();
        scene["path"] = http.path.as_str().into();
        scene["headers"] = show_headers(&http.headers);
    }
    scene
}

/// What no rule touched keeps its exact bytes.
pub fn edit_request(request: &mut Request, original: &Value, edited: &Value) {
    if original.get("request") != edited.get("request") {
        request.body = edited.get("request").map(text_of).unwrap_or_default().into_owned().into();
    }
    request.token = edited.get("token").map(|token| text_of(token).into());
    if let Some(http) = &mut request.http {
        http.verb = text_of(&edited["verb"]).parse().unwrap_or(Method::POST);
        http.path = text_of(&edited["path"]).into();
        edit_headers(&mut http.headers, &edited["headers"]);
    }
}

pub fn show_head(scene: &mut Value, head: &Head) {
    scene["status"] = head.status.as_u16().into();
    scene["reply-headers"] = show_headers(&head.headers);
    scene["stream"] = head.stream.into();
}

pub fn edit_head(mut head: Head, scene: &Value) -> Head {
    head.status = text_of(&scene["status"]).parse().unwrap_or(StatusCode::OK);
    edit_headers(&mut head.headers, &scene["reply-headers"]);
    match scene["stream"] == true {
        true if !head.stream => head.into_stream(),
        stream => Head { stream, ..head },
    }
}

fn show_headers(headers: &HeaderMap) -> Value {
    let text = |name| String::from_utf8_lossy(headers[name].as_bytes());
    headers.keys().map(|name| (name.as_str(), text(name))).collect()
}

fn edit_headers(headers: &mut HeaderMap, edited: &Value) {
    let original = show_headers(headers);
    let names =
        [&original, edited].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys());
    for name in names.filter(|&name| original.get(name) != edited.get(name)) {
        let value = edited.get(name).and_then(|value| HeaderValue::try_from(&*text_of(value)).ok());
        match (HeaderName::try_from(name), value) {
            (Ok(name), Some(value)) => headers.insert(name, value),
            _ => headers.remove(name),
        };
    }
}
