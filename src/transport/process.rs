//! A server's process and all its children: started as one group, and stopped as one.

use std::collections::VecDeque;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use crate::config::{Launch, Principal};
use crate::os::{ProcessTree, find_program};
use crate::outcome::Problem;
use crate::secrets::masked_part;
use crate::trace::Exit;

/// How long an exit may take to show after its effects, such as a closed pipe or socket.
pub const EXIT_NOTICE: Duration = Duration::from_millis(100);
/// Between SIGTERM and SIGKILL: time to remove a lock file.
const TERMINATION_GRACE: Duration = Duration::from_secs(1);
const LOG_TAIL_BYTES: usize = 8 << 10;
/// More is kept than is shown, to recognise a secret that began earlier.
const LOG_KEPT_BYTES: usize = 4 * LOG_TAIL_BYTES;
const LOG_TAIL_LINES: usize = 20;

type Started = (Process, ChildStdin, ChildStdout);

/// Dropping it stops the process group in the background.
pub struct Process {
    log: Log,
    exit: watch::Receiver<Option<String>>,
    stop: Option<DropGuard>,
    input: Option<ChildStdin>,
}

impl Process {
    pub fn start(
        launch: &Launch,
        principal: Option<&Principal>,
        supervisors: &TaskTracker,
    ) -> Result<Started, Problem> {
        let (filled, folder) = super::state::with_own_folder(launch)?;
        let mut tree = spawn(&filled, principal).map_err(|cause| not_started(launch, &cause))?;
        let (input, output, errors) = tree.take_pipes().expect("all three streams are piped");
        let log = Log::default();
        let logging = tokio::spawn(log.clone().drain(errors));
        let (exited, exit) = watch::channel(None);
        let stop = CancellationToken::new();
        let process = Self { log, exit, stop: Some(stop.clone().drop_guard()), input: None };
        supervisors.spawn(async move {
            let status = match stop.run_until_cancelled(tree.wait()).await {
                Some(status) => status,
                None => end(&mut tree).await,
            };
            // Its last words explain an exit, but a child may hold the pipe open for ever.
            timeout(EXIT_NOTICE, logging).await.ok();
            exited.send_replace(Some(describe_exit(status)));
            if tree.terminate() {
                sleep(EXIT_NOTICE).await;
            }
            drop((tree, folder));
        });
        Ok((process, input, output))
    }

    /// For a program that is no stdio server: its stdout is a log, and it may exit at the end of its input.
    pub fn start_logged(launch: &Launch, supervisors: &TaskTracker) -> Result<Self, Problem> {
        let (process, input, output) = Self::start(launch, None, supervisors)?;
        tokio::spawn(process.log.clone().drain(output));
        Ok(Self { input: Some(input), ..process })
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Returns when the first process of the group has ended. Cancel-safe.
    pub async fn exited(&mut self) -> Exit {
        let how = self.exit.wait_for(Option::is_some).await.ok().and_then(|how| how.clone());
        Exit { how: how.unwrap_or_default(), stderr: self.stderr() }
    }

    pub async fn stop(&mut self) {
        self.input = None;
        self.stop = None;
        // The supervisor drops the sender when the whole group is gone.
        while self.exit.changed().await.is_ok() {}
    }

    pub fn stderr(&self) -> String {
        self.log.tail()
    }
}

fn spawn(launch: &Launch, principal: Option<&Principal>) -> io::Result<ProcessTree> {
    let program = find_program(&launch.command[0], &launch.env, launch.cwd.as_deref());
    let mut command = Command::new(program);
    command.args(&launch.command[1..]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if let Some(names) = &launch.inherits_only {
        command.env_clear();
        command.envs(names.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    }
    for name in principal.iter().flat_map(|principal| &principal.withheld_env) {
        command.env_remove(name);
    }
    command.envs(&launch.env).envs(principal.iter().flat_map(|principal| &principal.env));
    if let Some(cwd) = &launch.cwd {
        command.current_dir(cwd);
    }
    ProcessTree::spawn(command)
}

pub fn not_started(launch: &Launch, cause: &io::Error) -> Problem {
    let program = &launch.command[0];
    match (&launch.cwd, cause.kind()) {
        (Some(cwd), _) if !cwd.is_dir() => Problem::new(format!(
            "Cannot start `{program}`: its folder {} does not exist.",
            cwd.display()
        )),
        (_, io::ErrorKind::NotFound) => {
            Problem::new(format!("Cannot start `{program}`: command not found."))
                .hint("Check its spelling and PATH, or give its full path.")
        }
        (_, io::ErrorKind::PermissionDenied) => Problem::new(format!(
            "Cannot start `{program}`: {cause}."
        ))
        .hint("Make it executable, or name its interpreter first, as in `-- node server.mjs`."),
        _ => Problem::new(format!("Cannot start `{program}`: {cause}.")),
    }
}

/// Completes "The server …".
pub fn describe_exit(status: io::Result<ExitStatus>) -> String {
    match status {
        Ok(status) => match status.code() {
            Some(code) => format!("exited with status {code}"),
            None => format!("was ended by {status}"),
        },
        Err(cause) => format!("could not be waited for ({cause})"),
    }
}

/// Its input has just been closed, which is the polite request.
async fn end(tree: &mut ProcessTree) -> io::Result<ExitStatus> {
    if let Ok(status) = timeout(EXIT_NOTICE, tree.wait()).await {
        return status;
    }
    if tree.terminate()
        && let Ok(status) = timeout(TERMINATION_GRACE, tree.wait()).await
    {
        return status;
    }
    tree.kill();
    tree.wait().await
}

/// The end of what a process has logged.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<VecDeque<u8>>>);

impl Log {
    async fn drain(self, mut stream: impl AsyncRead + Unpin) {
        let mut chunk = vec![0; LOG_TAIL_BYTES];
        while let Ok(read @ 1..) = stream.read(&mut chunk).await {
            let mut tail = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            tail.extend(&chunk[..read]);
            let excess = tail.len().saturating_sub(LOG_KEPT_BYTES);
            tail.drain(..excess);
        }
    }

    fn tail(&self) -> String {
        let mut tail = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = String::from_utf8_lossy(tail.make_contiguous());
        let start = kept.floor_char_boundary(kept.len().saturating_sub(LOG_TAIL_BYTES));
        let text = masked_part(&kept, start..kept.len());
        let mut lines: Vec<_> = text.trim_end().lines().collect();
        if start > 0 && lines.len() > 1 {
            // It has lost its start.
            lines.remove(0);
        }
        lines[lines.len().saturating_sub(LOG_TAIL_LINES)..].join("\n")
    }
}
