//! Our end of a connection to a client: the reference server, and rewrites around any handler.

mod fault;
mod http;
mod in_process;
mod oauth;
mod parse;
#[cfg(feature = "cli")]
mod proxy;
mod server;
mod stdio;
#[cfg(feature = "cli")]
mod upstream;
mod wire;

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::runtime::Builder;

pub use self::fault::{
    Fault, Phase, Rewrites, Rule, edit_headers, read_fault_files, read_faults, show_headers,
};
pub use self::http::respond;
pub use self::in_process::InProcess;
pub use self::oauth::AuthorizationServer;
pub use self::parse::parse;
pub use self::server::{
    Change, DATA_TEMPLATE, NAME as REFERENCE_NAME, Reply, Server, TTL_MS, content, names_version,
    probes,
};
pub use self::stdio::read_line;
pub use self::wire::{
    BREAK_CONNECTION, Delimiter, Handler, Http, OwnProcess, Process, Request, Sink,
};
#[cfg(feature = "cli")]
pub use self::{
    proxy::Proxy,
    upstream::{Arrival, Upstream},
};

/// Serves stdio until it ends, or HTTP on `port` for ever.
pub fn serve(
    mut handler: Arc<dyn Handler>,
    fault: Option<Fault>,
    port: Option<u16>,
) -> io::Result<()> {
    if let Some(fault) = fault {
        handler = fault.wrap(handler);
    }
    let runtime = Builder::new_current_thread().enable_all().build()?;
    match port {
        Some(port) => runtime.block_on(http::serve(handler, port)),
        None => runtime.block_on(stdio::serve(handler)),
    }
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// 128 bits that nobody can predict, in hexadecimal.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    format!("{:032x}", u128::from_le_bytes(bytes))
}
