use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::UsageError;

const LIMIT_MIB: u64 = 16;
const LIMIT: u64 = LIMIT_MIB << 20;

/// The text of a file that a user typed, without its byte-order mark.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, UsageError> {
    let path = path.as_ref();
    let unreadable = |cause| UsageError::new(format!("cannot read {}: {cause}", path.display()));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LIMIT + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(error.to_string()))?;
    if bytes.len() as u64 > LIMIT {
        return Err(unreadable(format!("it is larger than the limit of {LIMIT_MIB} MiB")));
    }
    // The mark picks the encoding: Windows PowerShell writes UTF-16.
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => {
            Err(unreadable(format!("it is not valid {}", encoding.name())).hint("save it as UTF-8"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_text(&file).map_err(|error| error.to_string())
    }

    #[test]
    fn a_byte_order_mark_is_not_text() {
        assert_eq!(read(b"\xEF\xBB\xBFhi").unwrap(), "hi");
        assert_eq!(read(b"\xFF\xFEh\0i\0").unwrap(), "hi");
    }

    #[test]
    fn names_why_a_file_is_refused() {
        assert!(read(b"caf\xE9").unwrap_err().contains("not valid UTF-8"));
        assert!(read(&vec![b' '; LIMIT as usize + 1]).unwrap_err().contains("16 MiB"));
        assert!(read_text("absent.toml").unwrap_err().to_string().contains("absent.toml"));
    }
}
