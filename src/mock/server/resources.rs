//! Resources and their templates.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::call::{Call, Outcome, Scope, Stop};
use super::content;
use super::listing::{self, Item};
use crate::protocol::code;
use crate::protocol::meta::LogLevel;

pub const WATCHED: &str = "test://watched-resource";
pub const INCIDENT_TEMPLATE: &str = "desk://incidents/{id}";
pub const DATA_TEMPLATE: &str = "test://template/{id}/data";

enum Body {
    Text(Scope, &'static str),
    Png,
    Caller,
}

static RESOURCES: LazyLock<Vec<Item<Body>>> = LazyLock::new(|| {
    let resource = |uri: &str, description: &str, body: Body| {
        let name = uri.rsplit('/').next();
        let media = if matches!(body, Body::Png) { "image/png" } else { "text/plain" };
        Item::new(
            json!({"uri": uri, "name": name, "description": description, "mimeType": media}),
            body,
        )
    };
    let public = |text| Body::Text(Scope::Public, text);
    vec![
        resource("test://static-text", "A fixed text.", public("This text never changes.")),
        resource("test://static-binary", "A fixed picture.", Body::Png),
        resource("desk://me", "Who the caller is.", Body::Caller),
        resource(
            "desk://audit-log",
            "Who closed what.",
            Body::Text(Scope::Private, "admin closed INC-0."),
        )
        .admin_only(),
        resource(
            "desk://runbook",
            "What to do first.",
            public("Find the service, then page its owner."),
        ),
        resource(WATCHED, "A text to subscribe to.", public("Watch this space.")),
    ]
});

static TEMPLATES: LazyLock<Vec<Item<()>>> = LazyLock::new(|| {
    let template = |template: &str, name: &str, description: &str| {
        let definition = json!({"uriTemplate": template, "name": name, "description": description});
        Item::new(definition, ()).with("mimeType", "application/json".into())
    };
    vec![
        template(DATA_TEMPLATE, "data", "Repeats the id it is given."),
        template(INCIDENT_TEMPLATE, "incident", "One incident."),
    ]
});

pub fn list(call: &Call) -> Outcome {
    listing::page(call, "resources", &RESOURCES, 4)
}

pub fn list_templates(call: &Call) -> Outcome {
    listing::page(call, "resourceTemplates", &TEMPLATES, 1)
}

pub fn read(call: &Call) -> Outcome {
    let uri = call.string("uri")?;
    let (scope, mut entry) = find(call, uri)?;
    call.log(LogLevel::Debug, "Reading a resource.");
    call.progress(1, 2);
    entry["uri"] = uri.into();
    call.progress(2, 2);
    Ok(call.cacheable(scope, json!({"contents": [entry]})))
}

/// What `uri` holds, if the caller may see it.
pub fn find(call: &Call, uri: &str) -> Outcome<(Scope, Value)> {
    let plain = |text: &str| json!({"mimeType": "text/plain", "text": text});
    let listed = listing::find(&RESOURCES, call, "uri", uri).map(|item| match item.body {
        Body::Text(scope, text) => (scope, plain(text)),
        Body::Png => (Scope::Public, json!({"mimeType": "image/png", "blob": content::PNG})),
        Body::Caller => (Scope::Private, plain(call.principal.name())),
    });
    listed.or_else(|| templated(uri)).ok_or_else(|| {
        let modern = call.revision.is_modern();
        let code = if modern { code::INVALID_PARAMS } else { code::RESOURCE_NOT_FOUND };
        Stop::error(code, "No such resource.").with_data(json!({"uri": uri}))
    })
}

fn templated(uri: &str) -> Option<(Scope, Value)> {
    let data = id_in(uri, DATA_TEMPLATE).map(|id| json!({"id": id}));
    let record = data.or_else(|| content::incident(id_in(uri, INCIDENT_TEMPLATE)?))?;
    Some((Scope::Public, json!({"mimeType": "application/json", "text": record.to_string()})))
}

fn id_in<'a>(uri: &'a str, template: &str) -> Option<&'a str> {
    let (before, after) = template.split_once("{id}")?;
    let id = uri.strip_prefix(before)?.strip_suffix(after)?;
    let is_uri = iri_string::types::UriStr::new(uri).is_ok();
    (is_uri && !id.is_empty() && !id.contains(['/', '?', '#'])).then_some(id)
}
