//! The readers of lines and event streams, and the judge behind them, on whatever a server may send.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| mcp_conform::fuzzing::server_output(data));
