//! A mock authorization server on each of our origins, and the guard that demands its tokens.
//!
//! It redirects at once, and turns down only credentials that it does not know. Whether a client keeps
//! the other rules is for the judge to say, so that one fault does not hide the next. Faults and
//! scenarios change it with rewrites, as they do the reference server.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use url::Url;
use url::form_urlencoded::byte_serialize;

use super::server::auth::{self, SCOPES};
use super::wire::{Handler, Http, Request, Sink};
use super::{locked, random_id};
use crate::protocol::Revision;
use crate::protocol::oauth::{
    OAUTH_METADATA, PKCE_METHODS, PROMISES_ISS, TAKES_URL_IDS, basic_credentials, fields,
    is_plain_and_remote,
};
use crate::trace::{Frame, Head};

/// Comes between an issuer and its endpoints, so that a client has to read where they are.
const ENDPOINTS: &str = "/flow/";
/// The clients that were registered in advance: id, secret, and the reference server's token for each.
const CLIENTS: [(&str, &str, &str); 2] = [
    ("admin", "admin-client-secret", "admin-token"),
    ("analyst", "analyst-client-secret", "analyst-token"),
];

type Reply = (Head, Frame);

pub struct AuthorizationServer {
    inner: Arc<dyn Handler>,
    origins: Arc<[String]>,
    issued: Mutex<Issued>,
}

#[derive(Default)]
struct Issued {
    /// Both with the scope that was granted, or null.
    codes: HashMap<String, Value>,
    refresh_tokens: HashMap<String, Value>,
    /// With the reference server's token for the same caller.
    access_tokens: HashMap<String, &'static str>,
}

impl Handler for AuthorizationServer {
    fn receive(self: Arc<Self>, mut request: Request, sink: Sink) {
        match self.respond(&mut request) {
            Some((head, body)) => sink(Some(head), body),
            None => self.inner.clone().receive(request, sink),
        }
    }

    fn finish(self: Arc<Self>, stdout: Sink) -> BoxFuture<'static, ()> {
        self.inner.clone().finish(stdout)
    }

    fn revision_of(&self, request: &Request, json: &Value) -> Revision {
        self.inner.revision_of(request, json)
    }
}

impl AuthorizationServer {
    /// The metadata names the second of `origins` as the issuer or, if there is none, the server's own.
    pub fn guarding(inner: Arc<dyn Handler>, origins: Arc<[String]>) -> Arc<Self> {
        Arc::new(Self { inner, origins, issued: Mutex::default() })
    }

    /// `None` passes the request on, with the token that the server knows the caller by.
    fn respond(&self, request: &mut Request) -> Option<Reply> {
        let (http, issued) = (request.http.as_ref()?, &mut *locked(&self.issued));
        let origin = auth::origin(http);
        if http.path == "/mcp" {
            let known = request.token.as_ref().and_then(|token| issued.access_tokens.get(token));
            let Some(known) = known else {
                // The fixed tokens of the reference server are not ours.
                let token = request.token.as_deref().map(|it| if it.is_empty() { it } else { "?" });
                return Some((auth::challenge(token, http)?, Frame::default()));
            };
            request.token = Some((*known).to_owned());
            return None;
        }
        if let Some(mut document) = auth::metadata(http) {
            document["authorization_servers"] = json!([self.origins.get(1).unwrap_or(&origin)]);
            return Some(reply(200, document));
        }
        if let Some(tenant) = http.path.strip_prefix(OAUTH_METADATA) {
            return Some(reply(200, metadata(&format!("{origin}{tenant}"))));
        }
        // What follows the name of an endpoint is free for a scenario to mark it with.
        let (tenant, endpoint) = http.path.split_once(ENDPOINTS).unwrap_or_default();
        Some(match endpoint.split('/').next() {
            Some("register") => register(Frame::read(&request.body).json),
            Some("authorize") => issued.authorize(http, &format!("{origin}{tenant}")),
            Some("token") => issued.token(http, &fields(&request.body)),
            _ => (Head::empty(404), Frame::default()),
        })
    }
}

fn reply(status: u16, json: Value) -> Reply {
    (Head::json(status).with("cache-control", "no-store"), Frame::message(json))
}

fn error(status: u16, error: &str, description: &str) -> Reply {
    reply(status, json!({"error": error, "error_description": description}))
}

/// Its prefix, which no hexadecimal id can hold, tells a test which kind has leaked.
fn new_secret(prefix: &str) -> String {
    format!("{prefix}{}", random_id())
}

fn metadata(issuer: &str) -> Value {
    let endpoint = |name| format!("{issuer}{ENDPOINTS}{name}");
    json!({
        "issuer": issuer,
        "authorization_endpoint": endpoint("authorize"),
        "token_endpoint": endpoint("token"),
        "registration_endpoint": endpoint("register"),
        "scopes_supported": SCOPES,
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token", "client_credentials"],
        "token_endpoint_auth_methods_supported": ["none", "client_secret_basic", "client_secret_post"],
        PKCE_METHODS: ["plain", "S256"],
        PROMISES_ISS: true,
        TAKES_URL_IDS: true,
        // OpenID Connect requires these, and some clients check that.
        "jwks_uri": endpoint("keys"),
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["RS256"],
    })
}

fn register(mut client: Value) -> Reply {
    let Some(members) = client.as_object_mut() else {
        return error(400, "invalid_client_metadata", "the body is not a JSON object");
    };
    let method =
        members.entry("token_endpoint_auth_method").or_insert("client_secret_basic".into());
    if method != "none" {
        client["client_secret"] = new_secret("cs0").into();
        client["client_secret_expires_at"] = 0.into();
    }
    client["client_id"] = format!("client-{}", &random_id()[..16]).into();
    reply(201, client)
}

impl Issued {
    /// The body holds the three parts of `Location`, from which a rewrite can put another together.
    fn authorize(&mut self, http: &Http, issuer: &str) -> Reply {
        let asked = fields(http.query.as_bytes());
        let target = asked["redirect_uri"].as_str().filter(|uri| !is_plain_and_remote(uri));
        let Some(mut target) = target.and_then(|uri| Url::parse(uri).ok()) else {
            return error(400, "invalid_request", "redirect_uri must be https, or on this machine");
        };
        let code = new_secret("au0");
        target.query_pairs_mut().append_pair("code", &code);
        self.codes.insert(code, asked["scope"].clone());
        let field = |name: &str, value: &str| {
            format!("&{name}={}", byte_serialize(value.as_bytes()).collect::<String>())
        };
        let state = asked["state"].as_str().map(|state| field("state", state)).unwrap_or_default();
        let iss = field("iss", issuer);
        let (head, body) =
            reply(302, json!({"start": target.as_str(), "state": state, "iss": iss}));
        (head.with("location", &format!("{target}{state}{iss}")), body)
    }

    fn token(&mut self, http: &Http, form: &Value) -> Reply {
        let field = |name: &str| form[name].as_str().unwrap_or_default();
        let basic = http.header("authorization").and_then(basic_credentials);
        let (id, secret) =
            basic.unwrap_or_else(|| (field("client_id").into(), field("client_secret").into()));
        let client = CLIENTS.iter().find(|(known, ..)| *known == id);
        let scope = match field("grant_type") {
            grant if client.map_or(grant == "client_credentials", |it| it.1 != secret) => {
                return error(401, "invalid_client", "the client or its secret is not known");
            }
            "authorization_code" => self.codes.get(field("code")),
            "refresh_token" => self.refresh_tokens.get(field("refresh_token")),
            "client_credentials" => Some(&form["scope"]),
            _ => return error(400, "unsupported_grant_type", "no such grant is offered"),
        };
        let Some(scope) = scope.cloned() else {
            return error(400, "invalid_grant", "the code or the token is not known");
        };
        let (access, refresh) = (new_secret("at0"), new_secret("rt0"));
        let mut answer =
            json!({"access_token": access, "token_type": "Bearer", "expires_in": 3600});
        if scope.is_string() {
            answer["scope"] = scope.clone();
        }
        if field("grant_type") != "client_credentials" {
            answer["refresh_token"] = refresh.as_str().into();
            self.refresh_tokens.insert(refresh, scope);
        }
        self.access_tokens.insert(access, client.unwrap_or(&CLIENTS[0]).2);
        reply(200, answer)
    }
}
