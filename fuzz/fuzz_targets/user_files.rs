//! Configurations, hosts' files, baselines, and the steps and patterns of cases.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    mcp_conform::fuzzing::user_files(data, tempfile::tempdir().unwrap().path());
});
