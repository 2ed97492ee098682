//! `mcp-conform test-cases`, which the pytest plug-in calls. They ship together, so it may change.

use indexmap::IndexMap;
use serde_json::json;

use super::Exit;
use super::options::{self, CaseArgs, TargetArgs, VerdictArgs};
use super::write::print;
use crate::files::UsageError;
use crate::libtest::cases::{OfServer, SharedRun, test_names};

#[derive(clap::Args)]
pub struct Args {
    /// Print the names of the tests
    #[arg(long)]
    list: bool,
    /// Print the result of this test; repeatable
    #[arg(long = "test", value_name = "NAME", required_unless_present = "list")]
    tests: Vec<String>,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    cases: CaseArgs,
    #[command(flatten)]
    verdicts: VerdictArgs,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let settings = options::settings(&[&self.target, &self.cases, &self.verdicts])?;
        let answer = if self.list {
            json!(test_names(OfServer, &settings)?)
        } else {
            let run = SharedRun::new(OfServer, settings, &self.tests);
            let results = self.tests.iter().map(|name| (name, run.result(name)));
            json!(results.collect::<IndexMap<_, _>>())
        };
        print(&answer.to_string())?;
        Ok(Exit::Success)
    }
}
