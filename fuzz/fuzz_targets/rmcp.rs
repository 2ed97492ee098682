//! An example to copy: coverage-guided fuzzing of your own server, here one on the Rust SDK.

#![no_main]

use std::time::Duration;

use mcp_conform::Fuzzer;
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::{ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::time::timeout;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // With the clock paused, a timeout ends at the very moment when the server has nothing left to do.
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().start_paused(true).build().unwrap();
    let (ours, theirs) = tokio::io::duplex(1 << 20);
    runtime.spawn(async { Calculator.serve(theirs).await.ok()?.waiting().await.ok() });
    let (output, mut input) = tokio::io::split(ours);
    let mut output = BufReader::new(output).lines();

    Fuzzer::new().allow_tool("add").run(data, |line| {
        runtime.block_on(async {
            input.write_all(&[line, b"\n"].concat()).await.expect("the server is still there");
            let mut messages = Vec::new();
            while let Ok(Ok(Some(message))) =
                timeout(Duration::from_secs(1), output.next_line()).await
            {
                messages.push(message);
            }
            messages
        })
    });
});

#[derive(Clone)]
struct Calculator;

#[derive(Deserialize, JsonSchema)]
struct Terms {
    a: f64,
    b: f64,
}

#[derive(Serialize, JsonSchema)]
struct Sum {
    sum: f64,
}

#[tool_router]
impl Calculator {
    #[tool(description = "Add two numbers")]
    fn add(&self, Parameters(Terms { a, b }): Parameters<Terms>) -> Result<Json<Sum>, String> {
        let sum = a + b;
        // Without this check the fuzzer finds `{"sum":null}`, which breaks the output schema.
        if sum.is_finite() { Ok(Json(Sum { sum })) } else { Err("The sum is too large.".into()) }
    }
}

#[tool_handler]
impl ServerHandler for Calculator {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }
}
