use serde_json::{Map, Value, json};

use super::*;

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

fn validate(schema: Value, value: Value) -> Result<(), Invalid> {
    Validator::new(&schema).unwrap().validate(&value)
}

fn nested(levels: usize, core: Value, wrap: impl Fn(Value) -> Value) -> Value {
    (0..levels).fold(core, |inner, _| wrap(inner))
}

/// Definitions `0` to `levels`, each made from a reference to the next.
fn chain(levels: usize, link: impl Fn(Value) -> Value) -> Value {
    let next = |level: usize| json!({"$ref": format!("#/$defs/{}", level + 1)});
    let mut defs: Map<_, _> = (0..levels).map(|n| (n.to_string(), link(next(n)))).collect();
    defs.insert(levels.to_string(), json!({"type": "string"}));
    json!({"$ref": "#/$defs/0", "$defs": defs})
}

#[test]
fn a_schema_is_judged_in_its_own_dialect() {
    let tuple = |uri: &str| json!({"$schema": uri, "items": [{"type": "string"}]});
    for number in [4, 6, 7] {
        let uri = format!("http://json-schema.org/draft-0{number}/schema#");
        assert_eq!(check_schema(&tuple(&uri)), SchemaVerdict::Valid);
    }
    assert!(matches!(check_schema(&json!({"items": [{}]})), SchemaVerdict::Invalid(_)));
    assert_eq!(
        (dialect(&json!({})), dialect(&tuple(DRAFT_7))),
        (Dialect::Draft202012, Dialect::Draft7)
    );

    let unknown = SchemaVerdict::UnknownDialect("urn:ours".into());
    assert_eq!(check_schema(&tuple("urn:ours")), unknown);
    assert_eq!(check_schema(&json!({"$defs": {"a": tuple("urn:ours")}})), unknown);
}

#[test]
fn an_invalid_schema_is_explained_at_the_deepest_place() {
    let schema = json!({"$schema": DRAFT_7, "items": {"properties": {"a": {"type": "str"}}}});
    let SchemaVerdict::Invalid(flaw) = check_schema(&schema) else { panic!("accepted") };
    assert!(
        flaw.to_string().starts_with(r#"/items/properties/a/type: "str" is not one"#),
        "{flaw}"
    );
}

#[test]
fn only_local_references_can_dangle() {
    let schema = json!({
        "$defs": {
            "a/b": {"$anchor": "here"},
            "with space": {},
            "List[int]": {},
            "own": {"$id": "https://own.invalid/", "$defs": {"x": {}}, "$ref": "#/$defs/x"},
            "unused": {"$ref": "#/$defs/x"},
        },
        "properties": {"$ref": {"default": {"$ref": "#/data"}}},
        "anyOf": [
            {"$ref": "#"}, {"$ref": "#here"}, {"$ref": "#/$defs/a~1b"}, {"$ref": "#/$defs/with%20space"},
            {"$ref": "#/$defs/List[int]"}, {"$ref": "https://other.invalid/a#/b"}, {"$ref": "#gone"},
        ],
    });
    assert_eq!(dangling_refs(&schema), ["#/$defs/x", "#gone"]);
}

#[test]
fn an_external_reference_is_legal_but_unusable() {
    let schema = json!({"$ref": "https://other.invalid/a"});
    assert_eq!(check_schema(&schema), SchemaVerdict::Valid);
    assert!(Validator::new(&schema).unwrap_err().to_string().contains("other.invalid"));
}

#[test]
fn annotations_are_not_asserted() {
    let schema = json!({
        "$schema": DRAFT_7,
        "format": "email", "contentEncoding": "base64", "contentMediaType": "application/json",
    });
    assert_eq!(validate(schema, json!("?")), Ok(()));
}

#[test]
fn a_recursive_schema_works() {
    let tree = json!({"type": "object", "properties": {"kids": {"items": {"$ref": "#"}}}});
    let grow = |leaf| nested(40, leaf, |kid| json!({"kids": [kid, {}]}));
    assert_eq!(validate(tree.clone(), grow(json!({}))), Ok(()));
    let error = validate(tree, json!({"kids": [{}, 3]})).unwrap_err();
    assert_eq!(error.to_string(), r#"/kids/1: 3 is not of type "object""#);
}

#[test]
fn a_large_plain_value_is_validated_and_explained() {
    let mut rows = vec![json!({"n": 1}); 100_000];
    rows.push(json!({"n": "1"}));
    let schema = json!({"items": {"properties": {"n": {"type": "integer"}}}});
    assert!(matches!(validate(schema, rows.into()), Err(Invalid::Mismatch(_))));
}

#[test]
fn circles_and_bombs_are_legal_but_refused() {
    let schemas = [
        json!({"$ref": "#"}),
        json!({"properties": {"a": {"not": {"$ref": "#/properties/a"}}}}),
        json!({"$dynamicAnchor": "a", "allOf": [{"$dynamicRef": "#a"}]}),
        chain(60, |next| json!({"allOf": [next, next]})),
        chain(60, |next| json!({"anyOf": [next, next]})),
        chain(60, |next| json!({"anyOf": [next], "unevaluatedProperties": false})),
        chain(5000, |next| next),
    ];
    for schema in schemas {
        assert_eq!(check_schema(&schema), SchemaVerdict::Valid);
        assert!(Validator::new(&schema).unwrap_err().to_string().contains("circle"));
    }
}

#[test]
fn a_bomb_that_the_value_sets_off_is_refused() {
    let doubling =
        json!({"type": "array", "oneOf": [{"items": {"$ref": "#"}}, {"items": {"$ref": "#"}}]});
    let deep = nested(60, json!(1), |inner| json!([inner]));
    assert!(matches!(validate(doubling, deep), Err(Invalid::Undecided(_))));
}

#[test]
fn nesting_works_up_to_the_limit() {
    for uri in [DRAFT_7, "https://json-schema.org/draft/2020-12/schema"] {
        let deep = |levels, kind: &str| {
            let mut schema = nested(levels, json!({"type": kind}), |inner| json!({"items": inner}));
            schema["$schema"] = json!(uri);
            schema
        };
        let value = nested(126, json!(1), |inner| json!([inner]));
        assert!(matches!(validate(deep(126, "string"), value), Err(Invalid::Mismatch(_))));
        assert!(matches!(check_schema(&deep(126, "str")), SchemaVerdict::Invalid(_)));
        assert!(matches!(check_schema(&deep(127, "string")), SchemaVerdict::PastLimits(_)));
    }
}

#[test]
fn no_pattern_gets_a_server_blamed() {
    for pattern in
        ["[^]", r"\p{Script_Extensions=Latin}\cJ", r"(?<=a+)\k<b>(?<b>.)", "a{", "(a{999}){999}"]
    {
        let schema = json!({"$schema": DRAFT_7, "items": {"pattern": pattern}});
        assert_eq!(check_schema(&schema), SchemaVerdict::Valid, "{pattern}");
    }
    // The text matches, but only after every way to split it has been tried.
    let slow = json!({"pattern": r"^(?:(a|aa)+\1b|a+)$"});
    let text = json!("a".repeat(200));
    for schema in [json!({"anyOf": [slow]}), json!({"if": slow, "else": false}), slow] {
        let Err(Invalid::Undecided(reason)) = validate(schema, text.clone()) else { panic!() };
        assert!(reason.contains("(a|aa)+"), "{reason}");
    }
    let look_ahead = json!({"pattern": r"^(?!\.)[a-z.]+$"});
    assert_eq!(validate(look_ahead.clone(), json!("a.b")), Ok(()));
    assert!(matches!(validate(look_ahead, json!(".b")), Err(Invalid::Mismatch(_))));
}

#[test]
fn a_pattern_means_what_it_does_in_ecma_262_and_is_quoted_as_written() {
    for (pattern, fits, breaks) in [
        (r"^[\w-.]+$", "a-b.c", "two words"),
        ("^[^]{1,3}$", "a\nb", "abcd"),
        (r"^caf\b", "café", "cafe"),
        (r"^\<a{$", "<a{", "a{"),
    ] {
        let schema = json!({"items": {"pattern": pattern}});
        assert_eq!(validate(schema.clone(), json!([fits])), Ok(()), "{pattern}");
        let mismatch = validate(schema, json!([breaks])).unwrap_err().to_string();
        assert_eq!(mismatch, format!(r#"/0: "{breaks}" does not match "{pattern}""#));
        let names = json!({"patternProperties": {pattern: true}, "additionalProperties": false});
        assert_eq!(validate(names.clone(), json!({fits: 1})), Ok(()), "{pattern}");
        assert!(validate(names, json!({breaks: 1})).is_err(), "{pattern}");
    }
    let data = json!({"pattern": "[^]"});
    assert_eq!(validate(json!({"const": data}), data), Ok(()));
}

#[test]
fn a_pattern_that_we_cannot_judge_by_is_named() {
    for pattern in ["^(?P<word>a)$", "^[[:digit:]]$", "^b{,2}$", "(a{999}){999}", "("] {
        let validator = Validator::new(&json!({"pattern": pattern}));
        let reason = match validator.map(|validator| validator.validate(&json!("?"))) {
            Err(unusable) => unusable.to_string(),
            Ok(Err(Invalid::Undecided(reason))) => reason,
            judged => panic!("{pattern}: {judged:?}"),
        };
        assert!(reason.contains(pattern), "{reason}");
    }
}
