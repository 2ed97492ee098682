//! Renders an outcome. A `Digest` puts any job's report into words and makes its text inert; each
//! format only lays those words out.

mod comparison;
mod digest;
#[cfg(feature = "cli")]
mod explain;
#[cfg(feature = "cli")]
mod format;
#[cfg(feature = "cli")]
mod html;
#[cfg(feature = "cli")]
pub mod json;
#[cfg(feature = "cli")]
mod junit;
#[cfg(feature = "cli")]
mod markdown;
#[cfg(feature = "cli")]
mod sarif;
pub mod terminal;

use crate::outcome::text;
#[cfg(feature = "cli")]
pub use explain::Explanation;
#[cfg(feature = "cli")]
pub use format::Format;
