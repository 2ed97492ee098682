//! A reverse proxy on loopback. Each connection of the host gets one of its own to the server.

use std::io;
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use http::header::HOST;
use http::{HeaderValue, Request, Response};
use hyper::body::Incoming;
use hyper::client::conn::http1::{self as client, SendRequest};
use hyper::server::conn::http1 as server;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;
use url::Url;

use super::recorder::Recorder;
use super::{runtime, say};
use crate::outcome::Problem;
use crate::protocol::address::is_loopback;
use crate::secrets::Collector;
use crate::signals::stop_signal;
use crate::trace::{ConnectionInfo, Head, Transport};
use crate::transport::capture::{Copied, End, Open, Part, accept};
use crate::transport::{Origin, explain};

/// Serves until a signal comes.
pub fn record_http(out: &Path, port: u16, url: &str) -> Result<(), Problem> {
    let origin = Arc::new(Origin::new(url)?);
    if !matches!(origin.url.scheme(), "http" | "https") {
        return Err(Problem::new("The URL must start with http:// or https://."));
    }
    let runtime = runtime()?;
    let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port)));
    let (address, listener) = listener
        .and_then(|listener| Ok((listener.local_addr()?, listener)))
        .map_err(|cause| Problem::new(format!("Cannot listen on port {port}: {cause}.")))?;
    let loopback = is_loopback(&origin.url);
    if names_listener(&origin.url, address.port()) {
        return Err(Problem::new("--listen names the port of the server itself.")
            .hint("Choose another port, and point the host at that one."));
    }
    let mut secrets = Collector::default();
    secrets.url(url);
    let (transport, target) = (Transport::Http, url.to_owned());
    let info = ConnectionInfo { transport, target, loopback, ..ConnectionInfo::default() };
    let recorder = Recorder::start(out, secrets.finish(), info);
    runtime.block_on(async {
        let stop = stop_signal();
        say(&format!("listening on http://{address}{}", origin.url.path()));
        let serve = async {
            for number in 0.. {
                let socket = accept(&listener).await;
                let reporter = recorder.open(number);
                let reporter = Open::new(move |seen| reporter.report(seen));
                let (origin, port, (sender, requests)) =
                    (origin.clone(), address.port(), Default::default());
                tokio::spawn(Proxy { origin, port, reporter, sender, requests }.serve(socket));
            }
        };
        tokio::select! {
            () = stop => {}
            () = serve => {}
        }
    });
    // First, or the streams that we now cut would be recorded as the host's doing.
    recorder.finish();
    runtime.shutdown_background();
    Ok(())
}

fn names_listener(url: &Url, port: u16) -> bool {
    matches!(url.host_str(), Some("127.0.0.1" | "localhost"))
        && url.port_or_known_default() == Some(port)
}

struct Proxy {
    origin: Arc<Origin>,
    /// Our own.
    port: u16,
    reporter: Arc<Open>,
    sender: Mutex<Option<SendRequest<Copied<Incoming>>>>,
    requests: AtomicU64,
}

impl Proxy {
    async fn serve(self, socket: TcpStream) {
        let mut builder = server::Builder::new();
        builder.preserve_header_case(true).auto_date_header(false);
        let service = service_fn(|request| self.forward(request));
        // An error closes the connection, as the server did or would have.
        builder.serve_connection(TokioIo::new(socket), service).await.ok();
    }

    async fn forward(
        &self,
        mut request: Request<Incoming>,
    ) -> io::Result<Response<Copied<Incoming>>> {
        let mut kept = self.sender.lock().await;
        let mut sender = self.connect(kept.take()).await.map_err(|cause| {
            say(&cause);
            io::Error::other(cause)
        })?;
        let seq = self.requests.fetch_add(1, Ordering::Relaxed);
        let [sent, mut received] = self.reporter.exchange(seq);
        let (method, headers) = (request.method().to_string(), request.headers().clone());
        let path = self.readdress(&mut request);
        sent.report(Part::Request { method, path, headers });
        let response = sender.send_request(request.map(|body| Copied::new(body, sent))).await;
        let response = response.map_err(|cause| {
            // Its own body is the only part of a request that can fail on our side.
            received.end(if cause.is_user() { End::Dropped } else { End::Broken(explain(&cause)) });
            io::Error::other(cause)
        })?;
        *kept = Some(sender);
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        received.report(Part::Response(Head { status, headers }));
        Ok(response.map(|body| Copied::new(body, received)))
    }

    async fn connect(
        &self,
        kept: Option<SendRequest<Copied<Incoming>>>,
    ) -> Result<SendRequest<Copied<Incoming>>, String> {
        if let Some(mut sender) = kept
            && sender.ready().await.is_ok()
        {
            return Ok(sender);
        }
        let stream = TokioIo::new(self.origin.connect().await?);
        let handshake = client::Builder::new().preserve_header_case(true).handshake(stream);
        let (sender, driver) = handshake.await.map_err(|cause| explain(&cause))?;
        tokio::spawn(driver);
        Ok(sender)
    }

    /// Returns the path, unless it is the endpoint's.
    ///
    /// A request for another host stays as it is, so that the server can refuse DNS rebinding.
    fn readdress(&self, request: &mut Request<Incoming>) -> Option<String> {
        let host = request.headers().get(HOST).and_then(|host| host.to_str().ok());
        let host = host.and_then(|host| Url::parse(&format!("http://{host}")).ok());
        if host.is_some_and(|host| names_listener(&host, self.port)) {
            if let Ok(authority) = HeaderValue::from_str(self.origin.authority()) {
                request.headers_mut().insert(HOST, authority);
            }
            if request.uri() == self.origin.url.path()
                && let Ok(with_query) = self.origin.endpoint_path().parse()
            {
                *request.uri_mut() = with_query;
            }
        }
        Some(request.uri().to_string()).filter(|path| path != self.origin.endpoint_path())
    }
}
