//! `subscriptions/listen`: which changes a client is notified of.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::{Call, Outcome, Stop};
use super::change::{Change, next_change};
use super::{resources, tasks};
use crate::protocol::meta;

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
