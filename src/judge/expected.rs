//! Judges one exchange against what a step expects of it.

use serde_json::Value;

use super::{Evidence, Mark, NOT_ON_STDIO, Origin, Sink, Subject, excuse, rests_on};
use crate::catalog::{Alternative, Catalog, Expectation, Mismatch, Pattern, Then, Variables};
use crate::trace::{Exchange, Frame, Kind, Reading, Validity};

pub fn judge_expectations(
    expectations: &[Expectation],
    exchange: &Exchange,
    (catalog, subject, variables): (&Catalog, &Subject, &Variables),
    sink: &mut dyn Sink,
) {
    let untested = |sink: &mut dyn Sink, id: &str, reason: &str| {
        let mut what = || (reason.to_owned(), Evidence::default());
        sink.observe(id, None, Mark::Untested, Origin::Case, &mut what);
    };
    let comparison = Comparison { exchange, subject, variables };
    let outage = exchange.is_unavailable().then(|| excuse::outage(exchange));
    let mut off_course = outage.or_else(|| comparison.refused_access(expectations));
    for expectation in expectations {
        let id = &expectation.requirement;
        let requirement = &catalog.requirements[id];
        if !subject.is_bound_by(requirement) {
            continue;
        }
        if let Some(reason) = &off_course {
            untested(sink, id, reason);
            continue;
        }
        let (mark, detail, wrong_kind) = comparison.judge(&expectation.alternatives);
        if let Some(reason) = excuse::quoted_code(exchange, subject).filter(|_| mark >= Mark::Warn)
        {
            untested(sink, id, &reason);
            continue;
        }
        if wrong_kind {
            off_course = Some(rests_on(id));
        }
        sink.observe(id, None, mark, Origin::Case, &mut || {
            let impact =
                comparison.first_match(&expectation.alternatives).and_then(|one| one.impact);
            let mut evidence = Evidence::from(exchange);
            evidence.impact = impact.or(evidence.impact);
            (detail.clone(), evidence)
        });
    }
}

struct Comparison<'a> {
    exchange: &'a Exchange,
    subject: &'a Subject,
    variables: &'a Variables,
}

/// How an exchange departs from one alternative.
enum Departure {
    /// It is another kind of outcome altogether.
    Kind,
    Detail(Mismatch),
}

impl Comparison<'_> {
    /// A refusal for want of rights says nothing of the probe, unless the step foresaw it.
    fn refused_access(&self, expectations: &[Expectation]) -> Option<String> {
        let reason = excuse::unauthorized(self.exchange)?;
        let mut alternatives =
            expectations.iter().flat_map(|expectation| &expectation.alternatives);
        let foreseen = alternatives
            .any(|one| one.status.is_some() && self.applies(one) && self.compare(one).is_ok());
        (!foreseen).then_some(reason)
    }

    fn applies(&self, alternative: &Alternative) -> bool {
        self.subject.unmet(&alternative.when).is_none()
    }

    fn first_match<'a>(&self, alternatives: &'a [Alternative]) -> Option<&'a Alternative> {
        alternatives.iter().find(|one| self.applies(one) && self.compare(one).is_ok())
    }

    /// The mark, its detail, and whether the answer was of the wrong kind.
    fn judge(&self, alternatives: &[Alternative]) -> (Mark, String, bool) {
        let matched = self.first_match(alternatives);
        let alternatives: Vec<_> = alternatives.iter().filter(|one| self.applies(one)).collect();
        if !self.subject.is_http() && alternatives.iter().all(|one| one.is_only_about_http()) {
            return (Mark::Skip, NOT_ON_STDIO.to_owned(), false);
        }
        let accepted: Vec<_> =
            alternatives.iter().copied().filter(|one| one.then == Then::Pass).collect();
        let (complaint, wrong_kind) = self.complaint(&accepted);
        let Some(matched) = matched else {
            let excused = self.exchange.sent.validity != Validity::Valid && self.is_silent();
            return (if excused { Mark::Warn } else { Mark::Broken }, complaint, wrong_kind);
        };
        let explained = |complaint: String| match &matched.because {
            Some(because) => format!("{complaint}: {because}"),
            None => complaint,
        };
        let remark = || {
            matched
                .because
                .clone()
                .unwrap_or_else(|| format!("It got {}.", self.exchange.outcome()))
        };
        match matched.then {
            Then::Pass => (Mark::Held, String::new(), false),
            Then::Note => (Mark::Note, remark(), wrong_kind),
            Then::Skip => (Mark::Skip, remark(), wrong_kind),
            Then::Untested => (Mark::Untested, remark(), wrong_kind),
            Then::Warn => (Mark::Warn, explained(complaint), wrong_kind),
            Then::Fail => (Mark::Broken, explained(complaint), wrong_kind),
        }
    }

    fn complaint(&self, accepted: &[&Alternative]) -> (String, bool) {
        for alternative in accepted {
            if let Err(Departure::Detail(Mismatch { path, expected, found })) =
                self.compare(alternative)
            {
                return (format!("{path}: expected {expected}, got {found}"), false);
            }
        }
        let got = self.exchange.outcome();
        let wanted: Vec<_> = accepted.iter().map(|one| self.describe(one)).collect();
        let all_departed = accepted.iter().all(|one| self.compare(one).is_err());
        match wanted.is_empty() || !all_departed {
            true => (format!("got {got}"), false),
            false => (format!("expected {}, got {got}", wanted.join(" or ")), true),
        }
    }

    /// On HTTP, an error without an id under an error status is the HTTP layer's, not an answer.
    fn is_silent(&self) -> bool {
        let Some(answer) = &self.exchange.answer else { return true };
        let refused = self.exchange.status().is_some_and(|status| status >= 400);
        refused && answer.json["id"].is_null() && self.exchange.sent.kind == Kind::Notification
    }

    fn compare(&self, wanted: &Alternative) -> Result<(), Departure> {
        let exchange = self.exchange;
        let check = |path: &str, pattern: &Pattern, found: Option<&Value>| {
            pattern.check(path, found, self.variables)
        };
        if wanted.silence.is_some_and(|silence| silence != self.is_silent()) {
            return Err(Departure::Kind);
        }
        let members = [
            ("result", &wanted.result, exchange.result()),
            ("error", &wanted.error, exchange.error()),
        ];
        for (name, pattern, found) in members {
            if let Some(Err(mismatch)) = pattern.as_ref().map(|pattern| check(name, pattern, found))
            {
                let wrong_kind = found.is_none()
                    || mismatch.path == "error.code"
                    || mismatch.expected == "nothing" && mismatch.path == name;
                return Err(if wrong_kind { Departure::Kind } else { Departure::Detail(mismatch) });
            }
        }
        if let Some(pattern) = &wanted.notification
            && !exchange.notifications().any(|frame| check("", pattern, Some(&frame.json)).is_ok())
        {
            return Err(Departure::Kind);
        }
        if let Some(pattern) = &wanted.id {
            let answer = exchange.answer.as_ref().ok_or(Departure::Kind)?;
            check("id", pattern, answer.json.get("id")).map_err(Departure::Detail)?;
        }
        self.compare_http(wanted)
    }

    /// On stdio these match only beside something that can be seen there.
    fn compare_http(&self, wanted: &Alternative) -> Result<(), Departure> {
        let exchange = self.exchange;
        let check = |path: &str, pattern: &Pattern, found: Option<Value>| {
            pattern.check(path, found.as_ref(), self.variables)
        };
        if !self.subject.is_http() {
            return if wanted.is_only_about_http() { Err(Departure::Kind) } else { Ok(()) };
        }
        if let Some(pattern) = &wanted.status {
            check("status", pattern, exchange.status().map(Value::from))
                .map_err(|_| Departure::Kind)?;
        }
        for (name, pattern) in &wanted.headers {
            check(name, pattern, exchange.header(name).map(Value::from))
                .map_err(Departure::Detail)?;
        }
        let body =
            |pattern| check("body", pattern, Some(exchange.body().map_or("".into(), body_value)));
        wanted.body.as_ref().map_or(Ok(()), body).map_err(Departure::Detail)
    }

    fn describe(&self, wanted: &Alternative) -> String {
        let words = |pattern: &Pattern| pattern.describe(self.variables);
        let error = |pattern: &Pattern| match pattern.member("code") {
            Some(code @ Pattern::Not(_)) => format!("an error whose code is {}", words(code)),
            Some(code) => format!("error {}", words(code)),
            None if words(pattern) == "nothing" => "no error".to_owned(),
            None => "an error".to_owned(),
        };
        let result = |pattern: &Pattern| match pattern.member("isError") {
            _ if words(pattern) == "nothing" => "no result",
            Some(Pattern::Exactly(Value::Bool(true))) => "an isError result",
            _ => "a result",
        };
        let parts = [
            wanted
                .status
                .as_ref()
                .filter(|_| self.subject.is_http())
                .map(|status| format!("status {}", words(status))),
            wanted.error.as_ref().map(error),
            wanted.result.as_ref().map(|pattern| result(pattern).to_owned()),
            wanted
                .notification
                .as_ref()
                .map(|pattern| format!("the notification {}", words(pattern))),
            wanted
                .silence
                .map(|silence| if silence { "no answer" } else { "an answer" }.to_owned()),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() { "an answer".to_owned() } else { parts.join(" with ") }
    }
}

fn body_value(frame: &Frame) -> Value {
    match frame.reading {
        Reading::Json => frame.json.clone(),
        _ => frame.excerpt().into(),
    }
}
