//! Each allowed call in both eras: a tool that works for one kind of client must work for the other.
//!
//! State must not pass for a difference. Both eras get the same calls on new connections, and
//! a difference counts only if it lasts through further calls in the opposite order.

use std::rc::Rc;

use serde_json::json;

use super::caller::{Caller, FinishedCall};
use crate::checks::features::calling::allowed;
use crate::client::{Callable, Flow, Halt, Session};
use crate::judge::{
    ClientFeature, ErrorCause, Evidence, InputSchema, List, Subject, ToolError, ToolOutcome,
};
use crate::protocol::Revision;
use crate::protocol::json::quoted;

pub const ERA_DIFFERENCE: &str = "hazard.era-difference";
/// Ends the reason of a finding whose cause is plain.
pub const ASKS_IN_THE_OLD_WAY: &str =
    "it asks for input with a request, as only legacy servers may";
/// How often a difference has to show in each era, if the error names the protocol as its cause.
const FEW_CALLS: usize = 4;
/// And if it does not. A tool that fails at random then seems to differ in 2 runs of a million.
const MANY_CALLS: usize = 10;
/// Each costs a full timeout.
const MAX_UNANSWERED: usize = 2;

/// One call, and each time that it was made.
struct Comparison {
    callable: Callable,
    modern: Vec<Attempt>,
    legacy: Vec<Attempt>,
    /// Why a call of it got no answer, or was not made.
    unanswered: Option<String>,
}

struct Attempt {
    call: FinishedCall,
    /// `None` if a modern server sent a request of its own, and waited for an answer that no client gives.
    outcome: Option<ToolOutcome>,
}

pub async fn compare(session: &mut Session) -> Flow {
    let modern = session.subject();
    let callables = allowed(session)?;
    let subjects = session.harness.subjects.borrow().clone();
    let legacy =
        subjects.iter().find(|subject| !subject.revision.is_modern()).ok_or_else(|| {
            Halt::feature_unused("It needs a legacy revision too, which --revision leaves out.")
        })?;
    let comparable = callables.into_iter().filter(|callable| is_plain_tool_in(legacy, callable));
    let mut all: Vec<_> = comparable
        .map(|callable| Comparison {
            callable,
            modern: Vec::new(),
            legacy: Vec::new(),
            unanswered: None,
        })
        .collect();
    if all.is_empty() {
        return Err(Halt::feature_unused("No allowed tool is offered alike in both eras."));
    }
    if !session.is_http() && session.harness.jobs.get() == 1 {
        session.close().await;
    }
    for subject in [&modern, legacy] {
        visit(session, subject, &mut all, &|_, made| made == 0).await?;
    }
    let works = all.iter().find(|comparison| comparison.works_in_both());
    let proof = works.map(|it| it.modern[0].call.evidence().and(it.legacy[0].call.evidence()));
    let differs = |comparison: &Comparison| comparison.difference(legacy.revision).is_some();
    for subject in [legacy, &modern] {
        if all.iter().any(differs) {
            let is_open = |it: &Comparison, made| differs(it) && made < it.calls_needed();
            visit(session, subject, &mut all, &is_open).await?;
        }
    }
    for comparison in all.iter().filter(|comparison| comparison.was_repeated()) {
        if let Some((detail, evidence)) = comparison.difference(legacy.revision) {
            let evidence = evidence.about(List::Tools, &comparison.callable.name);
            session.findings().broke(ERA_DIFFERENCE, detail, evidence);
        }
    }
    Halt::on(all.iter().find_map(Comparison::why_undecided))?;
    let hint = "It needs a call that succeeds in both eras; give working arguments under [[calls]] in mcp-conform.toml.";
    let proof = proof.ok_or_else(|| Halt::needs_setup(hint))?;
    session.findings().held(ERA_DIFFERENCE, proof);
    Ok(())
}

/// Whether the legacy era lists the tool, takes these arguments, and runs it without a task.
fn is_plain_tool_in(legacy: &Subject, callable: &Callable) -> bool {
    legacy.inventory.of(List::Tools).find(&callable.name).is_some_and(|tool| {
        let tool = tool.json();
        let params = json!({ "arguments": callable.arguments });
        tool["execution"]["taskSupport"] != "required"
            && (tool["inputSchema"] == callable.definition["inputSchema"]
                || InputSchema::of(&tool).accepts(&params) == Some(true))
    })
}

/// Whether a call that has been made so many times in this era is to be made again.
type WantsCall<'a> = &'a dyn Fn(&Comparison, usize) -> bool;

/// Makes the calls on a new connection. Other cases show the same calls to the watchers.
async fn visit(
    session: &Session,
    subject: &Rc<Subject>,
    comparisons: &mut [Comparison],
    wants_call: WantsCall<'_>,
) -> Flow {
    let mut helper = session.open_helper(subject.clone()).await?;
    let made = make_calls(&mut helper, comparisons, wants_call).await;
    helper.leave().await;
    made
}

async fn make_calls(
    session: &mut Session,
    comparisons: &mut [Comparison],
    wants_call: WantsCall<'_>,
) -> Flow {
    let is_modern = session.revision().is_modern();
    let mut caller = Caller::connect(session).await?;
    let mut unanswered = 0;
    for comparison in comparisons {
        loop {
            let made = if is_modern { &comparison.modern } else { &comparison.legacy };
            if !wants_call(comparison, made.len()) || made.iter().any(Attempt::waits_for_client) {
                break;
            }
            if unanswered >= MAX_UNANSWERED {
                comparison.unanswered = Some("Too many calls before it got no answer.".to_owned());
                break;
            }
            let Callable { name, arguments, .. } = &comparison.callable;
            let attempt = match caller.call(name, arguments).await {
                Ok(call) => ToolOutcome::of(&call.end)
                    .map(|outcome| Attempt { call, outcome: Some(outcome) })
                    .ok_or_else(|| "A call got neither a result nor an error.".to_owned()),
                Err(halt) if halt.is_outage || caller.session.is_lost() => return Err(halt),
                Err(halt) => {
                    unanswered += 1;
                    Attempt::of_wait(caller.session, name).ok_or(halt.reason)
                }
            };
            match attempt {
                Ok(attempt) if is_modern => comparison.modern.push(attempt),
                Ok(attempt) => comparison.legacy.push(attempt),
                Err(reason) => {
                    comparison.unanswered = Some(reason);
                    break;
                }
            }
        }
    }
    Ok(())
}

impl Attempt {
    /// The call of `tool` that has just timed out, if the cause is a request that modern clients ignore.
    fn of_wait(session: &Session, tool: &str) -> Option<Self> {
        let end = session.last_timed_out().filter(|_| session.revision().is_modern())?;
        let asks = end.notifications().any(|it| !ClientFeature::used_by(&it.json).is_empty());
        let call = FinishedCall { rounds: Vec::new(), end: end.clone(), asked: false };
        (asks && end.sent.params()["name"] == tool).then_some(Self { call, outcome: None })
    }

    fn waits_for_client(&self) -> bool {
        self.outcome.is_none()
    }

    fn succeeded(&self) -> bool {
        self.outcome == Some(ToolOutcome::Succeeded)
    }

    fn error(&self) -> Option<&ToolError> {
        self.outcome.as_ref()?.error()
    }

    /// Whether it failed, for a reason that is not a credential, a rate limit or the like.
    fn failed(&self) -> bool {
        let is_own = |error: &ToolError| {
            error.cause != ErrorCause::Circumstances || error.concerns_protocol()
        };
        self.waits_for_client() || self.error().is_some_and(is_own)
    }

    /// Whether it failed in a way that the tool's own state does not explain.
    fn broke_down(&self) -> bool {
        let is_breakdown = |error: &ToolError| error.is_crash() || error.concerns_protocol();
        self.waits_for_client() || self.error().is_some_and(is_breakdown)
    }

    fn group(&self) -> Option<String> {
        Some(self.error()?.group(&self.call.end.sent.params()["arguments"]))
    }
}

impl Comparison {
    fn works_in_both(&self) -> bool {
        [&self.modern, &self.legacy].iter().all(|attempts| attempts.iter().any(Attempt::succeeded))
    }

    fn why_undecided(&self) -> Option<String> {
        let (name, reason) = (quoted(&self.callable.name), self.unanswered.as_ref()?);
        Some(format!("The tool {name} could not be compared between the eras. {reason}"))
    }

    fn calls_needed(&self) -> usize {
        let mut first = self.modern.first().into_iter().chain(self.legacy.first());
        let blames_protocol = |one: &Attempt| {
            one.waits_for_client() || one.error().is_some_and(ToolError::concerns_protocol)
        };
        if first.any(blames_protocol) { FEW_CALLS } else { MANY_CALLS }
    }

    fn was_repeated(&self) -> bool {
        let is_enough = |attempts: &[Attempt]| {
            attempts.len() >= self.calls_needed() || attempts.iter().any(Attempt::waits_for_client)
        };
        is_enough(&self.modern) && is_enough(&self.legacy)
    }

    fn difference(&self, legacy: Revision) -> Option<(String, Evidence)> {
        // The older revisions lack some kinds of input, and no server can help that.
        let may_lack_input = legacy < Revision::V2025_11_25;
        let (works, fails, [good, bad]) = if differs(&self.legacy, &self.modern) {
            (&self.legacy[0], &self.modern[0], ["legacy", "modern"])
        } else if differs(&self.modern, &self.legacy)
            && !(may_lack_input && self.modern[0].call.asked)
        {
            (&self.modern[0], &self.legacy[0], ["modern", "legacy"])
        } else {
            return None;
        };
        let got = fails.error().map_or("no answer".to_owned(), |error| {
            format!("\"{}\"", error.message().trim_end_matches('.'))
        });
        let mut detail = format!(
            "the tool {} works for {good} clients, but {bad} ones get {got}",
            quoted(&self.callable.name)
        );
        if bad == "modern" && works.call.asked && !fails.call.asked {
            detail += &format!("; {ASKS_IN_THE_OLD_WAY}");
        }
        let shown = |era, attempt: &Attempt| {
            Evidence::remark(format!("as a {era} client")).and(attempt.call.evidence())
        };
        Some((detail, shown(good, works).and(shown(bad, fails))))
    }
}

/// Whether the call `works` in one era, and always `fails` in the other, in one and the same way.
fn differs(works: &[Attempt], fails: &[Attempt]) -> bool {
    let (Some(first), Some(failure)) = (works.first(), fails.first()) else { return false };
    let is_steady = fails.iter().all(|one| one.failed() && one.group() == failure.group());
    if !failure.broke_down() {
        return is_steady && works.iter().all(Attempt::succeeded);
    }
    // Our answer to a question may be no, and a second call may find the work done.
    let got_further = first.succeeded() || first.call.asked && !failure.call.asked;
    let says_no =
        |one: &Attempt| one.failed() && !one.broke_down() && one.group() != failure.group();
    is_steady && got_further && works.iter().all(|one| one.succeeded() || says_no(one))
}
