//! The agents' logs. Their formats are not promised to stay, so a row that is not understood is passed over.

mod claude;
mod codex;
mod cursor;
mod playback;
mod reading;

pub use cursor::{Cursor, Expected};
pub use playback::{Playback, log_folders};
pub use reading::{Pages, Reading};
