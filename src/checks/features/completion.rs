//! Suggestions for the arguments of prompts and the variables of templates.

use iri_string::template::UriTemplateStr;
use serde_json::{Value, json};

use super::{answered, expect_error, require_capabilities};
use crate::client::{Flow, Halt, MADE_UP, Session};
use crate::judge::{List, Mark, Subject};
use crate::protocol::{Revision, code};
use crate::trace::Exchange;

const METHOD: &str = "completion/complete";
const DECLARED: &str = "completion.capability-declared";
const UNSUPPORTED: &str = "completion.unsupported-code";
const UNKNOWN_PROMPT: &str = "completion.unknown-prompt";
const VALIDATES: &str = "completion.validate-input";
const SERVED: &str = "hazard.completions-not-served";
const TARGETS_PER_LIST: usize = 8;

pub async fn probe(session: &mut Session) -> Flow {
    require_capabilities(session)?;
    let subject = session.subject();
    let targets = targets(&subject);
    // The oldest revision has the method, but no capability for it.
    let has_capability = subject.revision >= Revision::V2025_03_26;
    if has_capability && !subject.declares("/completions") {
        return undeclared(session, &targets).await;
    }
    let mut exchanges = Vec::new();
    for params in targets.iter().chain([&unknown_prompt()]) {
        exchanges.push(complete(session, params).await?);
    }
    let served = targets.iter().zip(&exchanges).filter(|(_, exchange)| exchange.result().is_some());
    let served = served.min_by_key(|(_, exchange)| !suggests(exchange));
    let (first, unknown) = (&exchanges[0], &exchanges[targets.len()]);
    let is_missing = served.is_none() && first.error_code() == Some(code::METHOD_NOT_FOUND);
    match (has_capability, is_missing) {
        (false, true) => {
            skip_all(session);
            return Ok(());
        }
        (false, false) => {}
        (true, true) => session.findings().broke(
            SERVED,
            "completions is declared, but completion/complete got -32601",
            first,
        ),
        (true, false) => {
            session.findings().held(SERVED, first);
            session.findings().held(DECLARED, first);
            if subject.offers(List::Prompts) || unknown.error_code() != Some(code::METHOD_NOT_FOUND)
            {
                expect_error(session, UNKNOWN_PROMPT, code::INVALID_PARAMS, unknown);
            } else {
                session.findings().skip(UNKNOWN_PROMPT, "The server has no prompts.");
            }
        }
    }
    match served {
        Some((params, _)) => malformed(session, params).await,
        None => Err(Halt::feature_unused(
            "The server completed no argument of a listed prompt or template.",
        )),
    }
}

fn skip_all(session: &mut Session) {
    for id in [DECLARED, VALIDATES, "completion.result-shape"] {
        session.findings().skip(id, "The server offers no completions.");
    }
}

async fn undeclared(session: &mut Session, targets: &[Value]) -> Flow {
    skip_all(session);
    let fallback = [unknown_prompt()];
    let mut last = None;
    for params in if targets.is_empty() { &fallback } else { targets } {
        let exchange = last.insert(complete(session, params).await?);
        if exchange.error_code() == Some(code::METHOD_NOT_FOUND) {
            break;
        }
        if suggests(exchange) {
            session.findings().broke(
                DECLARED,
                "values are suggested, but completions is not declared",
                &*exchange,
            );
            return Ok(());
        }
    }
    // A prompt that does not exist is a second flaw, and the server may name either.
    let names_other_flaw =
        |last: &Exchange| targets.is_empty() && last.error_code() == Some(code::INVALID_PARAMS);
    if let Some(last) = last.filter(|last| !names_other_flaw(last)) {
        expect_error(session, UNSUPPORTED, code::METHOD_NOT_FOUND, &last);
    }
    Ok(())
}

/// Variants of `valid`, which was served, with one flaw each.
async fn malformed(session: &mut Session, valid: &Value) -> Flow {
    let probe = complete(session, &json!({"ref": valid["ref"]})).await?;
    expect_error(session, "completion.missing-argument", code::INVALID_PARAMS, &probe);
    // Converting a number is a kind of check, and so is suggesting nothing.
    let flaws = [
        ("ref", "type", json!(MADE_UP), Mark::Broken),
        ("argument", "value", json!(5), Mark::Warn),
    ];
    for (part, member, value, if_suggested) in flaws {
        let mut params = valid.clone();
        params[part][member] = value.clone();
        let probe = complete(session, &params).await?;
        let mark = match probe.result() {
            Some(_) if suggests(&probe) => if_suggested,
            None if probe.error().is_some() || probe.status() == Some(400) => Mark::Held,
            _ => Mark::Warn,
        };
        let detail = format!("a request whose {part}.{member} is {value} got {}", probe.outcome());
        session.findings().record(VALIDATES, mark, || (detail, (&probe).into()));
    }
    Ok(())
}

async fn complete(session: &mut Session, params: &Value) -> Flow<Exchange> {
    answered(session.call(METHOD, params.clone()).await?)
}

fn suggests(exchange: &Exchange) -> bool {
    exchange.in_result("completion")["values"].get(0).is_some()
}

pub fn params(reference: Value, argument: &str) -> Value {
    json!({"ref": reference, "argument": {"name": argument, "value": ""}})
}

fn unknown_prompt() -> Value {
    params(json!({"type": "ref/prompt", "name": MADE_UP}), "topic")
}

/// Valid requests for the first few arguments of prompts, and variables of templates.
fn targets(subject: &Subject) -> Vec<Value> {
    let prompts = subject.inventory.of(List::Prompts).items.iter().flat_map(|prompt| {
        let arguments = prompt.json()["arguments"].as_array().cloned().unwrap_or_default();
        arguments.into_iter().filter_map(|argument| {
            Some(params(
                json!({"type": "ref/prompt", "name": prompt.name}),
                argument["name"].as_str()?,
            ))
        })
    });
    let templates = subject.inventory.of(List::Templates).names().flat_map(|template| {
        let variables =
            UriTemplateStr::new(template).into_iter().flat_map(UriTemplateStr::variables);
        variables.map(move |name| {
            params(json!({"type": "ref/resource", "uri": template}), name.as_str())
        })
    });
    prompts.take(TARGETS_PER_LIST).chain(templates.take(TARGETS_PER_LIST)).collect()
}
