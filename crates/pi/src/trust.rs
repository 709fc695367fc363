//! Pi's rules for trusting a folder. Pi judges only its start folder, and we read those above it too.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base::error::Problem;
use base::files::{Project, Scope, Trust, TrustByFolder, Workspace, json, real_path, windows};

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

/// Pi's `trust.json`.
type Decisions = HashMap<PathBuf, Option<bool>>;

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
        let mut decisions: Decisions =
            json::load(&workspace.path(Scope::Global, "trust.json"))?.unwrap_or_default();
        if cfg!(windows) {
            decisions = respelled(decisions, &[&workspace.cwd, &project.root], real_path);
        }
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

/// On Windows Pi saves a folder as it was typed: in any letter case, by a short name or on a mapped drive.
/// Only volumes that are in use are asked for the real spelling, since another may be an absent server.
fn respelled(saved: Decisions, in_use: &[&Path], real: impl Fn(&Path) -> PathBuf) -> Decisions {
    let volume = |path: &Path| windows::volume(&path.to_string_lossy());
    let mut decisions = Decisions::new();
    for (folder, decision) in saved {
        if !in_use.iter().any(|path| volume(path) == volume(&folder)) {
            continue;
        }
        let kept = decisions.entry(real(&folder)).or_default();
        // Where two spellings disagree, the refusal counts.
        if *kept != Some(false) {
            *kept = decision.or(*kept);
        }
    }
    decisions
}

fn needs_decision(workspace: &Workspace, folder: &Path) -> bool {
    let config_dir = workspace.config_dir(folder);
    if config_dir.exists() && RESOURCES.iter().any(|name| config_dir.join(name).exists()) {
        return true;
    }
    let is_home = |above: &Path| std::env::home_dir().is_some_and(|home| real_path(&home) == above);
    folder.ancestors().any(|above| above.join(".agents/skills").exists() && !is_home(above))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_found_under_any_windows_spelling() {
        let saved = [
            (r"c:\WORK\repo", Some(false)),
            ("C:/work/Repo/", Some(true)),
            (r"C:\Work\Repo", None),
            (r"Z:\app", Some(false)),
            (r"\\absent\share\a", Some(true)),
        ];
        let disk = |path: &Path| match windows::comparable(&path.to_string_lossy()).as_str() {
            r"c:\work\repo" => windows::plain(r"\\?\C:\Work\Repo").into(),
            r"z:\app" => windows::plain(r"\\?\UNC\host\s\app").into(),
            other => panic!("{other} is on a volume that is not in use"),
        };
        let saved = saved.map(|(folder, decision)| (folder.into(), decision)).into();
        let expected = [r"C:\Work\Repo", r"\\host\s\app"].map(|folder| (folder.into(), Some(false)));
        assert_eq!(respelled(saved, &[Path::new(r"z:\app"), Path::new(r"C:\Work")], disk), expected.into());
    }
}
