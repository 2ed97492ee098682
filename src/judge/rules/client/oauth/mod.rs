//! The rules on how a client signs in. They span the MCP server and its authorization servers, so
//! they read the HTTP exchanges with all of these together, once the traffic has ended.

mod authorization;
mod call;
mod discovery;
mod flow;
mod registration;
mod scopes;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashMap;

use indexmap::IndexMap;
use url::{Origin, Url};

use self::call::{Call, Role, address};
use self::flow::{Flow, Review};
use crate::judge::Observation;
use crate::protocol::json::one_or_many;
use crate::protocol::oauth::strings;
use crate::protocol::{Revision, headers};
use crate::trace::file::{Entry, EntryKind};
use crate::trace::{Party, SeqNo};

/// Bounds the memory, and the time of rules that compare each exchange with the others.
const MAX_CALLS: usize = 600;
const MAX_SERVERS: usize = 64;

/// Collects the exchanges of each MCP server that asks for a token, or is sent one.
#[derive(Default)]
pub struct SignInJudge {
    /// The URL of each open HTTP connection.
    targets: HashMap<String, String>,
    /// By the URL of the endpoint.
    flows: IndexMap<String, Flow>,
    /// The flow that last named each origin.
    origins: HashMap<Origin, usize>,
    /// Exchanges whose response has not ended, by connection and number.
    open: HashMap<(String, SeqNo), Call>,
    plain_requests: usize,
}

/// What the traffic with one MCP server shows of its client.
pub struct SignIn {
    pub endpoint: String,
    /// The newest that the client names, if it names any.
    pub revision: Option<Revision>,
    pub observations: Vec<Observation>,
}

/// What the same client has shown in its controls.
#[derive(Clone, Default)]
pub struct SignInHistory {
    /// The requirements that it kept.
    pub kept: Vec<String>,
    /// A client that stops while it signs in may not have named one yet.
    pub revision: Option<Revision>,
}

impl SignInJudge {
    /// Takes every entry of a trace.
    pub fn observe(&mut self, entry: &Entry, position: usize) {
        let name = &*entry.connection;
        match (entry.event, &entry.info) {
            (EntryKind::Open, Some(info)) if info.is_recorded_http() => {
                self.targets.insert(name.to_owned(), info.target.clone());
            }
            (EntryKind::Close, _) => drop(self.targets.remove(name)),
            _ => {}
        }
        let (Some(exchange), Some(target)) = (entry.exchange, self.targets.get(name)) else {
            return;
        };
        let key = (name.to_owned(), exchange);
        match (entry.from, entry.event) {
            (Party::Client, EntryKind::Message) if self.open.len() < MAX_CALLS => {
                let is_full = self.flows.get(target).is_some_and(|it| it.calls.len() >= MAX_CALLS);
                let has_token = headers::find(&entry.headers, "authorization").is_some();
                // Most recordings have no OAuth, and should not pay for it.
                let is_plain = self.flows.is_empty() && entry.path.is_none() && !has_token;
                self.plain_requests += usize::from(is_plain);
                if is_full || (is_plain && self.plain_requests > MAX_CALLS) {
                    return;
                }
                let target = Url::parse(target).ok();
                let call = target.and_then(|target| Call::new(&target, entry, position));
                self.open.extend(call.map(|call| (key, call)));
            }
            (_, EntryKind::Response | EntryKind::Message) => {
                let Some(call) = self.open.get_mut(&key) else { return };
                call.answer(entry, position);
                // A stream may stay open for ever, and only its head matters.
                if call.role == Role::Mcp || !call.reply.is_null() {
                    self.close(&key);
                }
            }
            (_, EntryKind::End | EntryKind::Abandon) => self.close(&key),
            _ => {}
        }
    }

    fn close(&mut self, key: &(String, SeqNo)) {
        let Some(call) = self.open.remove(key) else { return };
        let is_guarded =
            call.status == 401 || call.bearer().is_some() || call.url.query().is_some();
        let own = self.flows.get_index_of(call.address()).filter(|_| call.role == Role::Mcp);
        // A client may read metadata before it has been refused, so any origin can begin a flow.
        let index = match own.or(self.origins.get(&call.url.origin()).copied()) {
            Some(index) => index,
            None if self.flows.len() == MAX_SERVERS => return,
            None if call.role == Role::Mcp && !is_guarded => return,
            None => self.flows.insert_full(call.address().to_owned(), Flow::default()).0,
        };
        if call.role == Role::Mcp && self.flows[index].endpoint().is_none() {
            self.flows.replace_index(index, call.address().to_owned()).ok();
        }
        for url in named_urls(&call).into_iter().chain([call.url.clone()]) {
            self.origins.insert(url.origin(), index);
        }
        let calls = &mut self.flows[index].calls;
        if calls.len() < MAX_CALLS {
            calls.insert(calls.partition_point(|it| it.asked_at < call.asked_at), call);
        }
    }

    /// What holds of any recording, which may lack exchanges and mix several clients.
    pub fn finish(self) -> Vec<SignIn> {
        self.review(None)
    }

    /// Also what follows from the traffic being all that one client did, such as what it left undone.
    pub fn finish_whole(self, history: &SignInHistory) -> Vec<SignIn> {
        self.review(Some(history))
    }

    /// Each token, code, verifier and client secret so far, with its name.
    pub fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        let closed = self.flows.values().flat_map(|flow| &flow.calls);
        closed.chain(self.open.values()).flat_map(Call::secrets)
    }

    fn review(mut self, history: Option<&SignInHistory>) -> Vec<SignIn> {
        let open: Vec<_> = self.open.keys().cloned().collect();
        open.iter().for_each(|key| self.close(key));
        let review = |flow: &Flow| {
            let endpoint = flow.endpoint()?;
            let revision = flow.calls.iter().filter_map(|call| call.revision).max();
            let revision = revision.max(history.and_then(|history| history.revision));
            let mut review = Review::new(flow, endpoint, revision, history);
            // OAuth is optional. A client without it may have a key, or look why it was refused.
            if review.is_whole() && !review.would_go_on() && !flow.turns_to_issuer() {
                return None;
            }
            discovery::judge(&mut review);
            registration::judge(&mut review);
            authorization::judge(&mut review);
            scopes::judge(&mut review);
            tokens::judge(&mut review);
            let (endpoint, observations) = (address(endpoint).to_owned(), review.observations);
            Some(SignIn { endpoint, revision, observations })
        };
        self.flows.values().filter_map(review).collect()
    }
}

/// The URLs to which a response may lead the client.
fn named_urls(call: &Call) -> Vec<Url> {
    let members =
        ["authorization_endpoint", "token_endpoint", "registration_endpoint", "error_uri"];
    let members = members.into_iter().flat_map(|name| one_or_many(&call.reply[name]));
    let named =
        members.filter_map(|it| it.as_str()).chain(strings(&call.reply["authorization_servers"]));
    let moved = call.location().filter(|_| call.role == Role::Mcp);
    named.filter_map(|it| it.parse().ok()).chain(call.metadata_pointer()).chain(moved).collect()
}
