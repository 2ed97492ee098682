//! `mcp-conform judge`.

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Exit;
use super::output::FindingArgs;
use crate::catalog::Catalog;
use crate::config::{Secrets, Selection, configured_suites, configured_verdicts};
use crate::files::UsageError;
use crate::outcome::{Job, Party};
use crate::runner::{Filter, load_catalog};

#[derive(clap::Args)]
pub struct Args {
    /// Traces that `record` or `--trace` wrote, HAR files, or logs of JSON-RPC lines
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Take `strict` and `baseline` from this file [default: mcp-conform.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    selection: RequirementArgs,
    #[command(flatten)]
    findings: FindingArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
struct RequirementArgs {
    /// Judge only this side [default: both]
    #[arg(long, value_parser = PossibleValuesParser::new(["server", "client"]).try_map(|it| Party::from_str(&it, false)))]
    party: Option<Party>,
    /// Judge only the requirements whose id matches; repeatable
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Leave out the requirements whose id matches; repeatable
    #[arg(long, value_name = "GLOB")]
    skip: Vec<String>,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let (strict, baseline) = configured_verdicts(self.config.as_deref())?;
        // The baseline may name requirements of the user's own.
        let also = configured_suites(self.config.as_deref())?;
        let mut catalog =
            load_catalog(&Selection { also, ..Selection::default() })?.with_clients()?;
        let baseline = self.findings.verdicts.baseline.clone().or(baseline);
        let output = self.findings.prepare(baseline.as_deref(), &catalog)?;
        self.selection.narrow(&mut catalog)?;
        let mut report = crate::jobs::judge::judge(&self.files, &catalog)?;
        report.strict = self.findings.verdicts.strict || strict;
        if let Job::Judge(run) = &mut report.job {
            run.client.take_if(|_| self.selection.party == Some(Party::Server));
        }
        output.finish_with(report, &Secrets::default())
    }
}

impl RequirementArgs {
    /// Keeps the requirements that were asked for. A glob that matches none is a mistake.
    fn narrow(&self, catalog: &mut Catalog) -> Result<(), UsageError> {
        catalog.cases.clear();
        catalog.scenarios.clear();
        let filter = Filter::new(&self.only, &self.skip, catalog)?;
        catalog
            .select(|it| self.party.is_none_or(|party| party == it.party) && filter.wants(&it.id));
        if catalog.requirements.is_empty() {
            return Err(UsageError::new("no requirement is selected")
                .hint("check --party, --only and --skip"));
        }
        Ok(())
    }
}
