//! Serves the mock inside our process to a program under test, and records the traffic.
//!
//! The executable behind `{server}` only relays its standard streams to us. So what the rewrites
//! remember survives however often a client starts it.

mod http;
mod placeholders;
mod record;
mod relay;
mod stdio;

use std::io;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::{CancellationToken, DropGuard};

pub use self::placeholders::{SERVER, URL, check_placeholders};
use self::record::Recorder;
pub use self::record::{Recorded, TraceCopy};
pub use self::relay::relay_if_asked;
use crate::mock::{AuthorizationServer, Handler, Process, Rewrites, Rule, Server};
use crate::outcome::Problem;
use crate::protocol::era::Era;
use crate::transport::capture::accept;

pub type MakeServer = Arc<dyn Fn(Arc<dyn Process>) -> Arc<dyn Handler> + Send + Sync>;

/// What to serve: the rewrites around the authorization server around the reference server.
#[derive(Clone, Default)]
pub struct Mock {
    pub era: Era,
    /// Whether the reference server demands one of its own tokens.
    pub auth: bool,
    /// Makes what stands in for the reference server: once for HTTP, and for each start on stdio.
    pub server: Option<MakeServer>,
    pub rules: Vec<Arc<Rule>>,
    /// What the rules find in `memory` at first, beside `origins`.
    pub memory: Map<String, Value>,
    /// Whether it demands tokens from an authorization server of its own.
    pub oauth: bool,
    /// The port of the endpoint; 0 picks a free one.
    pub port: u16,
    /// How many more ports lead to the same mock.
    pub other_origins: usize,
    /// Whether responses spell `Content-Type`, and not `content-type`.
    pub title_case_headers: bool,
}

/// A mock that is being served. Dropping it closes every connection and ends every relay.
pub struct Host {
    origins: Arc<[String]>,
    folder: TempDir,
    server: PathBuf,
    recorded: UnboundedReceiver<Recorded>,
    _serving: DropGuard,
}

/// What all connections to one mock share.
struct Shared {
    mock: Mock,
    origins: Arc<[String]>,
    rewrites: Arc<Rewrites>,
    recorder: Recorder,
}

impl Shared {
    /// A reference server that has seen no message, with the authorization server and the rewrites around it.
    fn handler(&self, process: Arc<dyn Process>) -> Arc<dyn Handler> {
        let mut inner: Arc<dyn Handler> = match &self.mock.server {
            Some(make) => make(process.clone()),
            None => Arc::new(Server::new(self.mock.era, self.mock.auth)),
        };
        if self.mock.oauth {
            inner = AuthorizationServer::guarding(inner, self.origins.clone());
        }
        if self.mock.rules.is_empty() { inner } else { self.rewrites.clone().wrap(inner, process) }
    }
}

impl Host {
    /// Serves both transports, on tasks of the current runtime.
    pub async fn start(mock: Mock) -> Result<Self, Problem> {
        let started = Self::listen(mock).await;
        started.map_err(|cause| Problem::new(format!("The mock server cannot start: {cause}.")))
    }

    async fn listen(mock: Mock) -> io::Result<Self> {
        let (mut listeners, mut origins) = (Vec::new(), Vec::new());
        for port in [mock.port].into_iter().chain(vec![0; mock.other_origins]) {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
            origins.push(format!("http://{}", listener.local_addr()?));
            listeners.push(listener);
        }
        let mut memory = mock.memory.clone();
        memory.insert("origins".to_owned(), json!(origins));
        let rewrites = Rewrites::new(mock.rules.clone(), memory.into());
        let ((recorder, recorded), origins) = (Recorder::new(), Arc::<[_]>::from(origins));
        let shared = Arc::new(Shared { mock, origins: origins.clone(), rewrites, recorder });
        let (folder, serving) = (TempDir::with_prefix("mcp-conform-")?, CancellationToken::new());
        let server = stdio::serve(&shared, folder.path(), &serving).await?;
        http::serve(&shared, listeners, &serving);
        Ok(Self { origins, folder, server, recorded, _serving: serving.drop_guard() })
    }

    /// Such as `http://127.0.0.1:4000`. The first is that of the endpoint.
    pub fn origins(&self) -> &[String] {
        &self.origins
    }

    pub fn url(&self) -> String {
        format!("{}/mcp", self.origins[0])
    }

    /// The next entry of the trace. They wait in memory, so keep taking them. Cancel-safe.
    pub async fn next(&mut self) -> Recorded {
        match self.recorded.recv().await {
            Some(recorded) => recorded,
            None => std::future::pending().await,
        }
    }

    /// The entries that have not been taken yet.
    pub fn drain(&mut self) -> impl Iterator<Item = Recorded> {
        std::iter::from_fn(|| self.recorded.try_recv().ok())
    }
}

/// Hands each connection to `serve`, until `serving` is cancelled.
fn accept_all<F: Future<Output = ()> + Send + 'static>(
    listener: TcpListener,
    serving: CancellationToken,
    serve: impl Fn(tokio::net::TcpStream) -> F + Send + 'static,
) {
    tokio::spawn(serving.clone().run_until_cancelled_owned(async move {
        loop {
            let socket = accept(&listener).await;
            tokio::spawn(serving.clone().run_until_cancelled_owned(serve(socket)));
        }
    }));
}
