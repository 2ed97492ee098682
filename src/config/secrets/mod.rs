//! Keeps secrets out of everything that we write.

mod collect;
mod spelling;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, mem};

pub(super) use collect::Collector;
use serde_json::Value;

/// Stands for a secret. It means nothing special to a shell, a URL, YAML or Markdown.
const MASK: &str = "REDACTED";

/// The values that must appear in nothing we write.
#[derive(Clone, Default)]
pub struct Secrets(Arc<[Secret]>);

#[derive(PartialEq)]
struct Secret {
    value: String,
    reach: Reach,
    /// Whether its name or place says that it grants access, unlike a tenant or a region.
    credential: bool,
}

/// Where a value counts as the secret, and not as ordinary text that happens to match.
#[derive(PartialEq)]
enum Reach {
    Anywhere,
    WholeWord,
    /// Only as the value of the setting with this name.
    Setting(String),
}

impl Secrets {
    /// Masks every secret, escaped or not, and the start of one that a `…` cut short.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut spans: Vec<_> = self.spans(text).collect();
        if spans.is_empty() {
            return Cow::Borrowed(text);
        }
        spans.sort_by_key(|span| span.start);
        let mut masked = String::new();
        let mut done = 0;
        for span in spans {
            if span.start >= done {
                masked.extend([&text[done..span.start], MASK]);
            }
            done = done.max(span.end);
        }
        Cow::Owned(masked + &text[done..])
    }

    /// Masks every string, number and key.
    pub fn mask_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Cow::Owned(masked) = self.mask(text) {
                    *text = masked;
                }
            }
            Value::Number(number) if self.spans(&number.to_string()).next().is_some() => {
                *value = MASK.into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(members) => {
                for (key, mut member) in mem::take(members) {
                    if member.as_str().is_some_and(|text| self.is_credential(&key, text)) {
                        member = MASK.into();
                    }
                    self.mask_json(&mut member);
                    members.insert(self.mask(&key).into_owned(), member);
                }
            }
            _ => {}
        }
    }

    /// Whether `text` holds a credential.
    pub fn credential_in(&self, text: &str) -> bool {
        self.credentials().any(|it| spelling::find(&it.value, text).next().is_some())
    }

    /// Whether [`credential_in`](Self::credential_in) has anything to look for.
    pub fn has_credential(&self) -> bool {
        self.credentials().next().is_some()
    }

    /// The credentials that could not be in a text by chance.
    fn credentials(&self) -> impl Iterator<Item = &Secret> {
        self.0.iter().filter(|it| it.credential && it.reach == Reach::Anywhere)
    }

    fn spans(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().flat_map(move |secret| {
            spelling::find(&secret.value, text)
                .filter(move |span| secret.reach.covers(&text[..span.start], &text[span.end..]))
        })
    }

    /// Other settings are left alone as members: `?transport=http` must not change a report's own.
    fn is_credential(&self, key: &str, value: &str) -> bool {
        let set_here = |secret: &Secret| {
            secret.value == value
                && matches!(&secret.reach, Reach::Setting(name) if name.eq_ignore_ascii_case(key))
        };
        self.0.iter().any(set_here) && collect::names_credential(key)
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secrets").finish_non_exhaustive()
    }
}

impl Reach {
    fn covers(&self, before: &str, after: &str) -> bool {
        let ends_word = !after.starts_with(char::is_alphanumeric);
        match self {
            Self::Anywhere => true,
            Self::WholeWord => ends_word && starts_word(before),
            Self::Setting(name) => ends_word && assigns(before, name),
        }
    }
}

/// Whether a word can start after `before`. The `n` of an escaped line break is no letter.
fn starts_word(before: &str) -> bool {
    before.strip_suffix(char::is_alphanumeric).is_none_or(|rest| rest.ends_with('\\'))
}

/// Whether `before` ends as `NAME=`, `"NAME": "` or `--name ` do.
fn assigns(before: &str, name: &str) -> bool {
    let subject = before.trim_end_matches(['=', ':', ',', ' ', '"', '\'', '\\']);
    let start = subject.len().checked_sub(name.len());
    let parts = start.and_then(|start| subject.split_at_checked(start));
    subject.len() < before.len()
        && parts.is_some_and(|(rest, last)| last.eq_ignore_ascii_case(name) && starts_word(rest))
}
