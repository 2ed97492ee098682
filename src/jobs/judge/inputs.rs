//! Tells the format of each file, and replays it.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::excerpt::Place;
use super::har::{self, Har};
use super::{Replay, log};
use crate::files::UsageError;
use crate::outcome::text::Text;
use crate::secrets::Secrets;
use crate::trace::file::{ReadError, is_trace, read_entries};

/// How much of a file is looked at to tell its format.
const START_BYTES: u64 = 4096;

#[derive(Default)]
pub struct Inputs {
    pub replay: Replay,
    pub remarks: Vec<String>,
    /// The credentials in each HAR file.
    pub secrets: Vec<Secrets>,
    pub knows_transport: bool,
}

impl Inputs {
    pub fn read(paths: &[PathBuf]) -> Result<Self, UsageError> {
        let mut inputs = Self::default();
        for path in paths {
            inputs.add(path).map_err(|cause| unreadable(path, &cause))?;
        }
        Ok(inputs)
    }

    fn add(&mut self, path: &Path) -> Result<(), ReadError> {
        let name = path.display().to_string();
        // The byte-order mark picks the encoding: Windows PowerShell writes UTF-16.
        let mut text = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(File::open(path)?);
        let mut start = Vec::new();
        (&mut text).take(START_BYTES).read_to_end(&mut start)?;
        let file = BufReader::with_capacity(1 << 16, start.chain(text));
        let replay = &mut self.replay;
        let (is_trace, is_har) = (is_trace(&start), har::is_har(&start));
        self.knows_transport |= is_trace || is_har;
        replay.begin_file(&name, !is_trace && !is_har);
        let notes = if is_trace {
            let cut_off =
                read_entries(file, |line, it| replay.take(Place { line, har_entry: None }, it))?;
            cut_off.iter().map(|line| format!("line {line} is cut off, and was left out")).collect()
        } else if is_har {
            let har = Har::read(file)?;
            let secrets = har.secrets();
            secrets.make_current();
            self.secrets.push(secrets);
            har.replay(replay)?
        } else {
            log::replay(file, &name, replay)?
        };
        replay.end_file();
        self.remarks.extend(notes.iter().map(|note| format!("In {name}, {note}.")));
        Ok(())
    }
}

fn unreadable(path: &Path, cause: &ReadError) -> UsageError {
    let error =
        UsageError::new(Text::new(format!("cannot read {}: {cause}", path.display())).to_string());
    match cause {
        ReadError::Format(_) => error.hint("upgrade mcp-conform"),
        _ => error,
    }
}
