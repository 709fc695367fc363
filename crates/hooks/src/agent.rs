//! The agents, and the plain facts in which they differ.

use std::env;
use std::fmt;
use std::path::PathBuf;

use base::files::expand_home;
use base::model::Model;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
}

/// As it is typed in a command.
impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Agent {
    pub(crate) const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        }
    }

    /// The folder of its settings and logs.
    pub(crate) fn home(self) -> PathBuf {
        let named = |variable| env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
        match self {
            Self::Claude => named("CLAUDE_CONFIG_DIR").unwrap_or_else(|| expand_home("~/.claude")),
            Self::Codex => named("CODEX_HOME").unwrap_or_else(|| expand_home("~/.codex")),
        }
    }

    pub(crate) fn hooks_file(self) -> PathBuf {
        self.home().join(match self {
            Self::Claude => "settings.json",
            Self::Codex => "hooks.json",
        })
    }

    /// How many UTF-16 units one handler may add. Codex's handlers are installed without a limit.
    pub(crate) fn page_size(self) -> usize {
        match self {
            Self::Claude => 10_000,
            Self::Codex => usize::MAX,
        }
    }

    /// Without an id, no rule for certain models applies.
    pub(crate) fn model(self, id: Option<&str>) -> Model {
        let provider = match self {
            Self::Claude => "anthropic",
            Self::Codex => "openai",
        };
        Model { provider: provider.to_owned(), id: id.unwrap_or("").to_owned(), ..Model::default() }
    }

    /// By the names that users write in their files.
    pub(crate) fn tools(self) -> Vec<String> {
        let names: &[&str] = match self {
            Self::Claude => &["read", "bash", "edit", "write", "grep", "find"],
            Self::Codex => &["bash", "edit", "write"],
        };
        names.iter().map(|name| (*name).to_owned()).collect()
    }
}
