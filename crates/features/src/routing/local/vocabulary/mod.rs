//! The words that the local stage knows.

mod features;
mod grammar;
mod work;

pub use features::*;
pub use grammar::*;
pub use work::*;
