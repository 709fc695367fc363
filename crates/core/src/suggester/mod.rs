//! The suggester: offers the user's likely next prompt, grounded in a summary of the project.

mod activation;
mod answer;
mod config;
mod free;
mod harmless;
mod history;
mod import;
mod layout;
mod live;
mod log;
mod meter;
mod predict;
mod prompt;
mod seed;
mod settings_menu;
mod setup;
mod steering;
mod turn;
mod variants;
pub mod verbs;
mod view;

pub use activation::Settings;
pub use live::{Event, Suggester};
pub use turn::{Limits, Turn};
pub use view::View;
#[cfg(test)]
pub(crate) use {config::Config, variants::Variants};

use crate::store::Reader;

pub const FEATURE: &str = "suggester";
pub const ORIGINAL: &str = "pi-prompt-suggester";
pub const COMMAND: &str = "suggester";
pub const SETTINGS_COMMAND: &str = "suggesterSettings";
pub const ENTRY_TYPES: [&str; 2] = [history::ENTRY_TYPE, import::LEGACY_STATE];

/// Has damaged entries announced, also while the suggester is off.
pub fn check_entries(branch: &crate::session::Branch) {
    history::History::read(branch);
}

/// Reads every file, for its problems and for what needs approval.
pub fn survey(reader: &mut Reader) {
    let layout = layout::Layout::new(reader.workspace);
    config::Config::load(reader, &layout);
    seed::Seed::load(reader, &layout);
}
