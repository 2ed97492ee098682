//! The form or the link that an elicitation shows to the user.

use regex::regex;
use serde_json::Value;
use url::Url;

use crate::judge::State;
use crate::judge::rules::Watch;
use crate::protocol::Revision;
use crate::protocol::address::is_loopback;
use crate::protocol::json::quoted;
use crate::protocol::shapes::Flaw;
use crate::secrets::holds_credential_digest;

pub fn ask(watch: &mut Watch, params: &Value, flaws: Vec<Flaw>) {
    let (of_message, flaws): (Vec<_>, Vec<_>) =
        flaws.into_iter().partition(|flaw| flaw.path == "message");
    watch.check_shape("elicitation.message", &of_message);
    if params["mode"] == "url" && watch.revision() >= Revision::V2025_11_25 {
        link(watch, &params["url"], &flaws);
    } else {
        form(watch, params, flaws);
    }
}

fn form(watch: &mut Watch, params: &Value, flaws: Vec<Flaw>) {
    let in_a_field = |flaw: &Flaw| {
        flaw.path.strip_prefix("requestedSchema.properties").is_some_and(|rest| !rest.is_empty())
    };
    let (of_fields, of_form): (Vec<_>, Vec<_>) = flaws.into_iter().partition(in_a_field);
    watch.check_shape("elicitation.form-shape", &of_form);
    let Some(fields) = params["requestedSchema"]["properties"].as_object() else { return };
    watch.check_shape("elicitation.form-flat", &of_fields);

    let secret_field =
        regex!(r"(?i)pass(word|phrase)|secret|(api|private).?key|token$|card.?number|cv[vc]");
    match fields.keys().find(|name| secret_field.is_match(name)) {
        Some(name) => watch.note(
            "elicitation.no-secrets-in-forms",
            format!("The field {} is named like a secret.", quoted(name)),
        ),
        None => watch.held("elicitation.no-secrets-in-forms"),
    }
    let labels = fields.values().flat_map(|field| [&field["title"], &field["description"]]);
    let mut texts = labels.chain([&params["message"]]).filter_map(Value::as_str);
    let has_link = texts.any(|text| text.contains("http://") || text.contains("https://"));
    watch.note_if("elicitation.no-links-in-forms", has_link, "The text of a form contains a URL.");
}

fn link(watch: &mut Watch, url: &Value, flaws: &[Flaw]) {
    const SHAPE: &str = "elicitation.url-shape";
    let url = match url.as_str().map(Url::parse) {
        Some(Ok(url)) if flaws.is_empty() => url,
        Some(Err(cause)) => {
            return watch.broke(SHAPE, format!("`url` is not a valid URL: {cause}"));
        }
        _ => return watch.check_shape(SHAPE, flaws),
    };
    watch.held(SHAPE);
    watch.require("elicitation.url-https", url.scheme() == "https" || is_local(&url), || {
        format!("the URL's scheme is {}", quoted(url.scheme()))
    });
    if let Some(leaks) = leaks_credential(watch.state, url.as_str()) {
        let flaw = || "the URL contains a credential that the server was given";
        watch.require("elicitation.url-no-user-data", !leaks, flaw);
    }
}

/// `None` if the server is not known to hold any. In a saved trace, a digest stands for each.
pub fn leaks_credential(state: &State, text: &str) -> Option<bool> {
    let secrets = &state.server.secrets;
    let leaks = secrets.credential_in(text) || holds_credential_digest(text);
    let has_any = secrets.has_credential() || holds_credential_digest(&state.connection.caller);
    (leaks || has_any).then_some(leaks)
}

fn is_local(url: &Url) -> bool {
    is_loopback(url) || url.domain().is_some_and(|name| name.rsplit('.').next() == Some("test"))
}
