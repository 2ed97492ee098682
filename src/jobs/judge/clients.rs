//! Tells which client each recorded HTTP request is from. A TCP connection does not: a client uses
//! several, and a proxy shares one among many.

use std::collections::HashMap;

use crate::protocol::headers::{self, METHOD, PROTOCOL_VERSION, SESSION_ID};
use crate::trace::Frame;
use crate::trace::file::Entry;

/// Far more than are open at once.
const MAX_SESSIONS: usize = 1 << 16;

/// A name for the requests that are judged together, and whether they begin here.
pub struct Client {
    pub name: String,
    /// Its credentials, which are a digest by now.
    pub caller: String,
    pub opens_session: bool,
    /// The server's URL.
    target: String,
    /// Its credentials and its software: all that tells clients without a session id apart.
    identity: String,
    /// The version that its `initialize` asks for.
    version: String,
}

#[derive(Default)]
pub struct Clients {
    /// The client of each session id or, where the server gives none, the latest of each caller.
    sessions: HashMap<String, String>,
    handshakes: u64,
}

impl Clients {
    pub fn of_request(&mut self, target: &str, request: &Entry) -> Client {
        let header = |name| headers::find(&request.headers, name);
        let text = |name| header(name).unwrap_or_default();
        let caller = text("authorization").to_owned();
        let identity = format!("{target} {caller} {}", text("user-agent"));
        let bytes = request.bytes().unwrap_or_default();
        let has = |word: &[u8]| memchr::memmem::find(&bytes, word).is_some();
        let opening = has(b"initialize\"").then(|| Frame::read(&bytes));
        let opening = opening.filter(|frame| frame.method() == Some("initialize"));
        let is_modern = header(METHOD).is_some() || has(b"io.modelcontextprotocol/protocolVersion");
        let known = |key: &String| self.sessions.get(key).cloned();
        let name = match header(SESSION_ID) {
            _ if opening.is_some() => {
                self.handshakes += 1;
                format!("handshake {}", self.handshakes)
            }
            Some(id) => {
                let key = session_key(target, id);
                known(&key).unwrap_or(key)
            }
            None if is_modern => format!("modern {identity}"),
            None => {
                let [exact, latest] = sessionless_keys(&identity, text(PROTOCOL_VERSION));
                known(&exact).or_else(|| known(&latest)).unwrap_or(exact)
            }
        };
        let version = opening.as_ref().and_then(|it| it.params()["protocolVersion"].as_str());
        let (target, version) = (target.to_owned(), version.unwrap_or_default().to_owned());
        Client { name, caller, opens_session: opening.is_some(), target, identity, version }
    }

    /// Notes the response to the `initialize` of `client`.
    pub fn opened(&mut self, client: &Client, response: &Entry) {
        if self.sessions.len() >= MAX_SESSIONS {
            self.sessions.clear();
        }
        let keys = match headers::find(&response.headers, SESSION_ID) {
            Some(id) => vec![session_key(&client.target, id)],
            None => sessionless_keys(&client.identity, &client.version).into(),
        };
        self.sessions.extend(keys.into_iter().map(|key| (key, client.name.clone())));
    }
}

fn session_key(target: &str, id: &str) -> String {
    format!("session {target} {id}")
}

/// For the latest handshake that asked for this version, and for the latest of all.
fn sessionless_keys(identity: &str, version: &str) -> [String; 2] {
    [format!("legacy {version} {identity}"), format!("latest {identity}")]
}
