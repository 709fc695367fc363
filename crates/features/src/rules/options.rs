//! The feature's names and settings.

use base::model::Model;
use base::settings::Settings;
use serde::{Deserialize, Serialize};

pub const NAME: &str = "rules";
/// In the system prompt.
pub const SECTION: &str = "operator_rules";
pub const LEAST_DEFAULT_BUDGET: usize = 8_000;

/// `rules` in `pi-brief.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Options {
    /// Tokens of rules that are sent whole. By default a tenth of the context window, and at least 8,000.
    pub budget: Option<usize>,
    /// Also read the rules that were written for other agents.
    pub import: bool,
    /// A project may turn on the import of its own rules, but not of those in the user's home.
    #[serde(skip)]
    pub imports_from_home: bool,
}

impl Options {
    pub fn of(settings: &Settings) -> Self {
        Self { imports_from_home: settings.users_own::<Self>(NAME).import, ..settings.get(NAME) }
    }

    /// Whether any file has `rules.import`, be it on or off.
    pub fn says_whether_to_import(settings: &Settings) -> bool {
        settings.get::<serde_json::Value>(NAME)["import"].is_boolean()
    }

    pub fn budget(&self, model: Option<&Model>) -> usize {
        let window = model.and_then(|model| model.context_window).unwrap_or(0.0);
        self.budget.unwrap_or((window as usize / 10).max(LEAST_DEFAULT_BUDGET))
    }
}
