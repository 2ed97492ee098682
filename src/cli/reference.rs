use super::Exit;
use crate::config::UsageError;
use crate::reference::{self, Era};

#[derive(clap::Args)]
pub struct Args {
    /// Which clients to accept [default: dual]
    #[arg(long)]
    era: Option<Era>,
    /// Serve http://127.0.0.1:PORT/mcp, not stdio; 0 picks a free port
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    /// Demand a bearer token
    #[arg(long, requires = "http")]
    auth: bool,
}

impl Args {
    pub fn execute(self) -> Result<Exit, UsageError> {
        reference::serve(self.era.unwrap_or_default(), self.auth, self.http)
            .map_err(|error| UsageError::new(format!("cannot serve: {error}")))?;
        Ok(Exit::Success)
    }
}
