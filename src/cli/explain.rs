//! `mcp-conform explain`.

use std::path::PathBuf;

use wildmatch::WildMatch;

use super::Exit;
use super::output::print;
use crate::config::{Selection, configured_suites};
use crate::files::UsageError;
use crate::outcome::text::inert_json;
use crate::report::Explanation;
use crate::runner::load_catalog;

#[derive(clap::Args)]
pub struct Args {
    /// A requirement or a case, or a glob of them; with none, all are listed
    id: Option<String>,
    /// Include the requirements and cases in this file or folder; repeatable
    #[arg(long = "suite", value_name = "PATH")]
    suites: Vec<PathBuf>,
    /// Include the suites of this configuration [default: mcp-conform.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print JSON
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print the requirements as Markdown tables
    #[arg(long)]
    markdown: bool,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let also = [configured_suites(self.config.as_deref())?, self.suites].concat();
        let catalog = load_catalog(&Selection { also, ..Selection::default() })?;
        let pattern = self.id.as_deref().unwrap_or("*");
        let glob = WildMatch::new(pattern);
        let explanation = Explanation {
            catalog: &catalog,
            requirements: catalog
                .requirements
                .values()
                .filter(|one| glob.matches(&one.id))
                .collect(),
            cases: catalog.cases.iter().filter(|case| glob.matches(&case.id)).collect(),
        };
        if explanation.requirements.is_empty() && explanation.cases.is_empty() {
            return Err(catalog.no_match(pattern));
        }
        print(&match self.id {
            _ if self.json => inert_json(&explanation.json()),
            _ if self.markdown => explanation.markdown(),
            Some(_) => explanation.in_full(),
            None => explanation.index(),
        })?;
        Ok(Exit::Success)
    }
}
