//! Turns traffic that we did not compose into the entries of a trace.

mod body;
mod exchange;
mod lines;
mod message;

use std::collections::HashMap;

use bytes::Bytes;
use tokio::net::{TcpListener, TcpStream};

pub use self::body::{Copied, Open};
use self::exchange::Exchange;
pub use self::exchange::{End, Part};
use self::lines::LineSplitter;
use crate::trace::file::Entry;
use crate::trace::{Party, SeqNo};

/// The next connection. An error, such as too many open files, may pass, and so is waited out.
pub async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        if let Ok((socket, _)) = listener.accept().await {
            socket.set_nodelay(true).ok();
            return socket;
        }
        tokio::time::sleep(super::EXIT_NOTICE).await;
    }
}

/// Something that happened on a connection. It is reported before it is passed on, so that no answer
/// can overtake its request.
pub enum Seen {
    Open,
    /// Bytes on stdio. None at all are the end of that stream.
    Bytes(Party, Bytes),
    Http(SeqNo, Part),
    Entry(Box<Entry<'static>>),
    Close,
}

/// What is unfinished on one connection.
pub struct Capture {
    input: LineSplitter,
    output: LineSplitter,
    exchanges: HashMap<SeqNo, Exchange>,
}

impl Default for Capture {
    fn default() -> Self {
        let [input, output] = [Party::Client, Party::Server].map(LineSplitter::new);
        Self { input, output, exchanges: HashMap::new() }
    }
}

impl Capture {
    /// Writes the entries that `seen` completes, without their time and connection.
    pub fn take(&mut self, seen: Seen, write: &dyn Fn(Entry)) {
        match seen {
            Seen::Bytes(Party::Client, bytes) => self.input.push(&bytes, write),
            Seen::Bytes(_, bytes) => self.output.push(&bytes, write),
            Seen::Http(seq, part) => {
                let exchange = self.exchanges.entry(seq).or_insert_with(|| Exchange::new(seq));
                exchange.take(part, write);
                if exchange.is_over() {
                    self.exchanges.remove(&seq);
                }
            }
            Seen::Entry(entry) => write(*entry),
            Seen::Open | Seen::Close => {}
        }
    }
}
