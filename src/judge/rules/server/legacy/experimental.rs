//! The answers that only 2025-11-25 has: tasks in its core, and the error that asks for a visit to a URL.

use serde_json::Value;

use crate::judge::rules::Watch;
use crate::protocol::json::{as_integer, brief};
use crate::protocol::{Revision, code, shapes};
use crate::trace::{Frame, Validity};

const REVISION: Revision = Revision::V2025_11_25;
const TASK_SHAPE: &str = "legacy.task-shape";

pub fn answer(watch: &mut Watch, frame: &Frame) {
    let Some(sent) = watch.sent().filter(|sent| sent.validity == Validity::Valid) else { return };
    if watch.revision() != REVISION || watch.head().is_some_and(|head| !head.is_success()) {
        return;
    }
    let (result, error) = (&frame.json["result"], &frame.json["error"]);
    if as_integer(&error["code"]) == Some(code::URL_ELICITATION_REQUIRED) {
        watch.check("legacy.url-elicitation-error", elicitations_flaw(&error["data"]));
    }
    let (id, shape_of, value) = match sent.method().filter(|_| result.is_object()) {
        Some(method @ ("tasks/get" | "tasks/cancel" | "tasks/list")) => {
            (TASK_SHAPE, method, result)
        }
        Some("tools/call") if sent.params().get("task").is_some() && result["task"].is_object() => {
            (TASK_SHAPE, "tasks/get", &result["task"])
        }
        // A server can run nothing else as a task.
        Some("tasks/result") if watch.state.declares("/tasks") => {
            ("tools.result-shape", "tools/call", result)
        }
        _ => return,
    };
    watch.check_shape(id, &shapes::check_result(REVISION, shape_of, value).unwrap_or_default());
}

fn elicitations_flaw(data: &Value) -> Option<String> {
    let listed = &data["elicitations"];
    let Some(asks) = listed.as_array().filter(|asks| !asks.is_empty()) else {
        return Some(format!("data.elicitations: expected one or more, got {}", brief(listed)));
    };
    asks.iter().enumerate().find_map(|(at, ask)| {
        let flaw = match ask["mode"] == "url" {
            true => shapes::check_server_request(REVISION, "elicitation/create", ask)?
                .first()?
                .to_string(),
            false => format!("mode: expected \"url\", got {}", brief(&ask["mode"])),
        };
        Some(format!("data.elicitations[{at}].{flaw}"))
    })
}
