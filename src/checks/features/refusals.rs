//! Calls of an allowed tool that have one flaw each, so that the tool must not run.

use arbitrary::Unstructured;
use serde_json::Value;

use super::calling::{IN_RESULT, allowed, call, working};
use super::{answered, expect_error, wants_input};
use crate::checks::misaddressed::{NAME_MATCHES, RESPONSE, judge_mismatch};
use crate::client::{Callable, Flow, Halt, MADE_UP, MADE_UP_VERSION, Session};
use crate::generate::{Generator, Violation};
use crate::judge::{List, Mark, rests_on};
use crate::protocol::json::{quoted, shorten};
use crate::protocol::meta::PROTOCOL_VERSION;
use crate::protocol::schema::{Invalid, Validator, in_dialect};
use crate::protocol::{code, headers};
use crate::trace::Exchange;

const VALIDATES: &str = "tools.validate-input";
/// Keywords that draft 7 lacks, and so would silently ignore.
const NEWER_KEYWORDS: &[&str] = &[
    "prefixItems",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedProperties",
    "unevaluatedItems",
    "minContains",
    "maxContains",
];
/// Each is a real call.
const MAX_VIOLATIONS: usize = 2;
const DRAWS: u64 = 100;

/// `valid` is how the same tool took valid arguments.
pub async fn invalid_arguments(
    session: &mut Session,
    callable: &Callable,
    valid: &Exchange,
) -> Flow {
    let Ok(generator) = Generator::new(&callable.definition["inputSchema"]) else { return Ok(()) };
    let violations =
        Violation::ALL.map(|violation| Some((violation, generator.simplest_with(violation)?)));
    for (violation, arguments) in violations.into_iter().flatten().take(MAX_VIOLATIONS) {
        let probe = answered(call(session, &Callable { arguments, ..callable.clone() }).await?)?;
        if !judge_violation(session, callable, violation, [valid, &probe]) {
            return Ok(());
        }
    }
    if valid.succeeded() { newer_keywords(session, callable, &generator).await } else { Ok(()) }
}

/// Tells whether the tool refused the violation, and not just any call.
fn judge_violation(
    session: &mut Session,
    callable: &Callable,
    violation: Violation,
    [valid, probe]: [&Exchange; 2],
) -> bool {
    let (findings, name) = (session.findings(), quoted(&callable.name));
    if refuses_arguments(probe) {
        let differs = valid.outcome() != probe.outcome();
        if differs {
            findings.held(VALIDATES, probe);
        }
        return differs;
    }
    // A mirrored argument of the wrong type cannot be put in a header, and a missing one may be asked for.
    let is_excused = probe.error_code() == Some(code::HEADER_MISMATCH) || wants_input(probe);
    if probe.succeeded() && reads_like_a_refusal(probe) {
        let detail = format!(
            "the tool {name} answered invalid arguments with what reads like an error, but without isError"
        );
        findings.broke(IN_RESULT, detail, probe);
    } else if probe.succeeded() {
        // Falling back on the default is a kind of check.
        let mark = if violation == Violation::MistypedOption { Mark::Warn } else { Mark::Broken };
        let detail = format!("the tool {name} succeeded with arguments that break its inputSchema");
        findings.record(VALIDATES, mark, || (detail, probe.into()));
    } else if valid.succeeded() && probe.result().is_none() && !is_excused {
        let got = probe.outcome();
        let detail = format!("expected an isError result or error -32602 from {name}, got {got}");
        findings.warn(VALIDATES, detail, probe);
    }
    false
}

/// A guess from wording, so it only ever turns a failure into a warning.
fn reads_like_a_refusal(exchange: &Exchange) -> bool {
    let text = exchange.in_result("content")[0]["text"].as_str();
    let opening = shorten(text.unwrap_or_default(), 80).to_lowercase();
    ["error", "invalid", "missing", "required"].iter().any(|word| opening.contains(word))
}

fn refuses_arguments(exchange: &Exchange) -> bool {
    exchange.error_code() == Some(code::INVALID_PARAMS) || exchange.in_result("isError") == true
}

/// Sends arguments that only a validator of the wrong dialect would let through.
async fn newer_keywords(session: &mut Session, callable: &Callable, generator: &Generator) -> Flow {
    let schema = &callable.definition["inputSchema"];
    let Some(arguments) = valid_only_in_draft_7(schema, generator) else { return Ok(()) };
    let probe = answered(call(session, &Callable { arguments, ..callable.clone() }).await?)?;
    let id = if schema.get("$schema").is_some() {
        "schema.declared-dialect"
    } else {
        "schema.default-dialect"
    };
    if probe.succeeded() {
        let name = quoted(&callable.name);
        let detail = format!(
            "the tool {name} accepted arguments that fit its inputSchema only if the \
             schema is read as draft 7"
        );
        session.findings().warn(id, detail, &probe);
    } else if refuses_arguments(&probe) {
        session.findings().held(id, &probe);
    }
    Ok(())
}

fn valid_only_in_draft_7(schema: &Value, generator: &Generator) -> Option<Value> {
    let text = schema.to_string();
    NEWER_KEYWORDS.iter().find(|keyword| text.contains(*keyword))?;
    let (own, older) = (Validator::new(schema).ok()?, Validator::new(&in_dialect(schema, 7)).ok()?);
    let drawn = (0..DRAWS).filter_map(|seed| {
        let mut choices = [0; 256];
        fastrand::Rng::with_seed(seed).fill(&mut choices);
        generator.nearly_valid(&mut Unstructured::new(&choices))
    });
    let tells = |value: &Value| {
        matches!(own.validate(value), Err(Invalid::Mismatch(_))) && older.validate(value).is_ok()
    };
    drawn.filter(tells).min_by_key(|value| value.to_string().len())
}

pub async fn flipped_name(session: &mut Session) -> Flow {
    let subject = session.subject();
    let mut candidates = allowed(session)?;
    candidates.retain(|Callable { name, any_arguments, .. }| {
        let mut namesakes = subject
            .inventory
            .of(List::Tools)
            .names()
            .filter(|other| other.eq_ignore_ascii_case(name));
        *any_arguments && flip(name) != *name && namesakes.nth(1).is_none()
    });
    let callable = working(session, candidates).await?;
    let flipped = Callable { name: flip(&callable.name), ..callable.clone() };
    let probe = answered(call(session, &flipped).await?)?;
    let made_up = Callable { name: MADE_UP.to_owned(), ..callable.clone() };
    if probe.succeeded() && call(session, &made_up).await?.succeeded() {
        return Err(Halt::feature_unused(
            "A call of any name succeeds, so letter case cannot be judged.",
        ));
    }
    let flaw = probe.succeeded().then(|| {
        format!(
            "a call of {} succeeded, although only {} is listed",
            quoted(&flipped.name),
            quoted(&callable.name)
        )
    });
    session.findings().check("tools.name-case-sensitive", flaw, &probe);
    Ok(())
}

fn flip(name: &str) -> String {
    let other = |c: char| {
        if c.is_ascii_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }
    };
    name.chars().map(other).collect()
}

pub async fn unsupported_version(session: &mut Session) -> Flow {
    const ID: &str = "version.unsupported-error";
    let callable = working(session, allowed(session)?).await?;
    let draft = callable.draft(session).meta(PROTOCOL_VERSION, MADE_UP_VERSION);
    let probe = answered(session.ask(draft).await?)?;
    if probe.succeeded() {
        let detail = format!("expected error -32022, but the tool {} ran", quoted(&callable.name));
        session.findings().broke(ID, detail, &probe);
    } else {
        expect_error(session, ID, code::UNSUPPORTED_VERSION, &probe);
    }
    Ok(())
}

pub async fn mismatched_headers(session: &mut Session) -> Flow {
    let callable = working(session, allowed(session)?).await?;
    let mismatches = [
        (NAME_MATCHES, headers::NAME, MADE_UP),
        ("http.method-header-match", headers::METHOD, "prompts/list"),
    ];
    for (id, header, value) in mismatches {
        let probe = session.ask(callable.draft(session).header(header, value)).await?;
        expect_header_refusal(session, id, probe)?;
    }
    Ok(())
}

pub fn expect_header_refusal(session: &mut Session, id: &str, probe: Exchange) -> Flow {
    let probe = answered(probe)?;
    if judge_mismatch(session, id, &probe, " before the tool runs") {
        return Ok(());
    }
    let detail = format!("expected error -32020 before the tool runs, got {}", probe.outcome());
    session.findings().broke(RESPONSE, detail, &probe);
    Err(Halt::new(rests_on(RESPONSE)))
}
