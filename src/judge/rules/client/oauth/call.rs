//! One HTTP exchange of a client that signs in, and the part that it plays.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use url::Url;

use crate::judge::Evidence;
use crate::outcome::{Line, Speaker};
use crate::protocol::json::{shorten, text_of};
use crate::protocol::oauth::{
    self, Challenge, OAUTH_METADATA, OPENID_METADATA, basic_credentials, fields,
};
use crate::protocol::{Revision, headers, meta};
use crate::secrets::{MASK, names_credential, with_plain_digests};
use crate::trace::Frame;
use crate::trace::file::Entry;

/// No document, form or token response is larger.
const MAX_BODY_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A request to the MCP endpoint.
    Mcp,
    Registration,
    Authorization,
    Token,
    /// Any other, such as one for metadata.
    Other,
}

pub struct Call {
    pub role: Role,
    /// The positions in the trace of the request, and of the response if there is one.
    pub asked_at: usize,
    pub answered_at: usize,
    pub verb: String,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    /// The query of an authorization, a form, or a JSON body. Of an MCP message, `method` and `name`.
    pub fields: Value,
    /// The revision that an MCP request names.
    pub revision: Option<Revision>,
    pub status: u16,
    pub reply_headers: Vec<(String, String)>,
    /// The JSON body or, for a redirect, the query of `Location`.
    pub reply: Value,
}

fn plain_headers(entry: &Entry) -> Vec<(String, String)> {
    entry.headers.iter().map(|(name, it)| (name.clone(), with_plain_digests(it).into())).collect()
}

/// The body, in which one secret always reads the same, or nothing if it is too large to matter.
fn readable(body: &[u8]) -> Vec<u8> {
    let text = str::from_utf8(body).ok().filter(|text| text.len() <= MAX_BODY_BYTES);
    with_plain_digests(text.unwrap_or_default()).as_bytes().to_vec()
}

/// `url` without its query.
pub fn address(url: &Url) -> &str {
    &url[..url::Position::AfterPath]
}

impl Call {
    /// `target` is the URL of the connection on which `request` came.
    pub fn new(target: &Url, request: &Entry, asked_at: usize) -> Option<Self> {
        let url = request
            .path
            .as_ref()
            .map_or(Ok(target.clone()), |it| target.join(&with_plain_digests(it)))
            .ok()?;
        let (verb, bytes) = (request.method.clone()?, request.bytes().ok()?);
        let body = &readable(&bytes);
        let json = Frame::read(body).json;
        let query = fields(url.query().unwrap_or_default().as_bytes());
        let form = if json.is_object() { json } else { fields(body) };
        let has = |name| form.get(name).is_some();
        let version =
            [&form["params"]["_meta"][meta::PROTOCOL_VERSION], &form["params"]["protocolVersion"]];
        let version = version.into_iter().find_map(Value::as_str);
        let version = version.or(headers::find(&request.headers, headers::PROTOCOL_VERSION));
        let revision = version.and_then(|version| version.parse().ok());
        let is_endpoint = url.path() == target.path() && (target.path() != "/" || verb != "GET");
        let (role, fields) = if has("grant_type") {
            (Role::Token, form)
        } else if query.get("response_type").is_some() || query.get("redirect_uri").is_some() {
            (Role::Authorization, query)
        } else if has("redirect_uris") || has("grant_types") {
            (Role::Registration, form)
        } else if is_endpoint {
            (Role::Mcp, json!({"method": form["method"], "name": form["params"]["name"]}))
        } else {
            (Role::Other, json!({}))
        };
        Some(Self {
            role,
            asked_at,
            answered_at: usize::MAX,
            verb,
            url,
            headers: plain_headers(request),
            fields,
            revision: revision.filter(|_| role == Role::Mcp),
            status: 0,
            reply_headers: Vec::new(),
            reply: Value::Null,
        })
    }

    /// Takes the head or the body of the response.
    pub fn answer(&mut self, entry: &Entry, position: usize) {
        if let Some(status) = entry.status {
            (self.status, self.answered_at) = (status, position);
            self.reply_headers = plain_headers(entry);
            let query = self.location().map(|url| url.query().unwrap_or_default().to_owned());
            self.reply = query.map(|query| fields(query.as_bytes())).unwrap_or_default();
        } else if self.role != Role::Mcp && self.reply.is_null() {
            self.reply = Frame::read(&readable(&entry.bytes().unwrap_or_default())).json;
        }
    }

    pub fn address(&self) -> &str {
        address(&self.url)
    }

    /// Whether the client had the response when it made the `later` request.
    pub fn precedes(&self, later: &Self) -> bool {
        self.answered_at < later.asked_at
    }

    /// Whether both ask the MCP server for the same thing.
    pub fn repeats(&self, other: &Self) -> bool {
        self.role == Role::Mcp && self.verb == other.verb && self.fields == other.fields
    }

    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields[name].as_str().filter(|value| !value.is_empty())
    }

    /// A member of the response, or a field of the redirect.
    pub fn got(&self, name: &str) -> Option<&str> {
        self.reply[name].as_str().filter(|_| self.status < 400)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        headers::find(&self.headers, name)
    }

    pub fn reply_header(&self, name: &str) -> Option<&str> {
        headers::find(&self.reply_headers, name)
    }

    pub fn location(&self) -> Option<Url> {
        self.url.join(self.reply_header("location").filter(|_| self.status / 100 == 3)?).ok()
    }

    pub fn bearer(&self) -> Option<&str> {
        let (scheme, token) = self.header("authorization")?.split_once(' ')?;
        // DPoP, an extension, sends its tokens under a scheme of its own.
        ["bearer", "dpop"].iter().any(|it| it.eq_ignore_ascii_case(scheme)).then(|| token.trim())
    }

    pub fn has_basic(&self) -> bool {
        self.header("authorization").is_some_and(|it| it.to_ascii_lowercase().starts_with("basic "))
    }

    /// From the query, the form or a Basic header.
    pub fn client_id(&self) -> Option<String> {
        let basic = self.header("authorization").and_then(basic_credentials);
        basic.map(|(id, _)| id).or(self.field("client_id").map(String::from))
    }

    pub fn is_grant(&self, grant: &str) -> bool {
        self.role == Role::Token && self.fields["grant_type"] == grant
    }

    pub fn scopes(&self) -> BTreeSet<&str> {
        self.field("scope").unwrap_or_default().split_whitespace().collect()
    }

    /// That of a refusal by the MCP server.
    pub fn challenge(&self) -> Option<Challenge> {
        let is_refusal = self.role == Role::Mcp && matches!(self.status, 401 | 403);
        let header = self.reply_header("www-authenticate").and_then(Challenge::parse);
        is_refusal.then(|| header.unwrap_or_default())
    }

    /// Where its challenge says that the protected-resource metadata is.
    pub fn metadata_pointer(&self) -> Option<Url> {
        self.challenge()?.get("resource_metadata")?.parse().ok()
    }

    pub fn is_resource_metadata(&self) -> bool {
        self.role == Role::Other && self.succeeded() && oauth::is_resource_metadata(&self.reply)
    }

    pub fn is_issuer_metadata(&self) -> bool {
        self.role == Role::Other && self.succeeded() && oauth::is_issuer_metadata(&self.reply)
    }

    pub fn seeks_issuer_metadata(&self) -> bool {
        [OAUTH_METADATA, OPENID_METADATA].iter().any(|kind| self.url.path().contains(kind))
    }

    /// The secrets in the request and its response, with their names.
    pub fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        let members = [&self.fields, &self.reply].into_iter().filter_map(Value::as_object);
        let named = members.flatten().filter(|(name, _)| is_secret(name));
        let named = named.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
        named.chain(self.header("authorization").and_then(|it| it.split_once(' ')))
    }

    /// Whether `value` stands anywhere in the request.
    pub fn carries(&self, value: &str) -> bool {
        let basic = self.header("authorization").and_then(basic_credentials);
        self.url.as_str().contains(value)
            || self.fields.to_string().contains(value)
            || self.headers.iter().any(|(_, header)| header.contains(value))
            || basic.is_some_and(|(id, secret)| id == value || secret == value)
    }
}

fn is_secret(name: &str) -> bool {
    let names_kind = name.ends_with("_type") || name.contains("_endpoint") || name.ends_with("_at");
    // With the PKCE method `plain`, the challenge is the verifier.
    matches!(name, "code" | "code_verifier" | "code_challenge" | "client_assertion")
        || (names_credential(name) && !names_kind)
}

/// `members` with every secret masked and every long value cut.
fn shown(members: &Value, is_telling: impl Fn(&str) -> bool) -> String {
    let members = members.as_object().into_iter().flatten();
    let members = members.filter(|(name, value)| is_telling(name) && !value.is_null());
    let shown: Value = members
        .map(|(name, value)| match value {
            Value::String(_) if is_secret(name) => (name, MASK.into()),
            _ if value.is_string() || value.to_string().len() > 200 => {
                (name, shorten(&text_of(value), 200).into())
            }
            _ => (name, value.clone()),
        })
        .collect();
    Some(shorten(&shown.to_string(), 900).into_owned()).filter(|it| it != "{}").unwrap_or_default()
}

impl From<&Call> for Evidence {
    fn from(call: &Call) -> Self {
        let mut head = vec![format!("{} {}", call.verb, shorten(call.address(), 200))];
        let scheme = call.header("authorization").and_then(|it| it.split_once(' '));
        head.extend(
            scheme.map(|(scheme, _)| format!("Authorization: {} {MASK}", shorten(scheme, 9))),
        );
        let request = Line { from: Speaker::Client, head, text: shown(&call.fields, |_| true) };
        let mut head = vec![call.status.to_string()];
        let challenge = call.reply_header("www-authenticate");
        head.extend(challenge.map(|it| format!("www-authenticate: {}", shorten(it, 200))));
        head.extend(call.location().map(|it| format!("location: {}", shorten(address(&it), 200))));
        // A registration repeats what was asked for, and metadata has much that no rule reads.
        let is_telling = |name: &str| match call.role {
            Role::Registration => call.fields[name] != call.reply[name],
            _ => !["jwks", "subject_", "id_token_", "response_", "grant_"]
                .iter()
                .any(|it| name.starts_with(it)),
        };
        let response = Line { from: Speaker::Server, head, text: shown(&call.reply, is_telling) };
        let lines = [request].into_iter().chain((call.status > 0).then_some(response)).collect();
        Self { lines, ..Self::default() }
    }
}
