//! Faults: named rewrites of a handler's traffic, read from `src/reference/faults/`.

mod context;
mod engine;
mod path;
mod rule;
mod writer;

use std::sync::Arc;

use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::context::{edit_headers, show_headers};
pub use self::engine::Rewrites;
pub use self::rule::{Phase, Rule};
use super::wire::{Handler, OwnProcess};
use crate::outcome::Verdict;
use crate::protocol::Revision;
use crate::protocol::era::Era;
use crate::trace::Transport;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/reference/faults");

/// One way to be wrong, and what a run needs to show it.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fault {
    /// What `--fault` calls it.
    #[serde(rename(deserialize = "fault"))]
    pub name: String,
    about: String,
    breaks: Vec<String>,
    /// What the same wrong behaviour breaks besides.
    #[serde(default)]
    also: Vec<String>,
    /// The era in which it shows.
    #[serde(default)]
    pub era: Era,
    #[serde(default)]
    transport: Transport,
    /// Whether it shows only when a token is demanded.
    #[serde(default)]
    pub auth: bool,
    #[serde(default)]
    needs: Vec<String>,
    verdict: Option<Verdict>,
    revision: Option<Revision>,
    #[serde(skip_serializing)]
    rules: Vec<rule::Rule>,
}

impl Fault {
    /// Whether it shows only over HTTP.
    pub fn needs_http(&self) -> bool {
        self.transport == Transport::Http
    }

    /// Whether it is one of the mock authorization server.
    pub fn needs_oauth(&self) -> bool {
        self.needs.iter().any(|need| need == "login" || need == "client-credentials")
    }

    /// The faults of each built-in file that holds `text`.
    pub fn built_in(text: &str) -> Result<Vec<Self>, String> {
        read_fault_files(&BUILT_IN, text)
    }

    /// Finds the mistakes that reading does not, such as a broken pattern.
    pub fn check(&self) -> Result<(), String> {
        let checked = self.rules.iter().try_for_each(rule::Rule::check);
        checked.map_err(|mistake| format!("in the fault `{}`: {mistake}", self.name))
    }

    pub(super) fn wrap(self, inner: Arc<dyn Handler>) -> Arc<dyn Handler> {
        let rules = self.rules.into_iter().map(Arc::new).collect();
        Rewrites::new(rules, serde_json::json!({})).wrap(inner, Arc::new(OwnProcess))
    }
}

/// The faults in `yaml`, which is the text of the file `path`.
pub fn read_faults<F: DeserializeOwned>(path: &str, yaml: &str) -> Result<Vec<F>, String> {
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(yaml, options).map_err(|error| format!("{path}: {error}"))
}

/// The faults of each file that holds `text`. Skipping the rest keeps a start quick.
pub fn read_fault_files<F: DeserializeOwned>(folder: &Dir, text: &str) -> Result<Vec<F>, String> {
    let mut faults = Vec::new();
    for file in folder.files() {
        if let Some(yaml) = file.contents_utf8().filter(|yaml| yaml.contains(text)) {
            faults.extend(read_faults(&file.path().to_string_lossy(), yaml)?);
        }
    }
    Ok(faults)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_built_in_fault_is_valid_and_has_a_name_of_its_own() {
        let kebab = regex::Regex::new("^[a-z0-9]+(-[a-z0-9]+)*$").unwrap();
        let mut names = HashSet::new();
        for fault in Fault::built_in("").unwrap_or_else(|error| panic!("{error}")) {
            let name = &fault.name;
            fault.check().unwrap();
            assert!(kebab.is_match(name) && names.insert(name.clone()), "the name `{name}`");
            assert!(!fault.breaks.is_empty() && !fault.rules.is_empty(), "`{name}` does nothing");
            assert!(!fault.auth || fault.needs_http(), "`{name}` needs HTTP");
        }
    }
}
