//! One recorded response, and the name of its file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::judge::List;

pub const EXTENSION: &str = ".snap";
/// With two such parts, a name stays far below what file systems allow.
const MAX_NAME_PART: usize = 48;

/// Responses by the name of their file.
pub type RecordedSet = BTreeMap<String, Recorded>;

#[derive(Clone)]
pub struct Recorded {
    pub key: Key,
    /// The `result` or `error`, with the HTTP `status`; for a call, its `arguments` too.
    pub body: Value,
}

/// Who asked for what.
#[derive(Clone, Serialize, Deserialize)]
pub struct Key {
    /// `modern`, `legacy`, or a revision that the user named.
    pub scope: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub principal: Option<String>,
    /// Such as `discover`, `tools`, `error.missing-meta` or `call.echo`.
    pub subject: String,
}

pub enum Kind<'a> {
    /// Discovery, or the handshake.
    Introduction,
    List(List),
    ErrorCase(&'a str),
    Call(&'a str),
}

impl Key {
    pub fn kind(&self) -> Kind<'_> {
        let list = List::ALL.into_iter().find(|list| subject_of(*list) == self.subject);
        match self.subject.split_once('.') {
            Some(("call", tool)) => Kind::Call(tool),
            Some((_, case)) => Kind::ErrorCase(case),
            None => list.map_or(Kind::Introduction, Kind::List),
        }
    }
}

pub fn subject_of(list: List) -> String {
    format!("{}s", list.noun())
}

/// Names each snapshot. Names are safe everywhere, and distinct even where letter case is ignored.
pub fn recorded_set(recordings: Vec<Recorded>) -> RecordedSet {
    let mut recorded_set = RecordedSet::new();
    for recorded in recordings {
        let stem = stem(&recorded);
        let numbered = (2..).map(|number| format!("{stem}-{number}{EXTENSION}"));
        let mut names = [format!("{stem}{EXTENSION}")].into_iter().chain(numbered);
        let free = names.find(|name| !recorded_set.contains_key(name));
        recorded_set.extend(free.map(|name| (name, recorded)));
    }
    recorded_set
}

fn stem(Recorded { key, body }: &Recorded) -> String {
    let principal = key.principal.as_ref().map(|name| match slug(name) {
        slug if slug == *name => format!("as-{slug}"),
        slug => format!("as-{slug}-{}", fingerprint(name)),
    });
    let subject = match key.kind() {
        Kind::Call(tool) => {
            format!("call.{}-{}", slug(tool), fingerprint(&format!("{tool} {}", body["arguments"])))
        }
        _ => key.subject.clone(),
    };
    [Some(key.scope.clone()), principal, Some(subject)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(".")
}

fn slug(name: &str) -> String {
    let safe = |letter: char| match letter {
        '_' => letter,
        _ if letter.is_ascii_alphanumeric() => letter.to_ascii_lowercase(),
        _ => '-',
    };
    name.chars().take(MAX_NAME_PART).map(safe).collect()
}

/// Eight hexadecimal digits that tell one text from another.
pub fn fingerprint(text: &str) -> String {
    Sha256::digest(text)[..4].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_are_safe_and_distinct() {
        let long = "é".repeat(300);
        let names =
            ["admin", "Admin", "../admin", "a.b", "a-b", "", "NUL", &long, &format!("{long}x")];
        let recorded = |principal: &str, tool: &str, number: u8| {
            let (principal, subject) = (Some(principal.to_owned()), format!("call.{tool}"));
            let key = Key { scope: "modern".into(), principal, subject };
            Recorded { key, body: json!({"arguments": {"n": number}}) }
        };
        let recordings = names
            .map(|name| [recorded(name, "t", 1), recorded("p", name, 1), recorded("p", name, 2)]);
        let files =
            |recordings: Vec<Recorded>| recorded_set(recordings).into_keys().collect::<Vec<_>>();
        let together = files(recordings.concat());
        assert_eq!(together.len(), 3 * names.len());
        let safe = regex::Regex::new(r"^modern(\.[a-z0-9_-]+){3}\.snap$").unwrap();
        assert!(
            together.iter().all(|name| safe.is_match(name) && name.len() < 160),
            "{together:#?}"
        );
        // No name depends on what else is recorded.
        let alone = |recorded: &Recorded| files(vec![recorded.clone()]).remove(0);
        assert!(recordings.concat().iter().all(|recorded| together.contains(&alone(recorded))));
        assert_eq!(
            recordings.concat().iter().map(alone).collect::<std::collections::HashSet<_>>().len(),
            together.len()
        );
    }
}
