//! The stdio server whose command line is in `MCP_SERVER`. Only our side guides the fuzzer.

#![no_main]

use mcp_conform::fuzzing::Driver;

thread_local! {
    static SERVER: Driver =
        Driver::start(std::env::var("MCP_SERVER").expect("MCP_SERVER names the server's command"));
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some(failure) = SERVER.with(|server| server.failure(data)) {
        panic!("{failure}");
    }
});
