//! Reading and writing users' files, and the errors that point into them.

mod error;
mod masking;
mod read;
mod source;
mod wording;
mod write;

pub use self::error::{UsageError, suggest};
pub use self::read::read_text;
pub use self::source::{Scalar, Source, check_format, parse_yaml, yaml_span};
pub use self::wording::{any_case, misread, yaml_cause};
pub use self::write::{check_folder, check_writable, write_all, write_text};
