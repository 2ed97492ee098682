//! The model and the oracle around a handler in this process, for a coverage-guided fuzzer.

use std::fmt::Write;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use arbitrary::Unstructured;
use serde_json::json;

use super::case::{CaseFile, Heading};
use super::model::{Input, Message, Model};
use super::oracle::Oracle;
use super::trial::{ONE_RESPONSE, Trial};
use crate::catalog::{Catalog, Opening};
use crate::config::{Permissions, Selection};
use crate::judge::{Circumstances, End, Judge, List, Listing, Observation, Subject};
use crate::outcome::{Era, Speaker, Verdict};
use crate::protocol::Revision;
use crate::runner::{Gate, load_catalog};
use crate::transcript::{Event, Exchange, Frame, Sent, Ticket};

const MAX_PAGES: usize = 100;

static CATALOG: LazyLock<Catalog> =
    LazyLock::new(|| load_catalog(&Selection::default()).expect("the built-in suites load"));

/// Turns a coverage-guided fuzzer's bytes into MCP messages for a server in the same process, and
/// judges what it answers.
///
/// ```
/// # #[cfg(feature = "reference")] {
/// # use mcp_conform::reference::{Era, InProcess};
/// # struct Server(InProcess);
/// # impl Server {
/// #     fn new() -> Self { Self(InProcess::new(Era::Dual)) }
/// #     fn handle(&mut self, line: &[u8]) -> Vec<String> {
/// #         self.0.send(line).iter().map(ToString::to_string).collect()
/// #     }
/// # }
/// // The body of `libfuzzer_sys::fuzz_target!`.
/// fn target(data: &[u8]) {
///     let mut server = Server::new();
///     mcp_conform::Fuzzer::new().allow_tool("add").run(data, |line| server.handle(line));
/// }
/// # target(b"any bytes at all");
/// # }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Fuzzer {
    permissions: Permissions,
    skipped: Vec<String>,
    strict: bool,
}

impl Fuzzer {
    /// A fuzzer that runs no tool, and panics on failures only.
    pub fn new() -> Self {
        Self::default()
    }

    /// Really calls the tools whose name matches `glob`, with arguments made from their schemas.
    pub fn allow_tool(mut self, glob: impl Into<String>) -> Self {
        self.permissions.tools.push(glob.into());
        self
    }

    /// Ignores the requirements whose id matches `glob`, so that a known fault does not end the run.
    pub fn skip(mut self, glob: impl Into<String>) -> Self {
        self.skipped.push(glob.into());
        self
    }

    /// Panics on warnings too.
    pub fn strict(mut self) -> Self {
        self.strict = true;
        self
    }

    /// Opens a connection to `handler`, and sends it the input that `data` stands for.
    ///
    /// The handler plays one new stdio connection. It gets each line without its newline, not always
    /// valid UTF-8, and returns every message that the server sends in response: none, one or several.
    ///
    /// # Panics
    ///
    /// If the server breaks a requirement, with the exchange and a case that `mcp-conform run --suite`
    /// replays; and if it serves neither `server/discover` nor `initialize`.
    pub fn run<M>(&self, data: &[u8], mut handler: impl FnMut(&[u8]) -> M)
    where
        M: IntoIterator<Item: AsRef<[u8]>>,
    {
        let mut handler =
            |line: &[u8]| handler(line).into_iter().map(|it| Frame::read(it.as_ref())).collect();
        if let Some(complaint) = self.complaint(data, &mut handler) {
            panic!("{complaint}");
        }
    }

    fn complaint(&self, data: &[u8], handler: Handler) -> Option<String> {
        let mut bytes = Unstructured::new(data);
        let opening = bytes.choose_index(16).unwrap_or(0);
        let circumstances =
            Circumstances { permissions: self.permissions.clone(), ..Circumstances::default() };
        let subject = Subject::unknown(Revision::MODERN, Rc::new(circumstances));
        let mut link = Link { handler, judge: Judge::new(Rc::new(subject)), sent: 0 };
        if !link.open(opening >= 12) {
            return Some("the server serves neither `server/discover` nor `initialize`".to_owned());
        }
        let subject = link.judge.subject.clone();
        let opens = opening == 15 && !subject.revision.is_modern();
        let model = if opens { Model::of_handshake(subject) } else { Model::new(subject) };
        let oracle = Oracle::new(model, &CATALOG);
        let (trial, observations) = link.try_input(&oracle.model.draw(&mut bytes), &oracle);
        let least = if self.strict { Verdict::Warn } else { Verdict::Fail };
        let is_skipped =
            |id: &str| self.skipped.iter().any(|glob| wildmatch::WildMatch::new(glob).matches(id));
        let mut broken = observations.iter().filter(|one| !is_skipped(&one.requirement));
        broken
            .find(|one| oracle.verdict(one) >= Some(least))
            .map(|one| describe(one, &trial, &oracle))
    }
}

fn describe(observation: &Observation, trial: &Trial, oracle: &Oracle) -> String {
    let requirement = &observation.requirement;
    let mut text = format!("{requirement}: {}\n", oracle.catalog.requirements[requirement].about);
    for line in &observation.evidence.lines {
        let arrow = if line.from == Speaker::Client { "->" } else { "<-" };
        let _ = writeln!(text, "{arrow} {}", line.text);
    }
    let heading =
        Heading { requirement, opening: Opening::Warm, origin: "coverage-guided fuzzing" };
    let case = CaseFile::new(trial, &oracle.model, &heading).text;
    format!("{text}{}\n\nAs a case for `mcp-conform run --suite`:\n{case}", observation.detail)
}

type Handler<'a> = &'a mut dyn FnMut(&[u8]) -> Vec<Frame>;

/// A connection on which every answer has come by the time a message is sent.
struct Link<'a> {
    handler: Handler<'a>,
    judge: Judge,
    sent: Ticket,
}

impl Link<'_> {
    /// Learns the server's revision and its tools. False if it serves neither opening.
    fn open(&mut self, prefers_legacy: bool) -> bool {
        let is_open = match prefers_legacy {
            true => self.shake_hands() || self.discover(Era::Modern),
            // Whether it has a handshake too stays unknown, and a dual-era server is owed less.
            false => self.discover(Era::Dual) || self.shake_hands(),
        };
        if is_open && self.judge.subject.offers(List::Tools) {
            let tools = self.list_tools();
            let subject = Rc::make_mut(&mut self.judge.subject);
            Rc::get_mut(&mut subject.inventory)
                .into_iter()
                .for_each(|all| all.0[0] = tools.clone());
        }
        // What is wrong with these plain requests is for `run` to say.
        self.judge.findings.take();
        is_open
    }

    fn discover(&mut self, era: Era) -> bool {
        let answer = self.send(&Message::plain("server/discover", Revision::MODERN));
        let result = answer.as_ref().and_then(Exchange::result);
        let result = result.filter(|result| result.get("supportedVersions").is_some());
        result.map(|result| self.adopt(Revision::MODERN, era, result)).is_some()
    }

    fn shake_hands(&mut self) -> bool {
        let answer = self.send(&Message::plain("initialize", Revision::LEGACY));
        let Some(result) = answer.as_ref().and_then(Exchange::result) else { return false };
        let agreed = result["protocolVersion"].as_str().and_then(|version| version.parse().ok());
        let revision = agreed.unwrap_or(Revision::LEGACY).min(Revision::LEGACY);
        self.adopt(revision, Era::Legacy, result);
        self.send(&Message::plain("notifications/initialized", revision));
        true
    }

    fn adopt(&mut self, revision: Revision, era: Era, introduction: &serde_json::Value) {
        let subject = Rc::make_mut(&mut self.judge.subject);
        (subject.revision, subject.era) = (revision, Some(era));
        subject.introduction = introduction.clone();
    }

    fn list_tools(&mut self) -> Listing {
        let (mut listing, mut params) = (Listing::default(), json!({}));
        for _ in 0..MAX_PAGES {
            let request = Message::plain("tools/list", self.judge.subject.revision).with(params);
            let Some(page) = self.send(&request).filter(|page| page.result().is_some()) else {
                break;
            };
            let Some(cursor) = listing.add_page(List::Tools, &page) else {
                return Listing { end: End::Complete, ..listing };
            };
            params = json!({ "cursor": cursor });
        }
        listing
    }

    fn try_input(&mut self, input: &Input, oracle: &Oracle) -> (Trial, Vec<Observation>) {
        let (mut trial, mut observations, mut repeats) =
            (Trial::default(), Vec::new(), Default::default());
        for message in input.messages.iter().filter(|message| oracle.model.is_harmless(message)) {
            let message = message.without_repeats(&mut repeats);
            let Some(exchange) = self.send(&message) else { continue };
            let ruling = oracle.rule(&exchange.sent);
            if ruling.is_owed && !ruling.is_real && exchange.answer.is_none() {
                self.judge.findings.broke(ONE_RESPONSE, "the request got no answer", &exchange);
            }
            let watched = self.judge.findings.take_findings().into_iter();
            observations.extend(watched.filter(|one| ruling.trusts(&one.requirement)));
            observations.extend(oracle.judge(&ruling, &exchange));
            trial.input.messages.push(message);
            trial.rulings.push(ruling);
        }
        (trial, observations)
    }

    /// `None` if it could run something that is not allowed.
    fn send(&mut self, message: &Message) -> Option<Exchange> {
        let subject = &self.judge.subject;
        let sent = Sent::new(self.sent, message.bytes(self.sent).into(), None, subject.revision);
        let (permissions, inventory) = (&subject.circumstances.permissions, &subject.inventory);
        Gate { permissions, principals: &[], inventory }.check(&sent).ok()?;
        self.sent += 1;
        let mut exchange = Exchange::new(Arc::new(sent));
        self.judge.observe(&Event::Sent(exchange.sent.clone()));
        let frames = (self.handler)(&exchange.sent.bytes).into_iter().flat_map(Frame::unbatched);
        for frame in frames.map(Arc::new) {
            if self.judge.observe(&Event::Received(None, frame.clone()))
                == Some(exchange.sent.ticket)
            {
                exchange.record(frame);
            }
        }
        Some(exchange)
    }
}
