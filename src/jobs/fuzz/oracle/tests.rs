use std::rc::Rc;

use serde_json::{Value, json};

use super::*;
use crate::config::Selection;
use crate::jobs::fuzz::model::{MARK, Message};
use crate::judge::Subject;
use crate::protocol::meta::{CLIENT_CAPABILITIES, CLIENT_INFO, LOG_LEVEL};
use crate::runner::load_catalog;

/// The duties for discovery over stdio with these members of `_meta` set or, if null, left out.
fn duties(era: Era, changes: impl IntoIterator<Item = Value>) -> Vec<Duty> {
    let catalog = load_catalog(&Selection::default()).unwrap();
    let subject = Subject { era: Some(era), ..Subject::unknown(Revision::MODERN, Rc::default()) };
    let oracle = Oracle::new(Model::new(Rc::new(subject)), &catalog);
    let rule = |changes: Value| {
        let mut message = Message::plain("server/discover", Revision::MODERN);
        let meta = message.meta().unwrap();
        meta.extend(changes.as_object().unwrap().clone());
        meta.retain(|_, value| !value.is_null());
        oracle.duty(&Sent::new(0, message.bytes(0).into(), None, Revision::MODERN))
    };
    changes.into_iter().map(rule).collect()
}

#[test]
fn what_is_well_formed_must_be_served() {
    let valid = [
        json!({"org.example/": [null], "constructor": 1}),
        json!({"progressToken": -1, LOG_LEVEL: "alert"}),
        json!({CLIENT_INFO: null}),
        json!({CLIENT_CAPABILITIES: {"extensions": {"a/b": {"c": [1]}}}}),
    ];
    for duty in duties(Era::Dual, valid) {
        let expected: Vec<_> = duty.expect.values().collect();
        assert!(duty.is_owed && expected == [&json!({"result": "$any"})], "{duty:?}");
    }
}

#[test]
fn where_correct_servers_differ_nothing_is_expected() {
    let doubtful = [
        json!({"_private": 1}),
        json!({"dev.mcp/future": 1}),
        json!({"progressToken": 1.0}),
        json!({"traceparent": "00"}),
        json!({PROTOCOL_VERSION: null}),
        json!({PROTOCOL_VERSION: "2025-11-25"}),
        json!({PROTOCOL_VERSION: "1900-01-01", format!("{MARK}{PROTOCOL_VERSION}"): "1900-01-02"}),
        json!({CLIENT_CAPABILITIES: {"roots": {"listChanged": 5}}}),
        json!({CLIENT_CAPABILITIES: {"extensions": {"a/b": {"c": 0.5}}}}),
        json!({CLIENT_CAPABILITIES: null, "a": format!("{MARK}\"\\ud800\"")}),
    ];
    for (at, duty) in duties(Era::Dual, doubtful).into_iter().enumerate() {
        assert!(duty.expect.is_empty(), "{at}: {duty:?}");
    }
}

#[test]
fn only_a_date_must_be_refused_as_unsupported() {
    let versions = ["1900-01-01", "2027-02-30"].map(|version| json!({PROTOCOL_VERSION: version}));
    let duties = duties(Era::Modern, versions);
    let accepted = |at: usize| &duties[at].expect["version.unsupported-error"][0];
    assert_eq!(*accepted(0), json!({"error": {"code": -32022}}));
    assert_eq!(*accepted(1), json!({"result": "$absent"}));
}

#[test]
fn only_a_lone_flaw_fixes_the_code() {
    let flawed = [
        json!({PROTOCOL_VERSION: null}),
        json!({CLIENT_CAPABILITIES: null}),
        json!({CLIENT_CAPABILITIES: null, "_private": 1}),
    ];
    let accepted = duties(Era::Modern, flawed).into_iter();
    let accepted: Vec<_> =
        accepted.map(|it| it.expect["meta.required-fields"][0].clone()).collect();
    let exact = json!({"error": {"code": -32602}});
    assert_eq!(accepted, [exact.clone(), exact, json!({"result": "$absent"})]);
}

/// Some are named only for a rare input, so this reads them from the source.
#[test]
fn every_requirement_that_the_oracle_names_exists() {
    let catalog = load_catalog(&Selection::default()).unwrap();
    let source = [include_str!("mod.rs"), include_str!("refusal.rs"), include_str!("service.rs")];
    let (source, id) = (source.concat(), regex::Regex::new(r#""([a-z]+\.[a-z0-9-]+)""#).unwrap());
    let mut named: Vec<_> = id.captures_iter(&source).map(|it| it.extract::<1>().1[0]).collect();
    assert!(named.contains(&"http.name-header-match"));
    named.retain(|id| !catalog.requirements.contains_key(*id));
    assert_eq!(named, [""; 0]);
}
