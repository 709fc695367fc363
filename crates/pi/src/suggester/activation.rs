//! Whether the suggester runs, and what it may spend. Only the user's own files can say so.

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use base::Context;
use base::error::Location;
use base::files::{Reader, Source};
use serde_json::Value;

/// `suggester` in the agent directory's `pi-brief.json`. A project can only set `enabled` to false.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// Offer only suggestions that need no model call.
    pub free: bool,
    /// The most dollars to spend in one session.
    pub budget: f64,
    /// The most model calls to make in one session.
    pub max_calls: u32,
}

impl Default for Settings {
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
    pub fn of(context: &Context, all: &base::settings::Settings) -> Self {
        let settings: Settings = all.get(super::NAME);
        let is_stopped =
            context.shell.var("PI_SUGGESTER_OFF").is_some_and(|value| !["", "0"].contains(&value.as_str()));
        match all
            .switch(super::NAME)
            .or_else(|| Layout::new(&context.workspace).has_original().then_some(true))
        {
            _ if is_stopped || context.agent.is_subagent => Self::Off,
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
