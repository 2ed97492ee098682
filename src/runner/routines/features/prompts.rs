//! Real requests for the prompts that the user allows. The watchers judge what they return.

use serde_json::{Map, Value, json};

use super::{answered, expect_error, succeeded, wants_input};
use crate::judge::{Item, List};
use crate::protocol::code;
use crate::runner::{Draft, Flow, Halt, MADE_UP_URI, Session};
use crate::transcript::Exchange;

const MAX_PROMPTS: usize = 100;

pub async fn get_each(session: &mut Session, _: &Value) -> Flow {
    let subject = session.subject();
    let listed = subject.inventory.of(List::Prompts).items.iter();
    let allowed =
        listed.filter(|prompt| subject.circumstances.permissions.allows_prompt(&prompt.name));
    let allowed: Vec<_> = allowed.take(MAX_PROMPTS).collect();
    if allowed.is_empty() {
        return Err(Halt::new("Allow a prompt with --allow-prompt or --fixtures."));
    }
    for prompt in allowed {
        let mut arguments = required_arguments(prompt);
        let works = succeeded(&get(session, prompt, &arguments).await?);
        let Some(first) = arguments.keys().next().cloned().filter(|_| works) else { continue };
        arguments.shift_remove(&first);
        let probe = answered(get(session, prompt, &arguments).await?)?;
        if wants_input(&probe) {
            session.findings().held("prompts.missing-argument", &probe);
        } else {
            expect_error(session, "prompts.missing-argument", code::INVALID_PARAMS, &probe);
        }
    }
    Ok(())
}

/// Arguments have no schema. A digit also suits one that the server reads as a number.
pub fn required_arguments(prompt: &Item) -> Map<String, Value> {
    let prompt = prompt.json();
    let declared = prompt["arguments"].as_array().into_iter().flatten();
    let required = declared.filter(|argument| argument["required"] == true);
    let example = |name: &str| if name.to_lowercase().ends_with("uri") { MADE_UP_URI } else { "1" };
    let names = required.filter_map(|argument| argument["name"].as_str());
    names.map(|name| (name.to_owned(), example(name).into())).collect()
}

async fn get(
    session: &mut Session,
    prompt: &Item,
    arguments: &Map<String, Value>,
) -> Flow<Exchange> {
    let draft =
        session.request("prompts/get", json!({"name": prompt.name, "arguments": arguments}));
    session.ask(Draft { may_be_slow: true, ..draft }).await
}
