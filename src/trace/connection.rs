//! What is known of a connection when it opens.

use serde::{Deserialize, Serialize};

use crate::protocol::Revision;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    #[default]
    Stdio,
    Http,
}

impl Transport {
    /// As options and files spell it.
    pub fn as_str(self) -> &'static str {
        if self == Self::Http { "http" } else { "stdio" }
    }
}

/// One end of a connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Party {
    #[default]
    Server,
    Client,
    /// A proxy, cache, bridge or aggregator
    Gateway,
}

impl Party {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Server => "server",
            Self::Client => "client",
            Self::Gateway => "gateway",
        }
    }
}

/// One client's link to a server: a process on stdio, or a series of requests on HTTP.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ConnectionInfo {
    pub transport: Transport,
    /// The server's command line or URL.
    pub target: String,
    /// Tells callers with different credentials apart, who may be offered different things.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub caller: String,
    /// Set if the client keeps to this revision's era whatever it sends, as our cases do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
    /// Set if the client is one of our jobs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purpose: Option<Purpose>,
    /// Whether the server is on this machine, so that no proxy is likely to stand before it.
    pub loopback: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub behind_gateway: bool,
    /// Whether there may have been traffic on it that the trace lacks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
}

impl ConnectionInfo {
    /// Whether it is one TCP connection of another program, and not a session of one of our jobs.
    pub fn is_recorded_http(&self) -> bool {
        self.transport == Transport::Http && self.purpose.is_none()
    }

    /// Whether the client is one of our jobs, which break a client's rules on purpose.
    pub fn is_ours(&self) -> bool {
        self.purpose.is_some() || self.revision.is_some()
    }
}

/// Why one of our jobs opened a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// To check the server. A timeout or a crash on it counts only once it is confirmed.
    Check,
    /// To confirm such a finding, with nothing else going on.
    Confirm,
    /// To serve one case, which alone judges what comes on it.
    Helper,
}
