//! Scripted cases probe one list. A check that each handler makes by itself may be missing from another.

use serde_json::Value;

use super::misaddressed::{NAME_MATCHES, judge_mismatch};
use crate::client::{Draft, Flow, Halt, MADE_UP_URI, MADE_UP_VERSION, Session};
use crate::protocol::code::{INVALID_PARAMS, INVALID_REQUEST, UNSUPPORTED_VERSION};
use crate::protocol::{headers, json, meta};

/// One change to a request that the server serves.
type Change = fn(Draft) -> Draft;

const OTHER_KEYS: &str = "meta.other-keys-accepted";
/// Each with the error that is due, or `None` if the request has to be served all the same.
const IN_META: [(&str, Change, Option<i64>); 4] = [
    (
        "version.unsupported-error",
        |draft| draft.meta(meta::PROTOCOL_VERSION, MADE_UP_VERSION),
        Some(UNSUPPORTED_VERSION),
    ),
    (
        "meta.required-fields",
        |draft| draft.without_meta(meta::CLIENT_CAPABILITIES),
        Some(INVALID_PARAMS),
    ),
    ("meta.client-info-optional", |draft| draft.without_meta(meta::CLIENT_INFO), None),
    (OTHER_KEYS, |draft| draft.meta("org.example/note", true), None),
];
/// Each makes the headers contradict the body.
const IN_HEADERS: [(&str, Change); 4] = [
    ("http.version-header-match", |draft| draft.header(headers::PROTOCOL_VERSION, MADE_UP_VERSION)),
    ("http.method-header-required", |draft| draft.without_header(headers::METHOD)),
    ("http.method-header-match", |draft| draft.header(headers::METHOD, "server/discover")),
    (NAME_MATCHES, |draft| draft.header(headers::NAME, MADE_UP_URI)),
];

/// Makes the probes for `requirements`. How a refusal has to look is left to the scripted cases.
pub async fn probe(session: &mut Session, requirements: &Value) -> Flow {
    let is_modern = session.revision().is_modern();
    let is_wanted = |id: &str| {
        json::items(requirements).contains(&id.into()) && (is_modern || id == OTHER_KEYS)
    };
    let requests = served_requests(session).await?;
    if requests.is_empty() {
        return Err(Halt::feature_unused(
            "The server has only one list method and no resource to read.",
        ));
    }
    for request in requests {
        for (id, change, refusal) in IN_META.into_iter().filter(|(id, ..)| is_wanted(id)) {
            let exchange = session.ask_anew(&change(request.clone())).await?;
            let (is_served, code) = (exchange.result().is_some(), exchange.error_code());
            let expected = match refusal {
                Some(due) if is_served => Some(format!("error {due}")),
                Some(due) if code == Some(due) => None,
                None if is_served => None,
                None if matches!(code, Some(INVALID_PARAMS | INVALID_REQUEST))
                    && session.ask_anew(&request).await?.result().is_some() =>
                {
                    Some("a result".to_owned())
                }
                _ => continue,
            };
            let flaw = expected.map(|it| format!("expected {it}, got {}", exchange.outcome()));
            session.findings().check(id, flaw, &exchange);
        }
        let fits = |id: &str| id != NAME_MATCHES || request.json["method"] == "resources/read";
        for (id, change) in IN_HEADERS.into_iter().filter(|(id, _)| is_wanted(id) && fits(id)) {
            let exchange = session.ask_anew(&change(request.clone())).await?;
            judge_mismatch(session, id, &exchange, "");
        }
    }
    Ok(())
}

/// Requests that run nothing and that the server has served, the usual control aside.
async fn served_requests(session: &mut Session) -> Flow<Vec<Draft>> {
    let subject = session.subject();
    let lists = subject.inventory.served().filter(|list| list.method() != subject.control());
    let mut served: Vec<_> = lists.map(|it| session.request(it.method(), Value::Null)).collect();
    if let Some(read) = session.small_read()
        && session.ask_anew(&read).await?.result().is_some()
    {
        served.push(read);
    }
    Ok(served)
}
