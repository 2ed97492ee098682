use serde::Deserialize;

/// A condition on the server or the run, such as `tools` or `not gateway`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Need {
    pub fact: Fact,
    pub wanted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    Stdio,
    Http,
    /// The revision being judged is a modern one.
    Modern,
    ModernOnly,
    DualEra,
    LegacyOnly,
    Loopback,
    /// The user says that a gateway stands before the server.
    Gateway,
    /// The user says that every `Origin` is welcome.
    AnyOrigin,
    /// The legacy HTTP server hands out session ids.
    Sessions,
    /// Requests are cancelled by a notification: everywhere but on modern HTTP.
    CancelNotifications,
    /// It declares tools, resources or prompts.
    Lists,
    /// Two principals or more are configured.
    Principals,
    /// The member at this JSON pointer into its capabilities is an object or `true`.
    Capability(&'static str),
    /// It lists this tool, and the user allows it with any arguments.
    Tool(String),
    Prompt(String),
    /// It lists this resource.
    Resource(String),
}

const NAMED: &[(&str, Fact)] = &[
    ("stdio", Fact::Stdio),
    ("http", Fact::Http),
    ("modern", Fact::Modern),
    ("modern-only", Fact::ModernOnly),
    ("dual-era", Fact::DualEra),
    ("legacy-only", Fact::LegacyOnly),
    ("loopback", Fact::Loopback),
    ("gateway", Fact::Gateway),
    ("any-origin", Fact::AnyOrigin),
    ("sessions", Fact::Sessions),
    ("cancel-notifications", Fact::CancelNotifications),
    ("lists", Fact::Lists),
    ("principals", Fact::Principals),
    ("tools", Fact::Capability("/tools")),
    ("tools.listChanged", Fact::Capability("/tools/listChanged")),
    ("resources", Fact::Capability("/resources")),
    ("resources.listChanged", Fact::Capability("/resources/listChanged")),
    ("resources.subscribe", Fact::Capability("/resources/subscribe")),
    ("prompts", Fact::Capability("/prompts")),
    ("prompts.listChanged", Fact::Capability("/prompts/listChanged")),
    ("completions", Fact::Capability("/completions")),
    ("logging", Fact::Capability("/logging")),
    ("tasks", Fact::Capability("/extensions/io.modelcontextprotocol~1tasks")),
    ("tasks.requests.tools.call", Fact::Capability("/tasks/requests/tools/call")),
    ("tasks.cancel", Fact::Capability("/tasks/cancel")),
    ("tasks.list", Fact::Capability("/tasks/list")),
];

impl TryFrom<String> for Need {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let negated = text.strip_prefix("not ");
        let name = negated.unwrap_or(&text).trim();
        let fact = match name.split_once(' ') {
            Some(("tool", tool)) => Some(Fact::Tool(tool.to_owned())),
            Some(("prompt", prompt)) => Some(Fact::Prompt(prompt.to_owned())),
            Some(("resource", uri)) => Some(Fact::Resource(uri.to_owned())),
            _ => NAMED.iter().find(|(known, _)| *known == name).map(|(_, fact)| fact.clone()),
        };
        fact.map(|fact| Self { fact, wanted: negated.is_none() }).ok_or_else(|| {
            let known: Vec<_> = NAMED.iter().map(|(known, _)| *known).collect();
            let known = known.join(", ");
            format!("unknown condition `{name}`, expected one of {known}, tool NAME, prompt NAME, resource URI")
        })
    }
}
