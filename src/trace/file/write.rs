//! Writes a trace as things happen, so that a file which a kill cuts off still opens.

use std::cell::{Cell, RefCell};
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use super::{Entry, EntryKind, FORMAT, Header};
use crate::secrets::Secrets;
use crate::trace::{ConnectionInfo, Party};

pub struct Writer {
    file: File,
    secrets: Secrets,
    connections: Cell<u64>,
    /// The first write that failed. Nothing is written after it.
    pub failure: RefCell<Option<io::Error>>,
}

impl Writer {
    /// Replaces the file, which its owner alone can read.
    pub fn create(path: &Path, secrets: Secrets) -> io::Result<Rc<Self>> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create(true).truncate(true).open(path)?;
        let header = Header { trace: env!("CARGO_PKG_NAME").to_owned(), format: FORMAT };
        writeln!(file, "{}", serde_json::to_string(&header)?)?;
        let (connections, failure) = Default::default();
        Ok(Rc::new(Self { file, secrets, connections, failure }))
    }

    pub fn open(self: &Rc<Self>, info: &ConnectionInfo) -> ConnectionWriter {
        self.connections.update(|count| count + 1);
        let connection =
            ConnectionWriter { writer: self.clone(), name: self.connections.get().to_string() };
        let info = Some(Box::new(info.clone()));
        connection.write(Entry { info, ..Entry::new(Party::Client, EntryKind::Open, None) });
        connection
    }

    fn write(&self, entry: &Entry) {
        let mut failure = self.failure.borrow_mut();
        if failure.is_none() {
            let line = serde_json::to_string(entry).expect("an entry is plain data") + "\n";
            *failure = (&self.file).write_all(self.secrets.mask(&line).as_bytes()).err();
        }
    }
}

/// Writes the events of one connection, and its end when it is dropped.
pub struct ConnectionWriter {
    writer: Rc<Writer>,
    name: String,
}

impl ConnectionWriter {
    pub fn write(&self, entry: Entry) {
        let micros = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        let (time, connection) = (micros as f64 / 1e6, self.name.as_str().into());
        self.writer.write(&Entry { time, connection, ..entry });
    }
}

impl Drop for ConnectionWriter {
    fn drop(&mut self) {
        self.write(Entry::new(Party::Client, EntryKind::Close, None));
    }
}
