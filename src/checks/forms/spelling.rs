//! One JSON value, and one HTTP header, spelt in the ways that real clients' libraries spell them.

use serde_json::{Value, json};

use super::{Baseline, Change, Form, respelt, with_text_id, with_unicode_id};
use crate::client::{Draft, Flow, Session};

const ANY_SPELLING: &str = "jsonrpc.any-spelling";
const NOTE: &str = "org.example/note";

const PLAIN: &[Form] = &[
    ("its members in reverse order", reversed),
    ("a space after each colon and comma", |draft| {
        respelt(draft, |text| text.replace("\":", "\": ").replace(",\"", ", \""))
    }),
    ("spaces and tabs between its tokens", |draft| {
        respelt(draft, |text| text.replace("\":", "\" \t: \t").replace('{', "{ "))
    }),
    ("spaces before and after it", |draft| respelt(draft, |text| format!("  {text}  "))),
    ("each slash escaped", |draft| respelt(draft, |text| text.replace('/', r"\/"))),
    (r"a \u escape in the name of a member", |draft| {
        respelt(draft, |text| text.replace(r#""method""#, r#""\u006Dethod""#))
    }),
    (r"a \u escape in a value", |draft| {
        respelt(draft, |text| text.replace(r#""2.0""#, r#""2\u002e0""#))
    }),
];

const ON_STDIO: Form =
    ("a carriage return before its newline", |draft| respelt(draft, |text| text + "\r"));

const ON_HTTP: Form = ("its body on several lines", |mut draft| {
    draft.raw = Some(format!("{:#}\n", draft.json).into());
    draft
});

const BEYOND_ASCII: &[Form] = &[
    (r"\u escapes and a surrogate pair in its id", |draft| {
        respelt(draft, |text| text.replace('🦀', r"\ud83e\udd80").replace('é', r"\u00E9"))
    }),
    ("U+2028, which does not end a message, in a string", |draft| with_text_id(draft, "\u{2028}")),
];

/// These mislead a server that searches the text instead of parsing it.
const LOOKALIKES: &[Form] = &[
    ("members named `id` and `method` inside `_meta`", |draft| {
        let request =
            json!({"id": draft.json["id"].as_u64().map(|id| id + 1_000_000), "method": "a"});
        reversed(draft.meta(NOTE, request))
    }),
    ("unbalanced braces in a string", |draft| draft.meta(NOTE, json!({"text": "}}]"}))),
    ("a fraction and an exponent in `_meta`", |draft| {
        let draft = draft.meta(NOTE, json!({"number": "@"}));
        respelt(draft, |text| text.replace(r#""@""#, "-1.5E+3"))
    }),
];

const HEADERS: &[Form] = &[
    ("a charset in Content-Type", |draft| {
        draft.header("Content-Type", "application/json; charset=utf-8")
    }),
    ("the types in Accept in reverse order", |draft| {
        draft.header("Accept", "text/event-stream, application/json")
    }),
    ("no space after the comma in Accept", |draft| {
        draft.header("Accept", "application/json,text/event-stream")
    }),
];

pub async fn json(session: &mut Session) -> Flow {
    let plain = [PLAIN, &[if session.is_http() { ON_HTTP } else { ON_STDIO }]].concat();
    let with_note = |draft: Draft| draft.meta(NOTE, json!({"text": "plain"}));
    let groups: [(Change, &[Form]); 3] =
        [(|draft| draft, &plain), (with_unicode_id, BEYOND_ASCII), (with_note, LOOKALIKES)];
    for (prepare, forms) in groups {
        let baseline = Baseline::new(ANY_SPELLING, session.control()).prepared(prepare);
        if !baseline.vary(session, forms).await? {
            break;
        }
    }
    Ok(())
}

pub async fn headers(session: &mut Session) -> Flow {
    let baseline = Baseline::new("hazard.header-spelling", session.control());
    baseline.vary(session, HEADERS).await.map(drop)
}

fn reversed(mut draft: Draft) -> Draft {
    for pointer in ["/params/_meta", ""] {
        if let Some(Value::Object(members)) = draft.json.pointer_mut(pointer) {
            *members = std::mem::take(members).into_iter().rev().collect();
        }
    }
    draft
}
