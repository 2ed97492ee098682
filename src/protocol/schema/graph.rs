//! A schema as a graph of subschemas, with its references resolved.

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::ptr;

use indexmap::{IndexMap, IndexSet};
use jsonschema::{Draft, ReferencingError, Registry, Retrieve, Uri};
use serde_json::Value;

use super::legality::dialect;
use super::pattern::{is_ecma, respell};
use super::size::{nodes, past_limits, size};

const BASE_URI: &str = "json-schema:///";
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

/// The root is the first node.
#[derive(Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub patterns: IndexMap<String, Matching>,
    /// The addresses of the subschemas that have a pattern, which tell them from data that looks alike.
    pattern_holders: HashSet<usize>,
    pub dangling: IndexSet<String>,
    /// With more than one, a dynamic reference may lead elsewhere than the graph says.
    pub dynamic_anchors: usize,
}

/// What decides the cost of one subschema.
#[derive(Debug, Default)]
pub struct Node {
    pub properties: HashMap<String, usize>,
    pub edges: Vec<Edge>,
    /// The size of the lists that a value is compared with, such as `enum`.
    pub bulk: usize,
    pub pattern: Option<Matching>,
    pub name_patterns: Vec<Matching>,
    pub unique_items: bool,
    /// `unevaluatedProperties` and `unevaluatedItems` run their neighbours again.
    pub reevaluates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    Linear,
    /// Has a look-around or a back-reference, so the engine may give up; or is not ECMA-262, so
    /// that a mismatch proves as little.
    Backtracking,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: usize,
    pub reach: Reach,
    pub role: Role,
}

/// The part of a value to which a subschema applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Itself,
    Members,
    Names,
    Items,
    /// Nothing, unless it is referred to.
    Nothing,
}

/// What becomes of a subschema's errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Reported,
    /// Kept for each branch of a union, each with a copy of the value.
    Collected,
    /// Taken as a plain no.
    Swallowed,
}

/// The local references of `schema` that lead nowhere. Others are legal, and never followed.
pub fn dangling_refs(schema: &Value) -> Vec<String> {
    let refers = |part: &Value| REFERENCES.iter().any(|keyword| part[keyword].is_string());
    let judged = dialect(schema) != Draft::Unknown && past_limits(schema).is_none();
    if !judged || !nodes(schema).any(|(_, part)| refers(part)) {
        return Vec::new();
    }
    Graph::of(schema).map(|graph| graph.dangling.into_iter().collect()).unwrap_or_default()
}

/// What the value of a `$ref` points at, if it is a JSON Pointer into `root`.
pub fn referent<'a>(root: &'a Value, reference: &Value) -> Option<&'a Value> {
    let pointer = reference.as_str()?.strip_prefix('#')?;
    root.pointer(&percent_encoding::percent_decode_str(pointer).decode_utf8_lossy())
}

/// Stands in for every other document, so that local references can still be resolved.
struct AllowAll;

impl Retrieve for AllowAll {
    fn retrieve(&self, _: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        Ok(Value::Bool(true))
    }
}

impl Graph {
    /// Resolves references as the validator will. Uses no recursion, however long their chains.
    pub fn of(schema: &Value) -> Result<Self, ReferencingError> {
        let root = dialect(schema).create_resource_ref(schema);
        let registry = Registry::new().retriever(AllowAll).draft(root.draft());
        let registry = registry.add(BASE_URI, root)?.prepare()?;
        let resolver = registry.resolver(jsonschema::uri::from_str(BASE_URI)?);

        let mut graph = Self::default();
        let mut seen = IndexSet::from([ptr::from_ref(schema)]);
        let mut found = vec![(schema, resolver.in_subresource(root)?, root.draft())];
        while let Some((schema, resolver, draft)) = found.get(graph.nodes.len()).cloned() {
            let mut node = graph.describe(schema);
            let mut index_of = |target, resolver, draft| {
                let (index, new) = seen.insert_full(ptr::from_ref(target));
                found.extend(new.then_some((target, resolver, draft)));
                index
            };
            for (keyword, name, child) in subschemas(schema) {
                let resource = draft.detect(child).create_resource_ref(child);
                let to = index_of(child, resolver.in_subresource(resource)?, resource.draft());
                node.link(keyword, name, to);
            }
            for reference in REFERENCES.iter().filter_map(|keyword| schema[keyword].as_str()) {
                match resolver.lookup(reference).map(|resolved| resolved.into_inner()) {
                    Ok((target, resolver, draft)) => {
                        node.link("$ref", None, index_of(target, resolver, draft));
                    }
                    // A badly escaped reference is not known to lead nowhere.
                    Err(ReferencingError::InvalidUri(_)) => {}
                    Err(_) => graph.dangling.extend(local(reference)),
                }
            }
            graph.nodes.push(node);
        }
        Ok(graph)
    }

    fn describe(&mut self, schema: &Value) -> Node {
        let has = |keywords: [&str; 2]| keywords.iter().any(|key| schema.get(key).is_some());
        self.dynamic_anchors += usize::from(has(["$dynamicAnchor", "$recursiveAnchor"]));
        let lists = ["enum", "const", "required", "dependentRequired", "dependencies"];
        let names = schema["patternProperties"].as_object().into_iter().flatten();
        if has(["pattern", "patternProperties"]) {
            self.pattern_holders.insert(ptr::from_ref(schema).addr());
        }
        Node {
            bulk: lists.iter().filter_map(|keyword| schema.get(keyword)).map(size).sum(),
            pattern: schema["pattern"].as_str().map(|pattern| self.note(pattern)),
            name_patterns: names.map(|(pattern, _)| self.note(pattern)).collect(),
            unique_items: schema["uniqueItems"] == true,
            reevaluates: has(["unevaluatedProperties", "unevaluatedItems"]),
            ..Node::default()
        }
    }

    fn note(&mut self, pattern: &str) -> Matching {
        *self.patterns.entry(pattern.to_owned()).or_insert_with(|| {
            let parsed = regex_syntax::ast::parse::Parser::new().parse(&respell(pattern));
            let is_linear = parsed.is_ok() && is_ecma(pattern);
            if is_linear { Matching::Linear } else { Matching::Backtracking }
        })
    }

    /// A copy of `part` of the schema that this graph was made of, with each pattern respelt.
    pub fn with_patterns_respelt(&self, part: &Value) -> Value {
        let copy = |part: &Value| self.with_patterns_respelt(part);
        let holds_patterns = self.pattern_holders.contains(&ptr::from_ref(part).addr());
        let copy_member = |name: &str, member: &Value| match (name, member) {
            ("pattern", Value::String(pattern)) if holds_patterns => respell(pattern).into(),
            ("patternProperties", Value::Object(map)) if holds_patterns => {
                map.iter().map(|(pattern, schema)| (respell(pattern), copy(schema))).collect()
            }
            _ => copy(member),
        };
        match part {
            Value::Array(items) => items.iter().map(copy).collect(),
            Value::Object(members) => {
                members.iter().map(|(name, member)| (name, copy_member(name, member))).collect()
            }
            scalar => scalar.clone(),
        }
    }
}

fn local(reference: &str) -> Option<String> {
    reference.starts_with('#').then(|| reference.to_owned())
}

impl Node {
    fn link(&mut self, keyword: &str, name: Option<&str>, to: usize) {
        if let ("properties", Some(name)) = (keyword, name) {
            self.properties.insert(name.to_owned(), to);
        } else if let Some(reach) = reach(keyword) {
            let role = match keyword {
                "anyOf" | "oneOf" | "propertyNames" => Role::Collected,
                "not" | "if" | "contains" | "unevaluatedProperties" | "unevaluatedItems" => {
                    Role::Swallowed
                }
                _ => Role::Reported,
            };
            self.edges.push(Edge { to, reach, role });
        }
    }
}

/// `None` for a keyword that holds no subschema. Errs on the wide side.
fn reach(keyword: &str) -> Option<Reach> {
    Some(match keyword {
        "$ref" | "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else"
        | "dependentSchemas" | "dependencies" => Reach::Itself,
        "properties" | "patternProperties" | "additionalProperties" | "unevaluatedProperties" => {
            Reach::Members
        }
        "propertyNames" => Reach::Names,
        "items" | "prefixItems" | "additionalItems" | "contains" | "unevaluatedItems" => {
            Reach::Items
        }
        "$defs" | "definitions" => Reach::Nothing,
        _ => return None,
    })
}

/// Each subschema directly in `schema`, with its keyword and, in a map, its name.
pub fn subschemas(schema: &Value) -> Vec<(&str, Option<&str>, &Value)> {
    const MAPS: [&str; 6] = [
        "properties",
        "patternProperties",
        "dependentSchemas",
        "dependencies",
        "$defs",
        "definitions",
    ];
    let mut found = Vec::new();
    let members = schema.as_object().into_iter().flatten();
    for (keyword, value) in members.filter(|(keyword, _)| reach(keyword).is_some()) {
        let keyword = keyword.as_str();
        match value {
            Value::Object(map) if MAPS.contains(&keyword) => {
                found.extend(map.iter().map(|(name, child)| (keyword, Some(name.as_str()), child)));
            }
            Value::Array(list) => found.extend(list.iter().map(|child| (keyword, None, child))),
            child => found.push((keyword, None, child)),
        }
    }
    found.retain(|(_, _, child)| child.is_object() || child.is_boolean());
    found
}
