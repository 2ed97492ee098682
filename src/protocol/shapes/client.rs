//! The requests that clients send, less their `_meta`.

use super::asks::{INPUT_RESPONSES, TASK};
use super::peers::{CLIENT_CAPABILITIES, IMPLEMENTATION, LOG_LEVEL, NAMED};
use super::shape::Shape::{self, *};
use super::shape::{Member, OBJECT, TEXTS, optional, required, variant};
use crate::protocol::Revision::*;

/// The `params` of each request.
pub const REQUESTS: &[Member] = &[
    variant("initialize", &INITIALIZE).legacy(),
    variant("ping", &OBJECT).legacy(),
    variant("server/discover", &OBJECT).modern(),
    variant("tools/list", &PAGE),
    variant("tools/call", &Extends(&RETRY, &[NAME, optional("arguments", &OBJECT), TASK])),
    variant("resources/list", &PAGE),
    variant("resources/templates/list", &PAGE),
    variant("resources/read", &Extends(&RETRY, &[URI])),
    variant("resources/subscribe", &Object(&[URI])).legacy(),
    variant("resources/unsubscribe", &Object(&[URI])).legacy(),
    variant("prompts/list", &PAGE),
    variant("prompts/get", &Extends(&RETRY, &[NAME, TEXT_ARGUMENTS])),
    variant("completion/complete", &COMPLETE),
    variant("logging/setLevel", &Object(&[required("level", &LOG_LEVEL)])).legacy(),
    variant("subscriptions/listen", &Object(&[FILTER])).modern(),
    variant("tasks/get", &ONE_TASK).since(V2025_11_25),
    variant("tasks/cancel", &ONE_TASK).since(V2025_11_25),
    variant("tasks/result", &ONE_TASK).only(V2025_11_25),
    variant("tasks/list", &PAGE).only(V2025_11_25),
    variant("tasks/update", &TASK_UPDATE).modern(),
];

/// What a client listens for, and what the server grants.
pub const FILTER: Member = required(
    "notifications",
    &Object(&[
        optional("toolsListChanged", &Bool),
        optional("promptsListChanged", &Bool),
        optional("resourcesListChanged", &Bool),
        optional("resourceSubscriptions", &TEXTS),
        optional("taskIds", &TEXTS),
    ]),
);

const NAME: Member = required("name", &Text);
const URI: Member = required("uri", &Text);
const TEXT_ARGUMENTS: Member = optional("arguments", &Map(&Text));
const PAGE: Shape = Object(&[optional("cursor", &Text)]);
const ONE_TASK: Shape = Object(&[required("taskId", &Text)]);
const TASK_UPDATE: Shape = Extends(&ONE_TASK, &[required("inputResponses", &INPUT_RESPONSES)]);

const RETRY: Shape = Object(&[
    optional("inputResponses", &INPUT_RESPONSES).modern(),
    optional("requestState", &Text).modern(),
]);

const INITIALIZE: Shape = Object(&[
    required("protocolVersion", &Text),
    required("capabilities", &CLIENT_CAPABILITIES),
    required("clientInfo", &IMPLEMENTATION),
]);

const REFERENCE: Shape =
    Tagged("type", &[variant("ref/prompt", &NAMED), variant("ref/resource", &Object(&[URI]))]);

const COMPLETE: Shape = Object(&[
    required("ref", &REFERENCE),
    required("argument", &Object(&[NAME, required("value", &Text)])),
    optional("context", &Object(&[TEXT_ARGUMENTS])).since(V2025_06_18),
]);
