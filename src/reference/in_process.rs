//! The server without a process around it, for fuzz targets.

use std::sync::{Arc, mpsc};

use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use super::Era;
use super::server::Server;
use super::wire::{Frame, Payload, Request, Service, Sink};

/// The clean server, behaving as one stdio process does for the admin. It blocks, so keep it out
/// of async code.
///
/// ```
/// use mcp_conform::reference::{Era, InProcess};
///
/// let answers = InProcess::new(Era::Modern).send(b"not JSON");
/// assert_eq!(answers[0]["error"]["code"], -32700);
/// ```
pub struct InProcess {
    server: Arc<Server>,
    runtime: Runtime,
    sink: Sink,
    sent: mpsc::Receiver<Value>,
}

impl InProcess {
    /// A server that has seen no message.
    pub fn new(era: Era) -> Self {
        let (sender, sent) = mpsc::channel();
        let sink = Arc::new(move |frame: Frame| {
            if let Payload::Message(message) = frame.payload {
                drop(sender.send(message));
            }
        });
        let runtime = Builder::new_current_thread().enable_time().build();
        let runtime = runtime.expect("a runtime without I/O needs nothing of the system");
        Self { server: Arc::new(Server::new(era, false)), runtime, sink, sent }
    }

    /// Feeds it `input`, one line or several, and returns all it has sent since the last call.
    ///
    /// It never waits: a fixture that takes time answers during a later call.
    pub fn send(&mut self, input: &[u8]) -> Vec<Value> {
        self.runtime.block_on(async {
            for line in input.split(|&byte| byte == b'\n') {
                let request = Request { body: line.to_vec(), ..Request::default() };
                self.server.clone().receive(request, self.sink.clone());
                tokio::task::yield_now().await;
            }
        });
        self.sent.try_iter().collect()
    }
}
