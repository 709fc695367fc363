//! The fields that `environment_context` begins with.

use base::Agent;
use serde::Deserialize;

pub const FIELDS: [Field; 3] = [Field::Shell, Field::Platform, Field::Arch];

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Field {
    Shell,
    Platform,
    Arch,
    /// Never sent, since the agent's prompt has it. Accepted because pi-persist's own list names it.
    Cwd,
}

impl Field {
    pub fn tag(self) -> &'static str {
        match self {
            Self::Shell => "shell",
            Self::Platform => "platform",
            Self::Arch => "arch",
            Self::Cwd => "cwd",
        }
    }

    pub fn value(self, agent: &Agent) -> &str {
        match self {
            Self::Shell => &agent.shell_name,
            Self::Platform => &agent.machine.platform,
            Self::Arch => &agent.machine.arch,
            Self::Cwd => "",
        }
    }
}
