//! The folders that hold users' files, and how far a project's are believed.

use std::path::{Component, Path, PathBuf};
use std::{env, fmt};

use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Global,
    Project,
}

impl Scope {
    /// In the order in which they override each other.
    pub const BOTH: [Self; 2] = [Self::Global, Self::Project];
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// Text loads. Commands still need approval.
    Trusted,
    /// `defaultProjectTrust: "never"`: even text needs approval.
    OnApproval,
    /// Pi does not trust the project, so nothing of it loads.
    Refused,
}

impl Trust {
    /// Pi calls a folder that holds only our files trusted without asking, even under `"never"`.
    pub fn new(trusted_by_pi: bool, default_project_trust: Option<&str>) -> Self {
        match (trusted_by_pi, default_project_trust) {
            (false, _) => Self::Refused,
            (true, Some("never")) => Self::OnApproval,
            (true, _) => Self::Trusted,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Workspace {
    pub agent_dir: PathBuf,
    pub cwd: PathBuf,
    /// Pi's folder in the project, normally `<cwd>/.pi`.
    pub project_dir: PathBuf,
    pub trust: Trust,
}

impl Workspace {
    pub fn path(&self, scope: Scope, name: &str) -> PathBuf {
        match scope {
            Scope::Global => self.agent_dir.join(name),
            Scope::Project => self.project_dir.join(name),
        }
    }

    /// The name of the project's nearest `.pi/<folder>`, looking upwards as far as the repository's root.
    pub fn nearest(&self, folder: &str) -> String {
        let in_dir = |dir: &Path| dir.join(self.project_dir.file_name().unwrap_or_default()).join(folder);
        let search = || {
            let root = self.cwd.ancestors().position(|dir| dir.join(".git").exists())?;
            self.cwd.ancestors().take(root + 1).skip(1).map(in_dir).find(|path| path.is_dir())
        };
        let above = (!in_dir(&self.cwd).exists()).then(search).flatten();
        above.map_or_else(|| folder.to_owned(), |path| path.to_string_lossy().into_owned())
    }

    /// Generated state, which never lands in a project.
    pub fn state_path(&self, name: &str) -> PathBuf {
        self.agent_dir.join("pi-brief").join(name)
    }

    /// A path as a model or a user wrote it, made absolute without asking the disk.
    pub fn resolve(&self, typed: &str) -> PathBuf {
        let mut path = PathBuf::new();
        for step in self.cwd.join(expand_home(typed.trim_start_matches('@'))).components() {
            if step == Component::ParentDir {
                path.pop();
            } else {
                path.push(step);
            }
        }
        path
    }
}

pub fn expand_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
