//! The patterns that users write for files, which mean the same in every feature.

mod needs;
mod path;

pub use needs::{Needs, lower_case};
pub use path::{PathPatterns, TrailingStars, split_commas};
