//! Finds a value however it was escaped or wrapped.
//!
//! Encoders disagree on which characters they escape, so each character may take any of its forms.

use std::iter::successors;
use std::ops::Range;

/// Marks where long text was cut.
const CUT: char = '…';
/// A shorter start of a secret gives nothing away, and would match ordinary words.
const SHORTEST_START: usize = 4;
/// As many as `"` has when JSON holds JSON four deep. The bound keeps the search linear.
const MOST_BACKSLASHES: usize = 15;
/// A URL in the query of a URL that is itself in a query.
const MOST_PERCENT_ENCODINGS: usize = 3;
/// The bytes in an escaped surrogate pair, itself escaped.
const LONGEST_ESCAPE: usize = 14;
/// The characters that a logger may put at either end of a line, such as a time or a border.
const LONGEST_MARGIN: usize = 120;

/// Each place where `text` spells `value`, or its start and then a cut.
///
/// With `may_wrap`, the value may also go on in the next line, after whatever starts that line.
pub fn find(value: &str, text: &str, may_wrap: bool) -> impl Iterator<Item = Range<usize>> {
    // Each level of escaping doubles backslashes, so they are ignored on both sides.
    let wanted = value.chars().filter(|&character| character != '\\');
    let first = wanted.clone().next().unwrap_or('\\');
    let second = wanted.clone().nth(1).filter(|second| !second.is_whitespace());
    let mut done = 0;
    text.match_indices([first, '\\', '%', '&']).filter_map(move |(start, _)| {
        let text_from = &text[start..];
        // Most places are ruled out here, cheaply: every escape starts with punctuation.
        let is_other = |next: char| next.is_alphanumeric() && second.is_some_and(|it| it != next);
        if start < done || after(first, text_from).all(|rest| rest.starts_with(is_other)) {
            return None;
        }
        let in_one_line = wanted.clone().filter(|character| !matches!(character, '\n' | '\r'));
        let after = after_value(wanted.clone(), text_from, false)
            .or_else(|| may_wrap.then(|| after_value(in_one_line, text_from, true)).flatten())?;
        done = text.len() - after.len();
        Some(start..done).filter(|span| !span.is_empty())
    })
}

/// What follows the value, if `text` starts with it.
fn after_value(wanted: impl Iterator<Item = char>, text: &str, may_wrap: bool) -> Option<&str> {
    // `%25` reads as one character or as three, so several readings can be open at once.
    let mut readings = vec![text];
    for (matched, character) in wanted.enumerate() {
        let mut next = Vec::new();
        for rest in &readings {
            let before = next.len();
            next.extend(after(character, rest));
            if may_wrap && character.is_whitespace() && next.len() == before {
                // The line was broken in its place.
                next.push(rest);
            } else if may_wrap && matched > 0 {
                next.extend(next_line_starts(rest).flat_map(|start| after(character, start)));
            }
        }
        next.sort_by_key(|rest| rest.len());
        next.dedup_by_key(|rest| rest.len());
        if next.is_empty() {
            return readings.into_iter().find_map(at_cut).filter(|_| matched >= SHORTEST_START);
        }
        readings = next;
    }
    readings.first().copied()
}

/// If only punctuation is left of this line, each place where the next one may go on with the value.
fn next_line_starts(text: &str) -> impl Iterator<Item = &str> {
    fn after_break(text: &str) -> Option<&str> {
        after('\n', after('\r', text).next().unwrap_or(text)).next()
    }
    fn places(text: &str) -> impl Iterator<Item = &str> {
        text.char_indices().take(LONGEST_MARGIN).map(|(at, _)| &text[at..])
    }
    let end = places(text).take_while(|rest| !rest.starts_with(char::is_alphanumeric));
    let line = end.filter_map(after_break).last().unwrap_or_default();
    places(line).take_while(|rest| !rest.starts_with('\n'))
}

/// The text from the cut on, if that comes at once or in the middle of an escape.
fn at_cut(text: &str) -> Option<&str> {
    let escape = if text.starts_with(['\\', '%']) { LONGEST_ESCAPE } else { 0 };
    let (cut, _) = text.char_indices().take(escape + 1).find(|&(_, next)| next == CUT)?;
    Some(&text[cut..])
}

/// What follows `character`, for each form of it that `text` starts with.
fn after(character: char, text: &str) -> impl Iterator<Item = &str> {
    let bare = after_backslashes(text);
    let escaped = bare.len() < text.len();
    let other_forms: &[&str] = match character {
        '\n' if escaped => &["n"],
        '\r' if escaped => &["r"],
        '\t' if escaped => &["t"],
        '\'' => &[r"'\''", "''", "&#39;", "&#x27;", "&apos;"],
        '"' => &["&quot;", "&#34;"],
        '&' => &["&amp;"],
        '<' => &["&lt;"],
        '>' => &["&gt;"],
        ' ' => &["+", "%2B", "%2b"],
        _ => &[],
    };
    let forms = [
        bare.strip_prefix(character),
        escaped.then(|| after_unicode_escape(character, bare)).flatten(),
    ];
    (forms.into_iter().flatten())
        .chain(other_forms.iter().filter_map(move |form| bare.strip_prefix(form)))
        .chain(after_percent_escape(character, bare))
}

fn after_backslashes(mut text: &str) -> &str {
    for _ in 0..MOST_BACKSLASHES {
        match text.strip_prefix('\\').or_else(|| after_percent_escape('\\', text).next()) {
            Some(rest) => text = rest,
            None => break,
        }
    }
    text
}

/// What follows `character`, for each way in which `text` may start with it percent-encoded.
fn after_percent_escape(character: char, text: &str) -> impl Iterator<Item = &str> {
    percent_escapes(text).filter_map(move |(first, rest)| {
        let mut buffer = [0; 4];
        let mut bytes = character.encode_utf8(&mut buffer).bytes();
        bytes.next().filter(|byte| *byte == first)?;
        bytes.try_fold(rest, |rest, byte| Some(percent_escapes(rest).find(|it| it.0 == byte)?.1))
    })
}

/// The byte that `text` starts with and what follows it, if it was percent-encoded once, twice, …
pub fn percent_escapes(text: &str) -> impl Iterator<Item = (u8, &str)> {
    let digits = successors(text.strip_prefix('%'), |rest| rest.strip_prefix("25"));
    digits.take(MOST_PERCENT_ENCODINGS).filter_map(|rest| {
        let (digits, rest) = rest.split_at_checked(2)?;
        Some((u8::from_str_radix(digits, 16).ok()?, rest))
    })
}

fn after_unicode_escape(character: char, text: &str) -> Option<&str> {
    let mut buffer = [0; 2];
    let mut units = character.encode_utf16(&mut buffer).iter();
    units.try_fold(text, |rest, &unit| {
        after_hex(unit, 4, after_backslashes(rest).strip_prefix('u')?)
    })
}

fn after_hex(number: u16, width: usize, text: &str) -> Option<&str> {
    let (digits, rest) = text.split_at_checked(width)?;
    (u16::from_str_radix(digits, 16) == Ok(number)).then_some(rest)
}
