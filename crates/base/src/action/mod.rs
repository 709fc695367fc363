//! What a tool call does, in no agent's terms. It is worked out once, and every feature reads it.

mod added;
mod arguments;
mod diff;
mod disk;
#[cfg(test)]
#[cfg(unix)]
mod disk_tests;
mod effects;
mod file_use;
mod formatters;
mod git_call;
pub(crate) mod listing;
mod patch;
mod read_only;
mod script;
mod sed;
mod shell;
#[cfg(test)]
mod tests;
mod walks;
pub(crate) mod words;
mod wrappers;

pub use added::AddedLines;
pub use effects::{Action, Content, Edit, Invocation, Write};
