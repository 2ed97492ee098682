//! Finds a value however it was escaped.
//!
//! Encoders disagree on which characters they escape, so each character may take any of its forms.

use std::ops::Range;

/// Marks where long text was cut.
const CUT: char = '…';
/// A shorter start of a secret gives nothing away, and would match ordinary words.
const SHORTEST_START: usize = 4;
/// As many as `"` has when JSON holds JSON four deep. The bound keeps the search linear.
const MOST_BACKSLASHES: usize = 15;
/// The bytes in an escaped surrogate pair, itself escaped.
const LONGEST_ESCAPE: usize = 14;

/// Each place where `text` spells `value`, or its start and then a cut.
pub fn find(value: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
    // Each level of escaping doubles backslashes, so they are ignored on both sides.
    let wanted = value.chars().filter(|&character| character != '\\');
    let first = wanted.clone().next().unwrap_or('\\');
    let openers = [first, '\\', '%'];
    text.match_indices(openers).filter_map(move |(start, _)| {
        let after = after_value(wanted.clone(), &text[start..])?;
        Some(start..text.len() - after.len()).filter(|span| !span.is_empty())
    })
}

/// What follows the value, if `text` starts with it.
fn after_value(wanted: impl Iterator<Item = char>, text: &str) -> Option<&str> {
    // `%25` reads as one character or as three, so several readings can be open at once.
    let mut readings = vec![text];
    for (matched, character) in wanted.enumerate() {
        let mut next: Vec<_> = readings.iter().flat_map(|rest| after(character, rest)).collect();
        next.sort_by_key(|rest| rest.len());
        next.dedup_by_key(|rest| rest.len());
        if next.is_empty() {
            return readings.into_iter().find_map(at_cut).filter(|_| matched >= SHORTEST_START);
        }
        readings = next;
    }
    readings.first().copied()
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
    let other_form = match character {
        '\n' if escaped => Some("n"),
        '\r' if escaped => Some("r"),
        '\t' if escaped => Some("t"),
        '\'' => Some(r"'\''"),
        ' ' => Some("+"),
        _ => None,
    };
    let forms = [
        bare.strip_prefix(character),
        other_form.and_then(|form| bare.strip_prefix(form)),
        after_percent_escape(character, bare),
        after_unicode_escape(character, bare).filter(|_| escaped),
    ];
    forms.into_iter().flatten()
}

fn after_backslashes(mut text: &str) -> &str {
    for _ in 0..MOST_BACKSLASHES {
        match text.strip_prefix('\\').or_else(|| after_percent_escape('\\', text)) {
            Some(rest) => text = rest,
            None => break,
        }
    }
    text
}

fn after_percent_escape(character: char, text: &str) -> Option<&str> {
    let mut buffer = [0; 4];
    let mut bytes = character.encode_utf8(&mut buffer).bytes();
    bytes.try_fold(text, |rest, byte| after_hex(byte.into(), 2, rest.strip_prefix('%')?))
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
