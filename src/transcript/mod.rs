//! What was sent and seen on one connection, with no opinion about it.

mod abridge;
mod exchange;
mod frame;
mod sent;

use std::sync::Arc;

pub use abridge::{abridge, abridge_text};
pub use exchange::{Ending, Exchange, Head};
pub use frame::{Frame, Framing, MAX_MESSAGE_BYTES, Reading, SseFields};
pub use sent::{HttpRequest, Kind, Sent, Standing};

/// The number of a message among those sent on its connection.
pub type Ticket = u64;

/// One thing that happened on a connection.
#[derive(Clone, Debug)]
pub enum Event {
    Sent(Arc<Sent>),
    /// An HTTP response began.
    Head(Ticket, Arc<Head>),
    /// A line, a body or an SSE event arrived. Only HTTP tells what it responds to.
    Received(Option<Ticket>, Arc<Frame>),
    /// An HTTP response is over.
    Ended(Ticket, Ending),
    /// We dropped an HTTP response, which cancels its request.
    Abandoned(Ticket),
    /// The last message lacked its ending: a newline on stdout, or a blank line on this event stream.
    Unterminated(Option<Ticket>),
    /// We closed the server's standard input.
    InputClosed,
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
    /// For a server whose process is not ours to watch.
    pub fn unreachable() -> Self {
        Self { how: "no longer accepts connections".to_owned(), stderr: String::new() }
    }
}
