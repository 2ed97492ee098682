//! The URIs that are listed, and reads of resources that exist and that do not.

use std::collections::HashSet;

use iri_string::template::UriTemplateStr;
use iri_string::types::UriStr;
use serde_json::json;

use super::{answered, expect_error, require_served, wants_input};
use crate::client::{Flow, Halt, MADE_UP, MADE_UP_URI, Session};
use crate::judge::{End, Evidence, List, Mark, VALID_REFUSED, rests_on};
use crate::outcome::Impact;
use crate::protocol::json::quoted;
use crate::protocol::{Revision, code};
use crate::trace::Exchange;

const SYNTAX: &str = "resources.uri-syntax";
const NOT_EMPTY: &str = "resources.not-found-not-empty";
const VALIDATES: &str = "resources.validate-uri";
const NONE_LISTED: &str = "The server lists no resource.";
const MAX_READS: usize = 8;

pub async fn uris(session: &mut Session) -> Flow {
    let subject = session.subject();
    let [resources, templates] =
        [List::Resources, List::Templates].map(|list| subject.inventory.of(list));
    session.findings().skip(SYNTAX, NONE_LISTED);
    // One that is absent or no string is a flaw of shape.
    for item in resources.items.iter().filter(|it| !it.name.is_empty() || it.json()["uri"] == "") {
        let uri = &item.name;
        let mark = match UriStr::new(uri) {
            Ok(_) => Mark::Held,
            Err(_) if subject.revision < Revision::V2025_06_18 => Mark::Warn,
            Err(_) => Mark::Broken,
        };
        let detail = || format!("{} is not a valid URI (RFC 3986)", quoted(uri));
        let evidence = || resources.evidence.clone().about(List::Resources, uri);
        session.findings().record(SYNTAX, mark, || (detail(), evidence()));
    }
    for template in templates.names() {
        // An erratum to the RFC allows the apostrophe.
        let flaw = UriTemplateStr::new(&template.replace('\'', "")).is_err();
        let flaw =
            flaw.then(|| format!("{} is not a valid URI template (RFC 6570)", quoted(template)));
        let evidence = templates.evidence.clone().about(List::Templates, template);
        session.findings().check("resources.templates-shape", flaw, evidence);
    }
    require_served(session, List::Resources)
}

/// Reads a few small resources, first the last and one of each media type. A listed one may be gone, but not all.
pub async fn listed(session: &mut Session) -> Flow {
    let subject = session.subject();
    let mut media_types = HashSet::new();
    let mut candidates: Vec<_> = subject
        .inventory
        .small_resources()
        .map(|item| (!media_types.insert(item.json()["mimeType"].to_string()), &item.name))
        .collect();
    let resources = subject.inventory.of(List::Resources);
    if resources.items.is_empty() && resources.end == End::Complete {
        for id in ["resources.read-shape", "resources.binary-encoding"] {
            session.findings().skip(id, NONE_LISTED);
        }
    } else if candidates.is_empty() {
        return Err(Halt::feature_unused("The server lists no small resource to read."));
    }
    if let Some((is_repeat, _)) = candidates.last_mut() {
        *is_repeat = false;
    }
    candidates.sort_by_key(|(is_repeat, _)| *is_repeat);
    let mut reads = Vec::new();
    for (_, uri) in candidates.into_iter().take(MAX_READS) {
        let read = session.ask(session.read(uri)).await?;
        reads.push((read.result().is_none() && !wants_input(&read)).then_some(read));
    }
    let all_failed = reads.iter().all(Option::is_some);
    let Some(Some(failed)) = reads.first().filter(|_| all_failed) else { return Ok(()) };
    if failed.is_server_error() {
        return Err(Halt::outage(failed));
    }
    session.report_refusal(&answered(failed.clone())?);
    Err(Halt::new(rests_on(VALID_REFUSED)))
}

pub async fn missing(session: &mut Session) -> Flow {
    let subject = session.subject();
    let (not_found, code) = match subject.revision.is_modern() {
        true => ("resources.not-found-code", code::INVALID_PARAMS),
        false => ("legacy.resource-not-found", code::RESOURCE_NOT_FOUND),
    };
    if subject.inventory.may_fit_a_template(MADE_UP_URI) {
        for id in [not_found, NOT_EMPTY, VALIDATES] {
            session.findings().skip(id, "A template matches any URI.");
        }
        return Ok(());
    }
    let foreign = read(session, MADE_UP_URI).await?;
    if foreign.error_code() == Some(code::METHOD_NOT_FOUND) {
        require_served(session, List::Resources)?;
        expect_error(session, not_found, code, &foreign);
        return Err(Halt::new("resources/read was not served."));
    }
    if wants_input(&foreign) {
        return Err(Halt::feature_unused(
            "The server asks for input before it says whether a resource exists.",
        ));
    }
    let neighbour = missing_neighbour(session).await?;
    // A scheme that the server lacks may be an invalid parameter, rather than a missing resource.
    let is_invalid = neighbour.is_some() && foreign.error_code() == Some(code::INVALID_PARAMS);
    for probe in (!is_invalid).then_some(&foreign).into_iter().chain(&neighbour) {
        let flaw = "a resource that does not exist was read as empty contents";
        session.findings().check(NOT_EMPTY, is_empty(probe).then(|| flaw.to_owned()), probe);
        if is_empty(probe) && subject.revision.is_modern() {
            continue;
        }
        if probe.succeeded() {
            // Unlike a wrong code, this tells the client that the resource exists.
            let flaw = format!("expected error {code}, got {}", probe.outcome());
            session.findings().broke(
                not_found,
                flaw,
                Evidence::from(probe).with_impact(Impact::High),
            );
        } else {
            expect_error(session, not_found, code, probe);
        }
    }
    if foreign.result().is_some() {
        return Err(Halt::new("The server serves resources that do not exist; fix that first."));
    }
    let probe = read(session, &format!("{MADE_UP} is no URI")).await?;
    let flaw =
        probe.succeeded().then(|| "a read of text that is not a URI got a result".to_owned());
    session.findings().check(VALIDATES, flaw, &probe);
    Ok(())
}

/// Reads a made-up name beside a listed one. The server may have resources that it does not list,
/// so only an answer that says "missing", in whatever way, is returned.
async fn missing_neighbour(session: &mut Session) -> Flow<Option<Exchange>> {
    let subject = session.subject();
    let listed = subject.inventory.of(List::Resources).names();
    // The server might go and fetch a web address.
    let uri = (listed.filter(|uri| UriStr::new(uri).is_ok_and(|_| !uri.starts_with("http"))))
        .filter_map(|uri| Some(format!("{}/{MADE_UP}", uri.rsplit_once('/')?.0)))
        .take(MAX_READS)
        .find(|uri| !subject.inventory.may_fit_a_template(uri));
    let Some(uri) = uri else { return Ok(None) };
    let probe = session.ask(session.read(&uri)).await?;
    let has_code =
        matches!(probe.error_code(), Some(code::INVALID_PARAMS | code::RESOURCE_NOT_FOUND));
    Ok((has_code || is_empty(&probe)).then_some(probe))
}

fn is_empty(read: &Exchange) -> bool {
    *read.in_result("contents") == json!([])
}

async fn read(session: &mut Session, uri: &str) -> Flow<Exchange> {
    answered(session.call("resources/read", json!({ "uri": uri })).await?)
}
