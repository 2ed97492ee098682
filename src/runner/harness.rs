//! What all sessions of one job share, and the frame that every job runs in.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use indexmap::IndexSet;
use tokio_util::sync::CancellationToken;

use super::patience::Patience;
use crate::config::Settings;
use crate::judge::Circumstances;
use crate::outcome::{Job, Problem, Report, Server, Transport, View};
use crate::transport::Endpoint;

pub struct Harness {
    pub settings: Settings,
    pub endpoint: Endpoint,
    pub patience: Patience,
    pub circumstances: Rc<Circumstances>,
    /// Cancelled on Ctrl-C. Every wait then returns at once, so that the job can wind up.
    pub interrupt: CancellationToken,
    /// Sessions at once; one for a server that allows a single instance, and on HTTP.
    pub jobs: Cell<usize>,
    /// Set when work is given up because of the server, so that the job cannot pass.
    pub cut_short: Cell<bool>,
    pub server: RefCell<Server>,
    /// Who sees what.
    pub views: RefCell<Vec<View>>,
    remarks: RefCell<IndexSet<String>>,
}

impl Harness {
    fn new(settings: &Settings) -> Self {
        let target = &settings.target;
        let transport = if target.url.is_some() { Transport::Http } else { Transport::Stdio };
        let circumstances = Circumstances {
            transport,
            loopback: target.url.as_deref().is_none_or(is_loopback),
            behind_gateway: target.behind_gateway,
            allows_any_origin: target.allows_any_origin,
            principals: settings.principals.len(),
            permissions: settings.permissions.clone(),
            secrets: settings.secrets.clone(),
        };
        Self {
            endpoint: Endpoint::new(target.clone(), settings.startup_timeout),
            patience: Patience::new(settings.timeout, settings.startup_timeout),
            circumstances: Rc::new(circumstances),
            interrupt: CancellationToken::new(),
            // One shared server that crashed under several cases would not tell which one did it.
            jobs: Cell::new(if transport == Transport::Http { 1 } else { settings.jobs }),
            server: RefCell::new(Server {
                target: settings.describe_target(),
                transport,
                ..Server::default()
            }),
            cut_short: Cell::new(false),
            views: RefCell::default(),
            remarks: RefCell::default(),
            settings: settings.clone(),
        }
    }

    /// Adds a line about the job as a whole to the report, once.
    pub fn remark(&self, remark: impl Into<String>) {
        self.remarks.borrow_mut().insert(remark.into());
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.is_cancelled()
    }

    /// Whether we start the server, and so can have a fresh one.
    pub fn owns_server(&self) -> bool {
        self.settings.target.launch.is_some()
    }
}

pub fn is_loopback(url: &str) -> bool {
    match url::Url::parse(&url.replace("{port}", "1"))
        .ok()
        .and_then(|url| url.host().map(|host| host.to_owned()))
    {
        Some(url::Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// Runs `job` to its end or to Ctrl-C, stops every process, and makes the report.
///
/// `nothing` stands in for the job's outcome if the server cannot be tested.
pub fn drive(
    settings: &Settings,
    nothing: Job,
    job: impl AsyncFnOnce(&Rc<Harness>) -> Result<Job, Problem>,
) -> Report {
    let started = Instant::now();
    let harness = Rc::new(Harness::new(settings));
    let outcome = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => {
            let outcome = runtime.block_on(until_interrupted(&harness, job));
            // A name lookup may still be blocking a thread.
            runtime.shutdown_background();
            outcome
        }
        Err(cause) => Some(Err(Problem::new(format!("The runtime cannot start: {cause}.")))),
    };
    let (job, problem) = match outcome {
        Some(Ok(job)) => (job, None),
        Some(Err(problem)) if !harness.is_interrupted() => (nothing, Some(problem)),
        _ => (nothing, None),
    };
    let mut server = harness.server.take();
    server.era = server.era.filter(|_| problem.is_none());
    Report {
        problem,
        remarks: harness.remarks.take().into_iter().collect(),
        strict: settings.strict,
        interrupted: harness.is_interrupted(),
        cut_short: harness.cut_short.get(),
        duration_ms: started.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
        process_starts: harness.endpoint.process_starts(),
        ..Report::new(server, job)
    }
}

/// The first signal asks the job to wind up; a second drops it, which kills its processes.
async fn until_interrupted<T>(
    harness: &Rc<Harness>,
    job: impl AsyncFnOnce(&Rc<Harness>) -> T,
) -> Option<T> {
    let signals = async {
        stop_signal().await;
        harness.interrupt.cancel();
        stop_signal().await;
    };
    let work = async {
        let outcome = job(harness).await;
        harness.endpoint.shut_down().await;
        outcome
    };
    // The handlers go in first: no process may start while a signal could still end us outright.
    tokio::select! {
        biased;
        () = signals => None,
        outcome = work => Some(outcome),
    }
}

/// Servers run in groups of their own, which a terminal's or a CI runner's signals do not reach.
pub async fn stop_signal() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
        if let [Ok(mut interrupt), Ok(mut terminate), Ok(mut hangup)] = kinds.map(signal) {
            tokio::select! {
                _ = interrupt.recv() => return,
                _ = terminate.recv() => return,
                _ = hangup.recv() => return,
            }
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
