//! Feeds the entries of a trace to one judge for each client.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;

use super::clients::{Client, Clients};
use super::excerpt::{Excerpt, Place, Source};
use super::observed::Observed;
use super::verdicts::Verdicts;
use crate::catalog::Catalog;
use crate::judge::{Judge, Observation, ServerState, SignInJudge};
use crate::outcome::Judged;
use crate::protocol::Revision;
use crate::trace::file::{Decoded, Decoder, Entry, EntryKind};
use crate::trace::{ConnectionInfo, Event, Party, SeqNo, Transport};

/// A client that leaves no sign of its end is forgotten once this many have come after it.
const MAX_CLIENTS: usize = 256;

#[derive(Default)]
pub struct Replay {
    pub verdicts: Verdicts,
    pub excerpt: Excerpt,
    file: Rc<str>,
    is_log: bool,
    /// By their command line or URL.
    servers: HashMap<String, Rc<ServerState>>,
    conversations: IndexMap<String, Conversation>,
    /// Recorded HTTP connections, whose requests are sorted into conversations by their headers.
    http: HashMap<String, HttpConnection>,
    clients: Clients,
    sign_in: SignInJudge,
    /// The number of the entry being judged, over all files.
    position: usize,
    conversations_begun: u64,
}

struct HttpConnection {
    info: ConnectionInfo,
    /// The client of each exchange that is still open, and its sequence number there.
    exchanges: HashMap<SeqNo, (Client, SeqNo)>,
}

/// All that passes between one client and the server.
struct Conversation {
    /// Of its latest entry.
    source: Source,
    judge: Judge,
    decoder: Decoder,
    observed: Observed,
    next_seq: SeqNo,
}

impl Replay {
    pub fn begin_file(&mut self, name: &str, is_log: bool) {
        (self.file, self.is_log) = (name.into(), is_log);
    }

    /// From here on, a message on this connection may follow from one that the input lacks.
    pub fn note_missing_message(&mut self, connection: &str) {
        if let Some(conversation) = self.conversations.get_mut(connection) {
            conversation.judge.note_missing_message();
        }
    }

    pub fn take(&mut self, place: Place, entry: &Entry) -> Result<(), String> {
        self.position += 1;
        self.sign_in.observe(entry, self.position);
        let name = &*entry.connection;
        if let Some(info) = entry.info.as_deref().filter(|_| entry.event == EntryKind::Open) {
            if info.is_recorded_http() {
                let connection = HttpConnection { info: info.clone(), exchanges: HashMap::new() };
                self.http.insert(name.to_owned(), connection);
            } else {
                self.begin(name, info.clone());
            }
        } else if self.http.contains_key(name) {
            self.take_http(place, entry)?;
        } else {
            if !self.conversations.contains_key(name) {
                let is_http = entry.method.is_some() || entry.status.is_some();
                let transport = if is_http { Transport::Http } else { Transport::Stdio };
                self.begin(name, ConnectionInfo { transport, partial: true, ..Default::default() });
            }
            let conversation = &mut self.conversations[name];
            conversation.take(entry, entry.exchange, (self.position, place), &mut self.excerpt)?;
            if entry.event == EntryKind::Close {
                self.end(name);
            }
        }
        Ok(())
    }

    /// Takes an entry that we have just made, and that is therefore well formed.
    pub fn take_live(&mut self, entry: &Entry) {
        self.take(Place::default(), entry).ok();
    }

    /// What the watchers see of the client in these entries, each with its revision if that is known.
    pub fn watch_client<'a>(
        entries: impl Iterator<Item = Entry<'a>>,
    ) -> Vec<(Option<Revision>, Observation)> {
        let mut replay = Self::default();
        entries.for_each(|entry| replay.take_live(&entry));
        replay.end_file();
        replay.verdicts.of_client()
    }

    /// The verdicts on the client.
    pub fn client_rows(mut self, catalog: &Catalog) -> impl Iterator<Item = Judged> {
        self.end_file();
        let (_, run) = self.verdicts.report(catalog);
        run.requirements.into_iter().filter(|row| row.party == Party::Client)
    }

    fn take_http(&mut self, place: Place, entry: &Entry) -> Result<(), String> {
        let name = &*entry.connection;
        if entry.event == EntryKind::Close {
            self.http.remove(name);
            return Ok(());
        }
        let exchange = entry.exchange.ok_or("names no `exchange`")?;
        if (entry.from, entry.event) == (Party::Client, EntryKind::Message) {
            let info = &self.http[name].info;
            let client = self.clients.of_request(&info.target, entry);
            if !self.conversations.contains_key(&client.name) {
                let (caller, partial) =
                    (client.caller.clone(), info.partial || !client.opens_session);
                self.begin(&client.name, ConnectionInfo { caller, partial, ..info.clone() });
            }
            // Unique even if the conversation is forgotten, and begun again, while this is open.
            let seq = self.position as SeqNo;
            self.http.get_mut(name).map(|it| it.exchanges.insert(exchange, (client, seq)));
        }
        let Some(exchanges) = self.http.get_mut(name).map(|it| &mut it.exchanges) else {
            return Ok(());
        };
        let Some((client, seq)) = exchanges.get(&exchange) else { return Ok(()) };
        if client.opens_session && entry.status.is_some_and(|status| status < 300) {
            self.clients.opened(client, entry);
        }
        if let Some(conversation) = self.conversations.get_mut(&client.name) {
            conversation.take(entry, Some(*seq), (self.position, place), &mut self.excerpt)?;
        }
        if matches!(entry.event, EntryKind::End | EntryKind::Abandon) {
            exchanges.remove(&exchange);
        }
        Ok(())
    }

    fn begin(&mut self, name: &str, info: ConnectionInfo) {
        self.end(name);
        if self.conversations.len() >= MAX_CLIENTS {
            let idle = self.conversations.iter().min_by_key(|(_, it)| it.observed.position);
            let idle = idle.map(|(name, _)| name.clone()).unwrap_or_default();
            self.end(&idle);
        }
        let server = self.servers.entry(info.target.clone()).or_default().clone();
        let (decoder, observed) = (Decoder::default(), Observed::at(self.position));
        self.conversations_begun += 1;
        let (file, connection) = (self.file.clone(), self.conversations_begun);
        let source = Source { file, place: Place::default(), time: 0.0, connection };
        let conversation = Conversation {
            source,
            judge: Judge::of_saved(server, info, self.is_log),
            decoder,
            observed,
            next_seq: 0,
        };
        self.conversations.insert(name.to_owned(), conversation);
    }

    fn end(&mut self, name: &str) {
        if let Some(ended) = self.conversations.swap_remove(name) {
            self.verdicts.add(ended.judge.state(), ended.observed);
        }
    }

    /// The next file may name its connections alike.
    pub fn end_file(&mut self) {
        for (_, open) in self.conversations.drain(..) {
            self.verdicts.add(open.judge.state(), open.observed);
        }
        std::mem::take(&mut self.sign_in)
            .finish()
            .into_iter()
            .for_each(|it| self.verdicts.add_sign_in(it));
        (self.http, self.clients) = Default::default();
    }
}

impl Conversation {
    fn take(
        &mut self,
        entry: &Entry,
        seq: Option<SeqNo>,
        (position, place): (usize, Place),
        excerpt: &mut Excerpt,
    ) -> Result<(), String> {
        (self.observed.position, self.source.place, self.source.time) =
            (position, place, entry.time);
        for decoded in self.decoder.decode(entry, seq)? {
            let event = match decoded {
                Decoded::Event(event) => event,
                Decoded::Sent { bytes, http, framing } => {
                    let seq = seq.unwrap_or(self.next_seq);
                    if seq < self.next_seq {
                        return Err("has an `exchange` that is not above the one before".to_owned());
                    }
                    self.next_seq = seq.saturating_add(1);
                    let mut sent = self.judge.read(seq, bytes, http);
                    sent.framing = framing;
                    Event::Sent(Arc::new(sent))
                }
            };
            let seen = self.observed.judge(&mut self.judge, &event).iter().map(|(.., it)| it);
            let findings = seen.filter(|it| it.is_finding()).cloned().collect();
            excerpt.add(event, &self.source, self.judge.state(), findings);
        }
        Ok(())
    }
}
