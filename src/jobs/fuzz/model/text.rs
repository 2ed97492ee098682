//! Strings: free text, and keys, versions and trace context at and over the edges of their grammars.

use arbitrary::Unstructured;

use super::MARK;
use crate::generate::Choices;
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

pub fn any(choices: &mut Unstructured) -> String {
    if choices.one_in(12) { stretched(&short(choices), choices) } else { short(choices) }
}

pub fn short(choices: &mut Unstructured) -> String {
    match choices.below(4) {
        0 => choices.spell(ALPHANUMERIC, 1, 8),
        1 => choices.pick(WORDS).to_owned(),
        _ => (0..=choices.below(4)).map(|_| character(choices)).collect(),
    }
}

fn character(choices: &mut Unstructured) -> char {
    let drawn = match choices.below(4) {
        0 | 1 => choices.pick(CHARACTERS),
        2 => char::from(b' ' + choices.below(95) as u8),
        _ => char::from_u32(choices.below(0x11_0000) as u32).unwrap_or(MARK),
    };
    // With a slash, or of dots alone, text could be a real path.
    if matches!(drawn, MARK | '/' | '.') { '?' } else { drawn }
}

/// `seed` over and over, to just past a length at which buffers end.
fn stretched(seed: &str, choices: &mut Unstructured) -> String {
    let length = match choices.one_in(32) {
        true => choices.pick(&[4097, 8193, 16_385, 65_537]),
        false => choices.pick(&[65, 129, 256, 257, 1025]),
    };
    let seed = if seed.is_empty() { "a" } else { seed };
    seed.chars().cycle().take(length).collect()
}

/// A well-formed `_meta` key.
pub fn key(choices: &mut Unstructured) -> String {
    let name = match choices.below(16) {
        0..=7 => word(ALPHANUMERIC, "a9-_.", choices),
        8..=14 => choices.pick(NAMES).to_owned(),
        _ => stretched("a", choices),
    };
    prefix(choices) + &name
}

fn prefix(choices: &mut Unstructured) -> String {
    match choices.below(8) {
        0..=3 => choices.pick(PREFIXES).to_owned(),
        4 => choices.pick(RESERVED_PREFIXES).to_owned(),
        _ => {
            let labels = (0..=choices.below(6)).map(|_| word(LETTERS, "a9-", choices));
            labels.collect::<Vec<_>>().join(".") + "/"
        }
    }
}

fn word(first: &str, inner: &str, choices: &mut Unstructured) -> String {
    let start = choices.spell(first, 1, 1);
    if choices.one_in(4) {
        return start;
    }
    start + &choices.spell(inner, 0, 4) + &choices.spell(ALPHANUMERIC, 1, 1)
}

/// A key with a prefix, as an extension needs.
pub fn extension_id(choices: &mut Unstructured) -> String {
    match key(choices) {
        _ if choices.one_in(8) => "io.modelcontextprotocol/tasks".to_owned(),
        key if key.contains('/') => key,
        name => format!("org.example/{name}"),
    }
}

/// `text` with one small change, most often at an end.
pub fn near(text: &str, choices: &mut Unstructured) -> String {
    let mut characters: Vec<_> = text.chars().collect();
    let anywhere = choices.below(characters.len() + 1);
    let at = choices.pick(&[characters.len(), 0, anywhere, anywhere]);
    let stray =
        if choices.one_in(3) { character(choices) } else { choices.pick(b" -._/09,;=aZ").into() };
    match choices.below(8) {
        0..=3 => characters.insert(at, stray),
        4 | 5 if at < characters.len() => characters[at] = stray,
        4..=6 => characters.truncate(anywhere),
        _ => return text.to_uppercase(),
    }
    characters.into_iter().collect()
}

pub fn version(own: Revision, choices: &mut Unstructured) -> String {
    match choices.below(8) {
        0..=2 => near(own.as_str(), choices),
        3 => {
            let year = choices.pick(&[2027, 1900, 2026, 9999, 0]);
            format!("{year:04}-{:02}-{:02}", choices.pick(&[1, 0, 8, 12, 13]), choices.below(33))
        }
        4 => own.as_str().replace('-', choices.pick(&["", ".", "_", "\u{2010}"])),
        5 => {
            format!("{own}{}", choices.pick(&["T00:00:00Z", "-draft", ".1", "\n", ", 1900-01-01"]))
        }
        6 => choices.pick(Revision::ALL).as_str().to_owned(),
        _ => any(choices),
    }
}

/// A key of trace context, and a well-formed value for it.
pub fn trace(choices: &mut Unstructured) -> (&'static str, String) {
    let entries =
        |choices: &mut Unstructured, most: usize, entry: fn(&mut Unstructured) -> String| {
            let count = choices.pick(&[1, 1, 2, 2, 3, most]);
            let first = entry(choices);
            let entries: Vec<_> = (0..count).map(|at| format!("k{at}{first}")).collect();
            entries.join(choices.pick(&[",", " , "]))
        };
    match choices.below(3) {
        0 => {
            let (version, more) =
                choices.pick(&[("00", ""), ("00", ""), ("01", ""), ("fe", "-more")]);
            let (trace, parent) =
                (choices.spell(HEX, 4, 4).repeat(8), choices.spell(HEX, 4, 4).repeat(4));
            let flags = choices.pick(&["01", "00", "03", "ff"]);
            ("traceparent", format!("{version}-{trace}-{parent}-{flags}{more}"))
        }
        1 => {
            let entry = |choices: &mut Unstructured| {
                format!("{}={}", choices.pick(&["", "@a", "_*-"]), choices.spell("a9:;~", 1, 6))
            };
            ("tracestate", entries(choices, 32, entry))
        }
        _ => {
            let entry = |choices: &mut Unstructured| {
                let value = choices.pick(&["a", "", "a=b", "%20", "%C3%A9", "%FF"]);
                format!("={value}{}", choices.pick(&["", ";flag", ";p=1"]))
            };
            ("baggage", entries(choices, 64, entry))
        }
    }
}
