use std::collections::HashSet;
use std::sync::LazyLock;

use proptest::prelude::*;

use super::*;

fn requiring(member: Value) -> Value {
    json!({"type": "object", "properties": {"a": member}, "required": ["a"]})
}

fn generator(schema: Value) -> Generator {
    Generator::new(&schema).unwrap()
}

/// Between them, these use the keywords that tools' schemas are known to use.
static GENERATORS: LazyLock<Vec<Generator>> = LazyLock::new(|| {
    let members = [
        json!({"type": "integer", "exclusiveMinimum": 10, "maximum": 30, "multipleOf": 7}),
        json!({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.1}),
        json!({"type": ["null", "string"], "minLength": 20, "maxLength": 22}),
        json!({"type": "string", "pattern": r"^(INC|REQ)-\d{4}[a-f]+$", "minLength": 16}),
        json!({"type": "string", "pattern": "^https?://.+"}),
        json!({"type": "string", "format": "email", "pattern": r"^(?!\.)[a-z]+@[a-z.]+$"}),
        json!({"type": "integer", "default": "not an integer"}),
        json!({"type": "array", "items": {"enum": [1, 2, 3]}, "minItems": 3, "uniqueItems": true}),
        json!({"type": "array", "prefixItems": [{"const": 1}], "items": false, "minItems": 1}),
        json!({"type": "object", "additionalProperties": {"type": "boolean"}, "minProperties": 1}),
        json!({"anyOf": [{"$ref": "#"}, {"type": "null"}]}),
        json!({"oneOf": [requiring(json!({"const": "x"})), requiring(json!({"type": "number"}))]}),
        json!({"allOf": [{"type": "number"}, {"type": "integer", "maximum": -5}], "not": {"const": -6}}),
        json!({"required": ["b"], "dependentRequired": {"b": ["c"]}, "if": true, "then": {"required": ["d"]}}),
    ];
    members.map(requiring).map(generator).into()
});

fn many(draw: impl Fn(&mut Unstructured) -> Option<Value>) -> Vec<Value> {
    (1..400).map(|seed| draw(&mut Unstructured::new(&fixed_choices(seed))).unwrap()).collect()
}

proptest! {
    #![proptest_config(crate::protocol::seeded(64))]

    #[test]
    fn valid_values_validate_and_nearly_valid_ones_do_not(bytes in any::<Vec<u8>>()) {
        for generator in GENERATORS.iter() {
            let valid = generator.valid(&mut Unstructured::new(&bytes));
            let verdict = valid.map(|value| generator.validator.validate(&value));
            prop_assert_eq!(verdict, Some(Ok(())), "{}", generator.schema);

            let nearly = generator.nearly_valid(&mut Unstructured::new(&bytes)).unwrap();
            prop_assert!(nearly.is_object() && generator.validator.validate(&nearly).is_err());
        }
    }
}

#[test]
fn a_reference_is_followed_through_its_escapes() {
    let mut schema = requiring(json!({"$ref": "#/$defs/Page%3Ca~1b%3E"}));
    schema["$defs"] = json!({"Page<a/b>": {"const": [7]}});
    assert_eq!(generator(schema).simplest(), Some(json!({"a": [7]})));
}

#[test]
fn the_simplest_value_has_only_what_is_required_and_heeds_suggestions() {
    let schema = json!({
        "type": "object",
        "required": ["text", "count", "level", "city", "list"],
        "properties": {
            "text": {"type": "string"},
            "count": {"type": "integer", "minimum": 0},
            "level": {"enum": ["low", "high"], "default": "high"},
            "city": {"type": "string", "examples": ["Oslo"]},
            "list": {"type": "array"},
            "optional": {"type": "string"},
        },
    });
    let expected =
        json!({"text": "conformance", "count": 1, "level": "high", "city": "Oslo", "list": []});
    assert_eq!(generator(schema).simplest(), Some(expected));
}

#[test]
fn no_real_place_is_taken_from_a_schema() {
    let suggestions = ["/srv/data", "db.example.com", "203.0.113.7", "tool --force"];
    let suggesting = generator(requiring(json!({"type": "string", "examples": suggestions})));
    for value in many(|choices| suggesting.valid(choices)) {
        assert!(suggestions.iter().all(|place| value["a"] != *place), "{value}");
    }
    let insisting = requiring(json!({"type": "string", "pattern": r"^https://example\.com/"}));
    assert_eq!(generator(insisting).simplest(), None);
}

#[test]
fn a_schema_that_nothing_small_fits_yields_nothing() {
    let members = [
        json!({"$ref": "#"}),
        json!({"type": "string", "minLength": 4_000_000_000_u64}),
        json!({"type": "array", "minItems": 4_000_000_000_u64}),
        json!({"type": "string", "minLength": 3, "maxLength": 2}),
        json!({"type": "integer", "minimum": 0.2, "maximum": 0.8}),
    ];
    for member in members {
        assert_eq!(generator(requiring(member)).simplest(), None);
    }
}

#[test]
fn valid_values_reach_the_edges() {
    let number = json!({"type": "number"});
    let generator = generator(json!({
        "type": "object",
        "properties": {"a": number, "b": number, "c": number, "s": {"type": "string"}},
    }));
    let values = many(|choices| generator.valid(choices));
    for extreme in [1e308, -1e308] {
        assert!(values.iter().any(|value| ["a", "b", "c"].iter().all(|n| value[n] == extreme)));
    }
    assert!(values.contains(&json!({})) && values.iter().any(|value| value["a"] == 0));
    let texts: Vec<_> = values.iter().filter_map(|value| value["s"].as_str()).collect();
    assert!(texts.contains(&"") && texts.iter().any(|text| text.len() > 1000));
    assert!(texts.iter().any(|text| !text.is_ascii()));
}

#[test]
fn nearly_valid_values_step_just_over_the_bounds() {
    let generator = generator(requiring(json!({"type": "integer", "minimum": 3, "maximum": 5})));
    let seen: HashSet<_> = many(|choices| generator.nearly_valid(choices)).into_iter().collect();
    for expected in [json!({}), json!({"a": 2}), json!({"a": 6}), json!({"a": null})] {
        assert!(seen.contains(&expected), "{expected}");
    }
}

#[test]
fn a_violation_is_one_that_no_server_could_repair() {
    let violations = |schema| {
        let generator = generator(schema);
        Violation::ALL.map(|violation| generator.simplest_with(violation))
    };
    let mistyped = Some(json!({"a": {"conformance": {}}}));
    let required = requiring(json!({"type": "string"}));
    assert_eq!(violations(required), [Some(json!({})), mistyped.clone(), None]);
    let defaulted = requiring(json!({"type": "string", "default": "x"}));
    assert_eq!(violations(defaulted), [None, None, mistyped]);
    let closed = json!({"type": "object", "additionalProperties": false});
    assert_eq!(violations(closed), [None, None, None]);
}
