//! Asking the client for input. A handler asks in one way, whichever of three ways carries it.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::call::{Call, Outcome, Stop};
use super::state::{self, Answers};
use super::tasks::Task;
use super::unguessable;
use crate::protocol::json::{items, one_or_many};
use crate::protocol::{Revision, code};
use crate::reference::locked;

/// What carries a question to the client.
#[derive(Clone)]
pub enum Asker {
    /// A request of the server's own, in a legacy session.
    Session,
    /// An `input_required` result. Each retry runs the handler again, with the answers so far.
    Retry(Arc<Mutex<Answers>>),
    /// The `inputRequests` of a task.
    Task(Arc<Task>),
}

impl Asker {
    /// Reads the `requestState` and `inputResponses` of a modern request.
    pub fn of(call: &Call) -> Outcome<Self> {
        if !matches!(call.method.as_str(), "tools/call" | "prompts/get" | "resources/read") {
            return Ok(Self::Retry(Arc::default()));
        }
        call.optional("inputResponses", Value::is_object)?;
        let answers = match call.optional("requestState", Value::is_string)?.and_then(Value::as_str)
        {
            Some(sealed) => state::open(call, sealed)
                .ok_or_else(|| Stop::invalid("`requestState` is not valid for this request."))?,
            None => Answers::new(),
        };
        Ok(Self::Retry(Arc::new(Mutex::new(answers))))
    }
}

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
    fn needs(&self) -> (&'static str, Option<&'static str>, Revision) {
        match self.kind {
            Kind::Form => ("elicitation", Some("form"), Revision::V2025_06_18),
            Kind::Url => ("elicitation", Some("url"), Revision::V2025_11_25),
            Kind::Sampling => ("sampling", None, Revision::V2024_11_05),
            Kind::SamplingWithTools => ("sampling", Some("tools"), Revision::V2025_11_25),
            Kind::Roots => ("roots", None, Revision::V2024_11_05),
        }
    }

    pub fn is_possible(&self, call: &Call) -> bool {
        let (capability, part, since) = self.needs();
        let Some(declared) = call.capabilities[capability].as_object() else { return false };
        let form_by_default = self.kind == Kind::Form && declared.is_empty();
        let has = |part| declared.get(part).is_some_and(Value::is_object);
        call.revision >= since && (form_by_default || part.is_none_or(has))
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
    let content = &message["content"];
    one_or_many(content)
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

/// Fails unless the client has declared all that `asks` need.
pub fn require(call: &Call, asks: &[Ask]) -> Outcome<()> {
    let mut required = Value::Null;
    for (capability, part, _) in asks.iter().filter(|ask| !ask.is_possible(call)).map(Ask::needs) {
        required[capability] = part.map_or(json!({}), |part| json!({part: {}}));
    }
    if required.is_null() { Ok(()) } else { Err(Stop::missing_capability(required)) }
}

/// The client's answers to `asks`, in their order.
pub async fn ask(call: &Call, asks: &[Ask]) -> Outcome<Vec<Value>> {
    require(call, asks)?;
    match &call.asker {
        Asker::Session => by_requests(call, asks).await,
        Asker::Retry(answers) => by_retry(call, asks, &mut locked(answers)),
        Asker::Task(task) => Ok(task.ask(&call.server, asks).await),
    }
}

/// The client's answers to `asks`, in words.
pub async fn ask_all(call: &Call, asks: &[Ask]) -> Outcome<String> {
    let answers = ask(call, asks).await?;
    let described: Vec<_> =
        asks.iter().zip(&answers).map(|(ask, answer)| ask.describe(answer)).collect();
    Ok(described.join("; "))
}

pub async fn ask_one(call: &Call, ask: Ask) -> Outcome<String> {
    ask_all(call, &[ask]).await
}

async fn by_requests(call: &Call, asks: &[Ask]) -> Outcome<Vec<Value>> {
    let unanswered = || Stop::error(code::INTERNAL_ERROR, "The client gave no usable answer.");
    let session = call.session.as_ref().ok_or_else(unanswered)?;
    let mut answers = Vec::new();
    for ask in asks {
        let mut request = ask.request();
        if ask.kind == Kind::Url {
            request["params"]["elicitationId"] = unguessable().into();
        }
        let answer = session.ask(request, &call.out).await;
        answers.push(answer.filter(|answer| ask.accepts(answer)).ok_or_else(unanswered)?);
    }
    Ok(answers)
}

fn by_retry(call: &Call, asks: &[Ask], answers: &mut Answers) -> Outcome<Vec<Value>> {
    take_answers(asks, &call.params["inputResponses"], answers);
    collect(asks, answers).map_err(|open| {
        Stop::InputRequired(json!({
            "resultType": "input_required",
            "inputRequests": open,
            "requestState": state::seal(call, answers),
        }))
    })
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
