//! Looks for what a host rule names in the definition of one tool.

use serde_json::Value;

use super::places::{Place, Places};
use crate::catalog::Finds;
use crate::protocol::json::{self, brief, one_or_many, quoted, shorten};
use crate::protocol::schema::{self, Dialect, SchemaVerdict};

/// The keywords under which VS Code looks for arrays.
const SEARCHED_FOR_ARRAYS: &str = "properties items dependencies patternProperties \
    additionalProperties anyOf allOf oneOf not if then else contains";
/// The keywords that Codex keeps, of those that hold schemas.
const KEPT_BY_CODEX: &str = "properties items additionalProperties anyOf allOf oneOf $ref";
/// With one of these, an object's properties may be defined in another schema.
const COMBINING: &str = "anyOf allOf oneOf not if then else $ref dependencies dependentSchemas";
/// A message names only a few, and to work out the others' places would take long.
const MAX_FOUND: usize = 100;

pub struct Tool<'a> {
    json: &'a Value,
    input: Places<'a>,
    output: Option<Places<'a>>,
}

impl<'a> Tool<'a> {
    pub fn new(json: &'a Value) -> Self {
        let output = json["outputSchema"].is_object().then(|| Places::of(json, "outputSchema"));
        Self { json, input: Places::of(json, "inputSchema"), output }
    }

    /// Each find completes "the tool has …". `None` if the tool lacks the part that the rule is about.
    pub fn search(&self, finds: &Finds) -> Option<Vec<String>> {
        let name = self.json["name"].as_str();
        let input = Some(&self.input).filter(|input| input.root().is_object());
        let output = self.output.as_ref();
        Some(match finds {
            Finds::NameLength { from, to } => {
                let length = name?.chars().count();
                let is_found = (*from..=to.unwrap_or(usize::MAX)).contains(&length);
                Vec::from_iter(is_found.then(|| format!("a name of {length} characters")))
            }
            Finds::NameOutside { signs } => Vec::from_iter(
                odd_character(name?, signs).map(|odd| format!("{odd:?} in its name")),
            ),
            Finds::ParameterNameOutside { signs, longest } => properties(input?.root())
                .filter(|(name, _)| {
                    !(1..=*longest).contains(&name.len()) || odd_character(name, signs).is_some()
                })
                .map(|(name, _)| format!("the name {} in inputSchema/properties", quoted(name)))
                .collect(),
            Finds::RootKeywords(keywords) => {
                let root = input?.root();
                let found = keywords.iter().filter(|keyword| root.get(keyword).is_some());
                found.map(|keyword| format!("`{keyword}` at the root of its inputSchema")).collect()
            }
            Finds::BooleanProperty(member) => boolean_properties(member, self.json.get(member)?),
            Finds::ArrayWithoutItems => arrays_without_items(input?),
            Finds::ListAsItems => lists_as_items(input?),
            Finds::InvalidIn2020 => {
                let root = input?.root();
                (schema::dialect(root) == Dialect::Draft202012).then(|| invalid(root, "2020-12"))?
            }
            Finds::InvalidInDraft7 => invalid(&schema::in_dialect(input?.root(), 7), "draft 7"),
            Finds::InputPatternWith(constructs) => patterns(input?, |pattern| {
                constructs.iter().any(|construct| schema::has_construct(pattern, construct))
            }),
            Finds::RequiredButUndefined => required_but_undefined(input?),
            Finds::RequiredRecursion => required_recursion(input?),
            Finds::OutputPatternNotJavascript => {
                patterns(output?, |pattern| !schema::compiles_in_javascript(pattern))
            }
            Finds::OutputExternalReference => external_references(output?),
            Finds::OutputDialectOutside(known) => {
                let named = output?.root()["$schema"].as_str();
                let odd = named.filter(|uri| !known.iter().any(|known| uri.contains(known)));
                Vec::from_iter(odd.map(|uri| format!("{} at outputSchema/$schema", quoted(uri))))
            }
            Finds::OutputFormat => return None,
        })
    }
}

fn odd_character(name: &str, signs: &str) -> Option<char> {
    name.chars().find(|one| !one.is_ascii_alphanumeric() && !signs.contains(*one))
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn is_among(keyword: &str, keywords: &str) -> bool {
    keywords.split_whitespace().any(|one| one == keyword)
}

/// What `find` says of each place, followed by where that is.
fn located<'a>(places: &Places<'a>, find: impl Fn(&Place<'a>) -> Option<String>) -> Vec<String> {
    let found = places.iter().filter_map(|place| Some((find(place)?, place))).take(MAX_FOUND);
    found.map(|(what, place)| format!("{what} at {}", places.pointer(place))).collect()
}

fn boolean_properties(member: &str, schema: &Value) -> Vec<String> {
    let bare = properties(schema).filter(|(_, property)| property.is_boolean());
    bare.map(|(name, bare)| format!("a bare `{bare}` at {member}/properties/{}", shorten(name, 80)))
        .collect()
}

fn arrays_without_items(input: &Places) -> Vec<String> {
    located(input, |place| {
        let lacks_items = matches!(place.schema["items"], Value::Null | Value::Bool(false));
        let is_searched =
            || input.keywords_above(place).all(|it| is_among(it, SEARCHED_FOR_ARRAYS));
        (place.schema["type"] == "array" && lacks_items && is_searched())
            .then(|| "an array with no schema in `items`".to_owned())
    })
}

fn lists_as_items(input: &Places) -> Vec<String> {
    located(input, |place| {
        let is_kept = || input.keywords_above(place).all(|it| is_among(it, KEPT_BY_CODEX));
        (!json::items(&place.schema["items"]).is_empty() && is_kept())
            .then(|| "a list of schemas in `items`".to_owned())
    })
}

fn invalid(schema: &Value, dialect: &str) -> Vec<String> {
    match schema::check_schema(schema) {
        SchemaVerdict::Invalid(flaw) => {
            vec![format!(
                "what {dialect} does not allow at inputSchema{}: {}",
                flaw.path, flaw.reason
            )]
        }
        _ => Vec::new(),
    }
}

fn patterns(places: &Places, is_refused: impl Fn(&str) -> bool) -> Vec<String> {
    located(places, |place| {
        let of_names = place.schema["patternProperties"].as_object().into_iter().flatten();
        let of_value = place.schema["pattern"].as_str();
        let mut all = of_value.into_iter().chain(of_names.map(|(pattern, _)| pattern.as_str()));
        all.find(|pattern| is_refused(pattern))
            .map(|it| format!("the pattern `{}`", shorten(it, 80)))
    })
}

fn required_but_undefined(input: &Places) -> Vec<String> {
    located(input, |place| {
        let schema = place.schema;
        let mut required = json::items(&schema["required"]).iter().filter_map(Value::as_str);
        let undefined = required.find(|name| schema["properties"].get(name).is_none())?;
        let is_combined = COMBINING.split_whitespace().any(|keyword| schema.get(keyword).is_some())
            || input.keywords_above(place).any(|keyword| is_among(keyword, COMBINING));
        (!is_combined)
            .then(|| format!("{} in `required` but not in `properties`", quoted(undefined)))
    })
}

fn required_recursion(input: &Places) -> Vec<String> {
    let is_nullable = |schema: &Value| {
        schema["nullable"] == true || one_or_many(&schema["type"]).iter().any(|it| it == "null")
    };
    let cannot_be_left_out = |schema: &Value, keyword: &str, name: Option<&str>| {
        !is_nullable(schema)
            && match keyword {
                "$ref" | "allOf" => true,
                "anyOf" | "oneOf" => !json::items(&schema[keyword]).iter().any(is_nullable),
                "properties" => {
                    json::items(&schema["required"]).iter().any(|it| it.as_str() == name)
                }
                "items" => schema["minItems"].as_u64() > Some(0),
                _ => false,
            }
    };
    let has_reference = input.iter().any(|place| place.schema.get("$ref").is_some());
    let found = has_reference.then(|| input.find_loop(cannot_be_left_out)).flatten();
    Vec::from_iter(
        found.map(|at| format!("a loop of required properties at {}", input.pointer(at))),
    )
}

fn external_references(output: &Places) -> Vec<String> {
    let is_external = |target: &str| {
        // Validators bundle the metaschemas.
        !target.is_empty() && !target.starts_with('#') && !target.contains("//json-schema.org/")
    };
    let found = located(output, |place| {
        let target = &place.schema["$ref"];
        target
            .as_str()
            .is_some_and(is_external)
            .then(|| format!("a reference to {}", brief(target)))
    });
    // An `$id` may give a part of this very schema the name that is referred to.
    if found.is_empty() || output.root().to_string().contains(r#""$id":"#) {
        Vec::new()
    } else {
        found
    }
}
