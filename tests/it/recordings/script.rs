//! Writes a trace from a few lines of script. Objects are in YAML, and a member that is `~` is removed.
//!
//! | Line | Stands for |
//! |---|---|
//! | `stdio`, `http` | A connection to a new server; `midway` after it if the trace lacks its start |
//! | `reconnect` | Another HTTP connection to the same server |
//! | `modern CAPABILITIES`, `legacy CAPABILITIES` | A correct opening; without capabilities, only the era |
//! | `> ID METHOD PARAMS`, `< ID METHOD PARAMS` | A request of the client or the server; `-` for no id |
//! | `< ID RESULT`, `> ID RESULT`, `<! ID ERROR` | An answer |
//! | `<= TEXT` | The server's output as it is |
//! | `GET HEADERS`, `DELETE` | An HTTP request without a body |
//! | `head STATUS HEADERS`, `end` | The start and the end of a response. A message starts a stream if need be. |
//! | `id ID`, `on N` | The id of the next event; the Nth HTTP request to this server is the one responded to |
//! | `event ENTRY` | Any other entry |

use serde_json::{Value, json};

const META: &str = "io.modelcontextprotocol/";

#[derive(Default)]
pub struct Script {
    pub entries: Vec<Value>,
    servers: u32,
    connection: u32,
    is_http: bool,
    is_modern: bool,
    has_session: bool,
    /// The connection of each HTTP request, and the type of its response once that has begun.
    exchanges: Vec<(u32, Option<bool>)>,
    current: usize,
    event_id: Option<String>,
}

pub fn trace(script: &str) -> String {
    let mut trace = Script::default();
    script.lines().for_each(|line| trace.add(line));
    trace.text()
}

fn yaml(text: &str) -> Value {
    match text.trim() {
        "" => json!({}),
        text => serde_saphyr::from_str(text).unwrap_or_else(|cause| panic!("{text}: {cause}")),
    }
}

fn merged(mut base: Value, changes: Value) -> Value {
    let (Some(members), Value::Object(changes)) = (base.as_object_mut(), changes.clone()) else {
        return changes;
    };
    for (key, change) in changes {
        let key = key.replace("mcp/", META);
        match members.remove(&key) {
            _ if change.is_null() => None,
            old => members.insert(key, merged(old.unwrap_or(json!({})), change)),
        };
    }
    base
}

fn word(text: &str) -> (&str, &str) {
    text.trim().split_once(' ').unwrap_or((text.trim(), ""))
}

impl Script {
    pub fn text(&self) -> String {
        let header = json!({"trace": "mcp-conform", "format": 1});
        [&header].into_iter().chain(&self.entries).map(|line| format!("{line}\n")).collect()
    }

    pub fn add(&mut self, line: &str) {
        let (command, rest) = word(line);
        let (first, second) = word(rest);
        match command {
            "" => {}
            "stdio" | "http" => {
                let (entries, connection) = (std::mem::take(&mut self.entries), self.connection);
                let (servers, is_http) = (self.servers + 1, command == "http");
                let has_session = rest == "midway";
                *self =
                    Self { entries, connection, servers, is_http, has_session, ..Self::default() };
                self.open(rest == "midway");
            }
            "reconnect" => self.open(false),
            "modern" | "legacy" => self.enter(command == "modern", rest),
            ">" | "<" | "<!" => {
                let message = self.message(command, first, second);
                if command == ">" {
                    self.send("POST", message, json!({}))
                } else {
                    self.receive(json!({"json": message}))
                }
            }
            "<=" => self.receive(json!({"text": rest})),
            "GET" | "DELETE" => self.send(command, Value::Null, yaml(rest)),
            "head" => self.head(first.parse().unwrap(), yaml(second)),
            "end" => self.push(json!({"event": "end"})),
            "id" => self.event_id = Some(rest.to_owned()),
            "on" => self.current = rest.parse().unwrap(),
            "event" => self.push(yaml(rest)),
            _ => panic!("`{line}` is no line of a script"),
        }
    }

    fn open(&mut self, partial: bool) {
        self.connection += 1;
        self.current = 0;
        let (transport, target) =
            (if self.is_http { "http" } else { "stdio" }, format!("server-{}", self.servers));
        let info =
            json!({"transport": transport, "target": target, "loopback": true, "partial": partial});
        self.push(json!({"from": "client", "event": "open", "info": info}));
    }

    fn enter(&mut self, is_modern: bool, capabilities: &str) {
        self.is_modern = is_modern;
        if capabilities.is_empty() {
            return;
        }
        if is_modern {
            self.add("> opening server/discover");
            return self.add(&format!(
                "< opening {{supportedVersions: ['2026-07-28'], capabilities: {capabilities}}}"
            ));
        }
        let common = "protocolVersion: '2025-11-25'";
        self.has_session = false;
        self.add(&format!("> opening initialize {{{common}, capabilities: {{sampling: {{tools: {{}}}}, elicitation: {{form: {{}}, url: {{}}}}}}, clientInfo: {{name: c, version: '1'}}}}"));
        if self.is_http {
            self.add("head 200 {content-type: application/json, mcp-session-id: s}");
        }
        self.add(&format!("< opening {{{common}, capabilities: {capabilities}, serverInfo: {{name: s, version: '1'}}}}"));
        self.has_session = true;
        self.add("> - notifications/initialized");
        if self.is_http {
            self.add("head 202");
            self.add("end");
        }
    }

    fn message(&self, command: &str, id: &str, rest: &str) -> Value {
        let mut message = json!({"jsonrpc": "2.0"});
        if id != "-" {
            message["id"] = yaml(id);
        }
        let software = json!({"name": "x", "version": "1"});
        let modern = |usual| if self.is_modern { merged(json!({}), usual) } else { json!({}) };
        if command == "<!" {
            message["error"] = merged(json!({"message": "No."}), yaml(rest));
        } else if rest.starts_with('{') {
            let usual = json!({"resultType": "complete", "ttlMs": 0, "cacheScope": "public", "_meta": {"mcp/serverInfo": software}});
            let result = yaml(rest);
            let is_interim =
                ["input_required", "task"].iter().any(|it| result["resultType"] == *it);
            let no_hints =
                if is_interim { json!({"ttlMs": null, "cacheScope": null}) } else { json!({}) };
            message["result"] = merged(modern(merged(usual, no_hints)), result);
        } else {
            let (method, params) = word(rest);
            let meta = json!({"mcp/protocolVersion": "2026-07-28", "mcp/clientCapabilities": {}, "mcp/clientInfo": software});
            let usual =
                if command == ">" && id != "-" { json!({"_meta": meta}) } else { json!({}) };
            (message["method"], message["params"]) =
                (method.into(), merged(modern(usual), yaml(params)));
        }
        message
    }

    fn send(&mut self, verb: &str, message: Value, more_headers: Value) {
        let mut entry = merged(json!({"from": "client"}), json!({"json": message}));
        if self.is_http {
            let usual = json!({"content-type": "application/json", "accept": "application/json, text/event-stream"});
            let of_era = match (self.is_modern, self.has_session) {
                (true, _) => {
                    json!({"mcp-protocol-version": "2026-07-28", "mcp-method": message["method"], "mcp-name": message["params"]["name"]})
                }
                (false, true) => {
                    json!({"mcp-protocol-version": "2025-11-25", "mcp-session-id": "s"})
                }
                (false, false) => json!({}),
            };
            entry["headers"] = pairs(&merged(merged(usual, of_era), more_headers));
            entry["method"] = verb.into();
            self.exchanges.push((self.connection, None));
            self.current = self.exchanges.len();
        }
        self.push(entry);
    }

    fn head(&mut self, status: u16, headers: Value) {
        self.exchanges[self.current - 1].1 = Some(headers["content-type"] == "text/event-stream");
        self.push(json!({"event": "response", "status": status, "headers": pairs(&headers)}));
    }

    fn receive(&mut self, mut entry: Value) {
        if self.is_http && self.exchanges[self.current - 1].1.is_none() {
            self.add("head 200 {content-type: text/event-stream, x-accel-buffering: 'no'}");
        }
        if self.is_http && self.exchanges[self.current - 1].1 == Some(true) {
            entry["sse"] = merged(json!({}), json!({"id": self.event_id.take()}));
        }
        self.push(entry);
    }

    fn push(&mut self, members: Value) {
        let exchange = self.current.checked_sub(1).map(|at| self.exchanges[at]);
        let connection = exchange.map_or(self.connection, |it| it.0).to_string();
        let time = 1_800_000_000.0 + self.entries.len() as f64 / 4.0;
        let mut entry =
            json!({"time": time, "connection": connection, "from": "server", "event": "message"});
        if exchange.is_some() {
            entry["exchange"] = self.current.into();
        }
        entry.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        self.entries.push(entry);
    }
}

fn pairs(headers: &Value) -> Value {
    headers.as_object().unwrap().iter().map(|(name, value)| json!([name, value])).collect()
}
