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
mod verbs;
mod view;

use std::sync::Arc;

use base::branch::Branch;
use base::command::{Command, Offered};
use base::feature::{Declaration, Original, Sign};
use base::files::Reader;
use base::settings::SettingsKey;
pub use live::{Event, Suggester};
#[cfg(test)]
pub use {config::Config, turn::Turn, variants::Variants};

pub const NAME: &str = "suggester";
pub const ORIGINAL: Original = Original { package: "pi-prompt-suggester", sign: Sign::Command(NAME) };

impl Suggester {
    /// It tells the model nothing and so is no feature, but it has settings, commands and files like one.
    pub fn declare(self: &Arc<Self>) -> Declaration {
        Declaration {
            settings: vec![
                SettingsKey::group::<activation::Settings>(NAME).restricted_by(activation::restrict),
            ],
            commands: vec![
                Command::new::<verbs::Slash, _>(NAME, &[Offered::AsSlash], self),
                Command::new::<verbs::InShell, _>(NAME, &[Offered::InShell], self),
                Command::new::<verbs::SettingsMenu, _>("suggesterSettings", &[Offered::AsSlash], self),
            ],
            entries: &[history::ENTRY_TYPE, import::LEGACY_STATE],
            original: Some(ORIGINAL),
            survey: |reader, _| survey(reader),
            ..Declaration::new(NAME)
        }
    }
}

/// Has damaged entries announced, also while the suggester is off.
pub fn check_entries(branch: &Branch) {
    history::History::read(branch);
}

/// Reads every file, for its problems and for what needs approval.
fn survey(reader: &mut Reader) {
    let layout = layout::Layout::new(reader.workspace);
    config::Config::load(reader, &layout);
    seed::Seed::load(reader, &layout);
}
