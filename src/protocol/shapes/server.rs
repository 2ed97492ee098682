//! The results and notifications that servers send.

use serde_json::Value;

use super::asks::INPUT_REQUESTS;
use super::client::FILTER;
use super::content::{BLOCK, CONTENTS, PROMPT, RESOURCE, ROLE, TEMPLATE, TOOL, TOOL_OUTPUT};
use super::peers::{IMPLEMENTATION, LOG_LEVEL, SERVER_CAPABILITIES};
use super::shape::Shape::{self, *};
use super::shape::{Member, OBJECT, TEXTS, optional, required, variant};
use crate::protocol::Revision::{self, *};
use crate::protocol::keys::{SERVER_INFO, SUBSCRIPTION_ID};

/// The complete result of each method.
pub const RESULTS: &[Member] = &[
    variant("initialize", &INITIALIZE).legacy(),
    variant("ping", &RESULT).legacy(),
    variant("server/discover", &DISCOVER).modern(),
    variant("tools/list", &Extends(&PAGE, &[required("tools", &List(&TOOL))])),
    variant("tools/call", &Both(&RESULT, &TOOL_OUTPUT)),
    variant("resources/list", &Extends(&PAGE, &[required("resources", &List(&RESOURCE))])),
    variant("resources/templates/list", &TEMPLATES),
    variant("resources/read", &Extends(&RESULT, &[required("contents", &List(&CONTENTS))])),
    variant("resources/subscribe", &RESULT).legacy(),
    variant("resources/unsubscribe", &RESULT).legacy(),
    variant("prompts/list", &Extends(&PAGE, &[required("prompts", &List(&PROMPT))])),
    variant("prompts/get", &FILLED_PROMPT),
    variant("completion/complete", &Extends(&RESULT, &[required("completion", &COMPLETION)])),
    variant("logging/setLevel", &RESULT).legacy(),
    variant("subscriptions/listen", &END_OF_LISTEN).modern(),
    variant("tasks/get", &Both(&RESULT, &DETAILED_TASK)).modern(),
    variant("tasks/update", &RESULT).modern(),
    variant("tasks/cancel", &RESULT).modern(),
    variant("tasks/get", &TASK_HANDLE).only(V2025_11_25),
    variant("tasks/cancel", &TASK_HANDLE).only(V2025_11_25),
    variant("tasks/list", &Extends(&PAGE, &[required("tasks", &List(&TASK))])).only(V2025_11_25),
];

/// The `params` of each notification.
pub const NOTIFICATIONS: &[Member] = &[
    variant("notifications/cancelled", &CANCELLED),
    variant("notifications/progress", &PROGRESS),
    variant("notifications/message", &LOG),
    variant("notifications/tools/list_changed", &NOTICE),
    variant("notifications/prompts/list_changed", &NOTICE),
    variant("notifications/resources/list_changed", &NOTICE),
    variant("notifications/resources/updated", &Extends(&NOTICE, &[required("uri", &Text)])),
    variant("notifications/subscriptions/acknowledged", &Extends(&NOTICE, &[FILTER])).modern(),
    variant("notifications/tasks", &Both(&NOTICE, &DETAILED_TASK)).modern(),
    variant("notifications/tasks/status", &Both(&NOTICE, &TASK)).only(V2025_11_25),
    variant("notifications/elicitation/complete", &ELICITED).only(V2025_11_25),
];

pub const INPUT_REQUIRED: Shape = Extends(
    &RESULT,
    &[optional("inputRequests", &INPUT_REQUESTS), optional("requestState", &Text)],
);

pub const TASK_HANDLE: Shape = Both(&RESULT, &TASK);

const RESULT_META: Shape = Object(&[optional(SERVER_INFO, &IMPLEMENTATION).modern()]);
const RESULT: Shape = Object(&[optional("_meta", &RESULT_META)]);
const PAGE: Shape = Extends(&RESULT, &[optional("nextCursor", &Text)]);
const TEMPLATES: Shape = Extends(&PAGE, &[required("resourceTemplates", &List(&TEMPLATE))]);

const INTRODUCTION: Shape = Extends(
    &RESULT,
    &[required("capabilities", &SERVER_CAPABILITIES), optional("instructions", &Text)],
);

const INITIALIZE: Shape = Extends(
    &INTRODUCTION,
    &[required("protocolVersion", &Text), required("serverInfo", &IMPLEMENTATION)],
);

const DISCOVER: Shape = Extends(&INTRODUCTION, &[required("supportedVersions", &TEXTS)]);

const PROMPT_MESSAGE: Shape = Object(&[required("role", &ROLE), required("content", &BLOCK)]);

const FILLED_PROMPT: Shape = Extends(
    &RESULT,
    &[required("messages", &List(&PROMPT_MESSAGE)), optional("description", &Text)],
);

const COMPLETION: Shape = Object(&[
    required("values", &Pick(suggestions)),
    optional("total", &Integer),
    optional("hasMore", &Bool),
]);

fn suggestions(values: &Value, _: Revision) -> &'static Shape {
    let too_many = values.as_array().is_some_and(|values| values.len() > 100);
    if too_many { &Never("at most 100 strings") } else { &TEXTS }
}

const END_OF_LISTEN: Shape =
    Object(&[required("_meta", &Extends(&RESULT_META, &[required(SUBSCRIPTION_ID, &Id)]))]);

const TASK: Shape = Object(&[
    required("taskId", &Text),
    required("status", &Among(&["working", "input_required", "completed", "failed", "cancelled"])),
    optional("statusMessage", &Text),
    required("createdAt", &Text),
    required("lastUpdatedAt", &Text),
    required("ttl", &OrNull(&Integer)).legacy(),
    required("ttlMs", &OrNull(&Integer)).modern(),
    optional("pollInterval", &Integer).legacy(),
    optional("pollIntervalMs", &Integer).modern(),
]);

const DETAILED_TASK: Shape = Both(&TASK, &Pick(task_detail));

fn task_detail(task: &Value, _: Revision) -> &'static Shape {
    const WAITING: Shape = Object(&[required("inputRequests", &INPUT_REQUESTS)]);
    const COMPLETED: Shape = Object(&[required("result", &OBJECT)]);
    const ERROR: Shape = Object(&[required("code", &Integer), required("message", &Text)]);
    const FAILED: Shape = Object(&[required("error", &ERROR)]);
    match task["status"].as_str() {
        Some("input_required") => &WAITING,
        Some("completed") => &COMPLETED,
        Some("failed") => &FAILED,
        _ => &Any,
    }
}

const NOTICE: Shape =
    Object(&[optional("_meta", &Object(&[optional(SUBSCRIPTION_ID, &Id).modern()]))]);

const CANCELLED: Shape = Extends(
    &NOTICE,
    &[
        required("requestId", &Id).until(V2025_06_18),
        optional("requestId", &Id).only(V2025_11_25),
        required("requestId", &Id).modern(),
        optional("reason", &Text),
    ],
);

const PROGRESS: Shape = Extends(
    &NOTICE,
    &[
        required("progressToken", &Id),
        required("progress", &Number),
        optional("total", &Number),
        optional("message", &Text).since(V2025_03_26),
    ],
);

const LOG: Shape = Extends(
    &NOTICE,
    &[required("level", &LOG_LEVEL), required("data", &Any), optional("logger", &Text)],
);

const ELICITED: Shape = Object(&[required("elicitationId", &Text)]);
