//! The reference server against the oracle. A finding is a bug in one of the two.

#![no_main]

use mcp_conform::Fuzzer;
use mcp_conform::reference::{Era, InProcess};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((era, data)) = data.split_first() else { return };
    let mut server = InProcess::new([Era::Dual, Era::Modern, Era::Legacy][usize::from(era % 3)]);
    let fuzzer =
        Fuzzer::new().strict().allow_tool("add").allow_tool("echo").allow_tool("incident.*");
    fuzzer.run(data, |line| server.send(line).into_iter().map(|message| message.to_string()));
});
