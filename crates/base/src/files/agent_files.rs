//! The instruction files that an agent reads by itself, and that therefore must not be sent again.

use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq)]
pub struct AgentFiles {
    /// The agent's name, for messages.
    pub agent: &'static str,
    /// The folder of the user's own file, if that is not the agent directory.
    pub home: Option<PathBuf>,
    /// Of these it reads the first that exists, in that folder and in each layer.
    pub context_files: &'static [&'static str],
    /// It also reads them in a folder that it enters later.
    pub reads_nested: bool,
    pub follows_imports: bool,
    /// The format of rules that it reads, by the name that rules know it by.
    pub rule_format: Option<&'static str>,
}

impl AgentFiles {
    pub const PI_CONTEXT_FILES: &[&str] =
        &["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

    pub const OF_PI: Self = Self {
        agent: "Pi",
        home: None,
        context_files: Self::PI_CONTEXT_FILES,
        reads_nested: false,
        follows_imports: false,
        rule_format: None,
    };
}
