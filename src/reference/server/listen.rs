//! Changes, and the subscriptions that hear of them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio_util::sync::CancellationToken;

use super::call::{Call, Outcome, Stop};
use super::{resources, tasks};
use crate::protocol::meta;

#[derive(Clone)]
pub enum Change {
    /// The list of `tools`, `prompts` or `resources`.
    List(&'static str),
    Resource(String),
    /// A task, as a poll would now show it.
    Task(Value),
}

impl Change {
    /// The method and parameters that tell of it.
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

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Filter {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tools_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    prompts_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    resources_list_changed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resource_subscriptions: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    task_ids: Vec<String>,
}

impl Filter {
    /// What `call` asks for, less what its caller may not see.
    fn granted(call: &Call) -> Outcome<Self> {
        let asked = Some(&call.params["notifications"]).filter(|asked| asked.is_object());
        let mut filter = asked
            .and_then(|asked| Self::deserialize(asked).ok())
            .ok_or_else(|| Stop::invalid("`notifications` must be a subscription filter."))?;
        if !filter.task_ids.is_empty() {
            tasks::require(call)?;
        }
        filter.task_ids.retain(|id| tasks::find(call, id).is_some());
        filter.resource_subscriptions.retain(|uri| resources::find(call, uri).is_ok());
        Ok(filter)
    }

    fn passes(&self, change: &Change) -> bool {
        match change {
            Change::List("tools") => self.tools_list_changed,
            Change::List("prompts") => self.prompts_list_changed,
            Change::List(_) => self.resources_list_changed,
            Change::Resource(uri) => self.resource_subscriptions.contains(uri),
            Change::Task(task) => self.task_ids.iter().any(|id| task["taskId"] == *id),
        }
    }
}

/// Answers `subscriptions/listen`, once the server is closing.
pub async fn listen(call: &Call) -> Outcome {
    let filter = Filter::granted(call)?;
    let mut changes = call.server.changes.subscribe();
    let stamped = |mut params: Value| {
        params["_meta"] = json!({meta::SUBSCRIPTION_ID: call.id});
        params
    };
    call.notify(
        "notifications/subscriptions/acknowledged",
        stamped(json!({"notifications": filter})),
    );
    while let Some(change) = next_change(&mut changes, &call.server.closing).await {
        if filter.passes(&change) {
            let (method, params) = change.notice();
            call.notify(&method, stamped(params));
        }
    }
    Ok(stamped(json!({})))
}
