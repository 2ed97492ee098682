//! Reads a trace line by line, so that its length costs no memory.

use std::io::{self, BufRead, Read};

use super::{Entry, FORMAT, Header};
use crate::trace::MAX_MESSAGE_BYTES;

/// The longest message, with every byte escaped.
const MAX_LINE_BYTES: usize = 7 * MAX_MESSAGE_BYTES;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("line {0} {1}")]
    Line(usize, String),
}

/// Hands each entry to `take`, and returns the number of a last line that was cut off.
pub fn read_entries(
    mut file: impl BufRead,
    mut take: impl FnMut(&Entry) -> Result<(), String>,
) -> Result<Option<usize>, ReadError> {
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        (&mut file).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)?;
        let flaw = |flaw| ReadError::Line(number, flaw);
        if line.len() == MAX_LINE_BYTES {
            return Err(flaw(format!("is longer than {} MiB", MAX_LINE_BYTES >> 20)));
        } else if number == 1 {
            check_header(&line).map_err(flaw)?;
        } else if line.is_empty() {
            break;
        } else if !line.trim_ascii().is_empty() {
            match serde_json::from_slice(&line) {
                Ok(entry) => take(&entry).map_err(flaw)?,
                Err(_) if !line.ends_with(b"\n") => return Ok(Some(number)),
                Err(cause) => return Err(flaw(format!("is no event of a trace: {cause}"))),
            }
        }
    }
    Ok(None)
}

fn check_header(line: &[u8]) -> Result<(), String> {
    match serde_json::from_slice::<Header>(line) {
        Ok(Header { format: FORMAT, .. }) => Ok(()),
        Ok(Header { format, .. }) => {
            Err(format!("says format {format}, and this release reads traces of format {FORMAT}"))
        }
        Err(_) => Err("is not the first line of a trace".to_owned()),
    }
}
