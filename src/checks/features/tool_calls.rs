//! Real calls of the tools that the user allows. The watchers judge what they return.

use std::time::{Duration, Instant};

use super::calling::{IN_RESULT, allowed, call};
use super::{answered, connections, refusals};
use crate::client::{Callable, Flow, Session};
use crate::protocol::code;
use crate::protocol::json::quoted;

const MAX_SLOW_CALLS: usize = 2;
const OVERLAPPED_CALLS: usize = 6;
const QUICK: Duration = Duration::from_millis(300);

pub async fn call_each(session: &mut Session) -> Flow {
    let callables = allowed(session)?;
    let before = if session.revision().is_modern() {
        connections::views(session).await?
    } else {
        Vec::new()
    };
    let (mut quick, mut halts) = (Vec::new(), Vec::new());
    for callable in &callables {
        match exercise(session, callable).await {
            Ok(is_quick) => quick.extend(is_quick.then_some(callable)),
            Err(halt) if halts.len() < MAX_SLOW_CALLS && session.is_reusable() => halts.push(halt),
            Err(halt) => return Err(halt),
        }
    }
    // Calls that overlap open more connections, and the lists must be read on the one that was used.
    connections::check_side_effects(session, before).await?;
    quick.retain(|it| it.definition["annotations"]["destructiveHint"] != true || it.is_read_only());
    if let Some(callable) = quick.into_iter().min_by_key(|callable| !callable.is_read_only()) {
        overlap(session, callable).await?;
    }
    halts.pop().map_or(Ok(()), Err)
}

/// Tells whether the tool succeeded, and quickly.
async fn exercise(session: &mut Session, callable: &Callable) -> Flow<bool> {
    let began = Instant::now();
    let valid = answered(call(session, callable).await?)?;
    let is_quick = began.elapsed() < QUICK.min(session.harness.settings.timeout / 10);
    if valid.in_result("isError") == true {
        session.findings().held(IN_RESULT, &valid);
    } else if valid.error_code() == Some(code::INTERNAL_ERROR) {
        let name = quoted(&callable.name);
        let reason = format!(
            "The tool {name} got -32603; if the tool itself failed, it should return an \
             isError result instead."
        );
        session.findings().feature_unused(IN_RESULT, reason);
    }
    if callable.any_arguments {
        refusals::invalid_arguments(session, callable, &valid).await?;
    }
    Ok(is_quick && valid.succeeded())
}

/// The session reports an answer that is lost.
async fn overlap(session: &mut Session, callable: &Callable) -> Flow {
    let mut seqs = Vec::new();
    for _ in 0..OVERLAPPED_CALLS {
        seqs.push(session.send(callable.draft(session))?);
    }
    for seq in seqs {
        if session.answer(seq).await?.answer.is_none() {
            break;
        }
    }
    Ok(())
}
