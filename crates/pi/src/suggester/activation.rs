//! Whether the suggester runs, and what it may spend. Only the user's own files can say so.

use base::Context;
use base::error::Location;
use base::files::{Reader, Source};
use base::settings::Settings;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::Config;
use super::paths::Paths;

/// Also its command, and its key in `pi-brief.json`.
pub const NAME: &str = "suggester";

/// `suggester` in the agent directory's `pi-brief.json`. A project can only set `enabled` to false.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct SuggesterSettings {
    /// Offer only suggestions that need no model call.
    pub free: bool,
    /// The most dollars to spend in one session.
    pub budget: f64,
    /// The most model calls to make in one session.
    pub max_calls: u32,
}

impl Default for SuggesterSettings {
    fn default() -> Self {
        Self { free: false, budget: 0.5, max_calls: 200 }
    }
}

pub fn restrict(value: &mut Value, source: &Source, reader: &mut Reader) {
    let Some(keys) = value.as_object_mut() else { return };
    let given = keys.len();
    keys.retain(|key, value| key == "enabled" && *value == false);
    if keys.len() < given {
        reader.report(
            Location::file(&source.path)
                .problem("a project can only switch the suggester off; the rest is ignored"),
        );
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
    /// When no file says, it is on only if pi-prompt-suggester left files outside the project.
    pub fn chosen(context: &Context, settings: &Settings) -> Self {
        let stop = context.shell.var("PI_SUGGESTER_OFF").unwrap_or_default();
        if !["", "0"].contains(&stop.as_str()) || context.agent.is_subagent {
            return Self::Off;
        }
        match settings.switch(NAME) {
            Some(false) => Self::Off,
            None if !Paths::new(&context.workspace).has_original() => Self::Unset,
            _ if settings.get::<SuggesterSettings>(NAME).free => Self::Free,
            _ => Self::On,
        }
    }

    /// Nothing is spent while a broken file hides the user's budget or model.
    pub fn in_effect(self, settings: &Settings, config: &Config) -> Self {
        let is_in_doubt = settings.is_in_doubt || config.is_in_doubt;
        if self == Self::On && is_in_doubt { Self::Free } else { self }
    }

    pub fn suggests(self) -> bool {
        matches!(self, Self::Free | Self::On)
    }
}
