use std::fmt;
use std::str::FromStr;

/// The severity of a log message. More severe levels compare greater.
///
/// ```
/// use mcp_conform::protocol::meta::LogLevel;
///
/// assert!("warning".parse::<LogLevel>().unwrap() > LogLevel::Info);
/// assert!("warn".parse::<LogLevel>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the severities of RFC 5424")]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

impl LogLevel {
    /// Every level, least severe first.
    pub const ALL: &[Self] = &[
        Self::Debug,
        Self::Info,
        Self::Notice,
        Self::Warning,
        Self::Error,
        Self::Critical,
        Self::Alert,
        Self::Emergency,
    ];
    pub(crate) const NAMES: &[&str] =
        &["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

    /// The name of this level on the wire.
    pub const fn as_str(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// A string that names no [`LogLevel`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown log level `{0}`; expected one of {known}", known = LogLevel::NAMES.join(", "))]
pub struct UnknownLogLevel(String);

impl FromStr for LogLevel {
    type Err = UnknownLogLevel;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().find(|level| level.as_str() == name);
        found.copied().ok_or_else(|| UnknownLogLevel(name.to_owned()))
    }
}

impl fmt::Display for LogLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
