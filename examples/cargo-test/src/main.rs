//! A small modern-only MCP server on stdio, with one tool.

use std::io::{self, BufRead, Write};

use serde_json::{Value, json};

const VERSION: &str = "2026-07-28";

fn main() -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        let answer = match serde_json::from_str(&line?) {
            Ok(message) => answer(&message),
            Err(_) => Some(json!({"jsonrpc": "2.0", "error": error(-32700, "Parse error")})),
        };
        if let Some(answer) = answer {
            writeln!(io::stdout(), "{answer}")?;
        }
    }
    Ok(())
}

fn answer(message: &Value) -> Option<Value> {
    let outcome = match message["method"].as_str() {
        Some(method) if message["jsonrpc"] == "2.0" => {
            // A notification gets no answer.
            message.get("id")?;
            check_meta(method, &message["params"]["_meta"])
                .and_then(|()| serve(method, &message["params"]))
        }
        _ => Err(error(-32600, "Invalid request")),
    };
    Some(match outcome {
        Ok(mut result) => {
            result["resultType"] = "complete".into();
            result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": {"name": "greeter", "version": "0.1.0"}});
            json!({"jsonrpc": "2.0", "id": message["id"], "result": result})
        }
        Err(error) => json!({"jsonrpc": "2.0", "id": message["id"], "error": error}),
    })
}

fn check_meta(method: &str, meta: &Value) -> Result<(), Value> {
    let has_capabilities = meta["io.modelcontextprotocol/clientCapabilities"].is_object();
    match meta["io.modelcontextprotocol/protocolVersion"].as_str() {
        _ if method == "initialize" => {
            Err(error(-32601, &format!("This server speaks only {VERSION}")))
        }
        Some(VERSION) if has_capabilities => Ok(()),
        Some(VERSION) | None => Err(error(-32602, "_meta lacks the version or the capabilities")),
        Some(other) => Err(json!({
            "code": -32022,
            "message": "Unsupported protocol version",
            "data": {"supported": [VERSION], "requested": other},
        })),
    }
}

fn serve(method: &str, params: &Value) -> Result<Value, Value> {
    let schema =
        json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]});
    match method {
        "server/discover" => {
            Ok(cacheable(json!({"supportedVersions": [VERSION], "capabilities": {"tools": {}}})))
        }
        "tools/list" if params.get("cursor").is_some() => Err(error(-32602, "Unknown cursor")),
        "tools/list" => Ok(cacheable(json!({"tools": [{"name": "greet", "inputSchema": schema}]}))),
        "tools/call" => match (params["name"].as_str(), params["arguments"]["name"].as_str()) {
            (Some("greet"), Some(name)) => {
                Ok(json!({"content": [{"type": "text", "text": format!("Hello, {name}")}]}))
            }
            _ => Err(error(-32602, "Unknown tool, or no name to greet")),
        },
        _ => Err(error(-32601, "Method not found")),
    }
}

fn cacheable(mut result: Value) -> Value {
    result["ttlMs"] = 60_000.into();
    result["cacheScope"] = "public".into();
    result
}

fn error(code: i32, message: &str) -> Value {
    json!({"code": code, "message": message})
}
