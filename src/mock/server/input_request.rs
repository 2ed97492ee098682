//! One question to the client, and which answers settle it.

use serde_json::{Map, Value, json};

use crate::protocol::Revision;
use crate::protocol::json::{items, one_or_many};

/// The client's answers, by the key of their question.
pub type Answers = Map<String, Value>;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Form,
    Url,
    Sampling,
    SamplingWithTools,
    Roots,
}

/// One question, under a key that is unique within its call.
#[derive(Clone)]
pub struct Ask {
    pub key: String,
    kind: Kind,
    params: Value,
}

impl Ask {
    pub fn form(key: &str, message: &str, properties: Value, required: &[&str]) -> Self {
        let schema = json!({"type": "object", "properties": properties, "required": required});
        let params = json!({"message": message, "requestedSchema": schema});
        Self { key: key.into(), kind: Kind::Form, params }
    }

    /// A form with one required field.
    pub fn field(key: &str, message: &str, name: &str, kind: &str) -> Self {
        Self::form(key, message, json!({name: {"type": kind}}), &[name])
    }

    pub fn url(key: &str, message: &str, url: &str) -> Self {
        let params = json!({"mode": "url", "message": message, "url": url});
        Self { key: key.into(), kind: Kind::Url, params }
    }

    pub fn sampling(key: &str, prompt: &str) -> Self {
        let message = json!({"role": "user", "content": {"type": "text", "text": prompt}});
        let params = json!({"messages": [message], "maxTokens": 100});
        Self { key: key.into(), kind: Kind::Sampling, params }
    }

    pub fn sampling_with_tools(key: &str, messages: &[Value], tools: &Value) -> Self {
        let params = json!({"messages": messages, "tools": tools, "maxTokens": 100});
        Self { key: key.into(), kind: Kind::SamplingWithTools, params }
    }

    pub fn roots(key: &str) -> Self {
        Self { key: key.into(), kind: Kind::Roots, params: json!({}) }
    }

    pub fn request(&self) -> Value {
        let method = match self.kind {
            Kind::Form | Kind::Url => "elicitation/create",
            Kind::Sampling | Kind::SamplingWithTools => "sampling/createMessage",
            Kind::Roots => "roots/list",
        };
        json!({"method": method, "params": self.params})
    }

    /// The capability that it needs, the part of it, and the revision that brought that.
    pub fn needs(&self) -> (&'static str, Option<&'static str>, Revision) {
        match self.kind {
            Kind::Form => ("elicitation", Some("form"), Revision::V2025_06_18),
            Kind::Url => ("elicitation", Some("url"), Revision::V2025_11_25),
            Kind::Sampling => ("sampling", None, Revision::V2024_11_05),
            Kind::SamplingWithTools => ("sampling", Some("tools"), Revision::V2025_11_25),
            Kind::Roots => ("roots", None, Revision::V2024_11_05),
        }
    }

    pub fn is_possible(&self, revision: Revision, capabilities: &Value) -> bool {
        let (capability, part, since) = self.needs();
        let Some(declared) = capabilities[capability].as_object() else { return false };
        let form_by_default = self.kind == Kind::Form && declared.is_empty();
        let has = |part| declared.get(part).is_some_and(Value::is_object);
        revision >= since && (form_by_default || part.is_none_or(has))
    }

    /// Whether `answer` is well formed and is what was asked for.
    pub fn accepts(&self, answer: &Value) -> bool {
        match (self.kind, answer["action"].as_str()) {
            (Kind::Form, Some("accept")) => {
                let content = answer.get("content").cloned().unwrap_or_else(|| json!({}));
                jsonschema::is_valid(&self.params["requestedSchema"], &content)
            }
            (Kind::Form | Kind::Url, action) => {
                matches!(action, Some("accept" | "decline" | "cancel"))
            }
            (Kind::Sampling | Kind::SamplingWithTools, _) => {
                matches!(answer["role"].as_str(), Some("assistant" | "user"))
                    && answer["model"].is_string()
                    && blocks(answer).iter().all(is_sampled_block)
            }
            (Kind::Roots, _) => answer["roots"]
                .as_array()
                .is_some_and(|roots| roots.iter().all(|root| root["uri"].is_string())),
        }
    }

    /// An accepted `answer` in words.
    pub fn describe(&self, answer: &Value) -> String {
        let strings = |items: &[Value], member: &str| {
            items.iter().filter_map(|item| item[member].as_str()).collect::<Vec<_>>().join(" ")
        };
        match self.kind {
            Kind::Form | Kind::Url => {
                format!("action={}, content={}", answer["action"], answer["content"])
            }
            Kind::Sampling | Kind::SamplingWithTools => strings(blocks(answer), "text"),
            Kind::Roots => strings(items(&answer["roots"]), "uri"),
        }
    }
}

/// The content of a sampled message, which is one block or several.
pub fn blocks(message: &Value) -> &[Value] {
    one_or_many(&message["content"])
}

fn is_sampled_block(block: &Value) -> bool {
    let strings = |members: &[&str]| members.iter().all(|&member| block[member].is_string());
    match block["type"].as_str() {
        Some("text") => strings(&["text"]),
        Some("image" | "audio") => strings(&["data", "mimeType"]),
        Some("tool_use") => strings(&["id", "name"]) && block["input"].is_object(),
        _ => false,
    }
}

/// Adds to `answers` each of `responses` that settles one of `asks` for the first time.
pub fn take_answers(asks: &[Ask], responses: &Value, answers: &mut Answers) {
    for ask in asks {
        if let Some(response) = responses.get(&ask.key).filter(|response| ask.accepts(response)) {
            answers.entry(&ask.key).or_insert_with(|| response.clone());
        }
    }
}

/// An answer for each of `asks`, or else the `inputRequests` that are still open.
pub fn collect(asks: &[Ask], answers: &Answers) -> Result<Vec<Value>, Value> {
    let all: Option<_> = asks.iter().map(|ask| answers.get(&ask.key).cloned()).collect();
    let open = asks.iter().filter(|ask| !answers.contains_key(&ask.key));
    all.ok_or_else(|| open.map(|ask| (ask.key.clone(), ask.request())).collect())
}
