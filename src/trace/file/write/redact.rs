//! Replaces the secrets in an entry by digests, and leaves each message as valid as it was.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use indexmap::IndexSet;
use percent_encoding::percent_decode_str;
use regex::regex;
use serde::de::IgnoredAny;

use super::credentials::{self, Found};
use crate::protocol::headers::{self, NAME};
use crate::secrets::{Collector, DigestKey, Prefilter, Secrets, merge};
use crate::trace::Party;
use crate::trace::file::Entry;

/// Echoes are looked for of this many credentials, the latest that the traffic named.
const MAX_LEARNED: usize = 64;
/// A shorter value is replaced only where it is named: elsewhere it could be an ordinary word.
const SHORTEST_ECHO: usize = 8;

pub struct Redactor {
    key: DigestKey,
    configured: Secrets,
    learned: IndexSet<Learned>,
    /// Both kinds.
    secrets: Secrets,
    prefilter: Prefilter,
}

#[derive(PartialEq, Eq, Hash)]
struct Learned {
    value: String,
    /// Whether the client presented it to the server, outside any message.
    is_presented: bool,
}

impl Redactor {
    pub fn new(secrets: Secrets) -> io::Result<Self> {
        let (key, prefilter) = (DigestKey::random()?, Prefilter::new(&secrets));
        Ok(Self { key, configured: secrets.clone(), learned: IndexSet::new(), secrets, prefilter })
    }

    /// `entry` as a line of JSON, without its newline.
    pub fn write(&mut self, mut entry: Entry, line: &mut Vec<u8>) {
        let is_client = entry.from == Party::Client;
        if let Some(info) = &mut entry.info {
            // With a digest, each start of one server would look like another server.
            info.target = self.secrets.mask(&info.target).into_owned();
        }
        if let Some(path) = &mut entry.path {
            *path = self.text(path, credentials::in_query(path), is_client).into_owned();
        }
        let mirrors = |name: &str| name.eq_ignore_ascii_case(NAME) || headers::is_param(name);
        // All are learned first: one header may repeat the credential of a later one.
        for (name, value) in &entry.headers {
            self.learn(value, &credentials::in_header(name, value), is_client && !mirrors(name));
        }
        let bytes = entry.bytes().unwrap_or_default();
        let bytes =
            self.bytes(&bytes, |this, text| this.text(text, credentials::in_body(text), false));
        let header = |(name, value): (&str, Vec<u8>)| {
            let redacted = self.bytes(&value, |this, text| match mirrors(name) {
                true => this.mirror(text),
                false => this.header(name, text),
            });
            (name.to_owned(), redacted.unwrap_or(value))
        };
        let headers: Vec<_> = entry.header_bytes().map(header).collect();
        let sse = entry.sse.iter_mut().flat_map(|sse| [&mut sse.name, &mut sse.id]);
        for text in sse.chain([&mut entry.problem, &mut entry.stderr]).flatten() {
            *text = self.text(text, credentials::in_body(text), false).into_owned();
        }
        let entry = entry.with_headers(headers.iter().map(|(name, it)| (name.as_str(), &it[..])));
        let entry = bytes.iter().fold(entry, |entry, bytes| entry.with_bytes(bytes));
        serde_json::to_writer(line, &entry).expect("an entry is plain data");
    }

    /// Redacts the parts that are UTF-8. `None` if nothing changes.
    fn bytes(
        &mut self,
        bytes: &[u8],
        redact: impl for<'a> Fn(&mut Self, &'a str) -> Cow<'a, str>,
    ) -> Option<Vec<u8>> {
        if let Ok(text) = str::from_utf8(bytes) {
            return Some(redact(self, text)).filter(|it| it != text).map(|it| it.as_bytes().into());
        }
        let mut redacted = Vec::new();
        for chunk in bytes.utf8_chunks() {
            redacted.extend(redact(self, chunk.valid()).as_bytes());
            redacted.extend(chunk.invalid());
        }
        Some(redacted)
    }

    fn header<'a>(&self, name: &str, value: &'a str) -> Cow<'a, str> {
        // A short secret counts only after its name.
        let (line, start) = (format!("{name}: {value}"), name.len() + 2);
        let in_value = self.echoes(&line).into_iter().filter(|span| span.end > start);
        let echoes = in_value.map(|span| span.start.saturating_sub(start)..span.end - start);
        self.replace(value, echoes.collect(), credentials::in_header(name, value))
    }

    /// A header that repeats part of the body must go on agreeing with it.
    fn mirror<'a>(&mut self, value: &'a str) -> Cow<'a, str> {
        let plain = headers::decode(value.as_bytes()).unwrap_or_else(|_| value.to_owned());
        match self.text(&plain, credentials::in_body(&plain), false) {
            Cow::Borrowed(_) => value.into(),
            Cow::Owned(redacted) if plain == value => redacted.into(),
            Cow::Owned(redacted) => headers::wrap(&redacted).into(),
        }
    }

    fn text<'a>(&mut self, text: &'a str, named: Vec<Found>, is_presented: bool) -> Cow<'a, str> {
        self.learn(text, &named, is_presented);
        self.replace(text, self.echoes(text), named)
    }

    fn learn(&mut self, text: &str, named: &[Found], is_presented: bool) {
        let mut is_new = false;
        for (name, span) in named.iter().filter(|(_, span)| span.len() >= SHORTEST_ECHO) {
            // A cookie may hold a language or a theme, which a server is free to log.
            let is_presented = is_presented && !name.eq_ignore_ascii_case("cookie");
            let value = text[span.clone()].to_owned();
            is_new |= self.learned.insert(Learned { value, is_presented });
        }
        if !is_new {
            return;
        }
        self.learned.drain(..self.learned.len().saturating_sub(MAX_LEARNED));
        let mut collector = Collector::with(&self.configured);
        for Learned { value, is_presented } in &self.learned {
            for value in [value.into(), percent_decode_str(value).decode_utf8_lossy()] {
                collector.token("Bearer", &value, *is_presented);
            }
        }
        self.secrets = collector.finish();
        self.prefilter = Prefilter::new(&self.secrets);
    }

    fn echoes(&self, text: &str) -> Vec<Range<usize>> {
        if self.prefilter.may_hold_secret(text) { self.secrets.spans(text) } else { Vec::new() }
    }

    fn replace<'a>(
        &self,
        text: &'a str,
        mut spans: Vec<Range<usize>>,
        named: Vec<Found>,
    ) -> Cow<'a, str> {
        spans.extend(named.into_iter().map(|(_, span)| span).filter(|span| !span.is_empty()));
        if spans.is_empty() {
            return text.into();
        }
        merge(&mut spans);
        let is_json = text.trim_ascii_start().starts_with(['{', '['])
            && serde_json::from_str::<IgnoredAny>(text).is_ok();
        let parts = match is_json {
            true => within_values(text, &spans),
            false => spans.into_iter().map(|span| (span, false)).collect(),
        };
        let (mut redacted, mut done) = (String::new(), 0);
        for (span, is_number) in parts {
            let secret = &text[span.clone()];
            redacted += &text[done..span.start];
            redacted += &match is_number {
                // Small enough for every reader of JSON to keep it exact.
                true => (self.key.number(secret) >> 12).to_string(),
                false => self.key.digest(secret, self.secrets.credential_in(secret)),
            };
            done = span.end;
        }
        (redacted + &text[done..]).into()
    }
}

/// What `spans` cover of valid JSON: whole characters of strings, and whole numbers, which are marked.
fn within_values(json: &str, spans: &[Range<usize>]) -> Vec<(Range<usize>, bool)> {
    let tokens = regex!(r#""(?:[^"\\]|\\.)*"|-?[0-9][-+.0-9eE]*"#);
    let escape = regex!(r"\\u[dD][89abAB]..\\u....|\\u....|\\.");
    let escapes: Vec<_> = escape.find_iter(json).map(|escape| escape.range()).collect();
    let split_by = |at: usize| {
        escapes.get(escapes.partition_point(|it| it.end <= at)).filter(|it| it.start < at)
    };
    let mut parts = Vec::new();
    for token in tokens.find_iter(json) {
        let is_number = !token.as_str().starts_with('"');
        let inside = if is_number { token.range() } else { token.start() + 1..token.end() - 1 };
        let later = &spans[spans.partition_point(|span| span.end <= inside.start)..];
        let whole = |span: &Range<usize>| {
            let start = split_by(span.start).map_or(span.start, |escape| escape.start);
            let end = split_by(span.end).map_or(span.end, |escape| escape.end);
            if is_number { inside.clone() } else { start.max(inside.start)..end.min(inside.end) }
        };
        let covering = later.iter().take_while(|span| span.start < inside.end);
        let mut covered: Vec<_> = covering.map(whole).filter(|span| !span.is_empty()).collect();
        merge(&mut covered);
        parts.extend(covered.into_iter().map(|span| (span, is_number)));
    }
    parts
}
