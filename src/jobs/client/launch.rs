//! One start of the client: from its launch against a mock of its own to its end.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout_at};
use tokio_util::task::TaskTracker;

use super::sign_in::SignInFindings;
use super::timeline::{Moment, Timeline};
use crate::client::Harness;
use crate::config::Pairs;
use crate::hosting::{Host, Mock, Recorded, TraceCopy};
use crate::outcome::{Party, Problem, Transport};
use crate::trace::Exit;
use crate::trace::file::{Entry, EntryKind};
use crate::transport::Process;

/// A client that has caused more than this is stopped. A loop of 300 requests fits, on HTTP too.
const MAX_ENTRIES: usize = 2000;
const MAX_BYTES: usize = 32 << 20;
/// The same request counts as progress this often, so that a client which polls still goes quiet.
const MAX_REPEATS: usize = 20;
/// A walk through pages, rounds or retries is watched for this many requests, if they are no further apart than this.
const MAX_WALK: usize = 300;
const WALK_PAUSE_SECONDS: f64 = 0.5;
/// How long the end of a stdio server may take to show, once its client has ended.
const SERVER_END_WAIT: Duration = Duration::from_millis(500);

pub struct Start {
    pub timeline: Timeline,
    pub ending: Ending,
    /// The official scenario that the client was told of.
    pub official: String,
    /// Set if the mock was behind OAuth.
    pub sign_in: Option<SignInFindings>,
}

pub enum Ending {
    Exited(Exit),
    /// We stopped it after it had done nothing for this long.
    Quiet(Duration),
    /// We stopped it while it may have been waiting for a time limit of its own.
    LimitUnknown,
    Flooded,
    /// It is not ours to watch, or we were interrupted.
    Unwatched,
}

impl Start {
    /// The first step of its tour that the client took in `control`, and not here.
    pub fn missing_step(&self, control: &Self) -> Option<String> {
        missing_step(&self.timeline, &control.timeline)
    }

    /// Whether it may have left out `step` by choice: a client may call only the first few tools,
    /// and a scenario lists more of them.
    pub fn may_have_had_enough(&self, step: &str, control: &Self) -> bool {
        let calls = |it: &Self| it.timeline.steps().iter().filter(|it| is_call(it)).count();
        let ends_as_usual = match (&self.ending, &control.ending) {
            (Ending::Exited(exit), _) => exit.is_success(),
            (Ending::Quiet(_), Ending::Quiet(_)) => true,
            _ => false,
        };
        is_call(step) && calls(self) >= calls(control) && ends_as_usual
    }

    /// The request that the client may have been sending again and again when we stopped it.
    pub fn repeated_request(&self) -> Option<&Moment> {
        let is_work = |it: &&Moment| it.context["event"] == "request" && !it.is_ping();
        let mut requests = self.timeline.moments.iter().filter(is_work);
        let last = requests.next_back().filter(|_| !matches!(self.ending, Ending::Exited(_)))?;
        let kind = kind_of(last);
        (requests.filter(|it| kind_of(it) == kind).count() >= MAX_REPEATS).then_some(last)
    }

    /// False for a client that the name of an official scenario has sent on another tour.
    pub fn follows_script_of(&self, control: &Self) -> bool {
        let call = control.timeline.steps().into_iter().find(|step| is_call(step));
        self.official == control.official
            || call.is_some_and(|it| self.timeline.steps().contains(&it))
    }
}

fn is_call(step: &str) -> bool {
    step.starts_with("`tools/call`")
}

pub fn missing_step(timeline: &Timeline, control: &Timeline) -> Option<String> {
    let taken = timeline.steps();
    control.steps().into_iter().find(|step| !taken.contains(step)).map(str::to_owned)
}

pub struct Launcher<'a> {
    harness: &'a Harness,
    /// That of `{config}`.
    transport: Transport,
    supervisors: TaskTracker,
    trace: RefCell<Option<TraceCopy>>,
    starts: Cell<usize>,
}

impl<'a> Launcher<'a> {
    pub fn new(harness: &'a Harness, transport: Transport) -> Self {
        let trace = harness.trace.clone().map(TraceCopy::new).into();
        Self { harness, transport, supervisors: TaskTracker::new(), trace, starts: Cell::new(0) }
    }

    /// `quiet` says how long the client may be silent after the traffic so far.
    /// Also returns the end of what the client printed.
    pub async fn launch(
        &self,
        mock: Mock,
        variables: Pairs,
        quiet: impl Fn(&Timeline) -> Duration,
    ) -> Result<(Timeline, Ending, String), Problem> {
        let settings = &self.harness.settings;
        let mut host = Host::start(mock).await?;
        let command = settings.target.launch.as_ref().expect("a client is a command");
        let mut command = host.fill(command, self.transport)?;
        command.env.extend(variables);
        let mut process = Process::start_logged(&command, &self.supervisors)?;
        self.starts.update(|starts| starts + 1);
        let (mut timeline, mut repeats) = (Timeline::new(host.origins()), Repeats::default());
        let (mut wait, mut since) = (settings.startup_timeout, Instant::now());
        let ending = loop {
            tokio::select! {
                biased;
                () = self.harness.interrupt.cancelled() => break Ending::Unwatched,
                recorded = host.next() => {
                    let known = timeline.moments.len();
                    self.keep(&mut timeline, recorded);
                    let activity = repeats.activity(&timeline.moments[known..]);
                    let is_too_much = timeline.recorded.len() > MAX_ENTRIES || timeline.bytes > MAX_BYTES;
                    if is_too_much || activity == Activity::Endless {
                        break Ending::Flooded;
                    }
                    if activity == Activity::Working && timeline.transport.is_some() {
                        (wait, since) = (quiet(&timeline), Instant::now());
                    }
                }
                exit = process.exited() => {
                    self.await_servers(&mut host, &mut timeline).await;
                    timeline.end(&exit, Entry::now());
                    break Ending::Exited(exit);
                }
                () = sleep_until(since + wait) => break Ending::Quiet(wait),
            }
        };
        // What a client does once we stop it is not its own doing, so the mock goes first.
        drop(host);
        if !matches!(ending, Ending::Exited(_)) {
            // The next start may need its lock, or the port on which it waits for the browser.
            process.stop().await;
        }
        Ok((timeline, ending, process.stderr()))
    }

    fn keep(&self, timeline: &mut Timeline, recorded: Recorded) {
        self.trace.borrow_mut().iter_mut().for_each(|trace| trace.write(&recorded));
        timeline.push(recorded);
    }

    /// Takes what is still on its way from the connections that the client left open.
    async fn await_servers(&self, host: &mut Host, timeline: &mut Timeline) {
        let until = Instant::now() + SERVER_END_WAIT;
        let count = |timeline: &Timeline, kind| {
            timeline.recorded.iter().filter(|it| it.head.event == kind).count()
        };
        while count(timeline, EntryKind::Open) > count(timeline, EntryKind::Close)
            && timeline.recorded.len() <= MAX_ENTRIES
            && let Ok(recorded) = timeout_at(until, host.next()).await
        {
            // By now, we have sent a signal to all that the client left behind.
            if recorded.head.event != EntryKind::Signal {
                self.keep(timeline, recorded);
            }
        }
    }

    /// Returns how many clients were started, once none of them or their children is left.
    pub async fn finish(&self) -> usize {
        self.supervisors.close();
        self.supervisors.wait().await;
        self.starts.get()
    }
}

#[derive(PartialEq)]
enum Activity {
    /// Keep-alives, or yet another poll.
    Idle,
    Working,
    /// One walk has gone past [`MAX_WALK`].
    Endless,
}

/// Tells a client that is still at work from one that only repeats itself.
#[derive(Default)]
struct Repeats {
    seen: HashMap<String, usize>,
    /// The kind of the latest request, its time, and how many in a row have continued one walk.
    walk: (String, f64, usize),
    /// Whether the latest answer was an error.
    was_refused: bool,
}

impl Repeats {
    fn activity(&mut self, moments: &[Moment]) -> Activity {
        let mut activity = Activity::Idle;
        for moment in moments.iter().filter(|moment| !moment.is_ping()) {
            let (kind, reply) = (kind_of(moment), &moment.context["reply"]);
            if reply.get("id").is_some() {
                self.was_refused = reply.get("error").is_some();
            }
            let is_in_walk = moment.context["event"] == "request" && self.continues(moment, &kind);
            let seen = self.seen.entry(kind).and_modify(|seen| *seen += 1).or_insert(1);
            if self.walk.2 > MAX_WALK {
                return Activity::Endless;
            } else if *seen <= MAX_REPEATS || is_in_walk {
                activity = Activity::Working;
            }
        }
        activity
    }

    /// Whether `request` promptly asks for the page or the round after that of the request before it,
    /// or tries again after an error.
    fn continues(&mut self, request: &Moment, kind: &str) -> bool {
        let (params, (latest, time, length)) = (&request.context["request"]["params"], &self.walk);
        let is_next = ["cursor", "requestState"].iter().any(|member| params[member].is_string());
        let continues = (is_next || self.was_refused)
            && latest == kind
            && request.time - time < WALK_PAUSE_SECONDS;
        self.walk = (kind.to_owned(), request.time, if continues { length + 1 } else { 0 });
        continues
    }
}

/// The same for a moment and its repetitions.
fn kind_of(moment: &Moment) -> String {
    let (context, is_of_client) = (&moment.context, moment.from == Party::Client);
    let method = &context["request"]["method"];
    format!("{is_of_client} {} {method} {:?}", context["event"], moment.step)
}
