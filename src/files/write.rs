//! Writing the files that users keep.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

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
        draft(&destination, text.as_bytes())?.persist(destination).map_err(io::Error::from)
    };
    replace().map_err(|error| unwritable(path, &error))
}

/// Writes all of `files` and removes all of `stale`, or else changes nothing.
pub fn write_all(files: &[(PathBuf, String)], stale: &[PathBuf]) -> Result<(), UsageError> {
    let prepare = |path: &Path, text: &str| {
        let destination = destination(path)?;
        let old = destination.exists().then(|| draft(&destination, &fs::read(&destination)?));
        let (old, new) = (old.transpose()?, draft(&destination, text.as_bytes())?);
        Ok::<_, io::Error>((new, destination, old))
    };
    // A full disk shows here, while nothing has changed.
    let mut prepared = Vec::new();
    for (path, text) in files {
        prepared.push((path, prepare(path, text).map_err(|error| unwritable(path, &error))?));
    }
    let mut undo = Undo::default();
    for (path, (new, destination, old)) in prepared {
        new.persist(&destination).map_err(|failure| unwritable(path, &failure.error))?;
        undo.0.push((destination, old));
    }
    for path in stale.iter().filter(|path| path.symlink_metadata().is_ok()) {
        let old = draft(path, &[]).and_then(|old| fs::rename(path, &old).map(|()| old));
        let old = old.map_err(|error| {
            UsageError::new(format!("cannot remove {}: {error}", path.display()))
        })?;
        undo.0.push((path.clone(), Some(old)));
    }
    undo.0.clear();
    Ok(())
}

/// Files that have been changed, each with what it held if it existed. Dropping it puts them back.
#[derive(Default)]
struct Undo(Vec<(PathBuf, Option<TempPath>)>);

impl Drop for Undo {
    fn drop(&mut self) {
        for (path, old) in self.0.drain(..).rev() {
            // The error that led here is the one to report.
            match old {
                Some(old) => drop(old.persist(path)),
                None => drop(fs::remove_file(path)),
            }
        }
    }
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

/// A temporary file beside `destination` that holds `content`.
fn draft(destination: &Path, content: &[u8]) -> io::Result<TempPath> {
    let folder = folder_of(destination);
    fs::create_dir_all(folder)?;
    // Made by `File`, it has the usual permissions rather than a temporary file's private ones.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(existing) = fs::metadata(destination) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file_mut().write_all(content)?;
    Ok(draft.into_temp_path())
}

fn unwritable(path: &Path, error: &io::Error) -> UsageError {
    UsageError::new(format!("cannot write {}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_failure_undoes_every_earlier_change() {
        let folder = tempfile::tempdir().unwrap();
        let [changed, added, removed, stuck] =
            ["changed", "added", "removed", "stuck"].map(|name| folder.path().join(name));
        fs::write(&changed, "old").unwrap();
        fs::write(&removed, "stale").unwrap();
        fs::create_dir(&stuck).unwrap();
        let files = [(changed.clone(), "new".to_owned()), (added.clone(), "new".to_owned())];
        let contents = || [&changed, &added, &removed].map(|it| fs::read_to_string(it).ok());
        let count = || fs::read_dir(folder.path()).unwrap().count();

        let error = write_all(&files, &[removed.clone(), stuck]).unwrap_err();
        assert!(error.to_string().contains("cannot remove"), "{error}");
        assert_eq!((contents(), count()), ([Some("old".into()), None, Some("stale".into())], 3));

        write_all(&files, std::slice::from_ref(&removed)).unwrap();
        assert_eq!((contents(), count()), ([Some("new".into()), Some("new".into()), None], 3));
    }
}
