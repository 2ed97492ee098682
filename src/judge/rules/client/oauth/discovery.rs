//! From the 401 to the metadata of an authorization server.

use url::Url;

use super::call::{Call, Role};
use super::flow::Review;
use crate::judge::Mark;
use crate::protocol::Revision;
use crate::protocol::json::{brief, quoted};
use crate::protocol::oauth::{
    OAUTH_METADATA, OPENID_METADATA, PKCE_METHODS, RESOURCE_METADATA, at_path, identifies,
    issuer_metadata_urls, lists, resource_metadata_paths, strings,
};

const PREFERRED: &str = "client.auth.challenge-url-preferred";
const BASE_URL: &str = "client.legacy.auth-base-url";

pub fn judge(review: &mut Review) {
    let flow = review.flow;
    for metadata in flow.calls.iter().filter(|call| call.is_issuer_metadata()) {
        let is_of_it =
            |call: &&Call| flow.metadata_of(call).is_some_and(|it| it.url == metadata.url);
        let mut uses = flow.uses().filter(is_of_it);
        issuer_matches(review, metadata, uses.clone().next());
        pkce_support(review, metadata, uses.find(|call| call.role == Role::Authorization));
    }
    let refusal = flow.all(Role::Mcp).find(|call| call.status == 401);
    let Some(refusal) = refusal.filter(|_| review.is_whole()) else { return };
    match refusal.metadata_pointer() {
        Some(pointer) => follows_pointer(review, refusal, &pointer),
        None => well_known(review, refusal),
    }
    if review.revision == Revision::V2025_03_26 {
        oldest_discovery(review, refusal);
    }
    resource_metadata_used(review, refusal);
    for document in flow.calls.iter().filter(|call| call.is_resource_metadata()) {
        resource_matches(review, document);
        let issuers = strings(&document.reply["authorization_servers"]);
        issuers.filter_map(|it| it.parse().ok()).for_each(|issuer| search(review, &issuer));
    }
}

/// A scenario tells an odd spelling of the challenge from the plain one of its control.
fn follows_pointer(review: &mut Review, refusal: &Call, pointer: &Url) {
    let flow = review.flow;
    let id = if review.kept(PREFERRED) { "client.auth.challenge-parsed" } else { PREFERRED };
    let is_search = |call: &&Call| call.url.path().starts_with(RESOURCE_METADATA);
    let instead = flow.after(refusal).find(is_search);
    let is_plain =
        refusal.reply_header("www-authenticate").is_some_and(|it| it.starts_with("Bearer "));
    match flow.request_for(pointer) {
        Some(_) if id != PREFERRED && is_plain => {}
        Some(fetch) => review.held(id, &[refusal, fetch]),
        None if id != PREFERRED && !is_plain => {
            let detail = "the client did not find `resource_metadata` in a challenge that is spelt differently";
            review.broke(id, detail, &Vec::from_iter([refusal].into_iter().chain(instead)));
        }
        None => {
            // One that signed in before it was refused had no challenge to read.
            let is_early = flow.uses().next().is_some_and(|it| !refusal.precedes(it));
            if let Some(instead) = instead.filter(|_| !is_early) {
                let detail =
                    "the client tried a well-known path, and never the URL in the challenge";
                review.broke(PREFERRED, detail, &[refusal, instead]);
            }
        }
    }
}

fn well_known(review: &mut Review, refusal: &Call) {
    const ID: &str = "client.auth.well-known-fallback";
    if !review.would_go_on() {
        return;
    }
    let paths = resource_metadata_paths(review.endpoint);
    let urls: Vec<_> = paths.iter().map(|path| at_path(review.endpoint, path)).collect();
    in_order(review, ID, refusal, &urls, Call::is_resource_metadata);
}

/// Checks that each of `urls` was tried in turn, up to the first that holds a document.
fn in_order(
    review: &mut Review,
    id: &str,
    cause: &Call,
    urls: &[Url],
    is_document: fn(&Call) -> bool,
) {
    let flow = review.flow;
    let mut proof = vec![cause];
    for url in urls {
        let Some(fetch) = flow.request_for(url) else {
            proof.extend(urls.iter().filter_map(|it| flow.request_for(it)).skip(proof.len() - 1));
            return review.broke(id, format!("the client never tried {url}"), &proof);
        };
        // Requests that are made at once may come in any order, so this only warns.
        if proof[1..].iter().any(|earlier| fetch.precedes(earlier)) {
            proof.push(fetch);
            return review.add(id, Mark::Warn, format!("the client tried {url} too early"), &proof);
        }
        proof.push(fetch);
        if is_document(fetch) {
            break;
        }
    }
    // A document at the first address leaves the order open.
    if proof.len() > 2 {
        review.held(id, &proof);
    }
}

/// How the client looked for the metadata of `issuer`.
fn search(review: &mut Review, issuer: &Url) {
    const KINDS: &str = "client.auth.both-discovery-kinds";
    let (flow, urls) = (review.flow, issuer_metadata_urls(issuer));
    let is_search = |it: &&Call| it.url.origin() == issuer.origin() && it.seeks_issuer_metadata();
    let tried: Vec<_> = flow.calls.iter().filter(is_search).collect();
    let Some(first) = tried.first() else { return };
    let is_openid = |call: &Call| call.url.path().contains(OPENID_METADATA);
    match tried.iter().find(|call| call.is_issuer_metadata()) {
        Some(found) if is_openid(found) && review.would_go_on() => {
            if let Some(used) = flow.uses().find(|call| flow.metadata_of(call).is_some()) {
                review.held(KINDS, &[found, used]);
            }
        }
        None if tried.iter().all(|call| is_openid(call) == is_openid(first)) => {
            let kind = if is_openid(first) { "OAuth" } else { "OpenID Connect" };
            return review.broke(
                KINDS,
                format!("the client never looked for {kind} metadata"),
                &tried,
            );
        }
        _ => {}
    }
    let named = flow.calls.iter().find(|call| call.is_resource_metadata());
    if let Some(named) = named {
        in_order(review, "client.auth.discovery-order", named, &urls, Call::is_issuer_metadata);
    }
}

fn resource_metadata_used(review: &mut Review, refusal: &Call) {
    const ID: &str = "client.auth.resource-metadata-used";
    let flow = review.flow;
    let Some(first) = flow.uses().next() else { return };
    let has_looked = flow.calls.iter().any(|call| call.url.path().starts_with(RESOURCE_METADATA))
        || refusal.metadata_pointer().is_some_and(|url| flow.request_for(&url).is_some());
    match flow.metadata_of(first).and_then(|metadata| flow.source_of(metadata)) {
        Some((document, _)) => review.held(ID, &[document, first]),
        None if has_looked => {}
        None => {
            let detail = "the client went to an authorization server without asking for the protected-resource metadata";
            review.broke(ID, detail, &[refusal, first]);
        }
    }
}

fn resource_matches(review: &mut Review, document: &Call) {
    let flow = review.flow;
    let Some(resource) = document.got("resource").filter(|it| !identifies(it, review.endpoint))
    else {
        return;
    };
    let follows_it = |call: &&Call| {
        let source = flow.metadata_of(call).and_then(|metadata| flow.source_of(metadata));
        source.is_some_and(|(source, _)| source.got("resource") == Some(resource))
    };
    let detail = format!("the client signed in by metadata that describes {}", quoted(resource));
    let next = flow.uses().filter(|call| call.role != Role::Registration).find(follows_it);
    review.must_stop("client.auth.resource-matches", Mark::Broken, &detail, document, next);
}

fn issuer_matches(review: &mut Review, metadata: &Call, used: Option<&Call>) {
    let Some((_, named)) = review.flow.source_of(metadata) else { return };
    let own = &metadata.reply["issuer"];
    // Clients differ on a final slash, and so do the URL types of servers.
    if own.as_str().is_none_or(|own| own.trim_end_matches('/') != named.trim_end_matches('/')) {
        let detail = format!(
            "the client used metadata with the issuer {}, which it had fetched for {}",
            brief(own),
            quoted(named)
        );
        let mark = review.broken_if_modern();
        review.must_stop("client.auth.issuer-matches", mark, &detail, metadata, used);
    }
}

fn pkce_support(review: &mut Review, metadata: &Call, authorization: Option<&Call>) {
    let (mark, lack) = match metadata.reply.get(PKCE_METHODS) {
        None => (Mark::Broken, "lists no PKCE methods"),
        Some(methods) if !lists(methods, "S256") => (Mark::Warn, "does not list S256"),
        Some(_) => return,
    };
    let detail = format!("the client asked for authorization although the metadata {lack}");
    review.must_stop("client.auth.pkce-support-checked", mark, &detail, metadata, authorization);
}

/// In 2025-03-26 the MCP server's host is the authorization server.
fn oldest_discovery(review: &mut Review, refusal: &Call) {
    const DEFAULTS: &str = "client.legacy.auth-default-endpoints";
    let flow = review.flow;
    if flow.calls.iter().any(Call::is_resource_metadata) {
        return;
    }
    let Some(fetch) = flow.request_for(&at_path(review.endpoint, OAUTH_METADATA)) else {
        let elsewhere = flow.calls.iter().find(|call| call.url.path().contains(OAUTH_METADATA));
        if let Some(instead) = elsewhere.or(flow.uses().next()) {
            let detail = "the client did not look for metadata at the root of the server's host";
            review.broke(BASE_URL, detail, &[refusal, instead]);
        }
        return;
    };
    review.held(BASE_URL, &[refusal, fetch]);
    let is_default = |call: &&Call| {
        flow.metadata_of(call).is_none()
            && ["/register", "/authorize", "/token"].contains(&call.url.path())
    };
    match (fetch.is_issuer_metadata(), flow.uses().find(is_default)) {
        (true, Some(used)) => {
            review.broke(
                DEFAULTS,
                "the client used a default path although there is metadata",
                &[fetch, used],
            );
        }
        (false, Some(used)) => review.held(DEFAULTS, &[fetch, used]),
        (false, None) if review.would_go_on() => {
            review.broke(
                DEFAULTS,
                "the client found no metadata, and tried no default path",
                &[fetch],
            );
        }
        _ => {}
    }
}
