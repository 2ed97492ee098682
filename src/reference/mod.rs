//! The built-in server, and the faults that wrap it.

mod fault;
mod http;
mod in_process;
mod server;
mod stdio;
mod wire;

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use fault::Fault;
pub use in_process::InProcess;
use serde::{Deserialize, Serialize};
use server::Server;
use tokio::runtime::{Builder, Runtime};
use wire::Service;

/// Which clients the server accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Era {
    /// Those of 2026-07-28.
    Modern,
    /// Those of every revision.
    #[default]
    Dual,
    /// Those that open with `initialize`.
    Legacy,
}

/// Serves stdio until it ends, or HTTP on `port` for ever.
pub fn serve(era: Era, auth: bool, fault: Option<Fault>, port: Option<u16>) -> io::Result<()> {
    let server = Arc::new(Server::new(era, auth));
    let service: Arc<dyn Service> = match fault {
        Some(fault) => fault.wrap(server),
        None => server,
    };
    match port {
        Some(port) => runtime()?.block_on(http::serve(service, port)),
        None => runtime()?.block_on(stdio::serve(service)),
    }
}

fn runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_all().build()
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
