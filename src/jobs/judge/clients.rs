//! Tells which client each recorded HTTP request is from. A TCP connection does not: a client uses
//! several, and a proxy shares one among many.

use std::collections::HashMap;

use crate::protocol::headers::{METHOD, SESSION_ID};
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
}

#[derive(Default)]
pub struct Clients {
    /// The client of each session id or, where the server gives none, the latest of each caller.
    sessions: HashMap<String, String>,
    handshakes: u64,
}

impl Clients {
    pub fn of_request(&mut self, request: &Entry) -> Client {
        let caller = header(request, "authorization").unwrap_or_default().to_owned();
        let bytes = request.bytes().unwrap_or_default();
        let has = |word: &[u8]| memchr::memmem::find(&bytes, word).is_some();
        let opens_session =
            has(b"initialize\"") && Frame::read(&bytes).method() == Some("initialize");
        let is_modern =
            header(request, METHOD).is_some() || has(b"io.modelcontextprotocol/protocolVersion");
        let name = match header(request, SESSION_ID) {
            _ if opens_session => {
                self.handshakes += 1;
                format!("handshake {}", self.handshakes)
            }
            None if is_modern => format!("modern {caller}"),
            session => {
                let key = session_key(session, &caller);
                self.sessions.get(&key).cloned().unwrap_or(key)
            }
        };
        Client { name, caller, opens_session }
    }

    /// Notes the response to the `initialize` of `client`.
    pub fn opened(&mut self, client: &Client, response: &Entry) {
        if self.sessions.len() >= MAX_SESSIONS {
            self.sessions.clear();
        }
        let key = session_key(header(response, SESSION_ID), &client.caller);
        self.sessions.insert(key, client.name.clone());
    }
}

fn session_key(session_id: Option<&str>, caller: &str) -> String {
    session_id.map_or_else(|| format!("legacy {caller}"), |id| format!("session {id}"))
}

fn header<'a>(entry: &'a Entry, name: &str) -> Option<&'a str> {
    let found = entry.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.as_str())
}
