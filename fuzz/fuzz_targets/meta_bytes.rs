//! Our `_meta` parser against a second reading of the grammar, on any JSON.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(meta) = serde_json::from_slice(data) {
        mcp_conform_fuzz::check_parser(&meta);
    }
});
