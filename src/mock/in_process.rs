//! The server without a process around it, for fuzz targets.

use std::sync::{Arc, mpsc};

use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use super::server::Server;
use super::wire::{Handler, Request, Sink};
use crate::protocol::era::Era;
use crate::trace::Frame;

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
    sent: mpsc::Receiver<Frame>,
}

impl InProcess {
    /// A server that has seen no message.
    pub fn new(era: Era) -> Self {
        let (sender, sent) = mpsc::channel();
        let sink: Sink = Arc::new(move |_, frame| drop(sender.send(frame)));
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
        self.sent.try_iter().filter_map(Frame::into_message).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use serde_json::json;

    use super::*;
    use crate::protocol::meta;

    const METHODS: &str = "initialize ping server/discover tools/list tools/call prompts/get \
        resources/read resources/subscribe completion/complete logging/setLevel tasks/update";
    const MEMBERS: &str = "_meta name uri cursor arguments ref argument context level taskId \
        requestState inputResponses type value a b";
    const STRINGS: &str = "add echo incident.triage test_input_required_result_multi_round \
        desk://me ref/prompt ref/resource a.b";

    fn word(words: &'static str) -> impl Strategy<Value = String> {
        select(words.split(' ').map(String::from).collect::<Vec<_>>())
    }

    fn params() -> impl Strategy<Value = Value> {
        let odd = select(vec![json!(null), json!(1e308), json!([]), json!("")]);
        let leaf = prop_oneof![odd, word(STRINGS).prop_map(Value::from)].boxed();
        let object =
            |inner| prop::collection::vec((word(MEMBERS), inner), 0..8).prop_map(Value::from_iter);
        object(leaf.prop_recursive(2, 16, 4, object).boxed())
    }

    proptest! {
        #[test]
        fn any_request_gets_exactly_one_answer(method in word(METHODS), mut params in params(), modern: bool) {
            let mut server = InProcess::new(Era::Dual);
            let mut send = |method: &str, params: Value| {
                let request = json!({"jsonrpc": "2.0", "id": "i", "method": method, "params": params});
                server.send(request.to_string().as_bytes())
            };
            if modern {
                params["_meta"] = json!({meta::PROTOCOL_VERSION: "2026-07-28", meta::CLIENT_CAPABILITIES: {}});
            } else {
                let client = json!({"name": "", "version": ""});
                send("initialize", json!({"protocolVersion": "", "capabilities": {}, "clientInfo": client}));
            }
            let sent = send(&method, params);
            prop_assert_eq!(sent.len(), 1);
            prop_assert_eq!(&sent[0]["id"], "i");
        }
    }
}
