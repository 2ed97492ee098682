//! The stdio transport: lines to and from a process.

use std::time::Duration;

use bytes::Bytes;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use super::process::{EXIT_NOTICE, Process};
use super::{Delivery, SPLIT_PAUSE};
use crate::trace::{Event, Exit, Lines, Sent};

/// A process that has closed its output is on its way out, but may be slow to get there.
const EXIT_AFTER_OUTPUT: Duration = Duration::from_secs(5);

const FLOOD_EVENTS: usize = 64;

pub struct Pipes {
    pub process: Process,
    queue: Option<mpsc::UnboundedSender<(Bytes, Delivery)>>,
    _writer: AbortOnDropHandle<()>,
    output: ChildStdout,
    chunk: Vec<u8>,
    lines: Lines,
    state: State,
}

enum State {
    Running,
    /// The process has ended; a child of it may keep the pipe open, so reading stops at this time.
    Draining(Instant),
    /// The pipe has ended; the process is awaited until this time.
    Closed(Instant),
    Gone,
}

impl Pipes {
    pub fn new(process: Process, input: ChildStdin, output: ChildStdout) -> Self {
        let (queue, queued) = mpsc::unbounded_channel();
        Self {
            process,
            queue: Some(queue),
            _writer: AbortOnDropHandle::new(tokio::spawn(async {
                drop(write_lines(input, queued).await)
            })),
            output,
            chunk: vec![0; 64 << 10],
            lines: Lines::default(),
            state: State::Running,
        }
    }

    pub fn send(&mut self, sent: &Sent, delivery: Delivery) {
        if let Some(queue) = &self.queue {
            // A closed pipe shows as the exit or the silence that follows.
            queue.send((sent.bytes.clone(), delivery)).ok();
        }
    }

    pub fn close_input(&mut self) {
        self.queue = None;
    }

    pub async fn next(&mut self) -> Event {
        loop {
            if let Some(event) = self.lines.events.pop_front() {
                return event;
            }
            let read = match self.state {
                State::Running => tokio::select! {
                    biased;
                    _ = self.process.exited() => {
                        self.state = State::Draining(Instant::now() + EXIT_NOTICE);
                        continue;
                    }
                    read = self.output.read(&mut self.chunk) => read,
                },
                State::Draining(until) => tokio::select! {
                    biased;
                    read = self.output.read(&mut self.chunk) => read,
                    () = sleep_until(until) => Ok(0),
                },
                State::Closed(until) => return Event::Exited(self.exit(until).await),
                State::Gone => std::future::pending().await,
            };
            if let Ok(read @ 1..) = read {
                self.lines.push(&self.chunk[..read]);
                // A flood is always ready, and would keep our own writes from ever going out.
                if self.lines.events.len() > FLOOD_EVENTS {
                    tokio::task::yield_now().await;
                }
            } else {
                self.lines.finish();
                self.state = State::Closed(Instant::now() + EXIT_AFTER_OUTPUT);
            }
        }
    }

    async fn exit(&mut self, until: Instant) -> Exit {
        let exit = timeout_at(until, self.process.exited()).await;
        self.state = State::Gone;
        exit.unwrap_or_else(|_| Exit {
            how: "closed its standard output".to_owned(),
            stderr: self.process.stderr(),
        })
    }
}

async fn write_lines(
    input: ChildStdin,
    mut queued: mpsc::UnboundedReceiver<(Bytes, Delivery)>,
) -> std::io::Result<()> {
    let mut input = tokio::io::BufWriter::with_capacity(64 << 10, input);
    while let Some((mut bytes, delivery)) = queued.recv().await {
        if let Some(at) = delivery.split_at {
            input.write_all(&bytes.split_to(at.min(bytes.len()))).await?;
            input.flush().await?;
            sleep(SPLIT_PAUSE).await;
        }
        input.write_all(&bytes).await?;
        input.write_all(b"\n").await?;
        if queued.is_empty() {
            input.flush().await?;
        }
    }
    Ok(())
}
