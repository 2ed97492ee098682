//! A legacy server's own requests: provoked with every capability declared, and then with fewer.

use serde_json::{Value, json};

use super::Halts;
use super::call::{Call, everything};
use super::caller::judge_after_input;
use super::tasks::FIXTURES;
use crate::checks::legacy::sessions::{on_stream, open_stream};
use crate::client::{Flow, Halt, Session};
use crate::judge::ClientFeature;
use crate::protocol::Revision;
use crate::trace::{Exchange, SeqNo};

const NOTHING_FOUND: &str =
    "No allowed call asked the client for anything; allow one with --allow-tool or --fixtures.";

pub async fn explore(session: &mut Session) -> Flow {
    let calls = Call::at_least_one(session)?;
    let (plain, all) = (plain_capabilities(), capabilities(session.revision(), everything()));
    let has_parts = all != plain;
    let stream = reopen(session, all).await?;
    let (mut askers, mut halts) = (Vec::new(), Halts::default());
    for call in &calls {
        if let Some((exchange, used)) = halts.bear(make(session, stream, call).await) {
            expect_no_task(session, call, &exchange);
            if !used.is_empty() {
                judge_after_input(session, &exchange);
            }
            askers.extend((!used.is_empty()).then_some((call, used)));
        } else if halts.are_too_many() {
            break;
        }
    }
    if askers.is_empty() {
        return halts.first().and(Err(Halt::feature_unused(NOTHING_FOUND)));
    }
    if has_parts {
        withhold(session, &askers, plain).await?;
    }
    // Last, so that the next case can use this connection.
    withhold(session, &askers, json!({})).await?;
    halts.first()
}

fn plain_capabilities() -> Value {
    json!({"elicitation": {}, "sampling": {}, "roots": {}})
}

/// `all`, unless the revision's capabilities have no parts yet.
pub(super) fn capabilities(revision: Revision, all: Value) -> Value {
    if revision >= Revision::V2025_11_25 { all } else { plain_capabilities() }
}

/// Makes again each call that used what `declared` lacks. A watcher reports it if it still does.
async fn withhold(
    session: &mut Session,
    askers: &[(&Call, Vec<ClientFeature>)],
    declared: Value,
) -> Flow {
    let lacking =
        |used: &[ClientFeature]| used.iter().copied().find(|one| !one.is_declared(&declared));
    let affected: Vec<_> =
        askers.iter().filter_map(|(call, used)| Some((call, lacking(used)?))).collect();
    if affected.is_empty() {
        return Ok(());
    }
    let stream = reopen(session, declared.clone()).await?;
    for (call, withheld) in affected {
        let (exchange, used) = make(session, stream, call).await?;
        if exchange.answer.is_some() && lacking(&used).is_none() {
            let id = withheld.requirement(session.revision());
            session.findings().held(id, &exchange);
        }
    }
    Ok(())
}

async fn reopen(session: &mut Session, capabilities: Value) -> Flow<Option<SeqNo>> {
    session.reopen_declaring(capabilities).await?;
    open_stream(session).await
}

/// Makes the call, and tells what the server asked for meanwhile.
pub(super) async fn make(
    session: &mut Session,
    stream: Option<SeqNo>,
    call: &Call,
) -> Flow<(Exchange, Vec<ClientFeature>)> {
    let earlier = on_stream(session, stream).count();
    let exchange = session.ask(call.draft(session)).await?;
    let frames = exchange.notifications().chain(on_stream(session, stream).skip(earlier));
    let used = frames.flat_map(|frame| ClientFeature::used_by(&frame.json)).collect();
    Ok((exchange, used))
}

fn expect_no_task(session: &mut Session, call: &Call, exchange: &Exchange) {
    const ID: &str = "tasks.not-under-legacy";
    let Some(result) = exchange.result() else { return };
    if result["resultType"] == "task" {
        session.findings().broke(ID, "declaring the extension caused a task", exchange);
    } else if FIXTURES.contains(&call.name.as_str()) {
        session.findings().held(ID, exchange);
    }
}
