//! Optional members left out. Every other request of ours has them.

use serde_json::Value;

use super::{Baseline, Form};
use crate::checks::features::calling::allowed;
use crate::client::{Draft, Flow, Session, required_arguments};
use crate::judge::List;
use crate::protocol::code;
use crate::trace::Exchange;

const PARAMS_OPTIONAL: &str = "jsonrpc.params-optional";
const ARGUMENTS_OPTIONAL: &str = "jsonrpc.arguments-optional";
const NO_PARAMS: Form = ("no `params`", without_params);
const NO_ARGUMENTS: Form = ("no `arguments`", without_arguments);

pub async fn params(session: &mut Session) -> Flow {
    let subject = session.subject();
    for method in subject.inventory.served().map(List::method).chain(["ping"]) {
        let baseline = Baseline::new(PARAMS_OPTIONAL, session.request(method, Value::Null));
        if !baseline.vary(session, &[NO_PARAMS]).await? {
            break;
        }
    }
    Ok(())
}

/// Ends a handshake as most clients do, with a notification that has no `params`.
pub async fn finish_handshake(session: &mut Session) -> Flow {
    let done = without_params(session.notification("notifications/initialized", Value::Null));
    let done = session.ask(done).await?;
    let is_refused = done.answer.is_some() || done.is_error();
    let next = session.sync().await?;
    if !is_refused && next.result().is_some() {
        return Ok(());
    }
    let again = session.ask(session.notification("notifications/initialized", Value::Null)).await?;
    let is_taken = again.answer.is_none() && !again.is_error();
    if is_taken && session.sync().await?.result().is_some() {
        session.retract(&super::SYMPTOMS);
        let flaw = "notifications/initialized is accepted only if it has `params`";
        session.findings().broke(PARAMS_OPTIONAL, flaw, [&done, &next]);
    }
    Ok(())
}

pub async fn arguments(session: &mut Session) -> Flow {
    let subject = session.subject();
    for list in [List::Tools, List::Prompts].into_iter().filter(|list| subject.offers(*list)) {
        missing_item(session, list).await?;
    }
    let prompt = subject.allowed_prompts().find(|prompt| required_arguments(prompt).is_empty());
    let prompt = prompt.map(|prompt| session.use_item(List::Prompts, &prompt.name).slow());
    let mut tools = allowed(session).unwrap_or_default();
    tools.retain(|tool| tool.arguments.as_object().is_some_and(serde_json::Map::is_empty));
    tools.retain(|tool| tool.definition["annotations"]["destructiveHint"] != true);
    let tool = tools.iter().min_by_key(|it| !it.is_read_only());
    let tool = tool.map(|tool| tool.draft(session));
    for request in prompt.into_iter().chain(tool) {
        Baseline::new(ARGUMENTS_OPTIONAL, request).vary(session, &[NO_ARGUMENTS]).await?;
    }
    Ok(())
}

/// This runs nothing, and shows a server that reads `arguments` before it looks the name up.
async fn missing_item(session: &mut Session, list: List) -> Flow {
    let has_crashed = |exchange: &Exchange| {
        exchange.error_code() == Some(code::INTERNAL_ERROR) || exchange.status() == Some(500)
    };
    let without = session.ask(without_arguments(session.use_missing_item(list))).await?;
    if !has_crashed(&without) {
        return Ok(());
    }
    let with = session.ask(session.use_missing_item(list)).await?;
    if with.answer.is_some() && !has_crashed(&with) {
        let (got, usual) = (without.outcome(), with.outcome());
        let flaw = format!(
            "a request with no `arguments` got {got}, but one with empty `arguments` got {usual}"
        );
        session.findings().broke(ARGUMENTS_OPTIONAL, flaw, [&with, &without]);
    }
    Ok(())
}

fn without_params(mut draft: Draft) -> Draft {
    draft.json.as_object_mut().map(|request| request.shift_remove("params"));
    draft
}

fn without_arguments(mut draft: Draft) -> Draft {
    draft.json["params"].as_object_mut().map(|params| params.shift_remove("arguments"));
    draft
}
