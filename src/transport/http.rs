//! The Streamable HTTP transport. Each message is one request, and no redirect is followed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{Method, Request, Response};
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::Incoming;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use super::dial::{Body, Link, Origin, explain};
use super::large::LargeReadPermit;
use super::pool::{Owner, Pool};
use super::{Delivery, SPLIT_PAUSE};
use crate::protocol::headers::SESSION_ID;
use crate::protocol::sse;
use crate::trace::{
    Ending, Event, Frame, Head, HttpRequest, MAX_MESSAGE_BYTES, MAX_RECOVERED_BYTES, Sent, SeqNo,
    SseFields,
};

/// The wait before resuming a stream that named none.
const DEFAULT_RETRY: Duration = Duration::from_millis(50);
/// How long a stream may go on after the answer before we call it left open.
pub const STREAM_END_WAIT: Duration = Duration::from_secs(1);
/// After this long a pause, we look whether an answer waits only for the end of its event.
const EVENT_END_WAIT: Duration = Duration::from_millis(50);

pub struct Client {
    origin: Arc<Origin>,
    pool: Pool,
    owner: Owner,
    calls: HashMap<SeqNo, AbortOnDropHandle<()>>,
    report: mpsc::Sender<Event>,
    reported: mpsc::Receiver<Event>,
    /// The latest message whose response has come whole.
    completed: watch::Sender<SeqNo>,
}

impl Client {
    pub fn new(origin: Arc<Origin>, pool: Pool) -> Self {
        // Small, so that a flood of large events waits in the socket and not in our memory.
        let (report, reported) = mpsc::channel(2);
        let (calls, completed) = Default::default();
        Self { origin, owner: pool.new_owner(), pool, calls, report, reported, completed }
    }

    pub fn send(&mut self, sent: &Arc<Sent>, delivery: Delivery) {
        let call = Call {
            origin: self.origin.clone(),
            pool: self.pool.clone(),
            owner: self.owner,
            report: self.report.clone(),
            completed: self.completed.subscribe(),
            sent: sent.clone(),
            delivery,
            resume: None,
            retry: DEFAULT_RETRY,
            answered_at: None,
        };
        self.calls.insert(sent.seq, AbortOnDropHandle::new(tokio::spawn(call.run())));
    }

    pub async fn next(&mut self) -> Event {
        let event = self.reported.recv().await.expect("we hold a sender");
        if let Event::Ended(seq, ending) = &event {
            self.calls.remove(seq);
            if *ending == Ending::Complete {
                self.completed.send_replace(*seq);
            }
        }
        event
    }

    pub fn talks_to(&self, origin: &Arc<Origin>) -> bool {
        Arc::ptr_eq(&self.origin, origin)
    }

    pub fn is_idle(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn abandon(&mut self, seq: SeqNo) {
        self.calls.remove(&seq);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.pool.close_all(self.owner);
    }
}

/// One message on its way, and the response to it.
struct Call {
    origin: Arc<Origin>,
    pool: Pool,
    owner: Owner,
    report: mpsc::Sender<Event>,
    completed: watch::Receiver<SeqNo>,
    sent: Arc<Sent>,
    delivery: Delivery,
    /// The id of the last event, for as long as the answer is still to come.
    resume: Option<String>,
    retry: Duration,
    answered_at: Option<Instant>,
}

impl Call {
    async fn run(mut self) {
        let ending = self.exchange().await.unwrap_or_else(Ending::Broken);
        self.emit(Event::Ended(self.sent.seq, ending)).await;
    }

    async fn exchange(&mut self) -> Result<Ending, String> {
        let sent = self.sent.clone();
        let request = sent.http.as_ref().expect("a message for HTTP has a request");
        let (link, response) = self.request(request, sent.bytes.clone()).await?;
        let (parts, body) = response.into_parts();
        let head = Arc::new(Head { status: parts.status.as_u16(), headers: parts.headers });
        self.emit(Event::Head(sent.seq, head.clone())).await;
        if !head.is_stream() {
            return self.read_body(link, body, head.is_success()).await;
        }
        let mut outcome = self.read_stream(link, body).await;
        while let Some(last_event) = self.resume.take() {
            sleep(self.retry).await;
            let mut again = HttpRequest { verb: Method::GET, ..request.clone() };
            again.headers.push(("Last-Event-ID".to_owned(), last_event.clone().into()));
            if let Some(session) = head.headers.get(SESSION_ID) {
                again.headers.retain(|(known, _)| !known.eq_ignore_ascii_case(SESSION_ID));
                again
                    .headers
                    .push((SESSION_ID.to_owned(), Bytes::copy_from_slice(session.as_bytes())));
            }
            let (link, response) = self.request(&again, Bytes::new()).await?;
            if response.status().is_success() {
                self.resume = Some(last_event);
                outcome = self.read_stream(link, response.into_body()).await;
            }
        }
        outcome
    }

    async fn request(
        &self,
        request: &HttpRequest,
        body: Bytes,
    ) -> Result<(Link, Response<Incoming>), String> {
        let on = |link| self.request_on(link, request, body.clone());
        if !self.delivery.new_connection
            && let Some(answered) = self.pool.reuse(self.owner, on).await
        {
            return Ok(answered);
        }
        self.pool.admit(async { on(self.origin.dial().await?).await }).await
    }

    async fn request_on(
        &self,
        mut link: Link,
        request: &HttpRequest,
        body: Bytes,
    ) -> Result<(Link, Response<Incoming>), String> {
        let path = request.path.as_deref().unwrap_or(self.origin.endpoint_path());
        let mut built = Request::builder().method(&request.verb).uri(path);
        if request.header("host").is_none() {
            built = built.header("host", self.origin.authority());
        }
        if request.verb == Method::POST {
            built = built.header("content-length", body.len());
        }
        for (name, value) in &request.headers {
            built = built.header(name, &value[..]);
        }
        let built = built.body(self.body_of(body)).map_err(|cause| explain(&cause))?;
        let names = request.headers.iter().map(|(name, _)| name.clone());
        link.spelling.set(names.chain(["Host".to_owned(), "Content-Length".to_owned()]));
        link.sender.ready().await.map_err(|cause| explain(&cause))?;
        let response = link.sender.send_request(built).await.map_err(|cause| explain(&cause))?;
        Ok((link, response))
    }

    /// The second part of a split body waits until the server has had time to read the first, or has
    /// shown that by responding to a later message.
    fn body_of(&self, mut bytes: Bytes) -> Body {
        let Some(at) = self.delivery.split_at else { return Full::new(bytes).boxed_unsync() };
        let first = bytes.split_to(at.min(bytes.len()));
        let (mut completed, own) = (self.completed.clone(), self.sent.seq);
        let second = async move {
            timeout(SPLIT_PAUSE, completed.wait_for(|seq| *seq > own)).await.ok();
            bytes
        };
        let parts = stream::iter([first]).chain(stream::once(second));
        StreamBody::new(parts.map(|part| Ok(hyper::body::Frame::data(part)))).boxed_unsync()
    }

    async fn read_body(
        &self,
        link: Link,
        mut body: Incoming,
        accepted: bool,
    ) -> Result<Ending, String> {
        let (mut bytes, mut permit) = (Vec::new(), LargeReadPermit::default());
        while let Some(chunk) = next_chunk(&mut body).await? {
            if bytes.len() + chunk.len() > MAX_MESSAGE_BYTES {
                self.deliver(Frame::oversized()).await;
                return Ok(Ending::Complete);
            }
            bytes.extend_from_slice(&chunk);
            permit.fit(bytes.len()).await;
        }
        let frame = Frame::read(&std::mem::take(&mut bytes));
        // A server that refused without reading our body may take that for the next request.
        if accepted || !frame.json["id"].is_null() {
            self.pool.put(self.owner, link);
        }
        if frame.size > 0 {
            self.deliver(frame).await;
        }
        Ok(Ending::Complete)
    }

    async fn read_stream(&mut self, link: Link, mut body: Incoming) -> Result<Ending, String> {
        let (mut parser, mut permit) =
            (sse::Parser::new(MAX_MESSAGE_BYTES), LargeReadPermit::default());
        let resumed = self.resume.is_some();
        // Whether the event being read is an answer that has been handed on already.
        let mut is_taken = false;
        loop {
            let chunk = match self.answered_at {
                None => match timeout(EVENT_END_WAIT, next_chunk(&mut body)).await {
                    Ok(chunk) => chunk?,
                    Err(_) if self.take_unfinished_answer(&parser).await => {
                        is_taken = true;
                        continue;
                    }
                    Err(_) => next_chunk(&mut body).await?,
                },
                Some(at) => match timeout_at(at + STREAM_END_WAIT, next_chunk(&mut body)).await {
                    Ok(chunk) if at.elapsed() < 2 * STREAM_END_WAIT || chunk == Ok(None) => chunk?,
                    _ if is_taken => return self.end_unterminated().await,
                    _ => return Ok(Ending::TimedOut(STREAM_END_WAIT)),
                },
            };
            let Some(chunk) = chunk else { break };
            let Ok(events) = parser.push(&chunk) else {
                self.resume = None;
                self.deliver(Frame::oversized()).await;
                return Ok(Ending::Complete);
            };
            for event in events {
                if !std::mem::take(&mut is_taken) {
                    self.take(event).await;
                }
            }
            permit.fit(parser.held()).await;
            // A resumed stream is a GET, which a server may keep open after the answer.
            if resumed && self.resume.is_none() {
                return Ok(Ending::Complete);
            }
        }
        // An event that is cut off on a stream which can be resumed comes again.
        let is_last_chance = self.answered_at.is_none() && self.resume.is_none();
        if is_taken || (is_last_chance && self.take_unfinished_answer(&parser).await) {
            return self.end_unterminated().await;
        }
        self.pool.put(self.owner, link);
        Ok(Ending::Complete)
    }

    /// Hands on an answer that lacks only the blank line after it, so that the fault is one finding
    /// and the run can go on.
    async fn take_unfinished_answer(&mut self, parser: &sse::Parser) -> bool {
        let event = (parser.held() <= MAX_RECOVERED_BYTES).then(|| parser.unfinished()).flatten();
        let Some(event) = event.filter(|it| Frame::read(&it.data).is_answer()) else {
            return false;
        };
        self.take(event).await;
        true
    }

    async fn end_unterminated(&self) -> Result<Ending, String> {
        self.emit(Event::Unterminated(Some(self.sent.seq))).await;
        Err("no blank line ended the last event".to_owned())
    }

    async fn take(&mut self, event: sse::Event) {
        let frame = Frame::read(&event.data);
        self.retry = event.retry.map_or(self.retry, Duration::from_millis);
        let answers = frame.is_answer() && self.answered_at.is_none();
        self.delivery.resumable &= !answers;
        self.resume = event.id.clone().or(self.resume.take()).filter(|_| self.delivery.resumable);
        self.deliver(Frame { sse: Some(SseFields { name: event.name, id: event.id }), ..frame })
            .await;
        if answers {
            self.answered_at = Some(Instant::now());
        }
    }

    async fn deliver(&self, frame: Frame) {
        for frame in frame.unbatched() {
            self.emit(Event::Received(Some(self.sent.seq), Arc::new(frame))).await;
        }
    }

    async fn emit(&self, event: Event) {
        // Nobody listens once the client is dropped, which also ends this task.
        self.report.send(event).await.ok();
    }
}

async fn next_chunk(body: &mut Incoming) -> Result<Option<Bytes>, String> {
    let frame = body.frame().await.transpose().map_err(|cause| explain(&cause))?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}
