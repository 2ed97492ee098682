//! Tools, resources, prompts and the content that they yield.

use serde_json::Value;

use super::peers::{ICONS, NAMED};
use super::shape::Shape::{self, *};
use super::shape::{Member, OBJECT, optional, required, variant};
use crate::protocol::Revision::{self, *};

pub const ROLE: Shape = Among(&["user", "assistant"]);

/// The `_meta` of a part of a message. That of a whole message is older.
pub const META: Member = optional("_meta", &OBJECT).since(V2025_06_18);

pub const OBJECT_TYPE: Member = required("type", &Among(&["object"]));

const ANNOTATIONS: Member = optional(
    "annotations",
    &Object(&[
        optional("audience", &List(&ROLE)),
        optional("priority", &Fraction),
        optional("lastModified", &Text).since(V2025_06_18),
    ]),
);

const LISTED: Shape = Extends(&NAMED, &[optional("description", &Text), ICONS, META]);

const TOOL_HINTS: Shape = Object(&[
    optional("title", &Text),
    optional("readOnlyHint", &Bool),
    optional("destructiveHint", &Bool),
    optional("idempotentHint", &Bool),
    optional("openWorldHint", &Bool),
]);

const EXECUTION: Shape =
    Object(&[optional("taskSupport", &Among(&["forbidden", "optional", "required"]))]);

pub const TOOL: Shape = Extends(
    &LISTED,
    &[
        required("inputSchema", &Object(&[OBJECT_TYPE])),
        optional("outputSchema", &Object(&[OBJECT_TYPE.legacy()])).since(V2025_06_18),
        optional("annotations", &TOOL_HINTS).since(V2025_03_26),
        optional("execution", &EXECUTION).only(V2025_11_25),
    ],
);

const MIME_TYPE: Member = optional("mimeType", &Text);

pub const RESOURCE: Shape =
    Extends(&LISTED, &[required("uri", &Text), MIME_TYPE, optional("size", &Integer), ANNOTATIONS]);

pub const TEMPLATE: Shape =
    Extends(&LISTED, &[required("uriTemplate", &Text), MIME_TYPE, ANNOTATIONS]);

const PROMPT_ARGUMENT: Shape =
    Extends(&NAMED, &[optional("description", &Text), optional("required", &Bool)]);

pub const PROMPT: Shape = Extends(&LISTED, &[optional("arguments", &List(&PROMPT_ARGUMENT))]);

pub const CONTENTS: Shape = Both(&Object(&[required("uri", &Text), MIME_TYPE, META]), &Pick(body));

fn body(contents: &Value, _: Revision) -> &'static Shape {
    const TEXT: Shape = Object(&[required("text", &Text)]);
    const BLOB: Shape = Object(&[required("blob", &Text)]);
    const NEITHER: Shape = Object(&[required("text", &Never("a string, or else a `blob`"))]);
    match (contents.get("text"), contents.get("blob")) {
        (_, Some(Value::String(_))) | (None, Some(_)) => &BLOB,
        (Some(_), _) => &TEXT,
        (None, None) => &NEITHER,
    }
}

const MEDIA: Shape =
    Object(&[required("data", &Text), required("mimeType", &Text), ANNOTATIONS, META]);

pub const TEXT: Member = variant("text", &Object(&[required("text", &Text), ANNOTATIONS, META]));
pub const IMAGE: Member = variant("image", &MEDIA);
pub const AUDIO: Member = variant("audio", &MEDIA).since(V2025_03_26);

pub const BLOCK: Shape = Tagged(
    "type",
    &[
        TEXT,
        IMAGE,
        AUDIO,
        variant("resource_link", &RESOURCE).since(V2025_06_18),
        variant("resource", &Object(&[required("resource", &CONTENTS), ANNOTATIONS, META])),
    ],
);

/// What a tool returned, in a result and in a sampling conversation alike.
pub const TOOL_OUTPUT: Shape = Object(&[
    required("content", &List(&BLOCK)),
    // Any JSON will do in modern revisions.
    optional("structuredContent", &OBJECT).since(V2025_06_18).legacy(),
    optional("isError", &Bool),
]);
