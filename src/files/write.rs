//! Writing the files that users keep.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::UsageError;

/// Tells beforehand whether [`write_text`] would fail, and leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<(), UsageError> {
    let check = || {
        let destination = destination(path)?;
        if destination.exists() {
            fs::OpenOptions::new().write(true).open(&destination)?;
        }
        try_folder(folder_of(&destination))
    };
    check().map_err(|error| unwritable(path, &error))
}

/// The same for any new file in `folder`, which need not exist yet.
pub fn check_folder(folder: &Path) -> Result<(), UsageError> {
    try_folder(folder).map_err(|error| unwritable(folder, &error))
}

/// Replaces the file in one step, so that no reader ever sees half of it.
pub fn write_text(path: &Path, text: &str) -> Result<(), UsageError> {
    let replace = || {
        let destination = destination(path)?;
        let mut draft = draft(&destination)?;
        draft.write_all(text.as_bytes())?;
        draft.persist(destination).map(drop).map_err(io::Error::from)
    };
    replace().map_err(|error| unwritable(path, &error))
}

/// The file that `path` names or links to.
fn destination(path: &Path) -> io::Result<PathBuf> {
    let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    if destination.exists() && !destination.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(destination)
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A folder that is missing can be made if the nearest one above it can be written.
fn try_folder(folder: &Path) -> io::Result<()> {
    let nearest = folder.ancestors().find(|folder| folder.symlink_metadata().is_ok());
    tempfile::tempfile_in(nearest.unwrap_or(Path::new("."))).map(drop)
}

/// A temporary file beside `destination`.
fn draft(destination: &Path) -> io::Result<NamedTempFile> {
    let folder = folder_of(destination);
    fs::create_dir_all(folder)?;
    // Made by `File`, it has the usual permissions rather than a temporary file's private ones.
    let draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(existing) = fs::metadata(destination) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    Ok(draft)
}

fn unwritable(path: &Path, error: &io::Error) -> UsageError {
    UsageError::new(format!("cannot write {}: {error}", path.display()))
}
