//! What crossed the wire, with no opinion about it, and the file that holds it.

mod abridge;
mod connection;
mod exchange;
pub mod file;
mod frame;
mod lines;
mod request;
mod sent;

use std::sync::Arc;
use std::time::Duration;

pub use abridge::{abridge, abridge_text};
pub use connection::{ConnectionInfo, Party, Purpose, Transport};
pub use exchange::{Ending, Exchange, Head};
pub use frame::{Frame, Framing, MAX_MESSAGE_BYTES, MAX_RECOVERED_BYTES, Reading, SseFields};
pub use lines::Lines;
pub use request::{HeaderFlaw, HttpRequest, SessionHeaders};
pub use sent::{Kind, Sent, Validity};

/// The number of a client's message among those sent on its connection.
pub type SeqNo = u64;

/// One thing that happened on a connection.
#[derive(Clone, Debug)]
pub enum Event {
    /// The client sent a line, or made an HTTP request.
    Sent(Arc<Sent>),
    /// An HTTP response began.
    Head(SeqNo, Arc<Head>),
    /// The server sent a line, a body or an SSE event. Only HTTP tells what it responds to.
    Received(Option<SeqNo>, Arc<Frame>),
    /// An HTTP response is over.
    Ended(SeqNo, Ending),
    /// The client dropped an HTTP response, which cancels its request.
    Abandoned(SeqNo),
    /// The server's last message lacked its ending: a newline on stdout, or a blank line on this stream.
    Unterminated(Option<SeqNo>),
    /// The client closed the server's standard input.
    InputClosed,
    /// The client waited this long in vain: for the answer to this message or, if none, for an exit.
    GaveUp(Option<SeqNo>, Duration),
    /// The client sent the server a signal to end it.
    Signalled,
    /// A case of ours has found the cause of what broke these requirements since this message, and
    /// reports that in their place.
    Explained(SeqNo, Vec<String>),
    /// The server is gone.
    Exited(Exit),
}

/// How a server ended.
#[derive(Clone, Debug, Default)]
pub struct Exit {
    /// Completes "The server …", as in "exited with status 1".
    pub how: String,
    /// The end of its standard error.
    pub stderr: String,
}

impl Exit {
    pub fn is_success(&self) -> bool {
        self.how == "exited with status 0"
    }

    /// For a server whose process is not ours to watch.
    pub fn unreachable() -> Self {
        Self { how: "no longer accepts connections".to_owned(), stderr: String::new() }
    }
}
