//! Writing to the standard streams and to files.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::files::{UsageError, write_text};
use crate::signals;

/// Prints, in colour only on a terminal. A reader that has gone, as `head` does, changes nothing.
pub fn print(text: &str) -> Result<(), UsageError> {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(UsageError::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn say(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// A signal waits for the write, so that it leaves no temporary file behind.
pub fn write_whole(path: &Path, text: &str) -> Result<(), UsageError> {
    let _writing = signals::delay_exit();
    write_text(path, text)
}
