//! What the listed tools say of themselves: their names, their schemas and the headers that they ask for.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::require_served;
use crate::client::{Findings, Flow, Halt, Session};
use crate::judge::{End, Evidence, Item, List, Listing, Mark};
use crate::protocol::json::{MAX_SAFE_INTEGER, brief, one_or_many, quoted};
use crate::protocol::schema::{self, Dialect, SchemaVerdict};
use crate::protocol::{Revision, headers};

pub const MAX_NAME_CHARS: usize = 128;
const NO_TOOL: &str = "The server lists no tool.";
const LENGTH: &str = "tools.name-length";
const CHARACTERS: &str = "tools.name-characters";
const UNIQUE: &str = "tools.name-unique";
const VALID: &str = "schema.valid";
const PREFERRED: &str = "schema.prefer-2020-12";
const TOKEN: &str = "tools.header-name-token";
const HEADER_UNIQUE: &str = "tools.header-name-unique";
const PRIMITIVE: &str = "tools.header-primitive";
const SAFE_INTEGER: &str = "tools.header-safe-integer";
const REACHABLE: &str = "tools.header-reachable";
const NOT_SENSITIVE: &str = "tools.header-not-sensitive";
const ANNOTATION: &str = "x-mcp-header";
const SENSITIVE_WORDS: &[&str] =
    &["password", "passwd", "secret", "token", "apikey", "credential", "privatekey", "email"];

pub fn is_name_character(one: char) -> bool {
    one.is_ascii_alphanumeric() || "_.-".contains(one)
}

/// Records verdicts on one listed tool.
struct Inspection<'a> {
    findings: &'a mut Findings,
    tool: &'a Item,
    evidence: &'a Evidence,
}

impl Inspection<'_> {
    /// Held if there is no `flaw`, which completes "the tool NAME …".
    fn check(&mut self, id: &str, mark: Mark, flaw: Option<String>) {
        let mark = if flaw.is_some() { mark } else { Mark::Held };
        self.findings.record(id, mark, || {
            let name = quoted(&self.tool.name);
            let detail = match (flaw, mark) {
                (Some(flaw), Mark::Note | Mark::Untested) => format!("The tool {name} {flaw}."),
                (Some(flaw), _) => format!("the tool {name} {flaw}"),
                (None, _) => String::new(),
            };
            (detail, self.evidence.clone().about(List::Tools, &self.tool.name))
        });
    }
}

/// `ids` are skipped for `reason` unless `inspect` judges them.
fn inspect_tools(
    session: &mut Session,
    (ids, reason): (&[&str], &str),
    inspect: impl Fn(&mut Inspection, &Value),
) -> Flow {
    require_served(session, List::Tools)?;
    ids.iter().for_each(|id| session.findings().skip(id, reason));
    let subject = session.subject();
    let Listing { items, evidence, .. } = subject.inventory.of(List::Tools);
    for tool in items {
        inspect(&mut Inspection { findings: session.findings(), tool, evidence }, &tool.json());
    }
    Ok(())
}

pub async fn names(session: &mut Session) -> Flow {
    inspect_tools(session, (&[LENGTH, CHARACTERS, UNIQUE], NO_TOOL), |inspection, tool| {
        let Some(name) = tool["name"].as_str() else { return };
        let length = name.chars().count();
        let flaw = (!(1..=MAX_NAME_CHARS).contains(&length))
            .then(|| format!("has a name of {length} characters"));
        inspection.check(LENGTH, Mark::Broken, flaw);
        let odd = name.chars().find(|one| !is_name_character(*one));
        let flaw = odd.map(|odd| format!("has {odd:?} in its name"));
        inspection.check(CHARACTERS, Mark::Broken, flaw);
    })?;
    let subject = session.subject();
    let tools = subject.inventory.of(List::Tools);
    if tools.end != End::Complete {
        return Err(Halt::new("The list of tools could not be read to its end."));
    }
    if tools.items.is_empty() {
        return Ok(());
    }
    // Pages may overlap while a list changes, so a repeat must show twice.
    let mut repeats = repeated(tools);
    if !repeats.is_empty() {
        let again = session.walk(List::Tools).await?;
        let again = repeated(&again);
        repeats.retain(|name| again.contains(name));
    }
    if repeats.is_empty() {
        session.findings().held(UNIQUE, &tools.evidence);
    }
    for name in repeats {
        let evidence = tools.evidence.clone().about(List::Tools, name);
        session.findings().broke(UNIQUE, format!("two tools are named {}", quoted(name)), evidence);
    }
    Ok(())
}

fn repeated(listing: &Listing) -> BTreeSet<&str> {
    let mut seen = HashSet::new();
    listing.names().filter(|name| !name.is_empty() && !seen.insert(*name)).collect()
}

pub async fn schemas(session: &mut Session) -> Flow {
    let revision = session.revision();
    inspect_tools(
        session,
        (&[VALID, PREFERRED], "The server lists no schema to judge."),
        |inspection, tool| {
            // A root of the wrong type is a flaw of shape, and is reported as one.
            let has_object_root = |member: &str| tool[member]["type"] == "object";
            if has_object_root("inputSchema") {
                check_schema(inspection, "inputSchema", &tool["inputSchema"], revision);
            }
            let may_have_any_root = revision.is_modern() && tool["outputSchema"].is_object();
            if revision >= Revision::V2025_06_18
                && (may_have_any_root || has_object_root("outputSchema"))
            {
                check_schema(inspection, "outputSchema", &tool["outputSchema"], revision);
            }
        },
    )
}

fn check_schema(inspection: &mut Inspection, member: &str, found: &Value, revision: Revision) {
    let other = (schema::dialect(found) != Dialect::Draft202012)
        .then(|| format!("writes its {member} in {}", brief(&found["$schema"])));
    inspection.check(PREFERRED, Mark::Note, other);
    // Before the MUST was written, only the types of these two members bound a server.
    let is_mistyped = found.get("properties").is_some_and(|all| !all.is_object())
        || found.get("required").is_some_and(|all| !all.is_array());
    let mark =
        if revision >= Revision::V2025_11_25 || is_mistyped { Mark::Broken } else { Mark::Warn };
    let readings = schema::readings(found, revision);
    let is_valid = |reading: &&Value| schema::check_schema(reading) == SchemaVerdict::Valid;
    // The legacy revisions type each of these as an object.
    let mut properties = found["properties"].as_object().into_iter().flatten();
    let bare = properties.find(|(_, property)| property.is_boolean() && !revision.is_modern());
    let (mark, flaw) = match readings.iter().find(is_valid) {
        _ if let Some((name, bare)) = bare => {
            let (name, wanted) =
                (quoted(name), format!("{revision} wants an object, such as {{}}"));
            (
                Mark::Broken,
                Some(format!("has a bare `{bare}` for {name} in its {member}, where {wanted}")),
            )
        }
        Some(reading) => {
            let dangling = schema::dangling_refs(reading).into_iter().next();
            (
                mark,
                dangling.map(|target| {
                    format!("has an {member} whose reference {} leads nowhere", quoted(&target))
                }),
            )
        }
        None => match schema::check_schema(found) {
            SchemaVerdict::Invalid(flaw) => {
                (mark, Some(format!("has an invalid {member}: {flaw}")))
            }
            SchemaVerdict::PastLimits(limit) => {
                (Mark::Untested, Some(format!("was not judged: {limit}")))
            }
            _ => {
                (Mark::Untested, Some(format!("has an {member} in a dialect that we do not know")))
            }
        },
    };
    inspection.check(VALID, mark, flaw);
}

pub async fn header_annotations(session: &mut Session) -> Flow {
    let rules = [TOKEN, HEADER_UNIQUE, PRIMITIVE, SAFE_INTEGER, REACHABLE, NOT_SENSITIVE];
    let reason = "No tool has an x-mcp-header that this applies to.";
    // Clients on other transports may ignore the annotation.
    let mark = if session.is_http() { Mark::Broken } else { Mark::Warn };
    inspect_tools(session, (&rules, reason), |inspection, tool| {
        let mut taken = HashSet::new();
        for (property, schema) in annotated(&tool["inputSchema"]) {
            let said = format!("has the {ANNOTATION} {}", brief(&schema[ANNOTATION]));
            let mut require = |id: &str, mark, holds: bool, otherwise: &str| {
                let flaw = (!holds).then(|| format!("{said} {otherwise}"));
                inspection.check(id, mark, flaw);
            };
            let header = schema[ANNOTATION].as_str().filter(|header| headers::is_token(header));
            require(TOKEN, mark, header.is_some(), "that is no HTTP token");
            let is_new = header.is_none_or(|header| taken.insert(header.to_ascii_lowercase()));
            require(HEADER_UNIQUE, mark, is_new, "twice, if letter case is ignored");
            require(REACHABLE, mark, property.is_some(), "where `properties` alone does not lead");
            let Some(property) = property else { continue };
            let types = types_of(schema);
            let unfit = types.iter().find(|kind| matches!(**kind, "number" | "object" | "array"));
            if !types.is_empty() {
                require(
                    PRIMITIVE,
                    mark,
                    unfit.is_none(),
                    &format!("on a parameter of type {}", unfit.unwrap_or(&"")),
                );
            }
            if types.contains(&"integer") {
                require(
                    SAFE_INTEGER,
                    mark,
                    is_in_safe_range(schema),
                    "on an integer declared to go past 2^53-1",
                );
            }
            require(
                NOT_SENSITIVE,
                Mark::Note,
                !sounds_sensitive(property),
                "on what may be a secret",
            );
        }
    })
}

/// Each subschema with the annotation, and its property's name if `properties` alone leads to it.
fn annotated(root: &Value) -> Vec<(Option<&str>, &Value)> {
    let mut all = vec![(None, root)];
    let mut next = 0;
    while let Some(&(property, parent)) = all.get(next) {
        let is_reached = next == 0 || property.is_some();
        all.extend(schema::subschemas(parent).into_iter().map(|(keyword, name, child)| {
            (name.filter(|_| is_reached && keyword == "properties"), child)
        }));
        next += 1;
    }
    all.retain(|(_, schema)| schema.get(ANNOTATION).is_some());
    all
}

/// The schema and the branches of its unions, which is how some generators write "or null".
fn branches(schema: &Value) -> impl Iterator<Item = &Value> {
    [schema, &schema["anyOf"], &schema["oneOf"]].into_iter().flat_map(one_or_many)
}

fn types_of(schema: &Value) -> Vec<&str> {
    branches(schema)
        .flat_map(|branch| one_or_many(&branch["type"]))
        .filter_map(Value::as_str)
        .collect()
}

fn is_in_safe_range(schema: &Value) -> bool {
    let keywords = ["const", "enum", "default", "minimum", "maximum"];
    let declared = branches(schema).flat_map(|branch| keywords.map(|keyword| &branch[keyword]));
    declared
        .flat_map(one_or_many)
        .filter_map(Value::as_f64)
        .all(|number| number.abs() <= MAX_SAFE_INTEGER as f64)
}

fn sounds_sensitive(property: &str) -> bool {
    let letters = property.to_lowercase().replace(['_', '-'], "");
    SENSITIVE_WORDS.iter().any(|word| letters.ends_with(word))
}
