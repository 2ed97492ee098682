//! Asking the client for input. A handler asks in the same way on every [`InputChannel`].

use serde_json::{Value, json};

use super::call::{Call, InputChannel, Outcome, Stop};
use super::input_request::{Answers, Ask, collect, take_answers};
use super::request_state;
use crate::mock::{locked, random_id};
use crate::protocol::code;

/// Reads the `requestState` and `inputResponses` of a modern request.
pub fn answers_so_far(call: &Call) -> Outcome<Answers> {
    if !matches!(call.method.as_str(), "tools/call" | "prompts/get" | "resources/read") {
        return Ok(Answers::new());
    }
    call.optional("inputResponses", Value::is_object)?;
    match call.optional("requestState", Value::is_string)?.and_then(Value::as_str) {
        Some(state) => request_state::verify(call, state)
            .ok_or_else(|| Stop::invalid("`requestState` is not valid for this request.")),
        None => Ok(Answers::new()),
    }
}

/// Fails unless the client has declared all that `asks` need.
pub fn require(call: &Call, asks: &[Ask]) -> Outcome<()> {
    let mut required = Value::Null;
    for (capability, part, _) in asks.iter().filter(|ask| !call.can_ask(ask)).map(Ask::needs) {
        required[capability] = part.map_or(json!({}), |part| json!({part: {}}));
    }
    if required.is_null() { Ok(()) } else { Err(Stop::missing_capability(required)) }
}

/// The client's answers to `asks`, in their order.
pub async fn ask(call: &Call, asks: &[Ask]) -> Outcome<Vec<Value>> {
    require(call, asks)?;
    match &call.input_channel {
        InputChannel::Session => by_requests(call, asks).await,
        InputChannel::Retry(answers) => by_retry(call, asks, &mut locked(answers)),
        InputChannel::Task(task) => Ok(task.ask(asks).await),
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
        if request["params"]["mode"] == "url" {
            request["params"]["elicitationId"] = random_id().into();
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
            "requestState": request_state::sign(call, answers),
        }))
    })
}
