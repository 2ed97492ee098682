//! Real requests for the prompts that the user allows. The watchers judge what they return.

use serde_json::{Map, Value, json};

use super::{answered, expect_error, wants_input};
use crate::client::required_arguments;
use crate::client::{Flow, Halt, Session};
use crate::judge::{Item, List};
use crate::protocol::code;
use crate::trace::Exchange;

const MAX_PROMPTS: usize = 100;

pub async fn get_each(session: &mut Session, _: &Value) -> Flow {
    let subject = session.subject();
    let listed = subject.inventory.of(List::Prompts).items.iter();
    let allowed =
        listed.filter(|prompt| subject.circumstances.permissions.allows_prompt(&prompt.name));
    let allowed: Vec<_> = allowed.take(MAX_PROMPTS).collect();
    if allowed.is_empty() {
        return Err(Halt::feature_unused("It needs an allowed prompt."));
    }
    for prompt in allowed {
        let mut arguments = required_arguments(prompt);
        let works = get(session, prompt, &arguments).await?.succeeded();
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

async fn get(
    session: &mut Session,
    prompt: &Item,
    arguments: &Map<String, Value>,
) -> Flow<Exchange> {
    let draft =
        session.request("prompts/get", json!({"name": prompt.name, "arguments": arguments}));
    session.ask(draft.slow()).await
}
