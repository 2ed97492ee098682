//! The small language in which shapes are written.

use serde_json::Value;

use crate::protocol::Revision;

/// What a JSON value must look like.
#[derive(Clone, Copy)]
pub enum Shape {
    Any,
    Bool,
    Text,
    Integer,
    Number,
    /// A number from 0 to 1.
    Fraction,
    /// A string or an integer.
    Id,
    /// One of these strings.
    Among(&'static [&'static str]),
    OrNull(&'static Shape),
    List(&'static Shape),
    /// An object whose members all have one shape, whatever their names.
    Map(&'static Shape),
    /// An object with these members, and any others.
    Object(&'static [Member]),
    /// An object with the members of a base, and then these.
    Extends(&'static Shape, &'static [Member]),
    /// An object that fits two shapes.
    Both(&'static Shape, &'static Shape),
    /// An object in which this member names one of these variants.
    Tagged(&'static str, &'static [Member]),
    /// A union without a tag: the function tells which shape was meant.
    Pick(fn(&Value, Revision) -> &'static Shape),
    /// Fits nothing. Holds what was expected.
    Never(&'static str),
}

/// A member of an object or a variant of a union, with the revisions in which it exists.
#[derive(Clone, Copy)]
pub struct Member {
    pub name: &'static str,
    pub shape: &'static Shape,
    pub required: bool,
    since: Option<Revision>,
    until: Option<Revision>,
}

pub const OBJECT: Shape = Shape::Object(&[]);
pub const TEXTS: Shape = Shape::List(&Shape::Text);

pub const fn required(name: &'static str, shape: &'static Shape) -> Member {
    Member { name, shape, required: true, since: None, until: None }
}

pub const fn optional(name: &'static str, shape: &'static Shape) -> Member {
    Member { required: false, ..required(name, shape) }
}

/// One choice of a tagged union, or one method of a table.
pub const fn variant(name: &'static str, shape: &'static Shape) -> Member {
    optional(name, shape)
}

impl Member {
    pub const fn since(self, first: Revision) -> Self {
        Self { since: Some(first), ..self }
    }

    pub const fn until(self, last: Revision) -> Self {
        Self { until: Some(last), ..self }
    }

    pub const fn only(self, revision: Revision) -> Self {
        self.since(revision).until(revision)
    }

    pub const fn modern(self) -> Self {
        self.since(Revision::V2026_07_28)
    }

    pub const fn legacy(self) -> Self {
        self.until(Revision::LEGACY)
    }
}

/// Those of `members` that exist in `revision`.
pub fn known(members: &[Member], revision: Revision) -> impl Iterator<Item = &Member> {
    members.iter().filter(move |member| {
        member.since.is_none_or(|first| first <= revision)
            && member.until.is_none_or(|last| revision <= last)
    })
}
