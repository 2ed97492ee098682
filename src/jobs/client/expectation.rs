//! What a client must do in a scenario, and whether it did.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::launch::{Ending, Start};
use super::timeline::Moment;
use crate::judge::{Evidence, Mark, Observation};
use crate::mock::Rule;
use crate::outcome::{Party, UntestedBecause};
use crate::protocol::json::one_or_many;

const STOPPED_EARLY: &str = "The client did not call every tool that it calls in the control. It may \
    have given up, or it may call only so many.";
const STILL_REPEATING: &str = "The client was still repeating its request when we stopped it.";

/// The tests of a rule's `when`, with its `unless` among them. Of a list, any one may hold.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Filter {
    rules: Vec<Rule>,
    /// Whether it reads more than the moment itself, which then has to be copied.
    is_relative: bool,
}

impl TryFrom<Value> for Filter {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        let rule = |tests: &Value| {
            let tests =
                tests.as_object().ok_or("expected tests, such as `{ method: tools/list }`")?;
            let mut tests = tests.clone();
            tests.entry("event").or_insert(json!(["request", "reply"]));
            read_rule(conditions(tests))
        };
        let text = written.to_string();
        let is_relative = ["earlier", "elapsed", "count"].iter().any(|path| text.contains(path));
        Ok(Self {
            rules: one_or_many(&written).iter().map(rule).collect::<Result<_, _>>()?,
            is_relative,
        })
    }
}

/// The `when` and the `unless` of a rule.
pub fn conditions(mut tests: Map<String, Value>) -> Value {
    let unless = tests.shift_remove("unless").unwrap_or(json!({}));
    json!({"when": tests, "unless": unless})
}

pub fn read_rule(written: Value) -> Result<Rule, String> {
    let rule = Rule::deserialize(written).map_err(|flaw| flaw.to_string())?;
    rule.check().map(|()| rule)
}

impl Filter {
    /// The moments that pass. `earlier` is the one that an expectation's `after` found.
    fn select<'a>(
        &self,
        moments: impl IntoIterator<Item = &'a Moment>,
        earlier: Option<&Moment>,
    ) -> impl Iterator<Item = &'a Moment> {
        let mut counts = vec![0; self.rules.len()];
        moments.into_iter().filter(move |moment| {
            if !self.is_relative {
                return self.rules.iter().any(|rule| rule.holds(&moment.context, false));
            }
            // Most moments fail, and need no copy for that.
            if earlier.is_none() && !self.rules.iter().any(|it| it.holds(&moment.context, false)) {
                return false;
            }
            let mut context = moment.context.clone();
            if let Some(earlier) = earlier {
                context["earlier"] = earlier.context.clone();
                context["elapsed"] = ((moment.time - earlier.time) * 1e3).into();
            }
            let rules = self.rules.iter().zip(&mut counts);
            rules.fold(false, |any, (rule, count)| rule.applies(&mut context, count) | any)
        })
    }

    fn position(&self, moments: &[Moment], earlier: Option<&Moment>) -> Option<usize> {
        let found = self.select(moments, earlier).next()?;
        moments.iter().position(|it| std::ptr::eq(it, found))
    }

    /// Whether it counts messages of a kind that the client kept sending until we stopped it.
    fn is_still_counting(&self, start: &Start) -> bool {
        let is_counted = |it: &Moment| self.rules.iter().any(|rule| rule.holds(&it.context, false));
        start.repeated_request().is_some_and(is_counted)
    }

    /// Whether the client did such a thing in `start`.
    pub fn is_shown_by(&self, start: &Start) -> bool {
        self.select(of_client(&start.timeline.moments), None).next().is_some()
    }
}

fn of_client(moments: &[Moment]) -> impl Iterator<Item = &Moment> {
    moments.iter().filter(|moment| moment.from == Party::Client)
}

/// `docs/scenarios.md` describes each member.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    given: Option<Filter>,
    not_given: Option<Filter>,
    after: Option<Filter>,
    before: Option<Filter>,
    #[serde(default)]
    goes_on: bool,
    sends: Option<Filter>,
    never: Option<Filter>,
    each: Option<Filter>,
    has: Option<Filter>,
    provided: Option<Filter>,
    #[serde(default)]
    as_in_control: bool,
    says: Option<String>,
    #[serde(rename = "else")]
    otherwise: Option<Lesser>,
}

/// The part of the traffic that an expectation is about.
#[derive(Clone, Copy)]
struct Span<'a> {
    /// What `after` found.
    earlier: Option<&'a Moment>,
    /// From there to `before`.
    between: &'a [Moment],
    provided: Option<&'a Moment>,
    /// All that follows `earlier` and `provided`.
    onward: &'a [Moment],
    /// Whether `before` and `provided` found what they name.
    is_complete: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Lesser {
    Warn,
    Note,
}

#[derive(Clone)]
pub struct Judgement {
    pub mark: Mark,
    pub detail: String,
    pub evidence: Evidence,
    pub untested_because: UntestedBecause,
    /// Whether it rests on something that the client did not do.
    pub is_of_absence: bool,
}

impl Judgement {
    fn new(mark: Mark, detail: impl Into<String>, evidence: Evidence) -> Self {
        let untested_because = UntestedBecause::FeatureUnused;
        Self { mark, detail: detail.into(), evidence, untested_because, is_of_absence: false }
    }

    pub fn untested(untested_because: UntestedBecause, reason: impl Into<String>) -> Self {
        Self { untested_because, ..Self::new(Mark::Untested, reason, Evidence::default()) }
    }

    /// The client has no use for what it is about. The requirement's `enable` may say more.
    pub fn unused() -> Self {
        Self::untested(UntestedBecause::FeatureUnused, "")
    }

    /// As an observation on the requirement `id`.
    pub fn on(self, id: &str) -> Observation {
        let Self { mark, detail, evidence, untested_because, .. } = self;
        Observation { untested_because, ..Observation::new(id, mark, detail, evidence) }
    }
}

impl Expectation {
    /// One, or a list of them.
    pub fn read_all(written: Value) -> Result<Vec<Self>, String> {
        let read = |one: &Value| Self::deserialize(one).map_err(|flaw| flaw.to_string())?.checked();
        one_or_many(&written).iter().map(read).collect()
    }

    fn checked(self) -> Result<Self, String> {
        let kinds = [self.goes_on, self.sends.is_some(), self.never.is_some(), self.each.is_some()];
        if kinds.iter().filter(|given| **given).count() != 1 {
            return Err("expected exactly one of `goes_on`, `sends`, `never` and `each`".into());
        }
        if self.each.is_some() != self.has.is_some() {
            return Err("`each` and `has` go together".into());
        }
        if self.as_in_control && self.sends.is_none() {
            return Err("`as_in_control` goes with `sends`".into());
        }
        if self.says.is_none() && !self.goes_on {
            return Err("expected `says`: what the client did wrong, in words".into());
        }
        Ok(self)
    }

    pub fn judge(&self, start: &Start, control: &Start) -> Judgement {
        let is_in_control = |filter: &Filter| filter.is_shown_by(control);
        if !self.given.as_ref().is_none_or(is_in_control)
            || self.not_given.as_ref().is_some_and(is_in_control)
            || self.as_in_control
                && !(self.is_sent_in(control) && start.missing_step(control).is_none())
        {
            return Judgement::unused();
        }
        let Some(span) = self.span(&start.timeline.moments) else { return Judgement::unused() };
        let Span { earlier, between, provided, is_complete, .. } = span;
        let shown = |moment: Option<&Moment>| {
            let moments = earlier.into_iter().chain(moment);
            moments.fold(Evidence::default(), |all, it| all.and(it.evidence()))
        };
        let says = self.says.clone().unwrap_or_default();
        let held = |moment| Judgement::new(Mark::Held, "", shown(moment));
        let broke = |moment| self.broken(says.clone(), shown(Some(moment)));
        let first = |filter: &Filter| filter.select(of_client(between), earlier).next();
        if let Some(wrong) = self.never.as_ref().and_then(first) {
            return broke(wrong);
        }
        let is_comparable = self.goes_on && start.follows_script_of(control);
        if let Some(step) = is_comparable.then(|| start.missing_step(control)).flatten() {
            if start.may_have_had_enough(&step, control) {
                return Judgement::untested(UntestedBecause::Inconclusive, STOPPED_EARLY);
            }
            let detail =
                format!("the client did not send {step}, which it does without this change");
            return self.lacking(self.says.clone().unwrap_or(detail), shown(None), start);
        }
        if !is_complete {
            Judgement::unused()
        } else if let Some(sends) = &self.sends {
            let lacking = || self.lacking(says.clone(), shown(provided), start);
            first(sends).map_or_else(lacking, |it| held(Some(it)))
        } else if self.never.as_ref().is_some_and(|never| never.is_still_counting(start)) {
            Judgement::untested(UntestedBecause::Inconclusive, STILL_REPEATING)
        } else if self.never.is_some() {
            held(None)
        } else if let Some((each, has)) = self.each.as_ref().zip(self.has.as_ref()) {
            let all: Vec<_> = each.select(of_client(between), earlier).collect();
            match all.iter().find(|it| has.select([**it], earlier).next().is_none()) {
                Some(wrong) => broke(wrong),
                None => all.first().map_or_else(Judgement::unused, |it| held(Some(it))),
            }
        } else {
            let next = span.onward.iter().find(|moment| is_comparable && moment.step.is_some());
            next.map_or_else(Judgement::unused, |it| held(Some(it)))
        }
    }

    fn is_sent_in(&self, start: &Start) -> bool {
        self.span(&start.timeline.moments).zip(self.sends.as_ref()).is_some_and(|(span, sends)| {
            sends.select(of_client(span.between), span.earlier).next().is_some()
        })
    }

    /// `None` if `after` finds nothing.
    fn span<'a>(&self, moments: &'a [Moment]) -> Option<Span<'a>> {
        let (earlier, rest) = match &self.after {
            Some(after) => {
                let at = after.position(moments, None)?;
                (Some(&moments[at]), &moments[at + 1..])
            }
            None => (None, moments),
        };
        let find = |filter: &Option<Filter>| filter.as_ref().map(|it| it.position(rest, earlier));
        let (before, provided) = (find(&self.before), find(&self.provided));
        Some(Span {
            earlier,
            between: &rest[..before.flatten().unwrap_or(rest.len())],
            provided: provided.flatten().map(|at| &rest[at]),
            onward: &rest[provided.flatten().map_or(0, |at| at + 1)..],
            is_complete: before != Some(None) && provided != Some(None),
        })
    }

    fn broken(&self, detail: String, evidence: Evidence) -> Judgement {
        match self.otherwise {
            Some(Lesser::Note) => Judgement::new(Mark::Note, sentence(&detail), evidence),
            Some(Lesser::Warn) => Judgement::new(Mark::Warn, detail, evidence),
            None => Judgement::new(Mark::Broken, detail, evidence),
        }
    }

    /// The judgement on a client that has not done what it had to.
    fn lacking(&self, detail: String, evidence: Evidence, start: &Start) -> Judgement {
        let ending = match &start.ending {
            Ending::Exited(exit) => {
                let output = (!exit.is_success()).then(|| Evidence::stderr(&exit.stderr));
                output.unwrap_or_default().and(Evidence::remark(format!("the client {}", exit.how)))
            }
            Ending::Quiet(wait) => {
                let wait = humantime::format_duration(*wait);
                Evidence::remark(format!("the client did nothing more for {wait}"))
            }
            Ending::LimitUnknown => {
                return Judgement::untested(
                    UntestedBecause::NeedsSetup,
                    "The client was still waiting when we stopped it. Give --client-timeout, \
                     the longest that it waits for an answer.",
                );
            }
            Ending::Flooded => {
                let reason = "The client sent so much that we stopped it.";
                return Judgement::untested(UntestedBecause::Inconclusive, reason);
            }
            Ending::Unwatched => return Judgement::unused(),
        };
        Judgement { is_of_absence: true, ..self.broken(detail, evidence.and(ending)) }
    }
}

fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}
