//! The suggester: offers the user's likely next prompt, grounded in a summary of the project.

mod activation;
mod answer;
mod config;
mod harmless;
mod history;
mod import;
mod live;
mod log;
mod meter;
mod paths;
mod predict;
mod prompt;
mod seed;
mod seeder;
mod setup;
mod spending;
mod state;
mod steering;
mod suggest;
#[cfg(test)]
mod tests;
mod texts;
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

pub use activation::NAME;
pub use live::{Event, Suggester};
pub use verbs::is_unknown_verb;
#[cfg(test)]
pub use {config::Config, turn::TurnExcerpt, variants::Variants};

pub const ORIGINAL: Original = Original { package: "pi-prompt-suggester", sign: Sign::Command(NAME) };

impl Suggester {
    /// It tells the model nothing and so is no feature, but it has settings, commands and files like one.
    pub fn declare(self: &Arc<Self>) -> Declaration {
        let menu = Command::new::<verbs::SettingsMenu, _>("settings", &[Offered::Under(NAME)], self);
        Declaration {
            settings: vec![
                SettingsKey::group::<activation::SuggesterSettings>(NAME).restricted_by(activation::restrict),
            ],
            commands: vec![
                Command::new::<verbs::Arguments, _>(NAME, Offered::ALSO_AS_SLASH, self),
                menu.with_old_name("suggesterSettings", &[Offered::AsSlash]),
                menu,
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
    let paths = paths::Paths::new(reader.workspace);
    config::Config::load(reader, &paths);
    seed::Seed::load(reader, &paths);
}
