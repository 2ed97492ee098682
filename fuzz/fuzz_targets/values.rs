//! Header values, the measuring of JSON text, and tools' schemas with the values made from them.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| mcp_conform::fuzzing::values(data));
