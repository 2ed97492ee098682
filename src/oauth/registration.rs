//! Gets a client id: the one given, the URL of a metadata document, or one by dynamic registration.

use http::Request;
use http::header::CONTENT_TYPE;
use serde_json::{Value, json};

use super::web::{Agent, Web};
use super::{Failure, Step};
use crate::config::OAuth;
use crate::protocol::oauth::{TAKES_URL_IDS, is_url_id, lists};

const STEP: Step = Step::Registration;
const BASIC: &str = "client_secret_basic";
const POST: &str = "client_secret_post";

/// Who we are to one authorization server.
#[derive(Clone)]
pub struct Registration {
    pub id: String,
    pub secret: Option<String>,
    /// Whether the secret goes in the body, and not in a header.
    pub posts_secret: bool,
    pub is_dynamic: bool,
}

/// How to present a secret. Basic is the default of RFC 8414.
fn secret_method(metadata: &Value) -> &'static str {
    let offered = &metadata["token_endpoint_auth_methods_supported"];
    if lists(offered, POST) && !lists(offered, BASIC) { POST } else { BASIC }
}

pub async fn register(
    web: &Web<impl Agent>,
    settings: &OAuth,
    metadata: &Value,
    scopes: &[String],
) -> Result<Registration, Failure> {
    let endpoint = metadata.get("registration_endpoint").filter(|it| !it.is_null());
    let secret = settings.client_secret.clone();
    // Where nothing else is offered, a URL may be an id that was registered in advance.
    let takes_url = metadata[TAKES_URL_IDS] == true || endpoint.is_none() || secret.is_some();
    if let Some(id) = settings.client_id.clone().filter(|id| takes_url || !is_url_id(id)) {
        let posts_secret = secret_method(metadata) == POST;
        return Ok(Registration { id, secret, posts_secret, is_dynamic: false });
    }
    let Some(endpoint) = endpoint else {
        let hint = match metadata[TAKES_URL_IDS] == true {
            true => {
                "Give the URL of a client ID metadata document, or a registered id, as --client-id."
            }
            false => {
                "Register a client with the authorization server, and give its id as --client-id."
            }
        };
        return Err(STEP.failed("a `registration_endpoint` in the metadata", "none").hint(hint));
    };
    let endpoint = web.checked(STEP, "`registration_endpoint`", endpoint)?;
    let asked = client_metadata(metadata, &web.agent.redirect_uri().await?, scopes);
    let request = Request::post("/").header(CONTENT_TYPE, "application/json");
    let request = request.body(asked.to_string().into_bytes()).expect("its parts are fixed");
    let answer = web.send(STEP, &endpoint, request).await?;
    let id = answer.json["client_id"].as_str().filter(|_| answer.head.is_success());
    let id = id.ok_or_else(|| {
        let hint =
            "If clients have to be registered in advance, give the id of one as --client-id.";
        answer.instead_of(STEP, "a `client_id`").hint(hint)
    })?;
    let method = answer.json["token_endpoint_auth_method"].as_str();
    let secret = answer.json["client_secret"].as_str().filter(|it| !it.is_empty());
    Ok(Registration {
        id: id.to_owned(),
        secret: secret.filter(|_| method != Some("none")).map(String::from),
        posts_secret: method.unwrap_or(secret_method(metadata)) == POST,
        is_dynamic: true,
    })
}

/// The body of a registration. Null `metadata` rules nothing out.
pub fn client_metadata(metadata: &Value, redirect_uri: &str, scopes: &[String]) -> Value {
    // What a server does not list, it may refuse to register.
    let offers = |list: &str, item: &str| metadata.get(list).is_none_or(|it| lists(it, item));
    let is_public = offers("token_endpoint_auth_methods_supported", "none");
    let refresh = Some("refresh_token").filter(|it| offers("grant_types_supported", it));
    let mut asked = json!({
        "client_name": "mcp-conform",
        "application_type": "native",
        "redirect_uris": [redirect_uri],
        "grant_types": Vec::from_iter(["authorization_code"].into_iter().chain(refresh)),
        "response_types": ["code"],
        "token_endpoint_auth_method": if is_public { "none" } else { secret_method(metadata) },
    });
    if !scopes.is_empty() && scopes.iter().all(|scope| offers("scopes_supported", scope)) {
        asked["scope"] = scopes.join(" ").into();
    }
    asked
}
