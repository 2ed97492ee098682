//! Requests that use a listed item.

use serde_json::json;

use super::Session;
use crate::judge::List;
use crate::runner::Draft;

const MAX_READ_BYTES: u64 = 1 << 20;

impl Session {
    /// A read of the first listed resource that is not known to be large.
    pub fn small_read(&mut self) -> Option<Draft> {
        let subject = self.subject();
        let mut resources = subject.inventory.of(List::Resources).items.iter();
        let small = resources.find(|item| item.json()["size"].as_u64() <= Some(MAX_READ_BYTES))?;
        Some(Draft { may_be_slow: true, ..self.use_item(List::Resources, &small.name) })
    }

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
