//! What signing in has shown of the authorization server.

use serde_json::Value;

use crate::client::{Findings, Session};
use crate::judge::{Evidence, rests_on};
use crate::oauth::{Fetched, Shown};
use crate::protocol::json::{brief, quoted};
use crate::protocol::oauth::{
    PKCE_METHODS, PROMISES_ISS, TAKES_URL_IDS, is_plain_and_remote, lists,
};
use crate::trace::Frame;

const METADATA: &str = "auth.issuer-metadata";
const MATCHES: &str = "auth.issuer-matches";
const PKCE: &str = "auth.pkce-advertised";
const URL_IDS: &str = "auth.metadata-documents";
const REGISTRATION: &str = "auth.registration-offered";
const ISS_SENT: &str = "auth.iss-sent";
const ISS_ADVERTISED: &str = "auth.iss-advertised";
const REFRESH: &str = "auth.refresh-accepted";
const ROTATED: &str = "auth.refresh-rotated";
const OF_CODE_FLOW: [&str; 7] =
    [PKCE, URL_IDS, REGISTRATION, ISS_SENT, ISS_ADVERTISED, REFRESH, ROTATED];

pub async fn judge(client: &Session, findings: &mut Findings) {
    let mut accounts = (0..=client.harness.settings.principals.len())
        .filter_map(|principal| client.harness.account(principal))
        .peekable();
    if accounts.peek().is_none() {
        let hint = "Sign in with --login, so that the authorization server may be contacted.";
        for id in [METADATA, MATCHES].into_iter().chain(OF_CODE_FLOW) {
            findings.needs_setup(id, hint);
        }
    }
    for account in accounts {
        let shown = account.shown().await;
        match &shown.metadata {
            Some(metadata) => {
                judge_metadata(&shown, metadata, client.revision().is_modern(), findings);
            }
            None => findings.feature_unused(METADATA, "It publishes no metadata."),
        }
        judge_refresh(&shown, findings);
    }
}

/// The request for the metadata, and those of its members that a finding is about.
fn members(metadata: &Fetched, names: &[&str]) -> Evidence {
    let present = names.iter().filter_map(|name| Some((*name, metadata.json.get(name)?.clone())));
    let excerpt = Frame::read(present.collect::<Value>().to_string().as_bytes());
    Evidence::remark(format!("GET {}, of which only {} is shown", metadata.url, names.join(", ")))
        .and(Evidence::response(Some(&metadata.head), Some(&excerpt)))
}

fn judge_metadata(shown: &Shown, metadata: &Fetched, is_modern: bool, findings: &mut Findings) {
    let json = &metadata.json;
    let required = ["issuer", "token_endpoint", "response_types_supported"];
    let kind = metadata.head.media_type();
    let flaw = match required.iter().find(|name| json[name].is_null()) {
        Some(name) => Some(format!("the metadata has no `{name}`")),
        None => (kind != "application/json")
            .then(|| format!("Content-Type: expected application/json, got {}", quoted(&kind))),
    };
    findings.check(METADATA, flaw, members(metadata, &required));

    let evidence = members(metadata, &["issuer"]);
    let detail =
        format!("issuer: expected {}, got {}", quoted(&shown.issuer), brief(&json["issuer"]));
    match json["issuer"] == shown.issuer {
        true => findings.held(MATCHES, evidence),
        false if is_modern => findings.broke(MATCHES, detail, evidence),
        false => findings.warn(MATCHES, detail, evidence),
    }
    for name in ["authorization_endpoint", "token_endpoint", "registration_endpoint"] {
        if json[name].as_str().is_some_and(is_plain_and_remote) {
            findings.broke(
                "auth.tls",
                format!("`{name}` is not https"),
                members(metadata, &[name]),
            );
        }
    }
    if json["authorization_endpoint"].is_null() {
        let reason = "The authorization server has no endpoint for a browser.";
        return OF_CODE_FLOW.into_iter().for_each(|id| findings.skip(id, reason));
    }
    judge_offers(metadata, findings);
    judge_iss(shown, metadata, findings);
}

fn judge_offers(metadata: &Fetched, findings: &mut Findings) {
    let json = &metadata.json;
    let flaw = match json.get(PKCE_METHODS) {
        None => Some(format!("the metadata has no `{PKCE_METHODS}`")),
        Some(methods) => (!lists(methods, "S256")).then(|| format!("`{PKCE_METHODS}` lacks S256")),
    };
    findings.check(PKCE, flaw, members(metadata, &[PKCE_METHODS]));

    let (takes_urls, registers) =
        (json[TAKES_URL_IDS] == true, json["registration_endpoint"].is_string());
    let evidence = members(metadata, &[TAKES_URL_IDS, "registration_endpoint"]);
    let flaw = "the metadata offers neither client ID metadata documents nor dynamic registration";
    findings.check(REGISTRATION, (!takes_urls && !registers).then(|| flaw.to_owned()), &evidence);
    match (takes_urls, registers) {
        (true, _) => findings.held(URL_IDS, evidence),
        (false, true) => {
            findings.broke(URL_IDS, format!("`{TAKES_URL_IDS}` is not true"), evidence)
        }
        (false, false) => findings.untested(URL_IDS, rests_on(REGISTRATION)),
    }
}

fn judge_iss(shown: &Shown, metadata: &Fetched, findings: &mut Findings) {
    let Some(has_iss) = shown.has_iss else {
        let hint = "Sign in with --login: client credentials need no browser and no refresh token.";
        for id in [ISS_SENT, ISS_ADVERTISED, REFRESH, ROTATED] {
            findings.needs_setup(id, hint);
        }
        return;
    };
    let came = format!("the browser came back {} `iss`", if has_iss { "with" } else { "without" });
    let evidence = members(metadata, &[PROMISES_ISS]).and(Evidence::remark(&came));
    findings.check(ISS_SENT, (!has_iss).then_some(came), &evidence);
    if has_iss {
        let flaw = (metadata.json[PROMISES_ISS] != true)
            .then(|| format!("the redirect has `iss`, but `{PROMISES_ISS}` is not true"));
        findings.check(ISS_ADVERTISED, flaw, evidence);
    } else {
        findings.skip(ISS_ADVERTISED, "The authorization server sends no `iss`.");
    }
}

fn judge_refresh(shown: &Shown, findings: &mut Findings) {
    let evidence = Evidence::remark(format!("the refresh token was sent to {}", shown.issuer));
    match &shown.refresh {
        None if shown.has_iss.is_none() => {}
        None if shown.has_refresh_token => {
            let reason = "The authorization server was not available for a refresh.";
            [REFRESH, ROTATED].into_iter().for_each(|id| findings.untested(id, reason));
        }
        None => {
            let reason = "The authorization server issued no refresh token.";
            [REFRESH, ROTATED].into_iter().for_each(|id| findings.skip(id, reason));
        }
        Some(Err(failure)) => {
            findings.broke(REFRESH, failure.mismatch(), evidence);
            findings.untested(ROTATED, rests_on(REFRESH));
        }
        Some(Ok(is_rotated)) => {
            findings.held(REFRESH, &evidence);
            let flaw = "a client without a secret got no new refresh token";
            match shown.is_public_client {
                true => findings.check(ROTATED, (!is_rotated).then(|| flaw.to_owned()), evidence),
                false => findings.skip(ROTATED, "Our client has a secret, so it is not public."),
            }
        }
    }
}
