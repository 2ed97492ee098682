//! The protected-resource document of RFC 9728. Only the target's own origin is ever asked for it.

use serde_json::Value;
use url::{Position, Url};

use crate::client::{Draft, Findings, Flow, Halt, Session};
use crate::judge::{Evidence, rests_on};
use crate::protocol::json::{brief, quoted};
use crate::protocol::oauth::{self, RESOURCE_METADATA, is_plain_and_remote};
use crate::protocol::{Revision, json};
use crate::trace::Exchange;

const DOCUMENT: &str = "auth.resource-metadata";
const DISCOVERABLE: &str = "auth.metadata-discoverable";
const ISSUER: &str = "auth.metadata-lists-issuer";
const SLASH: &str = "auth.uri-no-trailing-slash";
const TLS: &str = "auth.tls";

/// The places that were tried, up to the first that held a document.
pub struct Search {
    endpoint: Url,
    /// Where the challenge said that it is.
    pointer: Option<Url>,
    fetches: Vec<Exchange>,
}

pub async fn search(client: &mut Session, pointer: Option<&str>) -> Flow<Search> {
    let endpoint = client.harness.endpoint.url().ok_or_else(|| Halt::new("The server is gone."))?;
    let pointer = pointer.and_then(|pointer| endpoint.join(pointer).ok());
    let own = pointer.iter().filter(|pointer| pointer.origin() == endpoint.origin());
    let mut paths: Vec<_> =
        own.map(|url| url[Position::BeforePath..Position::AfterQuery].to_owned()).collect();
    for path in oauth::resource_metadata_paths(&endpoint) {
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    let mut search = Search { endpoint, pointer, fetches: Vec::new() };
    for path in paths {
        let draft =
            Draft::bodiless(http::Method::GET, Some(path)).header("Accept", "application/json");
        search.fetches.push(client.send_and_watch(draft, client.harness.settings.timeout).await?);
        if search.has_document() {
            break;
        }
    }
    Ok(search)
}

fn document_in(fetch: &Exchange) -> Option<&Value> {
    let json = &fetch.body().filter(|_| fetch.status() == Some(200))?.json;
    oauth::is_resource_metadata(json).then_some(json)
}

/// Whether the response shows neither that a document is there nor that none is.
fn is_inconclusive(fetch: &Exchange) -> bool {
    fetch.status().is_none_or(|status| matches!(status, 300..400 | 429 | 502..=504))
}

impl Search {
    pub fn has_document(&self) -> bool {
        self.document().is_some()
    }

    pub fn document(&self) -> Option<&Value> {
        self.fetches.last().and_then(document_in)
    }

    pub fn judge(&self, client: &Session, refusal: &Exchange, findings: &mut Findings) {
        if is_plain_and_remote(self.endpoint.as_str()) {
            findings.warn(TLS, "the endpoint takes tokens over plain http", refusal);
        }
        let must_point = client.revision() == Revision::V2025_06_18;
        if must_point && self.pointer.is_none() && refusal.status() == Some(401) {
            findings.broke(DISCOVERABLE, "the 401 does not point to the metadata", refusal);
        }
        match self.fetches.last().and_then(|fetch| Some((fetch, document_in(fetch)?))) {
            Some((fetch, document)) => {
                findings.held(DISCOVERABLE, fetch);
                self.judge_delivery(refusal, fetch, findings);
                self.judge_resource(client, &document["resource"], fetch, findings);
                judge_members(document, fetch, findings);
            }
            None => self.judge_absence(refusal, findings),
        }
    }

    fn judge_delivery(&self, refusal: &Exchange, found: &Exchange, findings: &mut Findings) {
        let is_own = self.pointer.as_ref().is_some_and(|it| it.origin() == self.endpoint.origin());
        if let [pointed_to, _, ..] = &self.fetches[..]
            && is_own
            && !is_inconclusive(pointed_to)
        {
            let detail = "there is no document where the 401 points, and clients then try no well-known path";
            findings.broke(DOCUMENT, detail, [refusal, pointed_to]);
        }
        let kind = found.head.as_ref().map(|head| head.media_type()).unwrap_or_default();
        if kind != "application/json" {
            let detail = format!("Content-Type: expected application/json, got {}", quoted(&kind));
            findings.broke(DOCUMENT, detail, found);
        }
    }

    fn judge_absence(&self, refusal: &Exchange, findings: &mut Findings) {
        let evidence = self.fetches.iter().fold(Evidence::from(refusal), Evidence::and);
        let reason = match &self.pointer {
            Some(pointer) if pointer.origin() != self.endpoint.origin() => {
                findings.held(DISCOVERABLE, refusal);
                "The metadata is on another origin, which is never contacted.".to_owned()
            }
            _ if self.fetches.iter().any(is_inconclusive) => {
                "The request for the metadata was redirected, rate-limited or not answered."
                    .to_owned()
            }
            Some(_) => {
                findings.broke(DOCUMENT, "there is no document where the 401 points", evidence);
                rests_on(DOCUMENT)
            }
            None => {
                let detail = "neither the 401 nor a well-known path leads to the metadata";
                findings.broke(DISCOVERABLE, detail, evidence);
                rests_on(DISCOVERABLE)
            }
        };
        for id in [DISCOVERABLE, DOCUMENT, ISSUER, SLASH, TLS] {
            findings.untested(id, &reason);
        }
    }

    fn judge_resource(
        &self,
        client: &Session,
        resource: &Value,
        fetch: &Exchange,
        findings: &mut Findings,
    ) {
        let shown = brief(resource);
        let Some(named) = resource.as_str().and_then(|text| Url::parse(text).ok()) else {
            return findings.broke(
                DOCUMENT,
                format!("resource: expected a URL, got {shown}"),
                fetch,
            );
        };
        let (own, given) = (&self.endpoint, &client.harness.circumstances);
        let same_origin = oauth::is_same_server(&named, own);
        let below = format!("{}/", named.path().trim_end_matches('/'));
        let detail = format!("resource: expected the endpoint's URL, got {shown}");
        let asked = fetch.sent.http.as_ref().and_then(|request| request.path.as_deref());
        let is_root_document =
            asked.is_some_and(|path| path.trim_end_matches('/') == RESOURCE_METADATA);
        let is_exact = below == format!("{}/", own.path().trim_end_matches('/'))
            || (is_root_document && below == "/");
        match (same_origin, oauth::covers_path(&named, own)) {
            (true, true) if is_exact => findings.held(DOCUMENT, fetch),
            (true, true) => findings.warn(DOCUMENT, detail, fetch),
            (false, _) if given.loopback => findings.warn(DOCUMENT, detail, fetch),
            _ if given.behind_gateway => findings.warn(DOCUMENT, detail, fetch),
            _ => findings.broke(DOCUMENT, detail, fetch),
        }
        if resource.as_str().is_some_and(|text| text.ends_with('/')) {
            findings.note(SLASH, "The identifier ends with a slash.", fetch);
        } else {
            findings.held(SLASH, fetch);
        }
    }
}

fn judge_members(document: &Value, fetch: &Exchange, findings: &mut Findings) {
    let strings = |member: &str| json::items(&document[member]).iter().map(Value::as_str);
    let issuers: Option<Vec<_>> = strings("authorization_servers").collect();
    let issuers = issuers.unwrap_or_default();
    let flaw = issuers.is_empty().then(|| {
        let found = brief(&document["authorization_servers"]);
        format!("authorization_servers: expected one URL or more, got {found}")
    });
    findings.check(ISSUER, flaw, fetch);
    for issuer in &issuers {
        judge_issuer(issuer, fetch, findings);
    }
    let plain = issuers.into_iter().find(|issuer| is_plain_and_remote(issuer));
    let flaw = plain.map(|issuer| format!("the issuer {} is not https", quoted(issuer)));
    findings.check(TLS, flaw, fetch);
    let offline = strings("scopes_supported").any(|scope| scope == Some("offline_access"));
    let flaw = offline.then(|| "scopes_supported holds it".to_owned());
    findings.check("auth.no-offline-access", flaw, fetch);
}

/// Whether its scheme is secure is another requirement.
fn judge_issuer(issuer: &str, fetch: &Exchange, findings: &mut Findings) {
    let shown = quoted(issuer);
    match Url::parse(issuer).ok().filter(|url| matches!(url.scheme(), "https" | "http")) {
        None => {
            let detail = format!("authorization_servers: expected an https URL, got {shown}");
            findings.broke(ISSUER, detail, fetch);
        }
        Some(url) if url.query().is_some() || url.fragment().is_some() => {
            findings.warn(ISSUER, format!("the issuer {shown} has a query or a fragment"), fetch);
        }
        Some(_) => {}
    }
}
