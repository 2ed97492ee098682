//! The reference gateway: it passes each HTTP request on to a server, and the messages of the response back.
//!
//! Like the reference server, it is a handler, and so faults are rewrites around it.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::header::{CONNECTION, CONTENT_LENGTH, DATE, HOST, TRANSFER_ENCODING};
use serde_json::Value;

use super::server::is_legacy;
use super::wire::{Handler, Request, Sink};
use super::{Fault, read_faults};
use crate::protocol::Revision;
use crate::trace::{Event, Frame, Head, Reading, Sent};
use crate::transport::{Connection, Delivery, Origin};

pub struct Proxy(pub Arc<Origin>);

impl Proxy {
    pub fn faults() -> Result<Vec<Fault>, String> {
        read_faults("gateway.yaml", include_str!("../reference/gateway.yaml"))
    }

    async fn forward(&self, sent: Sent, sink: Sink) {
        let mut connection = Connection::to_url(self.0.clone());
        connection.send(&Arc::new(sent), Delivery::default());
        // A head goes out with the first message, and this one if the server sends none.
        let mut head = Some(Head::empty(502));
        loop {
            match connection.next().await {
                Event::Head(_, given) => {
                    let mut copy = Head::clone(&given);
                    for name in [CONNECTION, CONTENT_LENGTH, DATE, TRANSFER_ENCODING] {
                        copy.headers.remove(name);
                    }
                    head = Some(copy);
                    if given.is_stream() {
                        sink(head.take().map(Head::into_stream), Frame::raw(": open\n\n"));
                    }
                }
                Event::Received(_, frame) if frame.reading == Reading::Json => {
                    sink(head.take(), Frame::message(frame.json.clone()));
                }
                Event::Ended(..) => break,
                _ => {}
            }
        }
        head.into_iter().for_each(|head| sink(Some(head), Frame::default()));
    }
}

impl Handler for Proxy {
    fn receive(self: Arc<Self>, request: Request, sink: Sink) {
        let Some(http) = request.http else { return };
        let onward = http.to_traced(&[HOST, CONTENT_LENGTH, TRANSFER_ENCODING, CONNECTION]);
        let sent = Sent::new(0, request.body.into(), Some(onward), Revision::MODERN);
        tokio::spawn(
            request
                .disconnected
                .run_until_cancelled_owned(async move { self.forward(sent, sink).await }),
        );
    }

    fn finish(self: Arc<Self>, _: Sink) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }

    fn revision_of(&self, request: &Request, json: &Value) -> Revision {
        let is_legacy = request.http.as_ref().is_some_and(|http| is_legacy(http, json, false));
        if is_legacy { Revision::LEGACY } else { Revision::MODERN }
    }
}
