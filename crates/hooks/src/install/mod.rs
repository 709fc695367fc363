//! Putting the hooks into an agent's settings, taking them out, and saying how they are.

mod entries;
mod program;
mod status;
mod verbs;

pub use entries::VERB;
pub use program::{agent_dir_of_program, upgrade_notice};
pub use status::{Fault, Status, is_installed, statuses};
pub use verbs::commands;
