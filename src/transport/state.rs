//! Fresh state for a server: a folder for each process, and the user's reset command.

use tempfile::TempDir;
use tokio::time::timeout;

use super::Endpoint;
use super::process::Process;
use crate::config::{Launch, TEMPORARY_FOLDER};
use crate::outcome::Problem;

/// `launch` with a new empty folder in place of `{tmp}`. Dropping the folder removes it.
pub fn with_own_folder(launch: &Launch) -> Result<(Launch, Option<TempDir>), Problem> {
    let mut launch = launch.clone();
    if !launch.wants_folder() {
        return Ok((launch, None));
    }
    let folder = TempDir::with_prefix("mcp-conform-")
        .map_err(|cause| Problem::new(format!("Cannot create a temporary folder: {cause}.")))?;
    for word in launch.command.iter_mut().chain(launch.env.values_mut()) {
        *word = word.replace(TEMPORARY_FOLDER, &folder.path().to_string_lossy());
    }
    Ok((launch, Some(folder)))
}

impl Endpoint {
    /// Runs the reset command to its end.
    pub async fn reset(&self, command: &Launch) -> Result<(), Problem> {
        let mut process = Process::start_logged(command, &self.supervisors)?;
        process.close_input();
        let failure = match timeout(self.startup_timeout, process.exited()).await {
            Ok(exit) if exit.is_success() => return Ok(()),
            Ok(exit) => exit.how,
            Err(_) => {
                format!("did not end within {}", humantime::format_duration(self.startup_timeout))
            }
        };
        Err(Problem::new(format!("The reset command {failure}.")).stderr(process.stderr()))
    }
}
