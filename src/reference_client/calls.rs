//! One operation of the built-in client, through input rounds, tasks and a new session to its result.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep};

use super::fault::Switch;
use super::peer::{Failure, Headers, Peer};
use super::{connect, http, inputs};
use crate::mock::{Http, Request};
use crate::protocol::Revision;
use crate::trace::Head;

const MAX_ROUNDS: usize = 10;
const DEFAULT_POLL_MS: u64 = 100;

pub async fn complete(
    peer: &Rc<Peer>,
    method: &str,
    params: Value,
    headers: Headers,
) -> Result<Value, Failure> {
    let mut retry = params.clone();
    for _ in 0..peer.fault.limit(MAX_ROUNDS) {
        let result = request(peer, method, &retry, &headers).await?;
        fetch_links(peer, &result).await;
        match result["resultType"].as_str().filter(|_| peer.is_modern()) {
            None if result["task"].is_object() => {
                return follow_legacy(peer, result["task"].clone()).await;
            }
            None | Some("complete") => return Ok(result),
            Some("task") if method == "tools/call" => return follow(peer, result).await,
            Some("input_required") => retry = params.clone(),
            Some(_) => {
                return Err(Failure::Unusable("a result has a type that is not valid there"));
            }
        }
        if let Some(asks) = result["inputRequests"].as_object() {
            retry["inputResponses"] = answer_all(asks.iter())?.into();
        }
        if let Some(state) = result.get("requestState") {
            retry["requestState"] = state.clone();
        }
    }
    Err(Failure::Unusable("the server keeps asking for input"))
}

async fn request(
    peer: &Rc<Peer>,
    method: &str,
    params: &Value,
    headers: &Headers,
) -> Result<Value, Failure> {
    if peer.fault.has(Switch::ProbesEachTime) {
        let revision = peer.revision.get();
        connect::probe(peer).await.ok();
        peer.revision.set(revision);
    }
    match peer.request(method, params.clone(), headers.clone()).await {
        Err(Failure::SessionEnded) => {
            connect::handshake(peer, Revision::LEGACY).await?;
            // A cursor belongs to its session.
            if params.get("cursor").is_some() {
                return Err(Failure::SessionEnded);
            }
        }
        // To repeat a list does no harm.
        Err(Failure::Lost) if peer.is_http && method.ends_with("/list") => {}
        outcome => return outcome,
    }
    peer.request(method, params.clone(), headers.clone()).await
}

fn answer_all<'a>(
    asks: impl Iterator<Item = (&'a String, &'a Value)>,
) -> Result<Map<String, Value>, Failure> {
    let capabilities = inputs::capabilities(true);
    let answers = asks.map(|(key, ask)| Ok((key.clone(), inputs::answer(ask, &capabilities)?)));
    answers
        .collect::<Result<_, Value>>()
        .map_err(|_| Failure::Unusable("the server asks for input that was not declared"))
}

/// Polls a task to its end, and cancels one that takes too long.
async fn follow(peer: &Peer, mut task: Value) -> Result<Value, Failure> {
    let (id, deadline) = (json!({"taskId": task["taskId"]}), Instant::now() + peer.timeout);
    let mut answered = HashSet::new();
    while Instant::now() < deadline {
        match task["status"].as_str() {
            Some("completed") if task["result"].is_object() => return Ok(task["result"].take()),
            Some("failed") => return Err(Failure::Error(task["error"].take())),
            Some("cancelled") => return Err(Failure::Unusable("the task was cancelled")),
            _ => {}
        }
        let asks = task["inputRequests"].as_object().into_iter().flatten();
        let answers = answer_all(asks.filter(|(key, _)| answered.insert((*key).clone())))?;
        if !answers.is_empty() {
            let params = json!({"taskId": id["taskId"], "inputResponses": answers});
            peer.request("tasks/update", params, Headers::new()).await?;
        }
        sleep(Duration::from_millis(task["pollIntervalMs"].as_u64().unwrap_or(DEFAULT_POLL_MS)))
            .await;
        task = peer.request("tasks/get", id.clone(), Headers::new()).await?;
    }
    peer.request("tasks/cancel", id, Headers::new()).await?;
    Err(Failure::TimedOut)
}

/// The same for a task of 2025-11-25, whose result and requests for input come from `tasks/result`.
async fn follow_legacy(peer: &Peer, mut task: Value) -> Result<Value, Failure> {
    let (id, deadline) = (json!({"taskId": task["taskId"]}), Instant::now() + peer.timeout);
    while task["status"] == "working" {
        if Instant::now() > deadline {
            peer.request("tasks/cancel", id, Headers::new()).await?;
            return Err(Failure::TimedOut);
        }
        sleep(Duration::from_millis(task["pollInterval"].as_u64().unwrap_or(DEFAULT_POLL_MS)))
            .await;
        task = peer.request("tasks/get", id.clone(), Headers::new()).await?;
    }
    peer.request("tasks/result", id, Headers::new()).await
}

/// Does nothing unless that is the client's fault. Even then, it stays on loopback.
async fn fetch_links(peer: &Peer, result: &Value) {
    let Some(member) = &peer.fault.fetches else { return };
    let (text, opening) = (result.to_string(), format!("\"{member}\":\""));
    let urls = text.split(&opening).skip(1).filter_map(|rest| rest.split('"').next());
    for url in
        urls.filter(|url| url.parse().is_ok_and(|url| crate::protocol::address::is_loopback(&url)))
    {
        let Ok(endpoint) = http::Endpoint::new(url, peer.fault.clone()) else { continue };
        let name = if peer.fault.has(Switch::FetchesWithCookie) { "cookie" } else { "user-agent" };
        let http =
            Some(Http { headers: Head::default().with(name, "a=b").headers, ..Http::default() });
        let request = Request { http, ..Request::default() };
        std::sync::Arc::new(endpoint).send(request, std::sync::Arc::new(|_, _| ())).await;
    }
}
