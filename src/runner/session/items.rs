//! Requests that use a listed item.

use serde_json::json;

use super::Session;
use crate::judge::List;
use crate::runner::Draft;

impl Session {
    /// A call of a tool, a request for a prompt or a read of a resource, with no arguments.
    pub fn use_item(&mut self, list: List, name: &str) -> Draft {
        match list {
            List::Tools => self.request("tools/call", json!({"name": name, "arguments": {}})),
            List::Prompts => self.request("prompts/get", json!({ "name": name })),
            List::Resources | List::Templates => {
                self.request("resources/read", json!({ "uri": name }))
            }
        }
    }
}
