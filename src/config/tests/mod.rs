mod file;
mod host;
mod options;

use std::path::Path;

use tempfile::TempDir;

use super::variables::Variables;
use super::*;

const SECRET: &str = "s3cr3t-4dmin";

fn resolve(options: Options) -> Result<Settings, String> {
    let inherited = [("ADMIN", SECRET), ("ANALYST", "an4lyst-pw"), ("CI_TOKEN", "inherited-77")];
    let variables = Variables::new(inherited.map(|(name, value)| (name.into(), value.into())));
    Settings::resolve_in(options, variables).map_err(|error| error.to_string())
}

/// Saves `text` as `name` in `folder`.
fn save(folder: &TempDir, name: impl AsRef<Path>, text: &str) -> PathBuf {
    let path = folder.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    path
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

fn launch(settings: &Settings) -> &Launch {
    settings.target.launch.as_ref().unwrap()
}

#[track_caller]
fn assert_refused(result: Result<Settings, String>, expected: &str) {
    let error = result.unwrap_err();
    assert!(error.contains(expected), "`{expected}` is missing from:\n{error}");
    assert!(!error.contains(&SECRET[..6]), "a secret is in:\n{error}");
}
