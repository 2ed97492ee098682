//! `mcp-conform explain`.

use std::path::PathBuf;

use wildmatch::WildMatch;

use super::Exit;
use super::write::print;
use crate::config::{Selection, configured_suites};
use crate::files::UsageError;
use crate::outcome::Party;
use crate::outcome::text::inert_json;
use crate::report::Explanation;
use crate::runner::load_whole_catalog;

#[derive(clap::Args)]
pub struct Args {
    /// A requirement or a case, or a glob of them; with none, all are listed
    id: Option<String>,
    /// List this party's requirements [default: the server's, or with an ID any party's]
    #[arg(long)]
    party: Option<Party>,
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
        let selection = Selection { also, ..Selection::default() };
        let catalog = load_whole_catalog(&selection)?.with_scenarios(&selection)?;
        let party = self.party.or(self.id.is_none().then_some(Party::Server));
        let is_wanted = |own| party.is_none_or(|party| party == own);
        let pattern = self.id.as_deref().unwrap_or("*");
        let glob = WildMatch::new(pattern);
        let explanation = Explanation {
            catalog: &catalog,
            requirements: catalog
                .requirements
                .values()
                .filter(|one| is_wanted(one.party) && glob.matches(&one.id))
                .collect(),
            cases: catalog
                .cases
                .iter()
                .filter(|case| is_wanted(case.party()) && glob.matches(&case.id))
                .collect(),
            scenarios: catalog
                .scenarios
                .iter()
                .filter(|it| is_wanted(Party::Client) && glob.matches(&it.id))
                .collect(),
        };
        if explanation.requirements.is_empty()
            && explanation.cases.is_empty()
            && explanation.scenarios.is_empty()
        {
            let is_of_other_party = catalog.ids().any(|id| glob.matches(id));
            return Err(match party.filter(|_| is_of_other_party) {
                Some(party) => UsageError::new(format!(
                    "`{pattern}` matches no requirement on a {}",
                    party.as_str()
                ))
                .hint("leave out --party"),
                None => catalog.no_match(pattern),
            });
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
