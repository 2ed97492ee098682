//! Strings that lead nowhere: hosts are `.invalid`, and addresses are those kept for documentation.

use arbitrary::Unstructured;
use regex::regex;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};
use serde_json::Value;

use super::Choices;
use super::rules::Rules;
use super::strategy::Strategy;

pub const WORD: &str = "conformance";
pub const MAX_CHARS: usize = 16 << 10;
const LONG: usize = 5000;

const URL: &str = "https://host.invalid/conformance";
const EMAIL: &str = "nobody@host.invalid";
const HOST: &str = "host.invalid";

const ODD: [&str; 12] = [
    WORD,
    "",
    " ",
    "0",
    "null",
    "Grüße, 世界",
    "🙂\u{200d}↔\u{fe0f}",
    "\u{202e}\u{5d0}e\u{301}\u{feff}",
    "x\r\nx\tx\u{2028}",
    "x\0x",
    "x\"x'x",
    "%s{0}",
];

pub fn draw(rules: &Rules, strategy: Strategy, choices: &mut Unstructured) -> Option<String> {
    let (least, most) = rules.counts("minLength", "maxLength");
    if least > most.min(MAX_CHARS) {
        return None;
    }
    let fits = |text: &str| (least..=most).contains(&text.chars().count());
    let sample = rules.first("format").and_then(|format| of_format(format.as_str()?));
    if let Some(sample) = sample.filter(|sample| fits(sample)) {
        return Some(sample.to_owned());
    }
    if let Some(pattern) = rules.first("pattern").and_then(Value::as_str) {
        let spelt = of_pattern(pattern, least, fits, choices);
        return spelt.or_else(|| choices.try_pick(&[WORD, URL, EMAIL, HOST]).map(str::to_owned));
    }
    let (seed, chars) = match strategy {
        Strategy::Plain => (WORD, WORD.len()),
        Strategy::Least => ("", 0),
        Strategy::Mixed if !choices.one_in(16) => {
            choices.try_pick(&ODD).map(|odd| (odd, odd.chars().count()))?
        }
        Strategy::Mixed | Strategy::Greatest => (choices.try_pick(&ODD)?, LONG),
    };
    let endless = seed.chars().chain(['x']).cycle();
    Some(endless.take(chars.clamp(least, most)).collect())
}

fn of_format(format: &str) -> Option<&'static str> {
    Some(match format {
        "date-time" => "2001-02-03T04:05:06Z",
        "date" => "2001-02-03",
        "time" => "04:05:06Z",
        "duration" => "PT1S",
        "uuid" => "00000000-0000-4000-8000-000000000000",
        "email" | "idn-email" => EMAIL,
        "hostname" | "idn-hostname" => HOST,
        "uri" | "url" | "iri" | "uri-reference" | "iri-reference" | "uri-template" => URL,
        "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "byte" | "base64" => "eHh4",
        _ => return None,
    })
}

/// Whether any string in `value` could be read as a path, a host, an address or a command line.
pub fn names_a_place(value: &Value) -> bool {
    let place = regex!(r"[/\\~$|;`]|^\.|\.[A-Za-z]|([0-9]+\.){3}[0-9]|::| -|localhost");
    match value {
        Value::String(text) => place.is_match(text),
        Value::Array(items) => items.iter().any(names_a_place),
        Value::Object(members) => members.values().any(names_a_place),
        _ => false,
    }
}

fn of_pattern(
    pattern: &str,
    least: usize,
    fits: impl Fn(&str) -> bool,
    choices: &mut Unstructured,
) -> Option<String> {
    let pattern = regex_syntax::parse(pattern).ok()?;
    [1 + choices.below(4), 0, least].into_iter().find_map(|repeats| {
        let mut speller = Speller { choices, repeats, text: String::new(), steps: 0 };
        speller.spell(&pattern)?;
        Some(speller.text).filter(|text| fits(text) && !names_a_place(&text.as_str().into()))
    })
}

/// Writes one text that a pattern matches.
struct Speller<'a, 'data> {
    choices: &'a mut Unstructured<'data>,
    /// How often to repeat, where the pattern leaves that open.
    repeats: usize,
    text: String,
    steps: usize,
}

impl Speller<'_, '_> {
    fn spell(&mut self, pattern: &Hir) -> Option<()> {
        self.steps += 1;
        if self.steps.max(self.text.len()) > MAX_CHARS {
            return None;
        }
        match pattern.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(bytes) => self.text.push_str(str::from_utf8(&bytes.0).ok()?),
            HirKind::Class(Class::Unicode(class)) => self.spell_one_of(class)?,
            HirKind::Class(Class::Bytes(class)) => self.spell_one_of(&class.to_unicode_class()?)?,
            HirKind::Capture(group) => self.spell(&group.sub)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.spell(part))?,
            HirKind::Alternation(options) => {
                let option = self.choices.choose(options).ok()?;
                self.spell(option)?;
            }
            HirKind::Repetition(repetition) => {
                let most = repetition.max.map_or(usize::MAX, |most| most as usize);
                let times = self.repeats.min(most).max(repetition.min as usize);
                (0..times).try_for_each(|_| self.spell(&repetition.sub))?;
            }
        }
        Some(())
    }

    /// Keeps to a few characters that spell no word.
    fn spell_one_of(&mut self, class: &ClassUnicode) -> Option<()> {
        let allowed =
            |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
        let dull: Vec<_> = "qQ107_".chars().filter(allowed).collect();
        let first = class.iter().next().map(|range| range.start());
        self.text.push(self.choices.try_pick(&dull).or(first)?);
        Some(())
    }
}
