//! Ids and progress tokens: any string, and any integer that JSON carries exactly.

use serde_json::{Value, json};

use super::{Baseline, Form, SYMPTOMS, flaw, with_text_id, with_unicode_id};
use crate::client::{Draft, Flow, MADE_UP, Session};
use crate::protocol::json::MAX_SAFE_INTEGER;
use crate::protocol::meta::PROGRESS_TOKEN;
use crate::trace::Exchange;

const ANY_ID: &str = "jsonrpc.any-id";

const IDS: &[Form] = &[
    ("a string as its id", |draft| draft.id("request-1")),
    ("a string of digits as its id", |draft| draft.id("7")),
    ("an id that is a string with a leading zero", |draft| draft.id("007")),
    ("the string \"null\" as its id", |draft| draft.id("null")),
    ("an id of 128 characters", |draft| draft.id("long".repeat(32))),
    ("spaces and punctuation in its id", |draft| draft.id(" {a}, [b]: %s $& <c> ")),
    ("a quote and a backslash in its id", |draft| draft.id(r#"a"b\"#)),
    ("an escaped line break and tab in its id", |draft| draft.id("a\nb\tc")),
    ("an id above 2^31", |draft| draft.id((1_u64 << 31) + 1)),
    ("the id 2^53 - 1", |draft| draft.id(MAX_SAFE_INTEGER)),
    ("a negative id", |draft| draft.id(-1)),
    ("the id -(2^53 - 1)", |draft| draft.id(-MAX_SAFE_INTEGER)),
    ("the empty string as its id", |draft| draft.id("")),
    ("the id 0", |draft| draft.id(0)),
];

const TOKENS: &[Form] = &[
    ("an integer as its progress token", |draft| draft.meta(PROGRESS_TOKEN, 1)),
    ("the progress token 0", |draft| draft.meta(PROGRESS_TOKEN, 0)),
    ("a negative progress token", |draft| draft.meta(PROGRESS_TOKEN, -1)),
    ("the progress token 2^53 - 1", |draft| draft.meta(PROGRESS_TOKEN, MAX_SAFE_INTEGER)),
    ("a string as its progress token", |draft| draft.meta(PROGRESS_TOKEN, "token-1")),
    ("a string of digits as its progress token", |draft| draft.meta(PROGRESS_TOKEN, "7")),
    ("the empty string as its progress token", |draft| draft.meta(PROGRESS_TOKEN, "")),
];

pub async fn ids(session: &mut Session) -> Flow {
    if Baseline::new(ANY_ID, session.control()).vary(session, IDS).await? {
        // Errors are often written by other code than results.
        for id in [json!("an error's id"), json!(MAX_SAFE_INTEGER - 1)] {
            session.ask(session.request(MADE_UP, Value::Null).id(id)).await?;
        }
    }
    Ok(())
}

/// For a request that was served with another id.
pub fn report_refusal(session: &mut Session, what: &str, refused: &Exchange) {
    session.retract(&SYMPTOMS);
    session.findings().broke(ANY_ID, flaw(what, refused), refused);
}

/// An id is the one text that every server sends back, so it shows how the server decodes.
pub async fn beyond_ascii(session: &mut Session) -> Flow {
    let whole: Form = ("non-ASCII characters in its id", with_unicode_id);
    let split: Form = ("its bytes in two parts, cut inside a character,", |draft| {
        let mut draft = with_unicode_id(draft);
        draft.delivery.split_at = draft.json.to_string().find('🦀').map(|start| start + 1);
        draft
    });
    let baseline = Baseline::new("jsonrpc.utf8", session.control());
    let baseline = baseline.prepared(|draft: Draft| with_text_id(draft, "ascii"));
    baseline.vary(session, &[whole, split]).await.map(drop)
}

pub async fn progress_tokens(session: &mut Session) -> Flow {
    let (requirement, forms) = match session.revision().is_modern() {
        true => ("meta.other-keys-accepted", TOKENS.to_vec()),
        false => {
            let empty: Form = ("an empty `_meta`", |draft| draft.param("_meta", json!({})));
            ("legacy.meta-accepted", [TOKENS, &[empty]].concat())
        }
    };
    Baseline::new(requirement, session.control()).vary(session, &forms).await.map(drop)
}
