//! Rules, checks and facts in Claude Code and Codex: a hook's JSON in, the engine's events, JSON out.

mod agent;
mod announcer;
mod answer;
mod detached;
mod dry_run;
mod entry;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod input;
mod install;
mod ledger;
mod logs;
mod pages;
mod session;
mod state;
mod store;
mod texts;
mod tool_call;
mod workspace;
mod worktree;

pub use agent::Agent;
pub use detached::{HELPER, run_helper};
pub use dry_run::dry_run;
pub use entry::respond;
pub use install::{Status, VERB, commands, is_installed, statuses};
pub use logs::{Playback, log_folders};
