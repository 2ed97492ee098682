//! One party's fault excuses what follows from it in the other.

use std::collections::BTreeMap;

use crate::judge::{Origin, State};
use crate::protocol::envelope::Message;
use crate::trace::{Event, Frame, Reading, SeqNo};

const REMEMBERED_FAULTS: usize = 4096;
/// Members of a result that a client hands back unread, each with its name in the request.
const ECHOED: [(&str, &str); 3] =
    [("nextCursor", "cursor"), ("requestState", "requestState"), ("taskId", "taskId")];

/// What is wrong with a message of the client, from the server's point of view.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    /// The server owes it nothing, but a result that it chooses to send has to be right.
    Malformed,
    /// It shares an id or a token with another, so we cannot tell which of them any output is for.
    Ambiguous,
}

#[derive(Default)]
pub struct ClientFaults {
    messages: BTreeMap<SeqNo, Fault>,
    /// Whether it has sent something in which a server could not find the id.
    pub(super) has_sent_junk: bool,
}

impl ClientFaults {
    pub(super) fn add(&mut self, seq: SeqNo, fault: Fault) {
        let known = self.messages.entry(seq).or_insert(fault);
        *known = fault.max(*known);
        if self.messages.len() > REMEMBERED_FAULTS {
            self.messages.pop_first();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    /// Whether they may have caused a finding on the server at `event`, about the message `cause`.
    pub fn excuse(&self, event: &Event, origin: Origin, cause: Option<SeqNo>) -> bool {
        let has = |member| match event {
            Event::Received(_, frame) => !frame.json[member].is_null(),
            _ => false,
        };
        match cause.and_then(|seq| self.messages.get(&seq)) {
            Some(Fault::Ambiguous) => true,
            Some(Fault::Malformed) if !has("result") => true,
            // Junk may get any number of errors, which we may have taken for answers to other messages.
            _ => self.has_sent_junk && (origin != Origin::Rule || (has("error") && !has("id"))),
        }
    }
}

#[derive(Default)]
pub(super) struct ServerFaults {
    /// Whether the server has sent a request, which only a legacy one may.
    pub has_asked: bool,
    pub has_garbled: bool,
    /// The client's latest message when the server last sent something that is not well formed.
    pub garbled_after: Option<SeqNo>,
    /// For each of [`ECHOED`], whether the server has sent one that is no string.
    mistyped: [bool; 3],
}

impl ServerFaults {
    pub fn observe(&mut self, frame: &Frame, state: &State, latest: Option<SeqNo>) {
        match Message::parse(&frame.json) {
            Ok(Message::Request { .. }) => self.has_asked = true,
            Ok(Message::Result { result, .. }) => {
                for (mistyped, (member, _)) in self.mistyped.iter_mut().zip(ECHOED) {
                    *mistyped |= result.get(member).is_some_and(|value| !value.is_string());
                }
            }
            Ok(_) => {}
            // An HTTP error may have any body.
            Err(_)
                if frame.reading == Reading::Blank || (state.is_http() && !frame.is_message()) => {}
            Err(_) => (self.has_garbled, self.garbled_after) = (true, latest),
        }
    }

    /// Whether the client may have got the wrong type of this parameter from the server.
    pub fn mistyped(&self, parameter: &str) -> bool {
        self.mistyped.iter().zip(ECHOED).any(|(mistyped, (_, name))| *mistyped && name == parameter)
    }
}
