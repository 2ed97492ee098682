//! A gateway that is an authorization server, and stands for all its clients before another.
//!
//! Only the gateway's own origin is contacted, and no redirect is followed.

use serde_json::Value;
use url::{Position, Url};

use super::auth::resource_metadata;
use crate::client::{Draft, Flow, Halt, Session};
use crate::judge::Evidence;
use crate::oauth::client_metadata;
use crate::protocol::oauth::{issuer_metadata_urls, strings};
use crate::trace::Exchange;

const ID: &str = "gateway.auth.consent-per-client";
/// Nothing is ever sent there.
const REDIRECT_URI: &str = "http://127.0.0.1:1/callback";
/// That of a verifier which nobody has, since no code is redeemed.
const CODE_CHALLENGE: &str = "mcp-conform-mcp-conform-mcp-conform-mcp-con";

/// Registers two clients, and starts an authorization for each.
pub async fn register_two(session: &mut Session) -> Flow {
    let document = resource_metadata(session).await?.unwrap_or_default();
    let mut client = session.open_helper(session.subject()).await?;
    let authorizations = authorize_two(&mut client, &document).await;
    client.leave().await;
    let Some([first, second]) = authorizations? else {
        let reason = "The gateway is no authorization server at which clients register.";
        session.findings().skip(ID, reason);
        return Ok(());
    };
    let evidence = Evidence::from([&first, &second]);
    let own = session.harness.endpoint.url().map(|url| url.origin());
    let client_elsewhere = |authorization: &Exchange| {
        let to = Url::parse(&authorization.header("location")?).ok()?;
        let id = to.query_pairs().find(|(name, _)| name == "client_id")?.1.into_owned();
        (Some(to.origin()) != own).then_some(id)
    };
    let is_page = second.head.as_ref().is_some_and(|head| head.status == 200);
    let location = second.header("location");
    match (client_elsewhere(&first), client_elsewhere(&second)) {
        // The other server may be the gateway's own login, after which it could still ask.
        (Some(one), Some(other)) if one == other => {
            let flaw = "two new clients were sent straight to another authorization server, under one client_id";
            session.findings().warn(ID, flaw, evidence);
        }
        (Some(_), Some(_)) => {
            session.findings().skip(ID, "Each client has its own id at the other server.")
        }
        _ if is_page || location.is_some_and(|to| !to.starts_with(REDIRECT_URI)) => {
            let note = "The gateway shows a page of its own first. Check that it asks for consent.";
            session.findings().note(ID, note, evidence);
        }
        _ => {
            return Err(Halt::feature_unused(
                "The authorization led to no page and to no other server.",
            ));
        }
    }
    Ok(())
}

async fn authorize_two(client: &mut Session, resource: &Value) -> Flow<Option<[Exchange; 2]>> {
    let own = client.harness.endpoint.url().map(|url| url.origin());
    let on_gateway = |url: &str| Url::parse(url).ok().filter(|it| Some(it.origin()) == own);
    let Some(issuer) = strings(&resource["authorization_servers"]).find_map(on_gateway) else {
        return Ok(None);
    };
    let metadata = json_of(&fetch(client, &issuer_metadata_urls(&issuer)[0], None).await?);
    let endpoints = ["registration_endpoint", "authorization_endpoint"]
        .map(|it| on_gateway(metadata[it].as_str()?));
    let [Some(registration), Some(authorization)] = endpoints else { return Ok(None) };
    let mut authorize = async || -> Flow<Exchange> {
        let request = client_metadata(&Value::Null, REDIRECT_URI, &[]);
        let registered = json_of(&fetch(client, &registration, Some(request)).await?);
        let refused = || Halt::feature_unused("The gateway refused to register a client.");
        let mut url = authorization.clone();
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", registered["client_id"].as_str().ok_or_else(refused)?),
            ("redirect_uri", REDIRECT_URI),
            ("code_challenge", CODE_CHALLENGE),
            ("code_challenge_method", "S256"),
            ("state", "mcp-conform"),
            ("resource", resource["resource"].as_str().unwrap_or_default()),
        ]);
        fetch(client, &url, None).await
    };
    Ok(Some([authorize().await?, authorize().await?]))
}

async fn fetch(client: &mut Session, url: &Url, body: Option<Value>) -> Flow<Exchange> {
    let verb = if body.is_some() { http::Method::POST } else { http::Method::GET };
    let draft =
        Draft::bodiless(verb, Some(url[Position::BeforePath..Position::AfterQuery].to_owned()));
    let seq = client.send(
        Draft { raw: body.map(|it| it.to_string().into()), ..draft }.header("Accept", "*/*"),
    )?;
    client.watch(seq, client.harness.settings.timeout, |it| it.ending.is_some()).await
}

fn json_of(exchange: &Exchange) -> Value {
    exchange.body().map(|body| body.json.clone()).unwrap_or_default()
}
