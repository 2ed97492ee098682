//! Writing the files that users keep.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::UsageError;

/// Tells beforehand whether [`write_text`] would fail.
pub fn check_writable(path: &Path) -> Result<(), UsageError> {
    let check = || {
        let (_, destination) = draft(path)?;
        if destination.exists() {
            fs::OpenOptions::new().write(true).open(destination)?;
        }
        Ok(())
    };
    check().map_err(|error| unwritable(path, &error))
}

/// Replaces the file in one step, so that no reader ever sees half of it.
pub fn write_text(path: &Path, text: &str) -> Result<(), UsageError> {
    let replace = || {
        let (mut draft, destination) = draft(path)?;
        draft.write_all(text.as_bytes())?;
        draft.persist(destination).map(drop).map_err(io::Error::from)
    };
    replace().map_err(|error| unwritable(path, &error))
}

/// A temporary file beside the one that `path` names or links to, and the path of that one.
fn draft(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let existing = fs::metadata(&destination).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let folder = destination.parent().unwrap_or(&destination);
    fs::create_dir_all(folder)?;
    // Made by `File`, it has the usual permissions rather than a temporary file's private ones.
    let draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    Ok((draft, destination))
}

fn unwritable(path: &Path, error: &io::Error) -> UsageError {
    UsageError::new(format!("cannot write {}: {error}", path.display()))
}
