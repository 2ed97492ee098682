//! Fixtures that ask the client for something: elicitation, sampling and roots.

use serde_json::{Value, json};

use super::jobs::name;
use super::{Tool, fail, object, say, tool};
use crate::mock::random_id;
use crate::mock::server::call::{Call, Outcome, Stop};
use crate::mock::server::content::{self, text};
use crate::mock::server::input;
use crate::mock::server::input_request::{Ask, blocks};
use crate::protocol::{Revision, code};

/// How often the model may come back for tools.
const TOOL_ROUNDS: usize = 3;

pub fn tools() -> Vec<Tool> {
    let string = json!({"type": "string"});
    vec![
        tool("test_missing_capability", "Needs sampling.", |call| one(call, greeting())),
        tool(
            "test_streaming_elicitation",
            "Reports progress, and asks if it can.",
            async |call: Call| {
                call.progress(1, 1);
                what_is_possible(call, vec![name()]).await
            },
        ),
        tool("test_input_required_result_elicitation", "Asks for a name.", |call| {
            one(call, name())
        }),
        tool("test_input_required_result_sampling", "Asks the model.", |call| {
            one(call, Ask::sampling("capital_question", "What is the capital of France?"))
        }),
        tool("test_input_required_result_list_roots", "Asks for the roots.", |call| {
            one(call, roots())
        }),
        tool("test_input_required_result_request_state", "Asks, keeping state.", confirmed),
        tool("test_input_required_result_tampered_state", "Asks, keeping signed state.", confirmed),
        tool(
            "test_input_required_result_multiple_inputs",
            "Asks three things at once.",
            async |call: Call| say(&input::ask_all(&call, &[name(), greeting(), roots()]).await?),
        ),
        tool("test_input_required_result_multi_round", "Asks twice in turn.", two_rounds),
        tool(
            "test_input_required_result_capabilities",
            "Asks what the client can answer.",
            |call| what_is_possible(call, vec![name(), greeting(), roots()]),
        ),
        tool("test_sampling", "Passes a prompt to the model.", async |call: Call| {
            let ask = Ask::sampling("reply", call.text("prompt"));
            one(call, ask).await
        })
        .takes(json!({"prompt": string}), &["prompt"]),
        tool("test_elicitation", "Asks for contact details.", async |call: Call| {
            let fields = json!({"username": {"type": "string"}, "email": {"type": "string"}});
            let ask = Ask::form("contact", call.text("message"), fields, &["username", "email"]);
            one(call, ask).await
        })
        .takes(json!({"message": string}), &["message"]),
        tool("test_elicitation_sep1034_defaults", "Asks with defaults.", |call| {
            one(call, defaults())
        })
        .since(Revision::V2025_11_25),
        tool("test_elicitation_sep1330_enums", "Asks with each kind of choice.", |call| {
            one(call, choices())
        })
        .since(Revision::V2025_11_25),
        tool("test_url_elicitation", "Sends the user to a page.", connect_pager),
        tool("test_sampling_with_tools", "Lets the model count incidents.", tool_loop),
    ]
}

fn greeting() -> Ask {
    Ask::sampling("greeting", "Greet the user.")
}

fn roots() -> Ask {
    Ask::roots("client_roots")
}

async fn one(call: Call, ask: Ask) -> Outcome {
    say(&format!("You said: {}", input::ask_one(&call, ask).await?))
}

/// In 2025-11-25, a user who declines is told by an error that the visit is still needed.
async fn connect_pager(call: Call) -> Outcome {
    let visit = Ask::url("pager", "Connect your pager.", "https://pager.invalid/connect");
    let answer = input::ask(&call, std::slice::from_ref(&visit)).await?.remove(0);
    if call.revision != Revision::V2025_11_25 || answer["action"] == "accept" {
        return say(&format!("You said: {}", visit.describe(&answer)));
    }
    let mut needed = visit.request()["params"].take();
    needed["elicitationId"] = random_id().into();
    let error = Stop::error(code::URL_ELICITATION_REQUIRED, "Connect your pager first.");
    Err(error.with_data(json!({"elicitations": [needed]})))
}

async fn confirmed(call: Call) -> Outcome {
    let answer = input::ask_one(&call, Ask::field("confirm", "Go ahead?", "ok", "boolean")).await?;
    say(&format!("state-ok: {answer}"))
}

async fn two_rounds(call: Call) -> Outcome {
    let first =
        input::ask_one(&call, Ask::field("step1", "What is your name?", "name", "string")).await?;
    let second =
        input::ask_one(&call, Ask::field("step2", "Pick a colour.", "color", "string")).await?;
    say(&format!("{first}; {second}"))
}

async fn what_is_possible(call: Call, mut asks: Vec<Ask>) -> Outcome {
    asks.retain(|ask| call.can_ask(ask));
    say(&format!("Heard: {}", input::ask_all(&call, &asks).await?))
}

async fn tool_loop(call: Call) -> Outcome {
    let tools = json!([{
        "name": "count_incidents",
        "description": "Counts the open incidents.",
        "inputSchema": object(json!({}), &[]),
        "outputSchema": object(json!({"open": {"type": "integer"}}), &["open"]),
    }]);
    let mut messages =
        vec![json!({"role": "user", "content": text("How many incidents are open?")})];
    for round in 1..=TOOL_ROUNDS {
        let ask = [Ask::sampling_with_tools(&format!("turn{round}"), &messages, &tools)];
        let reply = input::ask(&call, &ask).await?.remove(0);
        let uses: Vec<_> = blocks(&reply).iter().filter(|it| it["type"] == "tool_use").collect();
        if uses.is_empty() {
            return say(&ask[0].describe(&reply));
        }
        messages.push(json!({"role": "assistant", "content": uses}));
        messages.push(json!({"role": "user", "content": uses.into_iter().map(tool_result).collect::<Value>()}));
    }
    fail("The model kept asking for tools.")
}

fn tool_result(tool_use: &Value) -> Value {
    let count = json!({"open": content::incidents().len()});
    json!({
        "type": "tool_result",
        "toolUseId": tool_use["id"],
        "content": [text(&count.to_string())],
        "structuredContent": count,
    })
}

fn defaults() -> Ask {
    let fields = json!({
        "name": {"type": "string", "default": "John Doe"},
        "age": {"type": "integer", "default": 30},
        "score": {"type": "number", "default": 95.5},
        "status": {"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
        "verified": {"type": "boolean", "default": true},
    });
    Ask::form("profile", "Check these details.", fields, &[])
}

fn choices() -> Ask {
    let numbered = |stem: &str| [1, 2, 3].map(|n| format!("{stem}{n}"));
    let plain = json!({"type": "string", "enum": numbered("option")});
    let titled =
        numbered("value").map(|value| json!({"title": value.to_uppercase(), "const": value}));
    let fields = json!({
        "untitledSingle": plain,
        "titledSingle": {"type": "string", "oneOf": titled},
        "legacyEnum": {"type": "string", "enum": numbered("opt"), "enumNames": numbered("Option ")},
        "untitledMulti": {"type": "array", "items": plain},
        "titledMulti": {"type": "array", "items": {"anyOf": titled}},
    });
    Ask::form("choices", "Choose.", fields, &[])
}
