//! How messages are carried: lines on stdout, and bodies and streams on HTTP.

use super::Watch;
use crate::judge::ONE_RESPONSE;
use crate::protocol::Revision;
use crate::trace::{Ending, Event, Frame, Framing, Kind, Reading, Validity};

const EVENT_ENDS: &str = "http.event-terminated";

pub fn frame(watch: &mut Watch, frame: &Frame) {
    if frame.is_message() {
        watch.require(
            "jsonrpc.utf8",
            !frame.broken_utf8,
            || "the message contains bytes that are not UTF-8",
        );
    }
    if frame.framing == Framing::InBatch {
        let asked = watch.sent().is_some_and(|sent| sent.kind == Kind::Batch);
        let allowed =
            asked || watch.revision() <= Revision::V2025_03_26 || !watch.state.knows_revision;
        watch.require(
            "jsonrpc.envelope",
            allowed,
            || "the server sent a batch, which this revision does not allow",
        );
    }
    if watch.state.is_http() { http_frame(watch, frame) } else { line(watch, frame) }
}

fn line(watch: &mut Watch, frame: &Frame) {
    if !frame.is_message() {
        let is_length_header = frame.excerpt().to_ascii_lowercase().starts_with("content-length:");
        let flaw = match is_length_header {
            true => "stdout carries Content-Length headers, which MCP does not use",
            false => "stdout carries a line that is not a JSON-RPC message",
        };
        return watch.broke("stdio.stdout-clean", flaw);
    }
    watch.held("stdio.stdout-clean");
    let alone = frame.framing != Framing::Salvaged;
    watch.require(
        "stdio.one-line-messages",
        alone,
        || "a message spans several lines, or shares one with another",
    );
}

pub fn unterminated(watch: &mut Watch) {
    match watch.state.is_http() {
        true => {
            watch.timed_out(EVENT_ENDS, "no blank line followed the event that contains the answer")
        }
        false => watch.broke("stdio.one-line-messages", "no newline followed a message"),
    }
}

fn http_frame(watch: &mut Watch, frame: &Frame) {
    let (Some(head), Some(sent)) = (watch.head(), watch.sent()) else { return };
    let is_data = frame
        .sse
        .as_ref()
        .is_some_and(|event| matches!(event.name.as_deref(), None | Some("" | "message")));
    if is_data && frame.reading != Reading::Blank && !frame.is_message() {
        watch.broke("jsonrpc.envelope", "an event's data is not a JSON-RPC message");
    }
    if sent.kind != Kind::Request || !(head.is_success() || frame.is_message()) {
        return;
    }
    let flaw = match head.media_type().as_str() {
        "text/event-stream" => None,
        "application/json" if frame.is_message() => None,
        "application/json" => {
            Some("the body is labelled application/json, but is not a JSON-RPC message".to_owned())
        }
        "" => Some("the answer has no Content-Type".to_owned()),
        other => Some(format!("expected application/json or text/event-stream, got {other}")),
    };
    watch.check("http.response-content-type", flaw);
}

/// Judges the start and the end of an HTTP response.
pub fn http(watch: &mut Watch, event: &Event) {
    let Some(track) = watch.track.filter(|track| track.sent.kind == Kind::Request) else { return };
    match event {
        Event::Head(_, head) if head.is_stream() && !watch.state.connection.behind_gateway => {
            let unbuffered = head
                .header("x-accel-buffering")
                .is_some_and(|value| value.eq_ignore_ascii_case("no"));
            match (unbuffered, watch.state.connection.loopback) {
                (true, _) => watch.held("http.no-proxy-buffering"),
                (false, true) => watch.broke(
                    "http.no-proxy-buffering",
                    "an event stream lacks `X-Accel-Buffering: no`",
                ),
                (false, false) => watch.note(
                    "http.no-proxy-buffering",
                    "The header is absent, but a proxy may have removed it.",
                ),
            }
        }
        Event::Ended(_, Ending::Complete)
            if track.answered && watch.head().is_some_and(|head| head.is_stream()) =>
        {
            watch.held("http.stream-ends");
            watch.held(EVENT_ENDS);
        }
        Event::Ended(_, Ending::TimedOut(_)) => {
            watch.timed_out("http.stream-ends", "the stream stayed open after the answer")
        }
        Event::Ended(_, Ending::Complete) if !track.may_be_answered() => {
            let accepted = watch.head().is_some_and(|head| head.is_success());
            // Our own client resumes such a stream before it reports its end.
            let may_resume = track.is_resumable
                && !watch.revision().is_modern()
                && watch.state.connection.purpose.is_none();
            let mut later = watch.correlator.tracks().take_while(|it| it.sent.seq > track.sent.seq);
            let session_was_ended = later
                .any(|it| it.sent.http.as_ref().is_some_and(|it| it.verb == http::Method::DELETE));
            let has_begun_listening = track.sent.is_listen() && track.notified;
            let is_excused =
                session_was_ended || may_resume || track.cancelled || has_begun_listening;
            if accepted && !is_excused {
                let detail = "the response ended without an answer to the request";
                match track.sent.validity {
                    Validity::Valid => watch.broke(ONE_RESPONSE, detail),
                    _ => watch.warn(ONE_RESPONSE, detail),
                }
            }
        }
        _ => {}
    }
}
