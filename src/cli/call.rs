//! `mcp-conform call`.

use serde_json::{Map, Value};

use super::Exit;
use super::options::{self, Group, ServerArgs, TraceArgs};
use crate::config::{Call, Options, Selection, Settings};
use crate::files::UsageError;
use crate::protocol::Revision;
use crate::runner::load_catalog;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    call: CallArgs,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    trace: TraceArgs,
}

#[derive(clap::Args)]
struct CallArgs {
    /// The tool, which really runs, once
    name: String,
    /// Its arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,
    /// Call as a client of this revision, such as 2025-11-25 [default: the server's newest]
    #[arg(long, value_name = "DATE")]
    revision: Option<Revision>,
    /// Call as this principal of the configuration [default: the first]
    #[arg(long = "as", value_name = "PRINCIPAL")]
    principal: Option<String>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

impl Group for CallArgs {
    fn fill(&self, options: &mut Options) {
        options.revisions = Vec::from_iter(self.revision);
        options.strict = self.strict;
    }
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        let arguments = parse_arguments(&self.call.args)?;
        let settings = options::settings(&[&self.call, &self.server, &self.trace])?;
        let principal = self.call.principal.map(|name| find_principal(&settings, &name));
        let principal = principal.transpose()?.unwrap_or_default();
        let (catalog, output) =
            (load_catalog(&Selection::default())?, self.server.output.prepare()?);
        let call = Call { tool: self.call.name, arguments };
        output.finish(crate::jobs::call::run(&settings, &catalog, call, principal)?, &settings)
    }
}

/// No error quotes the text, which may hold a secret.
fn parse_arguments(text: &str) -> Result<Map<String, Value>, UsageError> {
    let cause = match serde_json::from_str(text) {
        Ok(Value::Object(arguments)) => return Ok(arguments),
        Ok(_) => "--args is not a JSON object".to_owned(),
        Err(error) => format!("--args is not JSON: {error}"),
    };
    Err(UsageError::new(cause).hint(r#"write it like this: --args '{"order_id": 7}'"#))
}

fn find_principal(settings: &Settings, name: &str) -> Result<usize, UsageError> {
    let names = || settings.principals.iter().map(|principal| principal.name.as_str());
    names().position(|known| known == name).ok_or_else(|| {
        UsageError::new(format!("the configuration has no [principals.{name}]"))
            .suggesting(name, names())
    })
}
