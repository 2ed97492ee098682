//! One self-contained page. Askama escapes every value, and the page's policy lets no style or
//! script run but its own.

mod chart;

use std::sync::LazyLock;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use sha2::{Digest as _, Sha256};

use super::comparison;
use super::digest::{Digest, Entry, Table, Tone, tally};
use super::text::Text;
use crate::outcome::Speaker;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    digests: &'a [Digest],
    comparison: Option<Table>,
    style: Inline,
    script: Inline,
}

/// A style sheet or script of ours, and the hash by which the policy allows it.
struct Inline {
    source: String,
    hash: String,
}

impl Inline {
    fn new(source: &str) -> Self {
        // A browser hashes it with plain line feeds, whatever a checkout made of them.
        let source = source.replace('\r', "");
        Self { hash: BASE64_STANDARD.encode(Sha256::digest(&source)), source }
    }
}

pub fn render(digests: &[Digest]) -> String {
    let page = Page {
        digests,
        comparison: (digests.len() > 1).then(|| comparison::table(digests)),
        style: Inline::new(include_str!("style.css")),
        script: Inline::new(include_str!("script.js")),
    };
    page.render().expect("writing to memory does not fail")
}

fn class(tone: &Tone) -> &'static str {
    match tone {
        Tone::Fail => "fail",
        Tone::Warn => "warn",
        Tone::Known => "known",
        Tone::Pass => "pass",
        Tone::Untested => "untested",
        Tone::Skip => "skip",
    }
}

/// The entries that come first, and the others.
fn split(digest: &Digest) -> (Vec<&Entry>, Vec<&Entry>) {
    digest.entries.iter().partition(|entry| entry.in_full || entry.is_finding())
}

fn speaker(from: &Speaker) -> &'static str {
    match from {
        Speaker::Client => "client",
        Speaker::Server => "server",
        Speaker::Stderr => "stderr",
        Speaker::Harness => "harness",
    }
}

fn diff_class(line: &Text) -> &'static str {
    match line.chars().next() {
        Some('+') => "added",
        Some('-') => "removed",
        _ => "same",
    }
}

/// Cuts a sentence into pieces, each with whether it is code: an option, or what is in backticks.
fn prose(line: &Text) -> Vec<(bool, &str)> {
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"`([^`]+)`|\B(--[a-z][a-z-]*)").expect("it is valid"));
    let code = CODE.captures_iter(line).map(|found| (true, found.extract::<1>().1[0]));
    let mut words = CODE.split(line).map(|words| (false, words));
    let first = words.next();
    first.into_iter().chain(code.zip(words).flat_map(<[_; 2]>::from)).collect()
}

/// Cuts a message into pieces to colour, without parsing it: it may be abridged or broken.
fn highlight(line: &Text) -> Vec<(Option<&'static str>, &str)> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|-?[0-9][0-9.]*|true|false|null"#).expect("it is valid")
    });
    if !line.starts_with(['{', '[']) {
        return vec![(None, line)];
    }
    let (mut pieces, mut done) = (Vec::new(), 0);
    for token in TOKEN.find_iter(line) {
        let class = match token.as_str().starts_with('"') {
            true if line[token.end()..].starts_with(':') => "key",
            true => "string",
            false => "literal",
        };
        pieces.extend([(None, &line[done..token.start()]), (Some(class), token.as_str())]);
        done = token.end();
    }
    pieces.push((None, &line[done..]));
    pieces
}
