//! What a tool call does, in no agent's terms. It is worked out once, and every feature reads it.

mod read_only;

use std::path::PathBuf;

pub use read_only::is_read_only;

#[derive(Debug, Clone, Default)]
pub struct Action {
    /// The name that users know the tool by. Features only compare and show it.
    pub tool: String,
    /// Absolute paths.
    pub files_read: Vec<PathBuf>,
    pub files_written: Vec<PathBuf>,
    /// Shell command lines.
    pub commands: Vec<String>,
    /// It may change something, and making it again later does no harm.
    pub may_be_held: bool,
}
