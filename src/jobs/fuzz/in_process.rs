//! The model and the oracle around a handler in this process, for a coverage-guided fuzzer.

use std::fmt::Write;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use arbitrary::Unstructured;
use serde_json::json;
use wildmatch::WildMatch;

use super::case::{CaseFile, Heading};
use super::model::{Input, Message, Model};
use super::oracle::Oracle;
use super::trial::Trial;
use crate::catalog::{Catalog, Opening};
use crate::client::{Findings, Gate};
use crate::config::{Permissions, Selection};
use crate::judge::{
    Circumstances, End, Inventory, Judge, List, Listing, ONE_RESPONSE, Observation, Subject,
};
use crate::outcome::{Era, Speaker, Verdict};
use crate::protocol::Revision;
use crate::runner::load_catalog;
use crate::trace::{ConnectionInfo, Event, Exchange, Frame, Sent, SeqNo};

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
    revision: Option<Revision>,
    skipped: Vec<String>,
    strict: bool,
}

impl Fuzzer {
    /// A fuzzer that runs no tool, and panics on failures only.
    pub fn new() -> Self {
        Self::default()
    }

    /// Really calls the tools whose name matches `glob`, with arguments made from their schemas.
    ///
    /// It must match a tool that the server lists, in each revision that is fuzzed.
    pub fn allow_tool(mut self, glob: impl Into<String>) -> Self {
        self.permissions.tools.push(glob.into());
        self
    }

    /// Fuzzes this revision only, and opens each connection in its way.
    ///
    /// By default a connection starts with `server/discover` or `initialize`, and tries the other if
    /// that is refused. Name the revision of a server that does not recover from the refusal.
    pub fn revision(mut self, revision: Revision) -> Self {
        self.revision = Some(revision);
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
    /// replays. Also if no connection can be opened, or if an allowed tool is not listed.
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
        let judge = Judge::new(Rc::default(), ConnectionInfo::default());
        let (subject, findings) = (Rc::new(subject), Findings::default());
        let mut link = Link { handler, subject, judge, findings, sent: 0 };
        if let Err(obstacle) = self.open(&mut link, opening >= 12) {
            let advice =
                "; if it needs one kind of opening, name its revision with `Fuzzer::revision`";
            return Some(obstacle + if self.revision.is_none() { advice } else { "" });
        }
        let subject = link.subject.clone();
        let opens = opening == 15 && !subject.revision.is_modern();
        let model = if opens { Model::of_handshake(subject) } else { Model::new(subject) };
        let oracle = Oracle::new(model, &CATALOG);
        let (trial, observations) = link.try_input(&oracle.model.draw(&mut bytes), &oracle);
        let least = if self.strict { Verdict::Warn } else { Verdict::Fail };
        let is_skipped =
            |id: &str| self.skipped.iter().any(|glob| WildMatch::new(glob).matches(id));
        let mut broken = observations.iter().filter(|one| !is_skipped(&one.requirement));
        broken
            .find(|one| oracle.verdict(one) >= Some(least))
            .map(|one| describe(one, &trial, &oracle))
    }

    /// Learns the server's revision and its tools, or says why it cannot be fuzzed as asked.
    fn open(&self, link: &mut Link, prefers_legacy: bool) -> Result<(), String> {
        // Unless a handshake has been refused, the server may be dual-era, and is then owed less.
        let is_open = match self.revision {
            Some(revision) if revision.is_modern() => link.discover(revision, Era::Dual),
            Some(revision) => link.shake_hands(revision) && link.subject.revision == revision,
            None if prefers_legacy => {
                link.shake_hands(Revision::LEGACY) || link.discover(Revision::MODERN, Era::Modern)
            }
            None => {
                link.discover(Revision::MODERN, Era::Dual) || link.shake_hands(Revision::LEGACY)
            }
        };
        if !is_open {
            return Err(match self.revision {
                Some(revision) => format!("the server does not speak {revision}"),
                None => "the server serves neither `server/discover` nor `initialize`".to_owned(),
            });
        }
        link.take_inventory();
        // What is wrong with these plain requests is for `run` to say.
        link.findings.take();
        self.check_allowed_tools(&link.subject)
    }

    fn check_allowed_tools(&self, subject: &Subject) -> Result<(), String> {
        let (tools, revision) = (subject.inventory.of(List::Tools), subject.revision);
        let is_idle = |glob: &&String| {
            let glob = WildMatch::new(glob);
            !tools.names().any(|name| glob.matches(name))
        };
        let Some(glob) = self.permissions.tools.iter().find(is_idle) else { return Ok(()) };
        let cause = match tools.end {
            End::NotWalked => "declares no tools".to_owned(),
            End::Refused => "does not serve `tools/list`".to_owned(),
            _ => format!("lists {:?}", tools.names().collect::<Vec<_>>()),
        };
        Err(format!("`allow_tool({glob:?})` matches no tool: in {revision} the server {cause}"))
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
    subject: Rc<Subject>,
    judge: Judge,
    findings: Findings,
    sent: SeqNo,
}

impl Link<'_> {
    fn discover(&mut self, revision: Revision, era: Era) -> bool {
        let answer = self.send(&Message::plain("server/discover", revision));
        let result = answer.as_ref().and_then(Exchange::result);
        let result = result.filter(|result| result.get("supportedVersions").is_some());
        result.map(|result| self.adopt(revision, era, result)).is_some()
    }

    fn shake_hands(&mut self, offered: Revision) -> bool {
        let answer = self.send(&Message::plain("initialize", offered));
        let Some(result) = answer.as_ref().and_then(Exchange::result) else { return false };
        let agreed = result["protocolVersion"].as_str().and_then(|version| version.parse().ok());
        let revision = agreed.unwrap_or(offered).min(Revision::LEGACY);
        self.adopt(revision, Era::Legacy, result);
        self.send(&Message::plain("notifications/initialized", revision));
        true
    }

    fn adopt(&mut self, revision: Revision, era: Era, introduction: &serde_json::Value) {
        let subject = Rc::make_mut(&mut self.subject);
        (subject.revision, subject.era) = (revision, Some(era));
        subject.introduction = introduction.clone();
    }

    /// Only tools can be allowed, so no other list is walked.
    fn take_inventory(&mut self) {
        let mut inventory = Inventory::default();
        if self.subject.offers(List::Tools) {
            inventory.set(List::Tools, self.list_tools());
        }
        Rc::make_mut(&mut self.subject).inventory = Rc::new(inventory);
    }

    fn list_tools(&mut self) -> Listing {
        let (mut listing, mut params) = (Listing::default(), json!({}));
        for _ in 0..MAX_PAGES {
            let request = Message::plain("tools/list", self.subject.revision).with(params);
            let Some(page) = self.send(&request).filter(|page| page.result().is_some()) else {
                return Listing { end: End::Refused, ..listing };
            };
            let Some(cursor) = listing.add_page(List::Tools, &page) else {
                return Listing { end: End::Complete, ..listing };
            };
            params = json!({ "cursor": cursor });
        }
        Listing { end: End::Limit, ..listing }
    }

    fn try_input(&mut self, input: &Input, oracle: &Oracle) -> (Trial, Vec<Observation>) {
        let (mut trial, mut observations, mut repeats) =
            (Trial::default(), Vec::new(), Default::default());
        for message in input.messages.iter().filter(|message| oracle.model.is_harmless(message)) {
            let message = message.without_repeats(&mut repeats);
            let Some(exchange) = self.send(&message) else { continue };
            let ruling = oracle.rule(&exchange.sent);
            if ruling.is_owed && !ruling.is_real && exchange.answer.is_none() {
                self.findings.broke(ONE_RESPONSE, "the request got no answer", &exchange);
            }
            let watched = self.findings.take_findings().into_iter();
            observations.extend(watched.filter(|one| ruling.trusts(&one.requirement)));
            observations.extend(oracle.judge(&ruling, &exchange));
            trial.input.messages.push(message);
            trial.rulings.push(ruling);
        }
        (trial, observations)
    }

    /// `None` if it could run something that is not allowed.
    fn send(&mut self, message: &Message) -> Option<Exchange> {
        let subject = &self.subject;
        let sent = Sent::new(self.sent, message.bytes(self.sent).into(), None, subject.revision);
        let (permissions, inventory) = (&subject.circumstances.permissions, &subject.inventory);
        Gate { permissions, principals: &[], inventory }.check(&sent).ok()?;
        self.sent += 1;
        let mut exchange = Exchange::new(Arc::new(sent));
        self.judge.observe(&Event::Sent(exchange.sent.clone()), &mut self.findings);
        let frames = (self.handler)(&exchange.sent.bytes).into_iter().flat_map(Frame::unbatched);
        for frame in frames.map(Arc::new) {
            if self
                .judge
                .observe(&Event::Received(None, frame.clone()), &mut self.findings)
                .map(|it| it.seq)
                == Some(exchange.sent.seq)
            {
                exchange.record(frame);
            }
        }
        Some(exchange)
    }
}

#[cfg(all(test, feature = "reference"))]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::reference::{Era, InProcess};

    /// The first complaint in either order of opening. `refuses` sees each method sent so far.
    fn complaint(fuzzer: Fuzzer, era: Era, refuses: fn(&[Value]) -> bool) -> Option<String> {
        [0, 12].into_iter().find_map(|opening| {
            let (mut server, mut methods) = (InProcess::new(era), Vec::new());
            fuzzer.complaint(&[opening], &mut |line| {
                let request: Value = serde_json::from_slice(line).unwrap();
                methods.push(request["method"].clone());
                let error = json!({"code": -32600, "message": "No."});
                let refusal = json!({"jsonrpc": "2.0", "id": request["id"], "error": error});
                let answers = if refuses(&methods) { vec![refusal] } else { server.send(line) };
                answers.iter().map(|answer| Frame::read(answer.to_string().as_bytes())).collect()
            })
        })
    }

    #[test]
    fn a_server_that_the_other_opening_upsets_is_fuzzed_in_a_named_revision() {
        for &revision in Revision::ALL {
            let (era, refuses): (_, fn(&[Value]) -> bool) = match revision.is_modern() {
                true => (Era::Modern, |methods| methods[0] == "initialize"),
                false => (Era::Legacy, |methods| methods[0] == "server/discover"),
            };
            assert!(complaint(Fuzzer::new(), era, refuses).unwrap().contains("`Fuzzer::revision`"));
            let fuzzer = Fuzzer::new().strict().allow_tool("add").revision(revision);
            assert_eq!(complaint(fuzzer, era, refuses), None, "{revision}");
        }
    }

    #[test]
    fn a_named_revision_must_be_spoken() {
        for (revision, era) in [(Revision::MODERN, Era::Legacy), (Revision::LEGACY, Era::Modern)] {
            let complaint = complaint(Fuzzer::new().revision(revision), era, |_| false);
            assert_eq!(complaint, Some(format!("the server does not speak {revision}")));
        }
    }

    #[test]
    fn an_allowed_tool_must_be_listed() {
        let fuzzer = Fuzzer::new().allow_tool("add").allow_tool("echo").allow_tool("incident.*");
        for era in [Era::Modern, Era::Dual, Era::Legacy] {
            assert_eq!(complaint(fuzzer.clone(), era, |_| false), None);
        }
        let misspelt = complaint(fuzzer.clone().allow_tool("ad"), Era::Dual, |_| false).unwrap();
        assert!(misspelt.contains(r#"allow_tool("ad")"#) && misspelt.contains(r#""add""#));
        let refused = complaint(fuzzer, Era::Dual, |sent| sent.last().unwrap() == "tools/list");
        assert!(refused.unwrap().contains("does not serve `tools/list`"));
    }
}
