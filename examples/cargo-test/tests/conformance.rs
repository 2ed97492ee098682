fn main() -> std::process::ExitCode {
    mcp_conform::Server::command([env!("CARGO_BIN_EXE_greeter")]).main()
}
