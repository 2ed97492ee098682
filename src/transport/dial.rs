//! Connections to the target's origin, the only place that we ever contact.

use std::error::Error;

use bytes::Bytes;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_util::task::AbortOnDropHandle;
use url::{Position, Url};

use super::spelling::{Respelt, Spelling};
use crate::outcome::Problem;

pub type Body = UnsyncBoxBody<Bytes, std::convert::Infallible>;

pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub struct Origin {
    pub url: Url,
    #[cfg(feature = "https")]
    tls: Option<tokio_rustls::TlsConnector>,
}

/// One HTTP/1.1 connection; dropping it closes the socket.
pub struct Link {
    pub sender: SendRequest<Body>,
    pub spelling: Spelling,
    _driver: AbortOnDropHandle<hyper::Result<()>>,
}

impl Origin {
    pub fn new(url: &str) -> Result<Self, Problem> {
        let url = Url::parse(url)
            .map_err(|cause| Problem::new(format!("The URL is not valid: {cause}.")))?;
        let secure = url.scheme() == "https";
        if secure && !cfg!(feature = "https") {
            let hint = "Enable the `https` feature of the mcp-conform dependency.";
            return Err(Problem::new("This build cannot reach https URLs.").hint(hint));
        }
        Ok(Self {
            #[cfg(feature = "https")]
            tls: secure.then(tls_connector).transpose()?,
            url,
        })
    }

    /// The value of the `Host` header.
    pub fn authority(&self) -> &str {
        &self.url[Position::BeforeHost..Position::AfterPort]
    }

    pub fn endpoint_path(&self) -> &str {
        &self.url[Position::BeforePath..Position::AfterQuery]
    }

    fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default().trim_matches(['[', ']'])
    }

    async fn socket(&self) -> std::io::Result<TcpStream> {
        let port = self.url.port_or_known_default().unwrap_or_default();
        let socket = TcpStream::connect((self.host(), port)).await?;
        socket.set_nodelay(true)?;
        Ok(socket)
    }

    pub async fn accepts_connections(&self) -> bool {
        self.socket().await.is_ok()
    }

    pub async fn dial(&self) -> Result<Link, String> {
        link(self.connect().await?).await
    }

    /// A socket, inside TLS if the URL asks for that.
    pub async fn connect(&self) -> Result<Box<dyn Stream>, String> {
        let socket = self.socket().await;
        let socket =
            socket.map_err(|cause| format!("cannot connect to {}: {cause}", self.authority()))?;
        #[cfg(feature = "https")]
        if let Some(tls) = &self.tls {
            let failed =
                |cause: &dyn Error| format!("TLS with {} failed: {cause}", self.authority());
            let name = self.host().to_owned().try_into().map_err(|cause| failed(&cause))?;
            return Ok(Box::new(tls.connect(name, socket).await.map_err(|cause| failed(&cause))?));
        }
        Ok(Box::new(socket))
    }
}

async fn link(stream: Box<dyn Stream>) -> Result<Link, String> {
    let spelling = Spelling::default();
    let stream = TokioIo::new(Respelt { stream, spelling: spelling.clone() });
    let (sender, driver) = http1::handshake(stream).await.map_err(|cause| explain(&cause))?;
    Ok(Link { sender, spelling, _driver: AbortOnDropHandle::new(tokio::spawn(driver)) })
}

/// An error with its causes, which hyper leaves out of its own message.
pub fn explain(error: &dyn Error) -> String {
    match error.source() {
        Some(cause) => format!("{error}: {}", explain(cause)),
        None => error.to_string(),
    }
}

#[cfg(feature = "https")]
fn tls_connector() -> Result<tokio_rustls::TlsConnector, Problem> {
    use std::sync::Arc;

    use rustls_platform_verifier::BuilderVerifierExt;

    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(BuilderVerifierExt::with_platform_verifier)
        .map_err(|cause| {
            Problem::new(format!("TLS cannot be set up: {cause}.")).hint(
                "If SSL_CERT_FILE or SSL_CERT_DIR is set, it replaces the system's certificates, so it must hold at least one.",
            )
        })?;
    Ok(Arc::new(config.with_no_client_auth()).into())
}
