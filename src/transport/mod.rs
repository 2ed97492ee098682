//! Carries bytes to and from a server, over stdio or HTTP, and records what happens.

#[cfg(feature = "clients")]
pub mod capture;
mod dial;
#[cfg(feature = "oauth")]
mod fetch;
mod http;
mod large;
mod pool;
mod process;
mod spelling;
mod state;
mod stdio;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::task::TaskTracker;

pub use self::dial::{Origin, explain};
#[cfg(feature = "oauth")]
pub use self::fetch::fetch;
pub use self::http::STREAM_END_WAIT;
use self::pool::Pool;
pub use self::process::{EXIT_NOTICE, Process, describe_exit, not_started};
use crate::config::{Launch, Principal, Target};
use crate::outcome::Problem;
use crate::trace::{Event, Exit, Sent, SeqNo};

/// A port gives no sign that it has opened, so it has to be tried.
const PORT_POLL: Duration = Duration::from_millis(10);
/// These ports lie below those that systems give out by themselves, which start at 32768 or later.
const FIRST_PORT: u16 = 16_384;
const PORT_COUNT: u16 = 16_384;
const PORT_TRIES: usize = 16;
/// Long enough for a server to read the first part of a split write by itself.
const SPLIT_PAUSE: Duration = Duration::from_millis(20);

/// How a message travels, beyond its bytes and headers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delivery {
    /// Write the bytes in two parts, cut at this offset.
    pub split_at: Option<usize>,
    /// On HTTP, open a new TCP connection for it.
    pub new_connection: bool,
    /// On HTTP, reconnect with `Last-Event-ID` if its stream ends before the answer.
    pub resumable: bool,
}

/// One client's link to the server: a process of its own, or requests to the shared endpoint.
pub enum Connection {
    Stdio(stdio::Pipes),
    Http(http::Client),
}

impl Connection {
    /// To a server that is not under test.
    pub fn to_url(origin: Arc<Origin>) -> Self {
        Self::Http(http::Client::new(origin, Pool::default()))
    }

    /// Queues the message; a server that does not read cannot block us.
    pub fn send(&mut self, sent: &Arc<Sent>, delivery: Delivery) {
        match self {
            Self::Stdio(pipes) => pipes.send(sent, delivery),
            Self::Http(client) => client.send(sent, delivery),
        }
    }

    /// The next thing that the server does. Cancel-safe.
    pub async fn next(&mut self) -> Event {
        match self {
            Self::Stdio(pipes) => pipes.next().await,
            Self::Http(client) => client.next().await,
        }
    }

    /// Drops the HTTP response to `seq`.
    pub fn abandon(&mut self, seq: SeqNo) {
        if let Self::Http(client) = self {
            client.abandon(seq);
        }
    }

    /// Whether no HTTP response is still open.
    pub fn is_idle(&self) -> bool {
        !matches!(self, Self::Http(client) if !client.is_idle())
    }

    /// Closes the server's standard input, once all that is queued has been written.
    pub fn close_input(&mut self) {
        if let Self::Stdio(pipes) = self {
            pipes.close_input();
        }
    }

    /// The end of the process's standard error so far.
    pub fn stderr(&self) -> String {
        match self {
            Self::Stdio(pipes) => pipes.process.stderr(),
            Self::Http(_) => String::new(),
        }
    }

    /// Returns once a stdio process and its children are gone.
    pub async fn stop(&mut self) {
        self.close_input();
        if let Self::Stdio(pipes) = self {
            pipes.process.stop().await;
        }
    }
}

/// The server under test: makes connections, and owns every process started for them.
pub struct Endpoint {
    target: Target,
    startup_timeout: Duration,
    supervisors: TaskTracker,
    starts: Cell<usize>,
    pool: Pool,
    /// What `{port}` stands for at each later start, if not a new free port.
    kept_port: Cell<Option<u16>>,
    /// The HTTP server in use, and its process if we started it.
    serving: RefCell<Option<(Arc<Origin>, Option<Process>)>>,
}

impl Endpoint {
    pub fn new(target: Target, startup_timeout: Duration) -> Self {
        let (supervisors, starts, pool, kept_port, serving) = Default::default();
        Self { target, startup_timeout, supervisors, starts, pool, kept_port, serving }
    }

    pub fn process_starts(&self) -> usize {
        self.starts.get()
    }

    /// Whether the HTTP server has been seen to serve one connection while it held another.
    pub fn takes_several_connections(&self) -> bool {
        self.pool.takes_several()
    }

    /// The URL in use, with its port filled in.
    pub fn url(&self) -> Option<url::Url> {
        self.serving.borrow().as_ref().map(|(origin, _)| origin.url.clone())
    }

    /// Makes a server that is started again listen at the URL in use.
    pub fn keep_port(&self) {
        self.kept_port.set(self.url().and_then(|url| url.port()));
    }

    /// Starts a process on stdio. On HTTP, starts the shared server if it is ours and not running.
    pub async fn connect(&self, principal: Option<&Principal>) -> Result<Connection, Problem> {
        match (&self.target.url, &self.target.launch) {
            (Some(url), _) => {
                Ok(Connection::Http(http::Client::new(self.origin(url).await?, self.pool.clone())))
            }
            (None, Some(launch)) => {
                self.starts.update(|starts| starts + 1);
                let (process, input, output) =
                    Process::start(launch, principal, &self.supervisors)?;
                Ok(Connection::Stdio(stdio::Pipes::new(process, input, output)))
            }
            (None, None) => unreachable!("a target has a command or a URL"),
        }
    }

    /// Whether the HTTP server to which `connection` leads has since been stopped.
    pub fn has_outlived(&self, connection: &Connection) -> bool {
        let Connection::Http(client) = connection else { return false };
        !self.serving.borrow().as_ref().is_some_and(|(origin, _)| client.talks_to(origin))
    }

    /// Stops the HTTP server if we started it, so that the next connection gets a fresh one.
    pub async fn stop_http_server(&self) -> Option<Exit> {
        let (_, process) = self.serving.borrow_mut().take_if(|(_, process)| process.is_some())?;
        let mut process = process?;
        let exit = tokio::time::timeout(process::EXIT_NOTICE, process.exited()).await.ok();
        process.stop().await;
        exit
    }

    /// Returns once no process of ours is left. Every [`Connection`] must have been dropped.
    pub async fn shut_down(&self) {
        self.serving.take();
        self.supervisors.close();
        self.supervisors.wait().await;
    }

    async fn origin(&self, url: &str) -> Result<Arc<Origin>, Problem> {
        if let Some((origin, _)) = &*self.serving.borrow() {
            return Ok(origin.clone());
        }
        let serving = match &self.target.launch {
            Some(launch) => self.start_http_server(url, launch).await?,
            None => (Arc::new(Origin::new(url)?), None),
        };
        Ok(self.serving.borrow_mut().insert(serving).0.clone())
    }

    async fn start_http_server(
        &self,
        url: &str,
        launch: &Launch,
    ) -> Result<(Arc<Origin>, Option<Process>), Problem> {
        let port = self.kept_port.get().map_or_else(free_port, Ok)?.to_string();
        let origin = Arc::new(Origin::new(&url.replace("{port}", &port))?);
        if origin.accepts_connections().await {
            let message = format!("Something already listens at {}.", origin.authority());
            let hint =
                "Stop it, write {port} for a free port, or leave the command out to test it.";
            return Err(Problem::new(message).hint(hint));
        }
        let mut launch = launch.clone();
        for word in launch.command.iter_mut().chain(launch.env.values_mut()) {
            *word = word.replace("{port}", &port);
        }
        self.starts.update(|starts| starts + 1);
        let mut process = Process::start_logged(&launch, &self.supervisors)?;
        let deadline = Instant::now() + self.startup_timeout;
        while !origin.accepts_connections().await {
            if let Ok(exit) = tokio::time::timeout(PORT_POLL, process.exited()).await {
                let message = format!(
                    "The server {} before it listened at {}.",
                    exit.how,
                    origin.authority()
                );
                return Err(Problem::new(message).stderr(exit.stderr));
            }
            if Instant::now() > deadline {
                let wait = humantime::format_duration(self.startup_timeout);
                let message =
                    format!("The server did not listen at {} within {wait}.", origin.authority());
                let hint = "Check the port in the URL, or raise --startup-timeout.";
                return Err(Problem::new(message).hint(hint).stderr(process.stderr()));
            }
        }
        Ok((origin, Some(process)))
    }
}

/// A server may take seconds to bind it, so it is one that the system gives to nobody meanwhile.
pub fn free_port() -> Result<u16, Problem> {
    let random = || FIRST_PORT + getrandom::u32().unwrap_or(0) as u16 % PORT_COUNT;
    let bind = |port| std::net::TcpListener::bind(("127.0.0.1", port));
    let socket = (0..PORT_TRIES).find_map(|_| bind(random()).ok()).map_or_else(|| bind(0), Ok);
    socket
        .and_then(|socket| socket.local_addr())
        .map(|address| address.port())
        .map_err(|cause| Problem::new(format!("No port is free: {cause}.")))
}
