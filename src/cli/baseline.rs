//! Reads the baseline before a job, and updates it afterwards if the options say so.

use std::path::Path;

use super::write::write_whole;
use crate::files::{UsageError, check_writable};
use crate::outcome::{Baseline, Report};

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct BaselineArgs {
    /// Accept the findings as known, in --baseline or else mcp-conform-baseline.toml
    #[arg(long)]
    update_baseline: bool,
    /// Update the baseline, and replace each entry that excuses all tools, resources and prompts
    /// with entries for those that need it
    #[arg(long)]
    narrow_baseline: bool,
}

pub struct BaselineFile {
    pub known: Baseline,
    args: BaselineArgs,
    is_named: bool,
}

impl BaselineArgs {
    pub fn updating(update_baseline: bool) -> Self {
        Self { update_baseline, narrow_baseline: false }
    }

    pub fn is_given(self) -> bool {
        self.update_baseline || self.narrow_baseline
    }

    pub fn read(
        self,
        path: Option<&Path>,
        ids: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Option<BaselineFile>, UsageError> {
        let known = if self.is_given() {
            let path = path.unwrap_or(Path::new(Baseline::DEFAULT_PATH));
            check_writable(path)?;
            Some(Baseline::load_or_empty(path, ids)?)
        } else {
            path.map(|path| Baseline::load(path, ids)).transpose()?
        };
        Ok(known.map(|known| BaselineFile { known, args: self, is_named: path.is_some() }))
    }
}

impl BaselineFile {
    pub fn update(&mut self, report: &mut Report) -> Result<(), UsageError> {
        if !self.args.is_given() {
            return Ok(());
        }
        // It may have been edited while the job ran.
        self.known = self.known.reloaded()?;
        let update = if self.args.narrow_baseline { Baseline::narrowed } else { Baseline::updated };
        let Some((updated, remark)) = update(&self.known, report)? else {
            report.remarks.push(format!("{} was not updated.", self.known.path().display()));
            return Ok(());
        };
        write_whole(updated.path(), updated.source())?;
        report.remarks.push(match self.is_named {
            true => remark,
            false => format!("{remark} Later runs need --baseline {}.", Baseline::DEFAULT_PATH),
        });
        self.known = updated;
        Ok(())
    }
}
