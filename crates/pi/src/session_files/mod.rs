//! Pi's session files, for the commands that look at the past.

mod lines;
mod many;
mod playback;

pub use lines::{RawLine, Stretch, read_lines};
pub use many::{find, read_all};
pub use playback::SessionFiles;
