//! Signs in to a server as a correct OAuth client does. `--login`, `[oauth]` and the built-in client
//! share it.

#[cfg(feature = "oauth")]
mod browser;
#[cfg(feature = "oauth")]
mod discovery;
mod failure;
#[cfg(feature = "oauth")]
mod grant;
#[cfg(feature = "oauth")]
mod login;
#[cfg(feature = "oauth")]
mod registration;
#[cfg(feature = "oauth")]
mod web;

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

#[cfg(feature = "oauth")]
pub use self::browser::Browser;
pub use self::failure::{Failure, Step};
#[cfg(feature = "oauth")]
pub use self::login::{Leniency, Login};
#[cfg(feature = "cli")]
pub use self::{
    registration::client_metadata,
    web::{Agent, HttpRequest, HttpResponse},
};
use crate::trace::Head;

/// An access token.
#[derive(Clone)]
pub struct Token {
    pub value: String,
    /// When to get the next one, if its lifetime is known.
    pub renew_at: Option<Instant>,
}

impl Token {
    /// Renewed halfway through its life. Its end may have been rounded down to a whole second.
    fn new(value: String, asked_at: Instant, lifetime: Option<Duration>) -> Self {
        let usable = lifetime.map(|it| it.saturating_sub(Duration::from_secs(1)) / 2);
        Self { value, renew_at: usable.and_then(|usable| asked_at.checked_add(usable)) }
    }

    pub fn header(&self) -> String {
        format!("Bearer {}", self.value)
    }

    pub fn is_due(&self) -> bool {
        self.renew_at.is_some_and(|at| at <= Instant::now())
    }
}

/// A response of an authorization server, or to a request for metadata.
#[derive(Clone)]
pub struct Fetched {
    pub url: url::Url,
    pub head: Arc<Head>,
    /// Null unless the body is JSON.
    pub json: Value,
}

/// What signing in has shown of the authorization server.
#[derive(Clone, Default)]
pub struct Shown {
    /// As the protected-resource metadata names it.
    pub issuer: String,
    pub metadata: Option<Fetched>,
    /// Whether the browser came back with `iss`, if a browser was used.
    pub has_iss: Option<bool>,
    /// Whether our client has no secret.
    pub is_public_client: bool,
    pub has_refresh_token: bool,
    /// Whether the first refresh brought a new refresh token, or why it failed.
    pub refresh: Option<Result<bool, Failure>>,
}
