//! Strings: free text, and keys, versions and trace context at and over the edges of their grammars.

use arbitrary::Unstructured;

use super::MARK;
use crate::generate::Dice;
use crate::protocol::Revision;

const LETTERS: &str = "abmzAZ";
const ALPHANUMERIC: &str = "abmzAZ019";
const HEX: &str = "1234567890abcdef";
/// Text that some language or library treats specially.
const WORDS: &[&str] = &[
    "",
    " ",
    "constructor",
    "toString",
    "__proto__",
    "prototype",
    "hasOwnProperty",
    "length",
    "__class__",
    "self",
    "null",
    "undefined",
    "true",
    "NaN",
    "0",
    "-1",
    "1e9",
    "%s%n",
    "%",
    "%ff",
    "{0}",
    "{{a}}",
    "${a}",
    "$a",
    "(",
    "[a-",
    "\\",
    "\"",
    "'",
    "<a>",
    "a\0b",
    "a\nb",
    "a\r\nb",
];
/// Controls, line ends, marks, letters whose case changes their length, and the ends of planes.
const CHARACTERS: &[char] = &[
    'é',
    '\0',
    '\t',
    '\n',
    '\r',
    '\u{1b}',
    '\u{7f}',
    '\u{85}',
    '\u{a0}',
    'ß',
    'İ',
    '\u{301}',
    '٣',
    '\u{200b}',
    '\u{2028}',
    '\u{202e}',
    '\u{212a}',
    '例',
    '\u{d7ff}',
    '\u{feff}',
    '\u{fffd}',
    '\u{ffff}',
    '🦀',
    '\u{10ffff}',
];
const PREFIXES: &[&str] = &["org.example/", "", "a/", "com.example.mcp/", "org.example-2.a/"];
const RESERVED_PREFIXES: &[&str] = &["io.modelcontextprotocol/", "dev.mcp/", "com.mcp.tools/"];
/// Names that MCP uses, or that an object has of itself in some language.
const NAMES: &[&str] = &[
    "",
    "constructor",
    "toString",
    "valueOf",
    "hasOwnProperty",
    "prototype",
    "length",
    "items",
    "self",
    "id",
    "method",
    "protocolVersion",
    "clientCapabilities",
    "logLevel",
    "serverInfo",
    "subscriptionId",
    "related-task",
    "Traceparent",
];

pub fn any(dice: &mut Unstructured) -> String {
    if dice.one_in(12) { stretched(&short(dice), dice) } else { short(dice) }
}

pub fn short(dice: &mut Unstructured) -> String {
    match dice.below(4) {
        0 => dice.spell(ALPHANUMERIC, 1, 8),
        1 => dice.pick(WORDS).to_owned(),
        _ => (0..=dice.below(4)).map(|_| character(dice)).collect(),
    }
}

fn character(dice: &mut Unstructured) -> char {
    let drawn = match dice.below(4) {
        0 | 1 => dice.pick(CHARACTERS),
        2 => char::from(b' ' + dice.below(95) as u8),
        _ => char::from_u32(dice.below(0x11_0000) as u32).unwrap_or(MARK),
    };
    // With a slash, or of dots alone, text could be a real path.
    if matches!(drawn, MARK | '/' | '.') { '?' } else { drawn }
}

/// `seed` over and over, to just past a length at which buffers end.
fn stretched(seed: &str, dice: &mut Unstructured) -> String {
    let length = match dice.one_in(32) {
        true => dice.pick(&[4097, 8193, 16_385, 65_537]),
        false => dice.pick(&[65, 129, 256, 257, 1025]),
    };
    let seed = if seed.is_empty() { "a" } else { seed };
    seed.chars().cycle().take(length).collect()
}

/// A well-formed `_meta` key.
pub fn key(dice: &mut Unstructured) -> String {
    let name = match dice.below(16) {
        0..=7 => word(ALPHANUMERIC, "a9-_.", dice),
        8..=14 => dice.pick(NAMES).to_owned(),
        _ => stretched("a", dice),
    };
    prefix(dice) + &name
}

fn prefix(dice: &mut Unstructured) -> String {
    match dice.below(8) {
        0..=3 => dice.pick(PREFIXES).to_owned(),
        4 => dice.pick(RESERVED_PREFIXES).to_owned(),
        _ => {
            let labels = (0..=dice.below(6)).map(|_| word(LETTERS, "a9-", dice));
            labels.collect::<Vec<_>>().join(".") + "/"
        }
    }
}

fn word(first: &str, inner: &str, dice: &mut Unstructured) -> String {
    let start = dice.spell(first, 1, 1);
    if dice.one_in(4) {
        return start;
    }
    start + &dice.spell(inner, 0, 4) + &dice.spell(ALPHANUMERIC, 1, 1)
}

/// A key with a prefix, as an extension needs.
pub fn extension_id(dice: &mut Unstructured) -> String {
    match key(dice) {
        _ if dice.one_in(8) => "io.modelcontextprotocol/tasks".to_owned(),
        key if key.contains('/') => key,
        name => format!("org.example/{name}"),
    }
}

/// `text` with one small change, most often at an end.
pub fn near(text: &str, dice: &mut Unstructured) -> String {
    let mut characters: Vec<_> = text.chars().collect();
    let anywhere = dice.below(characters.len() + 1);
    let at = dice.pick(&[characters.len(), 0, anywhere, anywhere]);
    let stray = if dice.one_in(3) { character(dice) } else { dice.pick(b" -._/09,;=aZ").into() };
    match dice.below(8) {
        0..=3 => characters.insert(at, stray),
        4 | 5 if at < characters.len() => characters[at] = stray,
        4..=6 => characters.truncate(anywhere),
        _ => return text.to_uppercase(),
    }
    characters.into_iter().collect()
}

pub fn version(own: Revision, dice: &mut Unstructured) -> String {
    match dice.below(8) {
        0..=2 => near(own.as_str(), dice),
        3 => {
            let year = dice.pick(&[2027, 1900, 2026, 9999, 0]);
            format!("{year:04}-{:02}-{:02}", dice.pick(&[1, 0, 8, 12, 13]), dice.below(33))
        }
        4 => own.as_str().replace('-', dice.pick(&["", ".", "_", "\u{2010}"])),
        5 => format!("{own}{}", dice.pick(&["T00:00:00Z", "-draft", ".1", "\n", ", 1900-01-01"])),
        6 => dice.pick(Revision::ALL).as_str().to_owned(),
        _ => any(dice),
    }
}

/// A key of trace context, and a well-formed value for it.
pub fn trace(dice: &mut Unstructured) -> (&'static str, String) {
    let entries = |dice: &mut Unstructured, most: usize, entry: fn(&mut Unstructured) -> String| {
        let count = dice.pick(&[1, 1, 2, 2, 3, most]);
        let first = entry(dice);
        let entries: Vec<_> = (0..count).map(|at| format!("k{at}{first}")).collect();
        entries.join(dice.pick(&[",", " , "]))
    };
    match dice.below(3) {
        0 => {
            let (version, more) = dice.pick(&[("00", ""), ("00", ""), ("01", ""), ("fe", "-more")]);
            let (trace, parent) =
                (dice.spell(HEX, 4, 4).repeat(8), dice.spell(HEX, 4, 4).repeat(4));
            let flags = dice.pick(&["01", "00", "03", "ff"]);
            ("traceparent", format!("{version}-{trace}-{parent}-{flags}{more}"))
        }
        1 => {
            let entry = |dice: &mut Unstructured| {
                format!("{}={}", dice.pick(&["", "@a", "_*-"]), dice.spell("a9:;~", 1, 6))
            };
            ("tracestate", entries(dice, 32, entry))
        }
        _ => {
            let entry = |dice: &mut Unstructured| {
                let value = dice.pick(&["a", "", "a=b", "%20", "%C3%A9", "%FF"]);
                format!("={value}{}", dice.pick(&["", ";flag", ";p=1"]))
            };
            ("baggage", entries(dice, 64, entry))
        }
    }
}
