//! Fixtures for the Tasks extension.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use super::{Tool, fail, say, tool};
use crate::mock::server::call::{Call, Outcome, Stop};
use crate::mock::server::input_request::Ask;
use crate::mock::server::{input, tasks};
use crate::protocol::{Revision, code};

/// Long enough for a first poll to find a job at work.
const STEP_TIME: Duration = Duration::from_millis(100);

pub fn tools() -> Vec<Tool> {
    let string = json!({"type": "string"});
    let seconds = json!({"type": "number", "minimum": 0, "maximum": 600, "default": 1});
    vec![
        tool("greet", "Greets at once.", async |call: Call| {
            say(&format!("Hello, {}!", call.text("name")))
        })
        .takes(json!({"name": string}), &[]),
        tool("slow_compute", "Waits, as a task if it can.", slow_compute)
            .takes(json!({"seconds": seconds, "label": string}), &[])
            .with("execution", json!({"taskSupport": "optional"})),
        tool("failing_job", "A task whose tool fails.", |call| {
            ends_in(call, fail("The job failed."))
        })
        .since(Revision::MODERN),
        tool("protocol_error_job", "A task that breaks.", |call| {
            ends_in(call, Err(Stop::error(code::INTERNAL_ERROR, "The job broke on purpose.")))
        })
        .since(Revision::MODERN),
        tool("confirm_delete", "Asks once, and deletes nothing.", |call| {
            asks(call, vec![confirm()])
        })
        .takes(json!({"filename": string}), &[]),
        tool("multi_input", "Asks two things at once.", |call| asks(call, vec![name(), confirm()])),
        tool(
            "test_tool_with_task",
            "Asks for a name, then greets as a task.",
            async |call: Call| {
                tasks::require(&call)?;
                let answer = input::ask_one(&call, name()).await?;
                ends_in(call, say(&format!("Hello: {answer}"))).await
            },
        )
        .since(Revision::MODERN),
    ]
}

pub fn name() -> Ask {
    Ask::field("user_name", "What is your name?", "name", "string")
}

fn confirm() -> Ask {
    Ask::form("confirm", "Go ahead?", json!({"confirm": {"type": "boolean"}}), &[])
}

async fn slow_compute(call: Call) -> Outcome {
    let work = async |call: Call| {
        let seconds = call.argument("seconds").as_f64().unwrap_or(1.0);
        let steps = (seconds / STEP_TIME.as_secs_f64()).ceil() as u64;
        for step in 0..steps {
            call.progress(step, steps);
            sleep(STEP_TIME).await;
        }
        say(&format!("Finished {}", call.text("label")))
    };
    tasks::offer(&call, |call| Box::pin(work(call))).await
}

async fn ends_in(call: Call, outcome: Outcome) -> Outcome {
    tasks::require(&call)?;
    let work = async {
        sleep(STEP_TIME).await;
        outcome
    };
    tasks::offer(&call, |_| Box::pin(work)).await
}

async fn asks(call: Call, asks: Vec<Ask>) -> Outcome {
    input::require(&call, &asks)?;
    tasks::offer(&call, |call| Box::pin(async move { say(&input::ask_all(&call, &asks).await?) }))
        .await
}
