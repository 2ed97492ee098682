//! What the built-in client does with a server. It prints one line of JSON for each operation.

use std::collections::HashSet;
use std::io::Write;
use std::rc::Rc;

use http::Method;
use serde_json::{Value, json};

use super::calls::complete;
use super::fault::Switch;
use super::inputs::fill_in;
use super::peer::{Failure, Headers, Peer};
use crate::judge::List;
use crate::protocol::json::items;
use crate::protocol::{code, headers};

const MAX_PAGES: usize = 100;

pub async fn visit(peer: &Rc<Peer>, capabilities: Value) -> Result<(), Failure> {
    let offers = |list: List| capabilities.pointer(list.capability()).is_some();
    if peer.is_modern() && capabilities["tools"]["listChanged"] == true {
        listen(peer);
    }
    let tools = if offers(List::Tools) { list(peer, List::Tools).await? } else { Vec::new() };
    let calls = calls(&tools);
    // The first comes again, as do the reads, so that an answer which is wrongly reused shows.
    for (name, arguments) in
        calls.iter().chain(calls.iter().take(1).filter(|(name, _)| name == "add_numbers"))
    {
        print("tools/call", name, call(peer, &tools, name, arguments).await);
    }
    if peer.fault.has(Switch::ListsAgain) {
        list(peer, List::Tools).await?;
    }
    for (kind, method) in [(List::Resources, "resources/read"), (List::Prompts, "prompts/get")] {
        let listed = if offers(kind) { list(peer, kind).await? } else { Vec::new() };
        for item in listed.iter().chain(listed.iter().filter(|_| kind == List::Resources)) {
            let mut params = json!({kind.key(): item[kind.key()]});
            for argument in items(&item["arguments"]).iter().filter_map(|it| it["name"].as_str()) {
                params["arguments"][argument] = "hello".into();
            }
            print(method, &item[kind.key()], complete(peer, method, params, Headers::new()).await);
        }
    }
    Ok(())
}

fn listen(peer: &Rc<Peer>) {
    let open = |peer: &Peer| {
        let request = peer
            .compose("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
        (peer.send(Method::POST, Some(&request), Headers::new()), request)
    };
    let (peer, (mut replies, mut request)) = (peer.clone(), open(peer));
    tokio::task::spawn_local(async move {
        for _ in 0..peer.fault.limit(0) {
            peer.answer_to(&request["id"], &mut replies).await;
            (replies, request) = open(&peer);
        }
        peer.answer_to(&request["id"], &mut replies).await
    });
}

async fn list(peer: &Rc<Peer>, kind: List) -> Result<Vec<Value>, Failure> {
    let (mut listed, mut params, mut cursors) = (Vec::new(), json!({}), HashSet::new());
    for _ in 0..peer.fault.limit(MAX_PAGES) {
        let page = match complete(peer, kind.method(), params, Headers::new()).await {
            Err(Failure::SessionEnded) => json!({"nextCursor": null}),
            page => page?,
        };
        listed.extend_from_slice(items(&page[kind.member()]));
        params = match &page["nextCursor"] {
            Value::String(cursor) if cursors.insert(cursor.clone()) || peer.fault.limit(0) > 0 => {
                json!({"cursor": cursor})
            }
            // In a new session, the list starts again.
            _ if page.get(kind.member()).is_none() && cursors.drain().count() > 0 => {
                listed.clear();
                json!({})
            }
            _ => break,
        };
    }
    let mirrors = peer.is_http && peer.is_modern();
    listed.retain(|item| !mirrors || headers::has_valid_marks(&item["inputSchema"]));
    Ok(listed)
}

/// The calls that the official suite asks for, and then one of each other tool.
fn calls(tools: &[Value]) -> Vec<(Value, Value)> {
    let context = super::official_context();
    let asked = items(&context["toolCalls"]);
    let own = tools.iter().filter(|tool| asked.iter().all(|call| call["name"] != tool["name"]));
    let own = own.map(|tool| {
        let mut arguments = fill_in(&tool["inputSchema"]);
        // The official fixture that shows what a client has kept of a schema.
        if tool["name"] == "json_schema_echo" {
            let shown = tools.iter().find(|tool| tool["name"] == "json_schema_2020_12_tool");
            arguments["schema"] = shown.map(|tool| tool["inputSchema"].clone()).unwrap_or_default();
        }
        (tool["name"].clone(), arguments)
    });
    own.chain(asked.iter().map(|call| (call["name"].clone(), call["arguments"].clone()))).collect()
}

async fn call(
    peer: &Rc<Peer>,
    tools: &[Value],
    name: &Value,
    arguments: &Value,
) -> Result<Value, Failure> {
    let as_listed = async |tools: &[Value]| {
        let tool = tools.iter().find(|tool| tool["name"] == *name).unwrap_or(&Value::Null);
        let (mut params, mut mirrored) =
            (json!({"name": name, "arguments": arguments}), Headers::new());
        if peer.is_modern() {
            mirrored = headers::param_headers(&tool["inputSchema"], arguments);
        } else if tool["execution"]["taskSupport"] == "required" {
            params["task"] = json!({});
        }
        complete(peer, "tools/call", params, mirrored).await
    };
    match as_listed(tools).await {
        Err(Failure::Error(error)) if error["code"] == code::HEADER_MISMATCH => {
            as_listed(&list(peer, List::Tools).await?).await
        }
        outcome => outcome,
    }
}

fn print(method: &str, target: &Value, outcome: Result<Value, Failure>) {
    let line = match outcome {
        Ok(result) => json!({"method": method, "target": target, "result": result}),
        Err(failure) => json!({"method": method, "target": target, "failed": failure.to_string()}),
    };
    // The tour goes on without a reader.
    let _ = writeln!(
        std::io::stdout(),
        "{}",
        crate::outcome::text::inert_json(&line).lines().map(str::trim_start).collect::<String>()
    );
}
