//! Whether the suggester runs, and what it may spend. Only the user's own files can say so.

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use crate::commands::Context;

/// `suggester` in the agent directory's `pi-brief.json`. A project can only set `enabled` to false.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "SuggesterSettings"))]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// When unset, it is on only if pi-prompt-suggester left files outside the project.
    pub enabled: Option<bool>,
    /// Offer only suggestions that need no model call.
    pub free: bool,
    /// The most dollars to spend in one session.
    pub budget: f64,
    /// The most model calls to make in one session.
    pub max_calls: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { enabled: None, free: false, budget: 0.5, max_calls: 200 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Activation {
    /// The user has not decided.
    Unset,
    Off,
    Free,
    On,
}

impl Activation {
    pub fn of(context: &Context, settings: &Settings) -> Self {
        let is_stopped =
            context.shell.var("PI_SUGGESTER_OFF").is_some_and(|value| !["", "0"].contains(&value.as_str()));
        match settings.enabled.or_else(|| Layout::new(&context.workspace).has_original().then_some(true)) {
            _ if is_stopped || context.is_subagent() => Self::Off,
            None => Self::Unset,
            Some(false) => Self::Off,
            Some(true) if settings.free => Self::Free,
            Some(true) => Self::On,
        }
    }

    pub fn suggests(self) -> bool {
        matches!(self, Self::Free | Self::On)
    }
}
