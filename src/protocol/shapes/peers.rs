//! How clients and servers describe themselves.

use super::shape::Shape::{self, *};
use super::shape::{Member, OBJECT, TEXTS, optional, required};
use crate::protocol::Revision::*;
use crate::protocol::keys;
use crate::protocol::level::LogLevel;

pub const LOG_LEVEL: Shape = Among(LogLevel::NAMES);

pub const NAMED: Shape =
    Object(&[required("name", &Text), optional("title", &Text).since(V2025_06_18)]);

const ICON: Shape = Object(&[
    required("src", &Text),
    optional("mimeType", &Text),
    optional("sizes", &TEXTS),
    optional("theme", &Among(&["light", "dark"])),
]);

pub const ICONS: Member = optional("icons", &List(&ICON)).since(V2025_11_25);

pub const IMPLEMENTATION: Shape = Extends(
    &NAMED,
    &[
        required("version", &Text),
        optional("description", &Text).since(V2025_11_25),
        optional("websiteUrl", &Text).since(V2025_11_25),
        ICONS,
    ],
);

const LIST_CHANGED: Shape = Object(&[optional("listChanged", &Bool)]);

const EITHER_SIDE: Shape = Object(&[
    optional("experimental", &Map(&OBJECT)),
    optional("extensions", &Map(&OBJECT)).modern(),
]);

const SAMPLING: Shape = Object(&[
    optional("context", &OBJECT).since(V2025_11_25),
    optional("tools", &OBJECT).since(V2025_11_25),
]);

const ELICITATION: Shape = Object(&[
    optional("form", &OBJECT).since(V2025_11_25),
    optional("url", &OBJECT).since(V2025_11_25),
]);

const TASK_CONTROL: Shape = Object(&[optional("list", &OBJECT), optional("cancel", &OBJECT)]);

const CLIENT_TASK_REQUESTS: Shape = Object(&[
    optional("sampling", &Object(&[optional("createMessage", &OBJECT)])),
    optional("elicitation", &Object(&[optional("create", &OBJECT)])),
]);

const SERVER_TASK_REQUESTS: Shape =
    Object(&[optional("tools", &Object(&[optional("call", &OBJECT)]))]);

pub const CLIENT_CAPABILITIES: Shape = Extends(
    &EITHER_SIDE,
    &[
        optional("roots", &LIST_CHANGED).legacy(),
        optional("roots", &OBJECT).modern(),
        optional("sampling", &SAMPLING),
        optional("elicitation", &ELICITATION).since(V2025_06_18),
        optional("tasks", &Extends(&TASK_CONTROL, &[optional("requests", &CLIENT_TASK_REQUESTS)]))
            .only(V2025_11_25),
    ],
);

pub const SERVER_CAPABILITIES: Shape = Extends(
    &EITHER_SIDE,
    &[
        optional("logging", &OBJECT),
        optional("completions", &OBJECT).since(V2025_03_26),
        optional("prompts", &LIST_CHANGED),
        optional("resources", &Extends(&LIST_CHANGED, &[optional("subscribe", &Bool)])),
        optional("tools", &LIST_CHANGED),
        optional("tasks", &Extends(&TASK_CONTROL, &[optional("requests", &SERVER_TASK_REQUESTS)]))
            .only(V2025_11_25),
    ],
);

/// All optional, since the parser of `_meta` tells a missing field from a malformed one.
pub const REQUEST_META: Shape = Object(&[
    optional(keys::PROTOCOL_VERSION, &Text),
    optional(keys::CLIENT_CAPABILITIES, &CLIENT_CAPABILITIES),
    optional(keys::CLIENT_INFO, &IMPLEMENTATION),
    optional(keys::LOG_LEVEL, &LOG_LEVEL),
    optional(keys::PROGRESS_TOKEN, &Id),
]);
