//! Pi's rules for trusting a folder. Pi judges only its start folder, and we read those above it too.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base::error::Problem;
use base::files::{Project, Scope, Trust, TrustByFolder, Workspace, json, real_path};

/// What Pi loads from a `.pi` only once the folder is trusted.
const RESOURCES: [&str; 8] = [
    "settings.json",
    "mcp.json",
    "extensions",
    "skills",
    "prompts",
    "themes",
    "SYSTEM.md",
    "APPEND_SYSTEM.md",
];

#[derive(Default)]
pub struct TrustPolicy {
    /// Pi's `defaultProjectTrust`.
    pub default: Option<String>,
    /// `--approve` or `--no-approve`.
    pub by_flag: Option<bool>,
}

impl TrustPolicy {
    /// Finds the project, and judges each of its layers. `at_start` is Pi's own verdict, if Pi is running.
    pub fn locate(&self, workspace: Workspace, at_start: Option<bool>) -> Result<Workspace, Problem> {
        let project = Project::find(&workspace.cwd);
        let decisions: HashMap<PathBuf, Option<bool>> =
            json::load(&workspace.path(Scope::Global, "trust.json"))?.unwrap_or_default();
        let mut trust = TrustByFolder::new();
        for (folder, decision) in &decisions {
            if folder.starts_with(&project.root) && self.by_flag.or(*decision) == Some(false) {
                trust.insert(folder.clone(), Trust::Refused);
            }
        }
        for folder in &project.layers {
            let saved = || folder.ancestors().find_map(|above| *decisions.get(above)?);
            let decided = at_start.filter(|_| folder == project.start()).or(self.by_flag).or_else(saved);
            // As Pi decides where it cannot ask.
            let by_default = || self.is_default("always") || !needs_decision(&workspace, folder);
            trust.insert(folder.clone(), self.level(decided.unwrap_or_else(by_default)));
        }
        Ok(workspace.in_project(project, trust))
    }

    /// Pi calls a folder that holds only our files trusted without asking, even under `"never"`.
    fn level(&self, is_trusted: bool) -> Trust {
        match is_trusted {
            false => Trust::Refused,
            true if self.is_default("never") => Trust::OnApproval,
            true => Trust::Trusted,
        }
    }

    fn is_default(&self, name: &str) -> bool {
        self.default.as_deref() == Some(name)
    }
}

fn needs_decision(workspace: &Workspace, folder: &Path) -> bool {
    let config_dir = workspace.config_dir(folder);
    if config_dir.exists() && RESOURCES.iter().any(|name| config_dir.join(name).exists()) {
        return true;
    }
    let is_home = |above: &Path| std::env::home_dir().is_some_and(|home| real_path(&home) == above);
    folder.ancestors().any(|above| above.join(".agents/skills").exists() && !is_home(above))
}
