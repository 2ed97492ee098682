//! Compares a value with a shape.

use std::fmt;

use serde_json::Value;

use super::Flaw;
use super::shape::{Member, Shape, known};
use crate::protocol::Revision;
use crate::protocol::envelope::is_id;
use crate::protocol::json::{brief, is_integer, shorten};

const MAX_FLAWS: usize = 20;

/// The first flaws of `value`, in the order of the shape.
pub fn flaws(shape: &Shape, value: &Value, revision: Revision) -> Vec<Flaw> {
    let mut walk = Walk { revision, flaws: Vec::new() };
    walk.check(shape, value, &Path::Root);
    walk.flaws
}

/// A place in a message. It lives on the stack, and becomes text only in a flaw.
enum Path<'a> {
    Root,
    Member(&'a Path<'a>, &'a str),
    Item(&'a Path<'a>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c))
        };
        match *self {
            Self::Root => Ok(()),
            Self::Item(parent, index) => write!(f, "{parent}[{index}]"),
            Self::Member(parent, name) => match shorten(name, 80) {
                name if !plain(&name) => write!(f, "{parent}[{name:?}]"),
                name if matches!(parent, Self::Root) => f.write_str(&name),
                name => write!(f, "{parent}.{name}"),
            },
        }
    }
}

struct Walk {
    revision: Revision,
    flaws: Vec<Flaw>,
}

impl Walk {
    fn check(&mut self, shape: &Shape, value: &Value, path: &Path) {
        match (*shape, value) {
            (Shape::Pick(pick), _) => self.check(pick(value, self.revision), value, path),
            (Shape::List(item), Value::Array(items)) => {
                for (index, value) in items.iter().enumerate() {
                    self.check(item, value, &Path::Item(path, index));
                }
            }
            (Shape::Map(member), Value::Object(members)) => {
                for (name, value) in members {
                    self.check(member, value, &Path::Member(path, name));
                }
            }
            (Shape::Object(members), Value::Object(_)) => self.members(members, value, path),
            (Shape::Extends(base, members), Value::Object(_)) => {
                self.check(base, value, path);
                self.members(members, value, path);
            }
            (Shape::Both(first, second), Value::Object(_)) => {
                self.check(first, value, path);
                self.check(second, value, path);
            }
            (Shape::Tagged(tag, variants), Value::Object(_)) => {
                self.variant(tag, variants, value, path);
            }
            _ if fits_scalar(shape, value) => {}
            _ => self.report(path, || (expectation(shape), sighting(shape, Some(value)))),
        }
    }

    fn members(&mut self, members: &[Member], object: &Value, path: &Path) {
        for &Member { name, shape, required, .. } in known(members, self.revision) {
            let path = Path::Member(path, name);
            match object.get(name) {
                Some(value) => self.check(shape, value, &path),
                None if required => {
                    let shape = match shape {
                        Shape::Pick(pick) => pick(&Value::Null, self.revision),
                        plain => plain,
                    };
                    self.report(&path, || (expectation(shape), sighting(shape, None)));
                }
                None => {}
            }
        }
    }

    fn variant(&mut self, tag: &str, variants: &[Member], object: &Value, path: &Path) {
        let (revision, chosen) = (self.revision, object.get(tag));
        match known(variants, revision).find(|variant| object[tag] == variant.name) {
            Some(variant) => self.check(variant.shape, object, path),
            None => self.report(&Path::Member(path, tag), || {
                let names: Vec<_> = known(variants, revision).map(|variant| variant.name).collect();
                (choice(&names), sighting(&Shape::Among(&[]), chosen))
            }),
        }
    }

    fn report(&mut self, path: &Path, describe: impl FnOnce() -> (String, String)) {
        if self.flaws.len() < MAX_FLAWS {
            let (expected, found) = describe();
            self.flaws.push(Flaw { path: path.to_string(), expected, found });
        }
    }
}

fn fits_scalar(shape: &Shape, value: &Value) -> bool {
    match shape {
        Shape::Any => true,
        Shape::Bool => value.is_boolean(),
        Shape::Text => value.is_string(),
        Shape::Integer => is_integer(value),
        Shape::Number => value.is_number(),
        Shape::Fraction => value.as_f64().is_some_and(|number| (0.0..=1.0).contains(&number)),
        Shape::Id => is_id(value),
        Shape::Among(names) => value.as_str().is_some_and(|name| names.contains(&name)),
        Shape::OrNull(scalar) => value.is_null() || fits_scalar(scalar, value),
        _ => false,
    }
}

fn expectation(shape: &Shape) -> String {
    let phrase = match shape {
        Shape::Among(names) => return choice(names),
        Shape::OrNull(scalar) => return format!("{} or null", expectation(scalar)),
        Shape::Any | Shape::Pick(_) => "a value",
        Shape::Bool => "a boolean",
        Shape::Text => "a string",
        Shape::Integer => "an integer",
        Shape::Number => "a number",
        Shape::Fraction => "a number from 0 to 1",
        Shape::Id => "a string or an integer",
        Shape::List(_) => "an array",
        Shape::Map(_)
        | Shape::Object(_)
        | Shape::Extends(..)
        | Shape::Both(..)
        | Shape::Tagged(..) => "an object",
        Shape::Never(expected) => expected,
    };
    phrase.to_owned()
}

fn choice(names: &[&str]) -> String {
    match names {
        [only] => format!("{only:?}"),
        _ => format!("one of \"{}\"", names.join("\", \"")),
    }
}

/// Quotes a value only where its type is right, so that no content reaches a report.
fn sighting(shape: &Shape, value: Option<&Value>) -> String {
    let Some(value) = value else { return "nothing".to_owned() };
    let kind = match (shape, value) {
        (Shape::OrNull(scalar), _) => return sighting(scalar, Some(value)),
        (Shape::Among(_), Value::String(_))
        | (Shape::Integer | Shape::Fraction | Shape::Id, Value::Number(_)) => return brief(value),
        (Shape::Never(_), Value::Array(items)) => return format!("{} items", items.len()),
        (_, Value::Null) => "null",
        (_, Value::Bool(_)) => "a boolean",
        (_, Value::Number(_)) => "a number",
        (_, Value::String(_)) => "a string",
        (_, Value::Array(_)) => "an array",
        (_, Value::Object(_)) => "an object",
    };
    kind.to_owned()
}
