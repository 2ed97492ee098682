//! `mcp-conform call`: one call of one tool, its answer, and the watchers' verdicts on the exchange.

use std::cell::Cell;
use std::rc::Rc;

use futures_util::{StreamExt, stream};
use serde_json::Value;

use crate::catalog::Catalog;
use crate::checks::{Caller, FinishedCall, judge_after_input};
use crate::client::{Flow, Harness, Session};
use crate::config::{self, Permissions, Settings};
use crate::files::UsageError;
use crate::judge::{Evidence, InputSchema, List, Listing, Observation, Subject, ToolOutcome};
use crate::outcome::{Call, Job, Judged, Problem, Report, Run, Verdict};
use crate::runner::{drive, row_of, survey};

/// Makes `call` as the principal with this index. Naming it allows it, and nothing else is allowed.
pub fn run(
    settings: &Settings,
    catalog: &Catalog,
    call: config::Call,
    principal: usize,
) -> Result<Report, UsageError> {
    let permissions = Permissions { calls: vec![call.clone()], ..Permissions::default() };
    let settings = Settings { permissions, ..settings.clone() };
    let mistake = Cell::new(None);
    let report = drive(&settings, Job::Call(Run::default()), async |harness| {
        let survey = survey(harness).await?;
        stream::iter(survey.sessions).for_each(Session::leave).await;
        let subject = survey.subjects.first().ok_or_else(|| {
            Problem::new("The server does not speak that revision.")
                .hint("`mcp-conform probe` shows which it speaks.")
        })?;
        harness.server.borrow_mut().revisions = vec![subject.revision];
        let mut tools = subject.inventory.of(List::Tools).clone();
        if principal > 0 && tools.find(&call.tool).is_none() {
            tools = tools_of(harness, subject, principal).await?;
        }
        if let Err(error) = check_call(harness, subject, &tools, &call) {
            mistake.set(Some(error));
            return Ok(Job::Call(Run::default()));
        }
        make(harness, catalog, subject, &call, principal).await.map(Job::Call)
    });
    mistake.take().map_or(Ok(report), Err)
}

/// The survey has read only the lists of the first principal.
async fn tools_of(harness: &Rc<Harness>, subject: &Rc<Subject>, principal: usize) -> Flow<Listing> {
    let mut session = Session::open(harness, subject.clone(), principal).await?;
    let tools = async {
        session.warm_up().await?;
        session.walk(List::Tools).await
    };
    let tools = tools.await;
    session.leave().await;
    tools
}

fn check_call(
    harness: &Harness,
    subject: &Subject,
    tools: &Listing,
    call: &config::Call,
) -> Result<(), UsageError> {
    let tool = tools.find(&call.tool).ok_or_else(|| {
        let message = format!("the server lists no tool `{}` in {}", call.tool, subject.revision);
        UsageError::new(message).suggesting(&call.tool, tools.names())
    })?;
    let params = Value::from_iter([("arguments", call.arguments.clone())]);
    if InputSchema::of(&tool.json()).accepts(&params) == Some(false) {
        harness.remark("The arguments do not fit the tool's inputSchema. They were sent as given.");
    }
    Ok(())
}

async fn make(
    harness: &Rc<Harness>,
    catalog: &Catalog,
    subject: &Rc<Subject>,
    call: &config::Call,
    principal: usize,
) -> Result<Run, Problem> {
    // The call is never repeated to confirm what it shows, so every wait is the full one.
    harness.timeouts.confirming.set(true);
    let mut session = Session::open(harness, subject.clone(), principal).await?;
    let finished = finish(&mut session, call).await;
    let mut exchange = finished.as_ref().map(FinishedCall::evidence).unwrap_or_default().lines;
    let end = finished.as_ref().ok().map(|finished| &finished.end);
    if let Err(halt) = &finished {
        if halt.is_outage {
            let problem = halt.clone().into();
            session.leave().await;
            return Err(problem);
        }
        let sent = session.last_timed_out().map(Evidence::from).unwrap_or_default();
        exchange = sent.and(Evidence::remark(&halt.reason)).lines;
    }
    let observations = session.findings().take();
    // Once the server has ended, all that it logged has been read.
    session.close().await;
    let outcome = end.and_then(ToolOutcome::of);
    if outcome.is_none_or(|it| it.error().is_some_and(|it| it.is_crash())) {
        exchange.extend(Evidence::stderr(&session.stderr()).lines);
    }
    let call = Call {
        tool: call.tool.clone(),
        revision: subject.revision,
        result: end.and_then(|end| end.result().cloned()),
        error: end.and_then(|end| end.error().cloned()),
        exchange,
    };
    let requirements = verdicts(catalog, subject, &observations);
    Ok(Run { requirements, filtered: true, call: Some(Box::new(call)), ..Run::default() })
}

async fn finish(session: &mut Session, call: &config::Call) -> Flow<FinishedCall> {
    let mut caller = Caller::connect(session).await?;
    // The judge of this connection learns the tool's schemas from its traffic.
    caller.session.walk(List::Tools).await?;
    caller.session.findings().take_findings();
    let finished = caller.call(&call.tool, &call.arguments.clone().into()).await?;
    if finished.asked {
        judge_after_input(session, &finished.end);
    }
    Ok(finished)
}

/// A row for each requirement that the exchange exercised.
fn verdicts(catalog: &Catalog, subject: &Subject, observations: &[Observation]) -> Vec<Judged> {
    let binding = catalog.requirements.values().filter(|one| subject.is_bound_by(one));
    let rows = binding.map(|requirement| {
        let seen = observations.iter().filter(|one| one.requirement == requirement.id);
        row_of(requirement, subject, &seen.collect::<Vec<_>>()).0
    });
    rows.filter(|row| row.verdict >= Verdict::Pass).collect()
}
