//! The model and the oracle around a handler in this process, for a coverage-guided fuzzer.

use std::fmt::Write;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use arbitrary::Unstructured;
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::case::{CaseFile, Heading};
use super::execution::Execution;
use super::model::{Input, Message, Model};
use super::oracle::Oracle;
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
const NAME_THE_REVISION: &str =
    "; if it speaks only one era, name its revision with `Fuzzer::revision`";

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

    fn complaint(&self, data: &[u8], handler: LineHandler) -> Option<String> {
        let mut bytes = Unstructured::new(data);
        let opening = bytes.choose_index(16).unwrap_or(0);
        let judge = Judge::new(Rc::default(), ConnectionInfo::default());
        let mut client = HandlerClient { handler, judge, findings: Findings::default(), sent: 0 };
        let (modern, legacy) = (Revision::MODERN, Revision::LEGACY);
        let order = if opening >= 12 { [legacy, modern] } else { [modern, legacy] };
        let subject = match self.open(&mut client, order) {
            Ok(subject) => Rc::new(subject),
            Err(obstacle) if self.revision.is_some() => return Some(obstacle),
            Err(obstacle) => return Some(obstacle + NAME_THE_REVISION),
        };
        let opens = opening == 15 && !subject.revision.is_modern();
        let model = if opens { Model::of_handshake(subject) } else { Model::new(subject) };
        let oracle = Oracle::new(model, &CATALOG);
        let (execution, observations) = client.try_input(&oracle.model.draw(&mut bytes), &oracle);
        let least = if self.strict { Verdict::Warn } else { Verdict::Fail };
        let is_skipped =
            |id: &str| self.skipped.iter().any(|glob| WildMatch::new(glob).matches(id));
        let mut broken = observations.iter().filter(|one| !is_skipped(&one.requirement));
        broken
            .find(|one| oracle.verdict(one) >= Some(least))
            .map(|one| describe(one, &execution, &oracle))
    }

    /// Learns the server's revision and its tools, or says why it cannot be fuzzed as asked.
    fn open(&self, client: &mut HandlerClient, order: [Revision; 2]) -> Result<Subject, String> {
        if let Some(revision) = self.revision {
            if !client.open(revision) || client.judge.state().revision != revision {
                return Err(format!("the server does not speak {revision}"));
            }
        } else if !order.into_iter().any(|revision| client.open(revision)) {
            return Err("the server serves neither `server/discover` nor `initialize`".to_owned());
        }
        // Only tools can be allowed, so no other list is read.
        let (mut inventory, mut tools) = (Inventory::default(), Listing::default());
        let mut next = client.judge.state().declares("/tools").then_some(Value::Null);
        while let Some(params) = next {
            let page = client.call("tools/list", client.judge.state().revision, params);
            next = tools.add_page(List::Tools, &page, MAX_PAGES);
        }
        inventory.set(List::Tools, tools);
        // What is wrong with these plain requests is for `run` to say.
        client.findings.take();
        let (state, permissions) = (client.judge.state(), self.permissions.clone());
        let circumstances = Rc::new(Circumstances { permissions, ..Circumstances::default() });
        let subject = Subject {
            // Unless a handshake has been refused, the server may be dual-era, and is then owed less.
            era: state.server.era().or(Some(Era::Dual)),
            introduction: state.introduction().clone(),
            inventory: Rc::new(inventory),
            ..Subject::unknown(state.revision, circumstances)
        };
        self.check_allowed_tools(&subject).map(|()| subject)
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

fn describe(observation: &Observation, execution: &Execution, oracle: &Oracle) -> String {
    let requirement = &observation.requirement;
    let mut text = format!("{requirement}: {}\n", oracle.catalog.requirements[requirement].about);
    for line in &observation.evidence.lines {
        let arrow = if line.from == Speaker::Client { "->" } else { "<-" };
        let _ = writeln!(text, "{arrow} {}", line.text);
    }
    let heading =
        Heading { requirement, opening: Opening::Warm, origin: "coverage-guided fuzzing" };
    let case = CaseFile::new(execution, &oracle.model, &heading).text;
    format!("{text}{}\n\nAs a case for `mcp-conform run --suite`:\n{case}", observation.detail)
}

type LineHandler<'a> = &'a mut dyn FnMut(&[u8]) -> Vec<Frame>;

/// A connection on which every answer has come by the time a message is sent.
struct HandlerClient<'a> {
    handler: LineHandler<'a>,
    judge: Judge,
    findings: Findings,
    sent: SeqNo,
}

impl HandlerClient<'_> {
    /// Whether the judge finds the opening of `revision` served.
    fn open(&mut self, revision: Revision) -> bool {
        if revision.is_modern() {
            self.call("server/discover", revision, json!({}));
            return self.judge.state().introduction().get("supportedVersions").is_some();
        }
        self.call("initialize", revision, json!({}));
        let is_open = self.judge.state().session.version.is_some();
        if is_open {
            self.call("notifications/initialized", self.judge.state().revision, json!({}));
        }
        is_open
    }

    fn try_input(&mut self, input: &Input, oracle: &Oracle) -> (Execution, Vec<Observation>) {
        let (mut execution, mut observations, mut repeats) =
            (Execution::default(), Vec::new(), Default::default());
        let subject = &oracle.model.subject;
        let (permissions, inventory) = (&subject.circumstances.permissions, &subject.inventory);
        let gate = Gate { permissions, principals: &[], inventory };
        for message in input.messages.iter().filter(|message| oracle.model.is_harmless(message)) {
            let message = message.without_repeats(&mut repeats);
            let sent =
                Sent::new(self.sent, message.bytes(self.sent).into(), None, subject.revision);
            if gate.check(&sent).is_err() {
                continue;
            }
            let exchange = self.send(sent);
            let duty = oracle.duty(&exchange.sent);
            if duty.is_owed && !duty.is_real && exchange.answer.is_none() {
                self.findings.broke(ONE_RESPONSE, "the request got no answer", &exchange);
            }
            let watched = self.findings.take_findings().into_iter();
            observations.extend(watched.filter(|one| duty.trusts(&one.requirement)));
            observations.extend(oracle.judge(&duty, &exchange));
            execution.input.messages.push(message);
            execution.duties.push(duty);
        }
        (execution, observations)
    }

    fn call(&mut self, method: &str, revision: Revision, params: Value) -> Exchange {
        let bytes = Message::plain(method, revision).with(params).bytes(self.sent);
        self.send(Sent::new(self.sent, bytes.into(), None, revision))
    }

    fn send(&mut self, sent: Sent) -> Exchange {
        self.sent += 1;
        let mut exchange = Exchange::new(Arc::new(sent));
        self.judge.observe(&Event::Sent(exchange.sent.clone()), &mut self.findings);
        let frames = (self.handler)(&exchange.sent.bytes).into_iter().flat_map(Frame::unbatched);
        for frame in frames.map(Arc::new) {
            let event = Event::Received(None, frame.clone());
            let route = self.judge.observe(&event, &mut self.findings);
            if route.is_some_and(|route| route.seq == exchange.sent.seq) {
                exchange.record(frame);
            }
        }
        exchange
    }
}

#[cfg(all(test, feature = "reference"))]
mod tests {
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
