//! Changes that clients can be notified of.

use serde_json::{Value, json};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub enum Change {
    /// The list of `tools`, `prompts` or `resources`.
    List(&'static str),
    Resource(String),
    /// A task, as a poll would now show it.
    Task(Value),
}

impl Change {
    /// The method and parameters of its notification.
    pub fn notice(&self) -> (String, Value) {
        match self {
            Self::List(list) => (format!("notifications/{list}/list_changed"), json!({})),
            Self::Resource(uri) => ("notifications/resources/updated".into(), json!({"uri": uri})),
            Self::Task(task) => ("notifications/tasks".into(), task.clone()),
        }
    }
}

/// `None` once `stop` has fired.
pub async fn next_change(
    changes: &mut Receiver<Change>,
    stop: &CancellationToken,
) -> Option<Change> {
    loop {
        match stop.run_until_cancelled(changes.recv()).await? {
            Err(RecvError::Lagged(_)) => {}
            change => return change.ok(),
        }
    }
}
