//! Paths into a response, such as `tools/result/tools/echo/title`: to redact, and to name a difference.

use std::cell::Cell;
use std::collections::BTreeSet;

use serde_json::Value;
use wildmatch::WildMatch;

use crate::files::UsageError;
use crate::protocol::json::{pointer_step, same};

const REDACTED: &str = "[redacted]";

/// The user's paths of values that are not to be compared.
pub struct Redactions(Vec<Redaction>);

struct Redaction {
    written: String,
    /// `None` stands for `**`.
    steps: Vec<Option<WildMatch>>,
    used: Cell<bool>,
}

impl Redactions {
    pub fn new(paths: &[String]) -> Result<Self, UsageError> {
        let parse = |written: &String| {
            if written.split('/').any(str::is_empty) || written.ends_with("**") {
                let message = format!("the redaction \"{written}\" does not name a member");
                return Err(UsageError::new(message)
                    .hint("write it like \"tools/result/ttlMs\" or \"**/updatedAt\""));
            }
            let step = |step| (step != "**").then(|| WildMatch::new(step));
            let steps = written.split('/').map(step).collect();
            Ok(Redaction { written: written.clone(), steps, used: Cell::new(false) })
        };
        paths.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }

    /// `subject` is the first step of every path into `body`.
    pub fn apply(&self, subject: &str, body: &mut Value) {
        for redaction in &self.0 {
            if redact(&redaction.steps, &[pointer_step(subject)], body) {
                redaction.used.set(true);
            }
        }
    }

    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|one| !one.used.get()).map(|one| one.written.as_str())
    }
}

/// Matches the first of `steps` against `value`, which goes by `names`, and tells whether any matched.
fn redact(steps: &[Option<WildMatch>], names: &[String], value: &mut Value) -> bool {
    let below = |steps, value: &mut Value| {
        let hits = children(value).into_iter().map(|(names, child)| redact(steps, &names, child));
        hits.fold(false, |any, hit| any | hit)
    };
    match steps {
        [] => false,
        [None, rest @ ..] => redact(rest, names, value) | below(steps, value),
        [Some(step), ..] if !names.iter().any(|name| step.matches(name)) => false,
        [Some(_)] => {
            *value = REDACTED.into();
            true
        }
        [Some(_), rest @ ..] => below(rest, value),
    }
}

/// An item of an array goes by its index, and by its name or URI.
fn children(value: &mut Value) -> Vec<(Vec<String>, &mut Value)> {
    let item_names = |at: usize, item: &Value| {
        identities(item).map(pointer_step).chain([at.to_string()]).collect()
    };
    match value {
        Value::Array(items) => {
            items.iter_mut().enumerate().map(|(at, item)| (item_names(at, item), item)).collect()
        }
        Value::Object(members) => {
            members.iter_mut().map(|(name, member)| (vec![pointer_step(name)], member)).collect()
        }
        _ => Vec::new(),
    }
}

fn identities(item: &Value) -> impl Iterator<Item = &str> {
    ["name", "uri", "uriTemplate"].into_iter().filter_map(|member| item[member].as_str())
}

/// A place where two values part, and what each has there.
pub struct Difference<'a> {
    pub steps: Vec<String>,
    pub old: Option<&'a Value>,
    pub new: Option<&'a Value>,
}

impl Difference<'_> {
    pub fn path(&self) -> String {
        self.steps.iter().map(|step| pointer_step(step)).collect::<Vec<_>>().join("/")
    }

    pub fn step(&self, at: usize) -> &str {
        self.steps.get(at).map_or("", String::as_str)
    }
}

/// The deepest places where `old` and `new` differ. Arrays of different lengths differ as a whole.
pub fn differences<'a>(old: &'a Value, new: &'a Value) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    descend(&mut Vec::new(), Some(old), Some(new), &mut found);
    found
}

fn descend<'a>(
    steps: &mut Vec<String>,
    old: Option<&'a Value>,
    new: Option<&'a Value>,
    found: &mut Vec<Difference<'a>>,
) {
    let pairs: Vec<_> = match (old, new) {
        (Some(old), Some(new)) if same(old, new) => return,
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
            names.into_iter().map(|name| (name.clone(), old.get(name), new.get(name))).collect()
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) if old.len() == new.len() => {
            let pair = |(at, (old, new)): (usize, (&'a Value, &'a Value))| {
                let name =
                    identities(old).next().filter(|name| identities(new).next() == Some(name));
                (name.map_or_else(|| at.to_string(), str::to_owned), Some(old), Some(new))
            };
            old.iter().zip(new).enumerate().map(pair).collect()
        }
        _ => return found.push(Difference { steps: steps.clone(), old, new }),
    };
    for (step, old, new) in pairs {
        steps.push(step);
        descend(steps, old, new, found);
        steps.pop();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn body(at: u8) -> Value {
        json!({"result": {"items": [{"uri": "a://b", "at": at}, {"name": "c", "at": at}], "at": at}})
    }

    fn left_after(paths: &[&str]) -> Vec<String> {
        let redactions =
            Redactions::new(&paths.iter().map(|it| it.to_string()).collect::<Vec<_>>()).unwrap();
        let [old, new] = [1, 2].map(|at| {
            let mut body = body(at);
            redactions.apply("call.t", &mut body);
            body
        });
        differences(&old, &new).iter().map(|it| format!("call.t/{}", it.path())).collect()
    }

    #[test]
    fn the_path_of_a_difference_redacts_it_and_nothing_else() {
        let all = left_after(&[]);
        assert_eq!(
            all,
            ["call.t/result/at", "call.t/result/items/a:~1~1b/at", "call.t/result/items/c/at"]
        );
        for path in &all {
            let left = left_after(&[path]);
            assert!(left.len() == 2 && !left.contains(path), "{path}");
        }
    }

    #[test]
    fn a_star_is_one_step_and_two_are_any_number() {
        assert_eq!(left_after(&["call.*/result/items/*/at"]), ["call.t/result/at"]);
        assert_eq!(left_after(&["**/at"]), [""; 0]);
        assert_eq!(left_after(&["tools/**/at", "*/at"]).len(), 3);
        assert!(Redactions::new(&["a//b".into()]).is_err());
    }
}
