//! The flags, variable and settings by which one process overrides the files.

use base::Context;
use base::error::{Location, Problem};
use base::feature::Flag;
use serde::{Deserialize, Serialize};

use super::names::NAME;

const USE: Flag = Flag {
    name: "prefill",
    description: "Begin this process's conversations with this example",
    takes_value: true,
    is_shared: false,
};
const OFF: Flag = Flag {
    name: "prefill-off",
    description: "Send no example from this process",
    takes_value: false,
    is_shared: false,
};
pub const FLAGS: [Flag; 2] = [USE, OFF];
const OFF_VARIABLE: &str = "PI_PREFILL_OFF";

/// `prefill` in `pi-brief.json`.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PrefillSettings {
    /// Whether subagents get the example too.
    subagents: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OffVariable {
    Forced,
    Invalid,
    Inactive,
}

impl OffVariable {
    pub fn of(context: &Context) -> Self {
        match context.shell.var(OFF_VARIABLE).as_deref() {
            None | Some("" | "0") => Self::Inactive,
            Some("1") => Self::Forced,
            Some(_) => Self::Invalid,
        }
    }

    pub fn check(self) -> Result<(), Problem> {
        if self == Self::Invalid {
            return Err(Location::file(OFF_VARIABLE)
                .problem("it must be 1, 0 or unset")
                .coded("environment-invalid"));
        }
        Ok(())
    }
}

pub fn flagged_example(context: &Context) -> Option<&str> {
    context.agent.flags.value(USE.name)
}

/// Why this process sends no example at all, whatever a conversation has saved.
pub fn suppression(settings: &PrefillSettings, context: &Context) -> Option<&'static str> {
    let is_asked_for = settings.subagents || flagged_example(context).is_some();
    if context.agent.flags.is_set(OFF.name) {
        Some("--prefill-off is set")
    } else if OffVariable::of(context) == OffVariable::Forced {
        Some("PI_PREFILL_OFF is set")
    } else if context.agent.is_subagent && !is_asked_for {
        Some("subagents get no example")
    } else {
        None
    }
}

/// The same for a command, which also runs while the feature is switched off.
pub fn obstacle(context: &Context) -> Option<&'static str> {
    let settings = context.settings();
    if !settings.is_enabled(NAME) {
        return Some("prefill is switched off in pi-brief.json");
    }
    suppression(&settings.get(NAME), context)
}
