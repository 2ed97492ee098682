//! The suite as `cargo test`, on the server that `MCP_SERVER` names: a command line or a URL.
//!
//! Without it, the server is the `[server]` of `mcp-conform.toml`; with no such file, the reference server.

use std::process::ExitCode;

use mcp_conform::Server;

fn main() -> ExitCode {
    // A file that names no server is then an error, which is better than a pass for another server.
    let is_configured = std::fs::symlink_metadata("mcp-conform.toml").is_ok();
    let server = match std::env::var("MCP_SERVER").ok().filter(|server| !server.trim().is_empty()) {
        Some(url) if url.starts_with("http://") || url.starts_with("https://") => {
            Server::configured().url(url)
        }
        Some(command) => Server::command([command]),
        None if is_configured => Server::configured(),
        None => Server::command([env!("CARGO_BIN_EXE_mcp-conform"), "reference"]),
    };
    server.main()
}
