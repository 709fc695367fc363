//! The project as another agent sees it: whether its text loads, and which files that agent reads by itself.

use std::collections::BTreeMap;
use std::path::PathBuf;

use base::files::{AgentFiles, Project, Trust, Workspace, read_text, real_path};
use serde::Deserialize;

use crate::agent::Agent;

/// Where a project has none of these, Claude Code reads `AGENTS.md`.
const CLAUDE_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CodexConfig {
    projects: BTreeMap<PathBuf, CodexProject>,
    pub hooks: CodexHooks,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CodexProject {
    trust_level: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CodexHooks {
    /// By `FILE:event:group:handler`.
    pub state: BTreeMap<String, Review>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Review {
    pub trusted_hash: Option<String>,
    pub enabled: Option<bool>,
}

impl CodexConfig {
    /// Codex does not start with a file that is broken.
    pub fn load() -> Self {
        toml::from_str(&Self::text()).unwrap_or_default()
    }

    fn text() -> String {
        read_text(&Agent::Codex.home().join("config.toml")).ok().flatten().unwrap_or_default()
    }
}

pub fn locate(agent: Agent, agent_dir: PathBuf, start: PathBuf) -> Workspace {
    let judge = |project: &Project| match agent {
        Agent::Codex if is_refused_by_codex(project) => Trust::Refused,
        Agent::Codex | Agent::Claude => Trust::Trusted,
    };
    let mut workspace = Workspace::judged(agent_dir, start, judge);
    workspace.agent_files = agent_files(agent, &workspace.project);
    workspace
}

/// Codex reads `AGENTS.md` unless the user has said no to the project.
fn is_refused_by_codex(project: &Project) -> bool {
    // Few files have the word, and parsing one takes a noticeable part of a hook's time.
    if !CodexConfig::text().contains("untrusted") {
        return false;
    }
    let levels: BTreeMap<_, _> = (CodexConfig::load().projects.into_iter())
        .filter_map(|(folder, entry)| Some((real_path(&folder), entry.trust_level?)))
        .collect();
    let mut nearest_first = project.layers.iter().rev().chain([&project.identity]);
    nearest_first.find_map(|folder| levels.get(folder)).is_some_and(|level| level == "untrusted")
}

fn agent_files(agent: Agent, project: &Project) -> AgentFiles {
    let context_files: &[&str] = match agent {
        Agent::Codex => &["AGENTS.override.md", "AGENTS.md"],
        Agent::Claude if has_claude_file(project) => &["CLAUDE.md"],
        Agent::Claude => &["CLAUDE.md", "AGENTS.md"],
    };
    let is_claude = agent == Agent::Claude;
    AgentFiles {
        agent: agent.title(),
        home: Some(agent.home()),
        context_files,
        reads_nested: is_claude,
        follows_imports: is_claude,
        rule_format: is_claude.then_some("claude"),
    }
}

fn has_claude_file(project: &Project) -> bool {
    project.layers.iter().any(|folder| CLAUDE_FILES.iter().any(|name| folder.join(name).is_file()))
}
