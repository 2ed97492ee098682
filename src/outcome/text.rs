//! Text that a terminal, a CI log and an XML parser all show rather than obey.

use std::fmt::{self, Write};
use std::ops::Deref;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

/// The markers that CI services act on anywhere in a line: `##[`, `##vso[`, `##teamcity[`.
static LOG_COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(##[A-Za-z]*)\[").expect("the pattern is valid"));

/// One line with nothing active in it. Renderers are given no other kind of string.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(String);

impl Text {
    /// Spells out control characters, line breaks included, as JSON would.
    pub fn new(raw: impl AsRef<str>) -> Self {
        let mut text = String::new();
        for character in raw.as_ref().chars() {
            match character {
                '\n' | '\r' | '\t' => text.extend(character.escape_default()),
                _ if is_active(character) => push_escaped(&mut text, character),
                _ => text.push(character),
            }
        }
        if text.contains("##") {
            text = LOG_COMMAND.replace_all(&text, r"$1\[").into_owned();
        }
        // GitHub Actions obeys a line that starts with `::`, however it is indented.
        if text.trim_start().starts_with("::") {
            text = text.replacen("::", r"\::", 1);
        }
        Self(text)
    }

    /// Keeps the lines of `raw` apart.
    pub fn lines(raw: &str) -> Vec<Self> {
        raw.lines().map(|line| Self::new(line.replace('\t', "    "))).collect()
    }

    /// Breaks at spaces only, so that a URL or an id stays whole.
    pub fn wrap(&self, width: usize) -> Vec<Self> {
        let options = textwrap::Options::new(width)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::wrap(self, options).iter().map(Self::new).collect()
    }

    /// How many columns it takes on a terminal.
    pub fn width(&self) -> usize {
        textwrap::core::display_width(self)
    }
}

/// Indented JSON that is safe to print. What is escaped here can occur only inside strings, so a
/// parser reads the same value.
pub fn inert_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("all keys are strings");
    let mut text = String::with_capacity(json.len() + 1);
    for character in LOG_COMMAND.replace_all(&json, r"$1\u005b").chars() {
        if character != '\n' && is_active(character) {
            push_escaped(&mut text, character);
        } else {
            text.push(character);
        }
    }
    text + "\n"
}

/// Controls, line separators, marks that reorder text, and what XML forbids.
fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn push_escaped(text: &mut String, character: char) {
    let _ = write!(text, "\\u{:04x}", u32::from(character));
}

/// `1 input`, `2 inputs`.
pub fn count<N: fmt::Display>(number: N, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// The items with `separator` between them.
pub fn join(items: impl IntoIterator<Item = impl fmt::Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The first `limit` items, and how many more there are.
pub fn some_of(items: &[impl fmt::Display], limit: usize) -> String {
    let shown = join(items.iter().take(limit), ", ");
    match items.len().saturating_sub(limit) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spells_out_what_would_be_obeyed() {
        assert_eq!(&*Text::new("a\x1b[2J\n\u{202e}é"), r"a\u001b[2J\n\u202eé");
        assert_eq!(&*Text::new("  ::error::x ##[error]y"), r"  \::error::x ##\[error]y");
        assert_eq!(&*Text::new("listening on ::1"), "listening on ::1");
    }

    proptest! {
        #[test]
        fn no_wrapped_line_is_a_command(raw in "(::|##|\\[|vso| |\n|\u{a0}|\u{85}|word){0,30}") {
            let text = Text::new(raw);
            prop_assert_eq!(&Text::new(&*text), &text);
            for line in text.wrap(8) {
                prop_assert!(!line.trim_start().starts_with("::") && !LOG_COMMAND.is_match(&line));
                prop_assert!(!line.contains(is_active));
            }
        }
    }
}
