//! Real requests for the prompts that the user allows. The watchers judge what they return.

use super::{answered, expect_error, wants_input};
use crate::client::{Flow, Halt, Session, required_arguments};
use crate::judge::List;
use crate::protocol::code;

const MAX_PROMPTS: usize = 100;

pub async fn get_each(session: &mut Session) -> Flow {
    let subject = session.subject();
    let allowed: Vec<_> = subject.allowed_prompts().take(MAX_PROMPTS).collect();
    if allowed.is_empty() {
        return Err(Halt::feature_unused("It needs an allowed prompt."));
    }
    for prompt in allowed {
        let mut arguments = required_arguments(prompt);
        let request = session.use_item(List::Prompts, &prompt.name).slow();
        let works =
            session.ask(request.clone().param("arguments", arguments.clone())).await?.succeeded();
        let Some(first) = arguments.keys().next().cloned().filter(|_| works) else { continue };
        arguments.shift_remove(&first);
        let probe = answered(session.ask_anew(&request.param("arguments", arguments)).await?)?;
        if wants_input(&probe) {
            session.findings().held("prompts.missing-argument", &probe);
        } else {
            expect_error(session, "prompts.missing-argument", code::INVALID_PARAMS, &probe);
        }
    }
    Ok(())
}
