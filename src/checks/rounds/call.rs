//! One allowed call, and its way through the rounds of input.

use serde_json::{Value, json};

use super::forgery::change_last_value;
use crate::client;
use crate::client::{Callable, Draft, Flow, HOW_TO_ALLOW, Halt, Session, required_arguments};
use crate::generate::Generator;
use crate::judge::{ClientFeature, TASKS_EXTENSION};
use crate::protocol::code;
use crate::protocol::meta::{LOG_LEVEL, PROGRESS_TOKEN};
use crate::protocol::schema::Validator;
use crate::trace::Exchange;

/// A server may ask for ever.
const MAX_ROUNDS: usize = 6;
const MAX_PROMPTS: usize = 20;

/// Every kind of input, and the Tasks extension.
pub fn everything() -> Value {
    let mut capabilities = client::all_capabilities();
    capabilities["extensions"] = json!({TASKS_EXTENSION: {}});
    capabilities
}

/// A tool call or a prompt fetch that the user allows.
pub struct Call {
    method: &'static str,
    pub name: String,
    arguments: Value,
}

impl Call {
    pub fn at_least_one(session: &Session) -> Flow<Vec<Self>> {
        let tools = Callable::all(session).into_iter().map(|tool| Self {
            method: "tools/call",
            name: tool.name,
            arguments: tool.arguments,
        });
        let subject = session.subject();
        let prompts = subject.allowed_prompts().map(|prompt| Self {
            method: "prompts/get",
            name: prompt.name.clone(),
            arguments: required_arguments(prompt).into(),
        });
        let all: Vec<_> = tools.chain(prompts.take(MAX_PROMPTS)).collect();
        if all.is_empty() { Err(Halt::feature_unused(HOW_TO_ALLOW)) } else { Ok(all) }
    }

    pub fn of_tool(name: &str, arguments: Value) -> Self {
        Self { method: "tools/call", name: name.to_owned(), arguments }
    }

    /// The same tool with other made-up arguments, if the user allows any.
    pub fn with_other_arguments(&self, session: &Session) -> Option<Self> {
        let tool = Callable::named(session, &self.name)
            .filter(|tool| tool.any_arguments && self.method == "tools/call")?;
        let schema = &tool.definition["inputSchema"];
        let mut arguments = Generator::new(schema).ok()?.simplest()?;
        let differs = change_last_value(&mut arguments) && arguments != self.arguments;
        (differs && Validator::new(schema).ok()?.validate(&arguments).is_ok()).then_some(Self {
            method: self.method,
            name: tool.name,
            arguments,
        })
    }

    pub fn draft(&self, session: &Session) -> Draft {
        let params = json!({"name": self.name, "arguments": self.arguments});
        session.request(self.method, params).slow()
    }

    pub fn declaring(&self, session: &Session, capabilities: &Value) -> Draft {
        self.draft(session).capabilities(capabilities.clone())
    }

    /// The request that follows `round`, with the same capabilities and a good answer to each ask.
    pub fn retry(&self, session: &Session, round: &Exchange) -> Draft {
        let mut draft = self.declaring(session, round.sent.capabilities());
        if let Some(state) = state_of(round) {
            draft = draft.param("requestState", state);
        }
        match asks_of(round).next() {
            Some(_) => draft.param("inputResponses", client::answer_all(asks_of(round))),
            None => draft,
        }
    }

    /// Makes the call and answers whatever it asks. A task that it makes is left running.
    pub async fn make(&self, session: &mut Session, capabilities: &Value) -> Flow<Trip<'_>> {
        // Invited, so that it shows if they go astray in a task.
        let draft = self.declaring(session, capabilities).meta(LOG_LEVEL, "debug");
        let token = draft.json["id"].clone();
        let mut trip = Trip {
            call: self,
            rounds: Vec::new(),
            end: session.ask(draft.meta(PROGRESS_TOKEN, token)).await?,
        };
        while Reaction::of(&trip.end) == Reaction::Asked && trip.rounds.len() < MAX_ROUNDS {
            let next = session.ask(self.retry(session, &trip.end)).await?;
            trip.rounds.push(std::mem::replace(&mut trip.end, next));
        }
        Ok(trip)
    }

    /// Makes the call as a lesser client, until it ends or asks for more than that client can give.
    pub async fn make_with_only(&self, session: &mut Session, declared: &Value) -> Flow<Exchange> {
        let mut last = attempt(session, self.declaring(session, declared)).await?;
        for _ in 0..MAX_ROUNDS {
            if Reaction::of(&last) != Reaction::Asked || oversteps(&last) {
                break;
            }
            last = attempt(session, self.retry(session, &last)).await?;
        }
        Ok(last)
    }

    /// Starts anew, since a state may serve only once, and stops at the round with this index.
    pub async fn reach(&self, session: &mut Session, index: usize) -> Flow<Option<Exchange>> {
        let mut draft = self.declaring(session, &everything());
        for at in 0.. {
            let round = attempt(session, draft).await?;
            match Reaction::of(&round) {
                Reaction::Asked if at == index => return Ok(Some(round)),
                Reaction::Asked => draft = self.retry(session, &round),
                _ => break,
            }
        }
        Ok(None)
    }
}

/// Sends a call, and cancels the task that it may make.
pub async fn attempt(session: &mut Session, draft: Draft) -> Flow<Exchange> {
    let principal = draft.principal;
    let exchange = session.ask(draft).await?;
    if let Some(id) = task_id_in(&exchange) {
        let cancel = task_request(session, "tasks/cancel", id);
        session.ask(Draft { principal, ..cancel }).await?;
    }
    Ok(exchange)
}

/// The id, if the exchange ended in a task handle.
pub fn task_id_in(exchange: &Exchange) -> Option<&str> {
    exchange.result().filter(|result| result["resultType"] == "task")?["taskId"].as_str()
}

pub fn task_request(session: &Session, method: &str, id: &str) -> Draft {
    session.request(method, json!({"taskId": id})).capabilities(everything())
}

/// A call, as it went when every ask got a good answer.
pub struct Trip<'a> {
    pub call: &'a Call,
    /// The results that asked for input.
    pub rounds: Vec<Exchange>,
    pub end: Exchange,
}

impl Trip<'_> {
    /// The index of the last round, if answering it well was seen to finish the call.
    pub fn deciding_round(&self) -> Option<usize> {
        self.rounds.len().checked_sub(1).filter(|_| Reaction::of(&self.end) == Reaction::Finished)
    }

    pub fn first_round_with(&self, feature: ClientFeature) -> Option<usize> {
        self.rounds.iter().position(|round| features_of(round).any(|used| used == feature))
    }
}

pub fn asks_of(round: &Exchange) -> impl Iterator<Item = (&String, &Value)> {
    round.in_result("inputRequests").as_object().into_iter().flatten()
}

pub fn features_of(round: &Exchange) -> impl Iterator<Item = ClientFeature> {
    asks_of(round).flat_map(|(_, ask)| ClientFeature::used_by(ask))
}

/// Whether it asks for something that its request did not declare.
pub fn oversteps(round: &Exchange) -> bool {
    features_of(round).any(|used| !used.is_declared(round.sent.capabilities()))
}

pub fn state_of(round: &Exchange) -> Option<&str> {
    round.in_result("requestState").as_str()
}

/// What a server did with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reaction {
    /// A result without error, or a task.
    Finished,
    Asked,
    ToolError,
    /// A JSON-RPC error other than an internal one.
    Refused,
    /// An internal error, in JSON-RPC or in HTTP.
    BrokeDown,
    /// Nothing that can be judged.
    Unanswered,
}

impl Reaction {
    pub fn of(exchange: &Exchange) -> Self {
        match (exchange.result(), exchange.error_code()) {
            _ if exchange.asks_for_input() => Self::Asked,
            (Some(result), _) if result["isError"] == true => Self::ToolError,
            (Some(_), _) => Self::Finished,
            (None, Some(code::INTERNAL_ERROR)) => Self::BrokeDown,
            (None, Some(_)) => Self::Refused,
            (None, None) if exchange.status() == Some(500) => Self::BrokeDown,
            (None, None) => Self::Unanswered,
        }
    }
}
