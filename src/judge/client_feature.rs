//! What an ask for input needs the client to have declared.

use serde_json::Value;

use crate::protocol::Revision;

pub const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

/// A client capability, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClientFeature {
    Elicitation,
    Form,
    Url,
    Sampling,
    SamplingTools,
    SamplingContext,
    Roots,
}

impl ClientFeature {
    /// The capability that `ask` needs, and then the parts of it. None for an unknown method.
    pub fn used_by(ask: &Value) -> Vec<Self> {
        let params = &ask["params"];
        match ask["method"].as_str() {
            Some("elicitation/create") => {
                vec![
                    Self::Elicitation,
                    if params["mode"] == "url" { Self::Url } else { Self::Form },
                ]
            }
            Some("sampling/createMessage") => {
                let tools = params["tools"].as_array().is_some_and(|tools| !tools.is_empty())
                    || params["toolChoice"].is_object();
                let context =
                    matches!(params["includeContext"].as_str(), Some("thisServer" | "allServers"));
                let parts = [
                    tools.then_some(Self::SamplingTools),
                    context.then_some(Self::SamplingContext),
                ];
                [Self::Sampling].into_iter().chain(parts.into_iter().flatten()).collect()
            }
            Some("roots/list") => vec![Self::Roots],
            _ => Vec::new(),
        }
    }

    /// Its place among the capabilities, such as `sampling.tools`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Elicitation => "elicitation",
            Self::Form => "elicitation.form",
            Self::Url => "elicitation.url",
            Self::Sampling => "sampling",
            Self::SamplingTools => "sampling.tools",
            Self::SamplingContext => "sampling.context",
            Self::Roots => "roots",
        }
    }

    pub fn is_part(self) -> bool {
        self.name().contains('.')
    }

    pub fn is_declared(self, capabilities: &Value) -> bool {
        let found = self.name().split('.').fold(capabilities, |value, member| &value[member]);
        // An elicitation capability that names no mode stands for forms.
        let by_default =
            || Self::Elicitation.is_declared(capabilities) && !Self::Url.is_declared(capabilities);
        !found.is_null() || (self == Self::Form && by_default())
    }

    pub fn remove_from(self, mut capabilities: Value) -> Value {
        let (holder, member) = match self.name().split_once('.') {
            Some((whole, part)) => (&mut capabilities[whole], part),
            None => (&mut capabilities, self.name()),
        };
        holder.as_object_mut().map(|members| members.shift_remove(member));
        capabilities
    }

    /// The requirement that a server breaks by using it undeclared.
    pub fn requirement(self, revision: Revision) -> &'static str {
        match self {
            Self::Form | Self::Url => "elicitation.declared-mode",
            Self::SamplingTools => "sampling.tools-need-capability",
            Self::SamplingContext => "sampling.context-needs-capability",
            _ if revision.is_modern() => "mrtr.declared-kinds-only",
            _ => "legacy.negotiated-asks-only",
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::ClientFeature::{Form, Url};

    #[test]
    fn an_elicitation_capability_without_modes_means_forms() {
        let modes = |declared| [Form, Url].map(|mode| mode.is_declared(&declared));
        assert_eq!(modes(json!({})), [false, false]);
        assert_eq!(modes(json!({"elicitation": {}})), [true, false]);
        assert_eq!(modes(json!({"elicitation": {"url": {}}})), [false, true]);
    }
}
