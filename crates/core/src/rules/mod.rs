//! Rules: instructions that reach the model when a file, command or prompt calls for them.

mod library;
mod live;
mod markup;
mod matcher;
mod patterns;
mod rule;
pub mod verbs;

use serde::Deserialize;

pub use library::Library;
pub use live::{Fired, Rules};

use crate::settings::Enabled;

pub const FEATURE: &str = "rules";

/// `rules` in `pi-brief.json`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "RuleSettings"))]
#[serde(default)]
pub struct Settings {
    pub enabled: Enabled,
    /// The most tokens of rules in the context at once.
    pub budget: usize,
    /// Also read the project's `.claude/rules` and `.cursor/rules`.
    pub import: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { enabled: Enabled::default(), budget: 8_000, import: false }
    }
}
