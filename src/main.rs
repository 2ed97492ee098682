//! The `mcp-conform` binary.

// With the system's allocator, making and freeing JSON values takes two fifths of the fuzzer's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mcp_conform::cli::main()
}
