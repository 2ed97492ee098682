//! How a server demands and checks tokens and, if we have signed in, how they are issued.

mod issuer;
pub mod metadata;
mod tokens;

use serde_json::Value;

use self::tokens::Prober;
use crate::client::{Findings, Flow, Session};
use crate::judge::Evidence;
use crate::protocol::oauth::Challenge;
use crate::protocol::{Revision, json};
use crate::trace::Exchange;

const AUTHENTICATE: &str = "http.authenticate";
const FRAMEWORK: &str = "auth.use-framework";

/// `rows` are the requirements to skip where the server gives them nothing to apply to.
pub async fn check(session: &mut Session, rows: &Value) -> Flow {
    let rows = json::items(rows).iter().filter_map(Value::as_str);
    let reason = if session.credentials(0).is_empty() {
        let note = "The server serves callers who send no credentials in headers.";
        session.findings().note(AUTHENTICATE, note, Evidence::default());
        "The server asked for no token."
    } else {
        // The bodies of these refusals are free, so what the watchers make of them is dropped.
        let mut client = session.open_helper(session.subject()).await?;
        let probed = probe(&mut client, session.findings()).await;
        client.close().await;
        if probed.is_err() {
            session.sync().await?;
        }
        probed?;
        "The server does not use the OAuth profile of MCP."
    };
    rows.for_each(|id| session.findings().skip(id, reason));
    Ok(())
}

async fn probe(client: &mut Session, findings: &mut Findings) -> Flow {
    client.warm_up().await?;
    let mut prober = Prober::new(client);
    let anonymous = prober.find_protected().await?;
    let bogus = prober.with_bogus_token().await?;
    let is_open = tokens::is_served(&anonymous);
    if is_open || prober.lists_are_open() {
        findings.note(AUTHENTICATE, "A list is served without credentials.", &anonymous);
    } else {
        findings.held(AUTHENTICATE, &anonymous);
    }
    let challenge = anonymous.challenge().or_else(|| bogus.challenge());
    let pointer = challenge.as_ref().and_then(|challenge| challenge.get("resource_metadata"));
    let search = metadata::search(prober.client, pointer).await?;
    let given = &prober.client.harness.settings.target.tokens;
    let shows_profile = pointer.is_some()
        || prober.client.harness.account(0).is_some()
        || search.has_document()
        || (challenge.is_some() && prober.client.revision() < Revision::V2025_06_18);
    let has_tokens = given.weak.is_some() || given.wrong_audience.is_some();
    let uses_profile = shows_profile || has_tokens;
    if shows_profile || (has_tokens && challenge.is_some()) {
        findings.held(FRAMEWORK, &anonymous);
    } else if !(is_open && tokens::is_served(&bogus)) {
        let lacks = if challenge.is_some() { "" } else { "sends no Bearer challenge and " };
        let detail = format!("the server restricts access, but {lacks}publishes no metadata");
        findings.broke(FRAMEWORK, detail, &anonymous);
    }
    if uses_profile {
        search.judge(prober.client, &anonymous, findings);
        judge_scopes(challenge.as_ref(), &anonymous, findings);
        issuer::judge(prober.client, findings).await;
    }
    if !uses_profile && challenge.is_none() {
        return Ok(());
    }
    let only_warned = findings.only_warn;
    findings.only_warn |= !uses_profile;
    let judged = prober.judge(&anonymous, &bogus, findings).await;
    findings.only_warn = only_warned;
    judged
}

fn judge_scopes(challenge: Option<&Challenge>, refusal: &Exchange, findings: &mut Findings) {
    let Some(scopes) = challenge.map(Challenge::scopes) else {
        return findings
            .feature_unused("auth.challenge-scope", "The server sent no Bearer challenge.");
    };
    let flaw = scopes.is_empty().then(|| "the challenge names no scope".to_owned());
    findings.check("auth.challenge-scope", flaw, refusal);
    let flaw = scopes.contains("offline_access").then(|| "the challenge asks for it".to_owned());
    findings.check("auth.no-offline-access", flaw, refusal);
}
