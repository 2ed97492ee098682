//! Prompts, and completion of their arguments and of templates' variables.

use std::sync::LazyLock;

use iri_string::types::UriStr;
use serde_json::{Value, json};

use super::call::{Call, Outcome, Stop};
use super::content::{self, text};
use super::input;
use super::input_request::Ask;
use super::listing::{self, Item};
use super::resources::{DATA_TEMPLATE, INCIDENT_TEMPLATE};
use crate::protocol::{Revision, json};

enum Body {
    Blocks(fn(&Call) -> Vec<Value>),
    AsksForContext,
}

fn prompt(
    name: &str,
    description: &str,
    required: &[&str],
    blocks: fn(&Call) -> Vec<Value>,
) -> Item<Body> {
    let arguments: Value =
        required.iter().map(|name| json!({"name": name, "required": true})).collect();
    let definition = json!({"name": name, "description": description, "arguments": arguments});
    Item::new(definition, Body::Blocks(blocks))
}

static PROMPTS: LazyLock<Vec<Item<Body>>> = LazyLock::new(|| {
    vec![
        prompt("incident.triage", "Ranks a service's incidents.", &["service"], |call| {
            vec![text(&format!("Rank the open incidents of {}.", call.text("service")))]
        }),
        prompt("incident.postmortem", "Drafts a review of the last outage.", &[], |_| {
            vec![text("Draft a blameless review of INC-0.")]
        })
        .admin_only(),
        prompt("test_simple_prompt", "One fixed message.", &[], |_| vec![text("Say hello.")]),
        prompt("test_prompt_with_arguments", "Repeats its arguments.", &["arg1", "arg2"], |call| {
            vec![text(&format!("arg1='{}', arg2='{}'", call.text("arg1"), call.text("arg2")))]
        }),
        prompt("test_prompt_with_embedded_resource", "Embeds a note.", &["resourceUri"], |call| {
            let uri = UriStr::new(call.text("resourceUri"));
            let uri = uri.map_or("test://embedded-resource", UriStr::as_str);
            vec![content::embedded(uri), text("Summarise the note.")]
        }),
        prompt("test_prompt_with_image", "Shows a picture.", &[], |_| {
            vec![content::image(), text("Describe the picture.")]
        }),
        prompt("test_prompt_with_audio", "Plays a sound.", &[], |_| {
            vec![content::audio(), text("Describe the sound.")]
        })
        .since(Revision::V2025_03_26),
        Item::new(
            json!({"name": "test_input_required_result_prompt", "description": "Asks for context."}),
            Body::AsksForContext,
        ),
    ]
});

pub fn list(call: &Call) -> Outcome {
    listing::page(call, "prompts", &PROMPTS, 5)
}

pub async fn get(call: &Call) -> Outcome {
    let prompt = find(call, call.string("name")?)?;
    call.optional("arguments", is_string_map)?;
    if let Some(missing) = argument_names(prompt).find(|name| call.argument(name).is_null()) {
        return Err(Stop::invalid(&format!("The argument `{missing}` is required.")));
    }
    let blocks = match prompt.body {
        Body::Blocks(blocks) => blocks(call),
        Body::AsksForContext => vec![text(&format!("Keep this in mind: {}", context(call).await?))],
    };
    let messages: Value =
        blocks.iter().map(|block| json!({"role": "user", "content": block})).collect();
    Ok(json!({"messages": messages}))
}

async fn context(call: &Call) -> Outcome<String> {
    let ask = Ask::field(
        "user_context",
        "What should the prompt take into account?",
        "context",
        "string",
    );
    if call.can_ask(&ask) { input::ask_one(call, ask).await } else { Ok("nothing".into()) }
}

/// Answers `completion/complete`.
pub fn suggest(call: &Call) -> Outcome {
    let (target, argument) = (&call.params["ref"], &call.params["argument"]);
    let (Some(name), Some(typed)) = (argument["name"].as_str(), argument["value"].as_str()) else {
        return Err(Stop::invalid("`argument` needs a string `name` and `value`."));
    };
    call.optional("context", |it| it.is_object() && it.get("arguments").is_none_or(is_string_map))?;
    let candidates: &[&str] =
        match (target["type"].as_str(), target["name"].as_str(), target["uri"].as_str()) {
            (Some("ref/prompt"), Some(prompt), _) => {
                let known = argument_names(find(call, prompt)?).any(|known| known == name);
                if known { &content::SERVICES } else { &[] }
            }
            (Some("ref/resource"), _, Some(INCIDENT_TEMPLATE | DATA_TEMPLATE)) if name == "id" => {
                &["INC-1", "INC-2", "INC-3"]
            }
            (Some("ref/resource"), _, Some(_)) => &[],
            _ => return Err(Stop::invalid("`ref` must name a prompt or a resource.")),
        };
    let values: Vec<_> = candidates.iter().filter(|value| value.starts_with(typed)).collect();
    Ok(json!({"completion": {"values": values, "total": values.len(), "hasMore": false}}))
}

fn find(call: &Call, name: &str) -> Outcome<&'static Item<Body>> {
    listing::find(&PROMPTS, call, "name", name).ok_or_else(|| Stop::invalid("No such prompt."))
}

fn argument_names(prompt: &Item<Body>) -> impl Iterator<Item = &str> {
    let arguments = json::items(&prompt.definition["arguments"]).iter();
    arguments.filter_map(|argument| argument["name"].as_str())
}

fn is_string_map(value: &Value) -> bool {
    value.as_object().is_some_and(|members| members.values().all(Value::is_string))
}
