//! Our `_meta` parser against a second reading of the grammar, on what the input model makes.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    mcp_conform::fuzzing::modelled_meta(data).iter().for_each(mcp_conform_fuzz::check_parser);
});
