//! Renders an outcome. A `Digest` puts any job's report into words and makes its text inert; each
//! format only lays those words out.

mod digest;
#[cfg(feature = "cli")]
mod format;
#[cfg(feature = "cli")]
mod json;
pub mod terminal;
mod text;

#[cfg(feature = "cli")]
pub use format::Format;
