//! The built-in client: it connects, uses all that a server lists, and leaves.
//!
//! A fault is made of the same rewrites as a server's, here between the client and its connection.

mod calls;
mod connect;
mod fault;
mod http;
mod inputs;
mod peer;
mod sign_in;
mod stdio;
mod tour;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::task::LocalSet;

pub use self::fault::ClientFault;
use self::peer::Peer;
use crate::mock::{Handler, OwnProcess, Request, Rewrites, Sink, names_version};
use crate::protocol::Revision;

/// Tours the server at `target`, a URL or an executable. Fails with the reason for giving up.
pub fn tour(target: &str, fault: ClientFault, timeout: Duration) -> Result<(), String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| format!("the runtime cannot start: {cause}"))?;
    LocalSet::new().block_on(&runtime, async {
        let fault = Arc::new(fault);
        let is_http = target.contains("://");
        let link = match is_http {
            true => Link::Http(Arc::new(http::Endpoint::new(target, fault.clone())?)),
            false => Link::Stdio(stdio::Server::start(target, fault.clone())?),
        };
        let rewrites = Rewrites::new(fault.rules.clone(), serde_json::json!({}));
        let link = rewrites.wrap(Arc::new(link), Arc::new(OwnProcess));
        let peer = Rc::new(Peer::new(link, is_http, fault, timeout));
        peer.open();
        let toured = async { tour::visit(&peer, connect::connect(&peer).await?).await }.await;
        peer.close().await;
        toured.map_err(|failure| failure.to_string())
    })
}

/// The revision that the official suite asks for.
fn pinned_revision() -> Option<Revision> {
    std::env::var("MCP_CONFORMANCE_PROTOCOL_VERSION").ok()?.parse().ok()
}

/// The data of the official suite's scenario, or null.
fn official_context() -> Value {
    let context = std::env::var("MCP_CONFORMANCE_CONTEXT").ok();
    context.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// The connection, in the shape that rewrites go around.
enum Link {
    Http(Arc<http::Endpoint>),
    Stdio(Arc<stdio::Server>),
}

impl Handler for Link {
    fn start(self: Arc<Self>, others: Sink) {
        if let Self::Stdio(server) = &*self {
            server.read_into(others);
        }
    }

    fn receive(self: Arc<Self>, request: Request, sink: Sink) {
        match &*self {
            Self::Http(endpoint) => drop(tokio::spawn(endpoint.clone().send(request, sink))),
            Self::Stdio(server) => server.send(request.body, sink),
        }
    }

    fn finish(self: Arc<Self>, _: Sink) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            if let Self::Stdio(server) = &*self {
                server.stop().await;
            }
        })
    }

    fn revision_of(&self, _: &Request, json: &Value) -> Revision {
        if names_version(json) { Revision::MODERN } else { Revision::LEGACY }
    }

    fn complete(&self, result: Value, _: Revision) -> Value {
        result
    }
}
