//! What the targets in `fuzz/` need of the crate's private parts. None of this is supported API.
//!
//! Each function takes any bytes, and panics only on a bug of ours.

use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::{fs, thread};

use arbitrary::Unstructured;
use serde_json::Value;

use super::case::{CaseFile, Heading};
use super::execution::Execution;
use super::model::{Message, Model};
use super::wire::ServerUnderTest;
use crate::catalog::{Opening, Pattern, Step, Variables};
use crate::client::{Findings, Harness};
use crate::config::{Options, Selection, Settings};
use crate::generate::Generator;
use crate::judge::{Judge, Subject};
use crate::outcome::{Baseline, Era, Job, Problem, Transport, Verdict};
use crate::protocol::schema::{Validator, check_schema};
use crate::protocol::{Revision, headers, json, sse};
use crate::runner::{drive, load_catalog, survey};
use crate::trace::{ConnectionInfo, Ending, Event, Frame, Head, HttpRequest, Lines, SseFields};

const METHODS: &[&str] = &[
    "server/discover",
    "initialize",
    "tools/list",
    "tools/call",
    "resources/list",
    "resources/read",
    "resources/templates/list",
    "prompts/list",
    "prompts/get",
    "completion/complete",
    "subscriptions/listen",
    "tasks/get",
];

/// The `_meta` of each modern message that the model makes of `data`.
pub fn modelled_meta(data: &[u8]) -> Vec<Value> {
    let subject = Subject::unknown(Revision::MODERN, Rc::default());
    let model = Model::new(Rc::new(Subject { era: Some(Era::Dual), ..subject }));
    let messages = model.draw(&mut Unstructured::new(data)).messages;
    let parsed =
        messages.iter().filter_map(|it| serde_json::from_slice::<Value>(&it.bytes(0)).ok());
    parsed.filter_map(|message| message["params"].get("_meta").cloned()).collect()
}

/// Takes `data` for what a server said to a request, on the transport and in the revision it picks.
pub fn server_output(data: &[u8]) {
    let Some((&[setting, method, chunk], output)) = data.split_first_chunk() else { return };
    let revision = Revision::ALL[usize::from(setting / 2) % Revision::ALL.len()];
    let is_http = setting % 2 == 1;
    let transport = if is_http { Transport::Http } else { Transport::Stdio };
    let info = ConnectionInfo { transport, revision: Some(revision), ..ConnectionInfo::default() };
    let (mut judge, mut findings) = (Judge::new(Rc::default(), info), Findings::default());
    let mut request = Message::plain(METHODS[usize::from(method) % METHODS.len()], revision);
    request.json["id"] = 1.into();
    request.meta().map(|meta| meta.insert("progressToken".to_owned(), 1.into()));
    let http = is_http.then(|| HttpRequest { verb: http::Method::POST, ..HttpRequest::default() });
    let sent = judge.read(0, request.bytes(0).into(), http);
    judge.observe(&Event::Sent(Arc::new(sent)), &mut findings);
    let chunk = usize::from(chunk) + 1;
    for event in if is_http { stream(output, chunk) } else { lines(output, chunk) } {
        judge.observe(&event, &mut findings);
    }
}

fn lines(output: &[u8], chunk: usize) -> Vec<Event> {
    let mut lines = Lines::default();
    output.chunks(chunk).for_each(|chunk| lines.push(chunk));
    lines.finish();
    lines.events.into()
}

fn stream(output: &[u8], chunk: usize) -> Vec<Event> {
    let parse = |size: usize| {
        let mut parser = sse::Parser::new(usize::MAX);
        let events =
            output.chunks(size).map(|chunk| parser.push(chunk).expect("there is no limit"));
        events.flatten().collect::<Vec<_>>()
    };
    let events = parse(chunk);
    assert_eq!(events, parse(output.len() + 1), "where a stream is cut changed its events");
    let mut head = Head { status: 200, ..Head::default() };
    head.headers.insert("content-type", http::HeaderValue::from_static("text/event-stream"));
    let frames = events.into_iter().flat_map(|sse::Event { name, id, data, .. }| {
        Frame { sse: Some(SseFields { name, id }), ..Frame::read(&data) }.unbatched()
    });
    let received = frames.map(|frame| Event::Received(Some(0), Arc::new(frame)));
    let head = Event::Head(0, Arc::new(head));
    [head].into_iter().chain(received).chain([Event::Ended(0, Ending::Complete)]).collect()
}

/// Takes `data` for a header's value, for JSON text, and for a tool's schema.
pub fn values(data: &[u8]) {
    if let Ok(value) = headers::decode(data) {
        assert_eq!(headers::decode(headers::encode(&value).as_bytes()), Ok(value));
    }
    let measure = json::measure(data);
    assert_eq!(json::measure(&measure.mend(data)).lone_surrogates, [0; 0]);
    let Ok(schema) = serde_json::from_slice::<Value>(data) else { return };
    assert!(json::duplicate_keys(data).is_ok() && measure.lone_surrogates.is_empty());
    check_schema(&schema);
    headers::mirrored(&schema);
    let (Ok(generator), Ok(validator)) = (Generator::new(&schema), Validator::new(&schema)) else {
        return;
    };
    let mut choices = Unstructured::new(data);
    assert!(generator.valid(&mut choices).is_none_or(|value| validator.validate(&value).is_ok()));
    assert!(
        generator
            .nearly_valid(&mut choices)
            .is_none_or(|value| validator.validate(&value).is_err())
    );
}

/// Takes `data` for each kind of file that users write, and keeps it in `folder` meanwhile.
pub fn user_files(data: &[u8], folder: &Path) {
    let path = folder.join("input");
    fs::write(&path, data).expect("the folder can be written");
    let (config, from) = (Some(path.clone()), Some(path.clone()));
    for options in
        [Options { config, ..Options::default() }, Options { from, ..Options::default() }]
    {
        match Settings::resolve(options) {
            Ok(settings) => drop(settings.secrets.mask(&String::from_utf8_lossy(data))),
            Err(error) => drop(error.to_string()),
        }
    }
    Baseline::load(&path, ["a.b"]).map_err(|error| error.to_string()).ok();
    let Ok(text) = str::from_utf8(data) else { return };
    serde_saphyr::from_str::<Vec<Step>>(text).ok();
    if let Ok(template) = serde_saphyr::from_str::<Value>(text) {
        let (variables, pattern) = (Variables::default(), Pattern::try_from(template.clone()));
        pattern.map(|it| it.check("", Some(&variables.expand(&template)), &variables)).ok();
    }
}

/// A server's process, started again whenever it is lost.
pub struct Driver {
    inputs: mpsc::Sender<Vec<u8>>,
    failures: mpsc::Receiver<Option<String>>,
}

impl Driver {
    /// `command` is a whole command line. An `mcp-conform.toml` gives permissions and timeouts.
    pub fn start(command: String) -> Self {
        let options = Options { command: vec![command], ..Options::default() };
        let settings = Settings::resolve(options).unwrap_or_else(|error| panic!("{error}"));
        let ((inputs, queued), (judged, failures)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || {
            let serve = async |harness: &_| serve(harness, &queued, &judged).await;
            let problem = drive(&settings, Job::Fuzz(Default::default()), serve).problem;
            judged.send(problem.map(|problem| problem.message))
        });
        Self { inputs, failures }
    }

    /// The failure that the input made of `data` causes, as a case.
    pub fn failure(&self, data: &[u8]) -> Option<String> {
        self.inputs.send(data.to_vec()).ok();
        self.failures.recv().unwrap_or_default()
    }
}

async fn serve(
    harness: &Rc<Harness>,
    inputs: &mpsc::Receiver<Vec<u8>>,
    failures: &mpsc::Sender<Option<String>>,
) -> Result<Job, Problem> {
    let catalog = Rc::new(load_catalog(&Selection::default()).expect("the built-in suites load"));
    let subjects = survey(harness).await?.subjects;
    let server = |subject| ServerUnderTest::new(harness, &catalog, Model::new(subject), None);
    let mut servers: Vec<_> = subjects.into_iter().map(server).collect();
    while let Ok(data) = inputs.recv() {
        let mut bytes = Unstructured::new(&data);
        let at = bytes.choose_index(servers.len()).unwrap_or(0);
        let input = servers[at].oracle.model.draw(&mut bytes);
        let execution =
            servers[at].try_alone(&input).await.map_err(|halt| Problem::new(halt.reason))?;
        failures.send(confirmed_failure(&mut servers[at], &execution).await).ok();
    }
    Ok(Job::Fuzz(Default::default()))
}

async fn confirmed_failure(
    server: &mut ServerUnderTest<'_>,
    execution: &Execution,
) -> Option<String> {
    let symptom = execution
        .symptoms
        .iter()
        .find(|symptom| symptom.verdict == Verdict::Fail && symptom.is_reported())?;
    let (requirement, origin) = (&symptom.requirement, "cargo fuzz");
    let file = CaseFile::new(
        execution,
        &server.oracle.model,
        &Heading { requirement, opening: Opening::Warm, origin },
    );
    let seen = server.replay(&[&file.case]).await.ok()?;
    let broken = seen.iter().find(|one| server.oracle.verdict(one) == Some(Verdict::Fail))?;
    Some(format!("{}: {}\n\n{}", broken.requirement, broken.detail, file.text))
}
