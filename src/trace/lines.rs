//! Cuts standard output into frames.
//!
//! A message that is not alone on one line is still recovered, and marked, so that the fault is
//! one finding and the rest of the run can go on.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use serde::de::IgnoredAny;

use super::{Event, Frame, Framing, MAX_MESSAGE_BYTES, MAX_RECOVERED_BYTES, Reading};

#[derive(Default)]
pub struct Lines {
    /// The line so far.
    line: Vec<u8>,
    /// Lines that may be the start of one message spread over several.
    spread: Vec<u8>,
    /// The rest of an oversized line is thrown away.
    skipping: bool,
    /// A message was handed on before its newline came.
    newline_owed: bool,
    pub events: VecDeque<Event>,
}

impl Lines {
    pub fn push(&mut self, mut chunk: &[u8]) {
        if mem::take(&mut self.newline_owed)
            && !chunk.starts_with(b"\n")
            && !chunk.starts_with(b"\r")
        {
            self.events.push_back(Event::Unterminated(None));
        }
        while let Some(end) = memchr::memchr(b'\n', chunk) {
            self.extend(&chunk[..end]);
            self.end_line();
            chunk = &chunk[end + 1..];
        }
        self.extend(chunk);
        self.take_unterminated_message();
    }

    /// A whole line, without its newline.
    pub fn push_line(&mut self, line: &[u8]) {
        self.extend(line);
        self.end_line();
    }

    /// The end of the output.
    pub fn finish(&mut self) {
        if mem::take(&mut self.newline_owed) {
            self.events.push_back(Event::Unterminated(None));
        }
        // A process may end in the middle of a write, which is no fault of framing.
        if self.line.starts_with(b"{") && Frame::read(&self.line).reading == Reading::NotJson {
            self.line.clear();
        }
        self.end_line();
        self.give_up_spread();
    }

    fn extend(&mut self, bytes: &[u8]) {
        if self.line.len() + bytes.len() > MAX_MESSAGE_BYTES {
            self.line = Vec::new();
            self.skipping = true;
            self.emit(Frame::oversized());
        } else if !self.skipping {
            self.line.extend_from_slice(bytes);
        }
    }

    /// A server that never writes a newline would otherwise look silent.
    fn take_unterminated_message(&mut self) {
        let small = self.line.len() <= MAX_RECOVERED_BYTES && self.spread.is_empty();
        if small && self.line.ends_with(b"}") && Frame::read(&self.line).is_message() {
            self.end_line();
            self.newline_owed = true;
        }
    }

    fn end_line(&mut self) {
        self.skipping = false;
        let line = mem::take(&mut self.line);
        let frame = Frame::read(&line);
        if frame.reading == Reading::Blank {
            return;
        }
        if frame.is_message() || line.len() + self.spread.len() > MAX_RECOVERED_BYTES {
            self.give_up_spread();
            self.emit(frame);
        } else if self.spread.is_empty() && frame.reading != Reading::NotJson {
            self.emit(frame);
        } else {
            self.spread.extend(line.iter().chain(b"\n"));
            if self.spread.len() == line.len() + 1 || line.trim_ascii_end().ends_with(b"}") {
                self.recover();
            }
        }
    }

    /// Takes whole objects out of `spread`, and keeps the start of an unfinished one.
    fn recover(&mut self) {
        let text = mem::take(&mut self.spread);
        let start = memchr::memchr(b'{', &text).unwrap_or(text.len());
        let mut values =
            serde_json::Deserializer::from_slice(&text[start..]).into_iter::<IgnoredAny>();
        let mut taken = 0;
        loop {
            match values.next() {
                Some(Ok(_)) => {
                    let end = start + values.byte_offset();
                    let frame = Frame::read(&text[taken.max(start)..end]);
                    if !frame.is_message() {
                        break;
                    }
                    // Stray text before a message is the fault; the message itself ended its line.
                    let prefix = Frame::read(&text[taken.min(start)..start]);
                    let framing = if prefix.reading == Reading::Blank {
                        Framing::Salvaged
                    } else {
                        Framing::Alone
                    };
                    self.emit(prefix);
                    self.emit(Frame { framing, ..frame });
                    taken = end;
                }
                Some(Err(flaw)) if flaw.is_eof() => return self.spread = text[taken..].to_vec(),
                _ => break,
            }
        }
        self.emit(Frame::read(text[taken..].trim_ascii_end()));
    }

    fn give_up_spread(&mut self) {
        let text = mem::take(&mut self.spread);
        self.emit(Frame::read(text.trim_ascii_end()));
    }

    fn emit(&mut self, frame: Frame) {
        if frame.reading != Reading::Blank {
            let frames = frame.unbatched().into_iter();
            self.events.extend(frames.map(|frame| Event::Received(None, Arc::new(frame))));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANSWER: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;

    fn read(chunks: &[&str]) -> Vec<&'static str> {
        let mut lines = Lines::default();
        chunks.iter().for_each(|chunk| lines.push(chunk.as_bytes()));
        lines.finish();
        let name = |event: &Event| match event {
            Event::Received(_, frame) if !frame.is_message() => "stray",
            Event::Received(_, frame) if frame.framing == Framing::Salvaged => "salvaged",
            Event::Received(..) => "message",
            _ => "unterminated",
        };
        lines.events.iter().map(name).collect()
    }

    #[test]
    fn a_late_newline_or_crlf_is_no_fault() {
        assert_eq!(
            read(&[ANSWER, "\n", ANSWER, "\r", "\n", &ANSWER[..9], &ANSWER[9..], "\n"]),
            ["message"; 3]
        );
    }

    #[test]
    fn a_message_cut_off_by_the_end_is_dropped() {
        assert_eq!(read(&[ANSWER, "\n", &ANSWER[..9]]), ["message"]);
    }

    #[test]
    fn badly_framed_messages_are_recovered_and_marked() {
        let pretty = "{\n  \"jsonrpc\": \"2.0\",\n  \"id\": 1,\n  \"result\": {\n  }\n}\n";
        assert_eq!(read(&[pretty, pretty]), ["salvaged"; 2]);
        assert_eq!(read(&[&format!("{ANSWER}{ANSWER}\n")]), ["salvaged"; 2]);
        assert_eq!(read(&[ANSWER, ANSWER]), ["message", "unterminated", "message", "unterminated"]);
    }

    #[test]
    fn stray_text_does_not_swallow_the_next_message() {
        assert_eq!(read(&[&format!("Ready... {ANSWER}\n")]), ["stray", "message"]);
        assert_eq!(read(&[&format!("config: {{\n{ANSWER}\n")]), ["stray", "message"]);
        assert_eq!(read(&["{\"level\":30}\n", "plain\n"]), ["stray"; 2]);
    }
}
