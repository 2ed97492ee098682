//! An incremental parser of [server-sent events], with a size limit.
//!
//! [server-sent events]: https://html.spec.whatwg.org/multipage/server-sent-events.html#event-stream-interpretation

use std::mem;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// The fields between two blank lines. Unlike in a browser, none is inherited from earlier events.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event {
    pub name: Option<String>,
    /// As sent, so that bad UTF-8 can be judged.
    pub data: Vec<u8>,
    pub id: Option<String>,
    /// Milliseconds.
    pub retry: Option<u64>,
}

/// An event outgrew the limit. The stream cannot be read further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a server-sent event is larger than the limit of {limit} bytes")]
pub struct TooLarge {
    pub limit: usize,
}

#[derive(Debug, Default)]
pub struct Parser {
    limit: usize,
    line: Vec<u8>,
    /// The event so far, once it has a field. Each line of its data still ends in a line feed.
    event: Option<Event>,
    past_first_line: bool,
    after_cr: bool,
    overflowed: bool,
}

impl Parser {
    /// The limit is on an event's data and the line being read, together.
    pub fn new(max_event_bytes: usize) -> Self {
        Self { limit: max_event_bytes, ..Self::default() }
    }

    /// The events that `chunk` completes. If some precede one that is too large, they are
    /// returned, and the next call fails.
    pub fn push(&mut self, mut chunk: &[u8]) -> Result<Vec<Event>, TooLarge> {
        let mut events = Vec::new();
        while !chunk.is_empty() && !self.overflowed {
            if mem::take(&mut self.after_cr) {
                chunk = chunk.strip_prefix(b"\n").unwrap_or(chunk);
            }
            let end = memchr::memchr2(b'\r', b'\n', chunk).unwrap_or(chunk.len());
            let (text, rest) = chunk.split_at(end);
            self.extend_line(text);
            let Some((&ending, rest)) = rest.split_first().filter(|_| !self.overflowed) else {
                break;
            };
            self.after_cr = ending == b'\r';
            events.extend(self.end_line());
            chunk = rest;
        }
        if self.overflowed && events.is_empty() {
            return Err(TooLarge { limit: self.limit });
        }
        Ok(events)
    }

    /// The bytes of the event that is not complete yet.
    pub(crate) fn held(&self) -> usize {
        self.line.len() + self.event.as_ref().map_or(0, |event| event.data.len())
    }

    /// The event that a blank line would complete now.
    pub(crate) fn unfinished(&self) -> Option<Event> {
        let (line, event) = (self.line.clone(), self.event.clone());
        let mut copy = Self { line, event, ..*self };
        copy.end_line().or_else(|| copy.end_line())
    }

    fn extend_line(&mut self, text: &[u8]) {
        if self.held() + text.len() > self.limit {
            *self = Self { overflowed: true, ..Self::new(self.limit) };
        } else {
            self.line.extend_from_slice(text);
        }
    }

    fn end_line(&mut self) -> Option<Event> {
        let mut line = mem::take(&mut self.line);
        if !mem::replace(&mut self.past_first_line, true) && line.starts_with(BOM) {
            line.drain(..BOM.len());
        }
        if !line.is_empty() {
            self.read_field(line);
            return None;
        }
        let mut event = self.event.take()?;
        event.data.pop();
        Some(event)
    }

    fn read_field(&mut self, line: Vec<u8>) {
        let (field, rest) = line.split_at(memchr::memchr(b':', &line).unwrap_or(line.len()));
        let value = rest.strip_prefix(b": ").or(rest.strip_prefix(b":")).unwrap_or(rest);
        let text = || String::from_utf8_lossy(value).into_owned();
        match field {
            b"data" => self.add_data(line.len() - value.len(), line),
            b"event" => self.event.get_or_insert_default().name = Some(text()),
            b"id" if !value.contains(&0) => self.event.get_or_insert_default().id = Some(text()),
            b"retry" if value.iter().all(u8::is_ascii_digit) => {
                if let Ok(delay) = text().parse() {
                    self.event.get_or_insert_default().retry = Some(delay);
                }
            }
            _ => {}
        }
    }

    /// Takes over the buffer of a first line, so that a large message is held only once.
    fn add_data(&mut self, value_at: usize, mut line: Vec<u8>) {
        let data = &mut self.event.get_or_insert_default().data;
        line.drain(..value_at);
        line.push(b'\n');
        if data.is_empty() { *data = line } else { data.append(&mut line) }
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use futures_util::{FutureExt, StreamExt, stream};
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str, chunk_size: usize) -> Vec<Event> {
        let mut parser = Parser::new(1024);
        text.as_bytes().chunks(chunk_size).flat_map(|chunk| parser.push(chunk).unwrap()).collect()
    }

    fn data(text: &str) -> Event {
        Event { data: text.into(), ..Event::default() }
    }

    #[test]
    fn odd_but_legal_streams_are_read() {
        let streams = [
            ("\u{feff}data:a\r\r\u{feff}data:b\n\n", vec![data("a")]),
            ("data\ndata:  a:\r\ndata\r\n\r\n", vec![data("\n a:\n")]),
            (": hello\n\n\nData: a\nretry: +1\nretry\nid: \0\n\n", vec![]),
            ("id: 1\nid: 2\n\n", vec![Event { id: Some("2".into()), ..data("") }]),
        ];
        for (text, events) in streams {
            for chunk_size in 1..=text.len() {
                assert_eq!(parse(text, chunk_size), events, "{text:?} by {chunk_size}");
            }
        }
    }

    #[test]
    fn the_limit_is_per_event_and_loses_no_earlier_one() {
        let mut parser = Parser::new(16);
        assert_eq!(parser.push(": ping\ndata: a\n\n".repeat(9).as_bytes()).unwrap().len(), 9);
        let endless = format!("data: a\n\n{}", "data: b\n".repeat(9));
        assert_eq!(parser.push(endless.as_bytes()), Ok(vec![data("a")]));
        assert_eq!(parser.push(b""), Err(TooLarge { limit: 16 }));
        assert_eq!(Parser::new(16).push(&[b'x'; 17]), Err(TooLarge { limit: 16 }));
    }

    fn oracle(text: &str) -> Vec<Event> {
        let body = stream::iter([Ok::<_, Infallible>(bytes::Bytes::from(text.to_owned()))]);
        let events = sse_stream::SseByteStream::new(body).map(Result::unwrap).map(|sse| Event {
            name: sse.event,
            data: sse.data.unwrap_or_default().into(),
            id: sse.id,
            retry: sse.retry,
        });
        events.collect().now_or_never().unwrap()
    }

    const STREAM: &str = "\u{feff}?(((data|event|id|other|)(: ?[a: é]{0,3})?|retry: ?[0-9]{1,3})\
                          (\n|\r|\r\n){1,2}){0,12}";

    proptest! {
        #![proptest_config(crate::protocol::seeded(500))]

        #[test]
        fn another_parser_agrees_however_the_stream_is_cut(text in STREAM, size in 1..40usize) {
            prop_assert_eq!(parse(&text, size), oracle(&text));
        }
    }
}
