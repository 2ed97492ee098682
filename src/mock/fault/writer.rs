//! Writes the rewritten output of one request.

use std::sync::{LazyLock, Mutex, OnceLock};

use regex::bytes::{Captures, Regex};
use serde_json::Value;

use crate::mock::locked;
use crate::mock::wire::{Delimiter, Sink, head_of};
use crate::protocol::Revision;
use crate::protocol::json::text_of;
use crate::trace::{Frame, Head};

/// Changes to the bytes of a message: a pattern, and what replaces each match.
#[derive(Default)]
pub struct Replacements(pub Vec<(Regex, String)>);

impl Replacements {
    pub fn apply(&self, bytes: Vec<u8>) -> Vec<u8> {
        self.0.iter().fold(bytes, |bytes, (pattern, with)| {
            pattern.replace_all(&bytes, unescape(with)).into_owned()
        })
    }
}

/// `text` with each `\xNN` turned into that byte, which need not be UTF-8.
fn unescape(text: &str) -> Vec<u8> {
    static BYTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\x([0-9A-F]{2})").expect("a fixed pattern"));
    let byte =
        |hex: &Captures| [u8::from_str_radix(&String::from_utf8_lossy(&hex[1]), 16).unwrap_or(0)];
    BYTE.replace_all(text.as_bytes(), byte).into_owned()
}

pub struct Writer {
    sink: Sink,
    revision: Revision,
    /// The head of an HTTP response, until it goes out with the first frame.
    planned: Mutex<Option<Head>>,
    delimiter: OnceLock<Delimiter>,
}

impl Writer {
    pub fn new(sink: Sink, is_http: bool, revision: Revision) -> Self {
        let delimiter = if is_http { OnceLock::new() } else { Delimiter::Line.into() };
        Self { sink, revision, planned: Mutex::default(), delimiter }
    }

    /// Has no effect once a head has gone out.
    pub fn plan(&self, head: Head) {
        *locked(&self.planned) = Some(head);
    }

    /// Sends a string as raw text, and anything else as JSON.
    pub fn send(&self, message: &Value, replacements: &Replacements) {
        self.write(message, |delimiter| replacements.apply(delimiter.wrap(&text_of(message))));
    }

    pub fn send_bytes(&self, bytes: Vec<u8>) {
        self.write(&Value::Null, |_| bytes);
    }

    fn write(&self, message: &Value, encode: impl FnOnce(Delimiter) -> Vec<u8>) {
        let mut head = None;
        let delimiter = *self.delimiter.get_or_init(|| {
            let planned = locked(&self.planned).take();
            Delimiter::of(head.insert(planned.unwrap_or_else(|| head_of(message, self.revision))))
        });
        (self.sink)(head, Frame::raw(encode(delimiter)));
    }
}
