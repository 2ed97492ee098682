//! Tells who sent a logged message.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use crate::protocol::json::{one_or_many, same};
use crate::protocol::meta::PROGRESS_TOKEN;
use crate::trace::Party::{self, Client, Server};

const MAX_OPEN_REQUESTS: usize = 4096;
const MAX_LABELS: usize = 256;
const SERVERS_METHODS: &[&str] = &[
    "sampling/createMessage",
    "elicitation/create",
    "roots/list",
    "notifications/message",
    "notifications/tools/list_changed",
    "notifications/prompts/list_changed",
    "notifications/resources/list_changed",
    "notifications/resources/updated",
    "notifications/elicitation/complete",
    "notifications/subscriptions/acknowledged",
    "notifications/tasks",
];
const CLIENTS_METHODS: &[&str] = &[
    "initialize",
    "server/",
    "tools/",
    "prompts/",
    "resources/",
    "completion/",
    "logging/",
    "subscriptions/",
    "notifications/initialized",
    "notifications/roots/",
];

/// Whether MCP lets only a client send this method.
pub fn is_clients_method(method: &str) -> bool {
    CLIENTS_METHODS.iter().any(|start| method.starts_with(start))
}

#[derive(Default)]
pub struct Senders {
    /// Newest first.
    open: VecDeque<Request>,
    /// Who sent the messages after each label, such as an arrow; `None` if both sides did.
    labels: HashMap<Vec<u8>, Option<Party>>,
    clients_last_id: Option<Value>,
}

struct Request {
    /// `None` if either side could have sent it.
    from: Option<Party>,
    id: Value,
    progress_token: Value,
}

impl Senders {
    pub fn awaits(&self, id: &Value) -> bool {
        self.open.iter().any(|request| same(&request.id, id))
    }

    /// `None` if there is no telling, since a guess could blame the wrong side.
    pub fn of(&mut self, json: &Value, prefix: &[u8]) -> Option<Party> {
        let label: Vec<_> = prefix.iter().copied().filter(|it| !it.is_ascii_digit()).collect();
        // A label means something only once the other side has been seen under another.
        let is_used_by = |party| self.labels.values().any(|it| *it == Some(party));
        let labelled = self.labels.get(&label).copied().flatten();
        let labelled = labelled
            .filter(|_| !label.trim_ascii().is_empty() && is_used_by(Client) && is_used_by(Server));
        let senders: Vec<_> =
            one_or_many(json).iter().map(|it| self.of_one(it, labelled)).collect();
        let from = senders.into_iter().flatten().next()?;
        if self.labels.len() < MAX_LABELS || self.labels.contains_key(&label) {
            let known = self.labels.entry(label).or_insert(Some(from));
            known.take_if(|known| *known != from);
        }
        Some(from)
    }

    fn of_one(&mut self, message: &Value, labelled: Option<Party>) -> Option<Party> {
        let Some(method) = message["method"].as_str() else {
            return self.of_answer(message, labelled);
        };
        let (id, params) = (&message["id"], &message["params"]);
        let from = match method {
            _ if SERVERS_METHODS.contains(&method) => Some(Server),
            _ if is_clients_method(method) => Some(Client),
            _ if labelled.is_some() => labelled,
            "ping" => self.continues_clients_ids(id).then_some(Client),
            "notifications/progress" => {
                let asker =
                    self.only_sender(|it| same(&it.progress_token, &params[PROGRESS_TOKEN]));
                Some(if asker == Some(Server) { Client } else { Server })
            }
            "notifications/cancelled" => self.only_sender(|it| same(&it.id, &params["requestId"])),
            "notifications/tasks/status" => Some(Server),
            _ => (!id.is_null()).then_some(Client),
        };
        if !id.is_null() {
            self.open.truncate(MAX_OPEN_REQUESTS);
            let progress_token = params["_meta"][PROGRESS_TOKEN].clone();
            self.open.push_front(Request { from, id: id.clone(), progress_token });
            if from == Some(Client) {
                self.clients_last_id = Some(id.clone());
            }
        }
        from
    }

    /// Both sides count their requests from the same start, so an id may be open twice.
    fn of_answer(&mut self, answer: &Value, labelled: Option<Party>) -> Option<Party> {
        let has = |member| answer["result"].get(member).is_some();
        let by_content = match answer["result"].as_object() {
            _ if has("action") || has("roots") || has("model") => Some(Client),
            Some(members) if !members.is_empty() => Some(Server),
            _ => None,
        };
        let likely = labelled.or(by_content);
        let namesakes =
            || self.open.iter().enumerate().filter(|(_, it)| same(&it.id, &answer["id"]));
        let fitting = namesakes().find(|(_, it)| likely.is_some() && it.from.map(other) == likely);
        match fitting.or_else(|| namesakes().next()) {
            Some((at, _)) => self.open.remove(at)?.from.map(other),
            None => likely.or_else(|| answer.get("error").map(|_| Server)),
        }
    }

    fn continues_clients_ids(&self, id: &Value) -> bool {
        let next = |last: &Value| last.as_i64()?.checked_add(1);
        self.clients_last_id.as_ref().is_none_or(|last| next(last).is_some_and(|it| *id == it))
    }

    /// The side that sent all the open requests that pass `test`.
    fn only_sender(&self, test: impl Fn(&Request) -> bool) -> Option<Party> {
        let mut senders = self.open.iter().filter(|it| test(it)).map(|it| it.from);
        let first = senders.next()?;
        senders.all(|it| it == first).then_some(first)?
    }
}

fn other(party: Party) -> Party {
    if party == Client { Server } else { Client }
}
