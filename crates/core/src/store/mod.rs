//! Users' files: where they are, how they are read and edited, and when a project's are believed.

pub mod approval;
mod cst;
mod edit;
pub mod front_matter;
pub mod json;
pub mod layers;
pub mod lenient;
mod lines;
mod links;
pub mod pi_settings;
mod read;
mod reader;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use cst::{append_object, list_property, objects_where, set_path, set_property};
pub use edit::Editor;
pub use lines::{append_line, read_lines};
pub use links::may_be_secret;
pub use read::{decode, read_bytes, read_text, real_path, refuse_special};
pub use reader::{Findings, MAX_ENTRIES, Reader, Source};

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

    #[cfg(test)]
    pub(crate) fn scratch() -> (tempfile::TempDir, Self) {
        let root = tempfile::tempdir().unwrap();
        let (agent_dir, cwd) = (root.path().join("agent"), root.path().join("work"));
        let workspace = Self { agent_dir, project_dir: cwd.join(".pi"), cwd, trust: Trust::Trusted };
        std::fs::create_dir_all(&workspace.agent_dir).unwrap();
        std::fs::create_dir_all(&workspace.project_dir).unwrap();
        (root, workspace)
    }
}

/// The `version` field of a format that pi-brief stores. Any other number fails to load.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Version<const N: u32>;

impl<const N: u32> TryFrom<u32> for Version<N> {
    type Error = String;

    fn try_from(found: u32) -> Result<Self, String> {
        (found == N)
            .then_some(Self)
            .ok_or_else(|| format!("version {found} needs another release of pi-brief"))
    }
}

impl<const N: u32> From<Version<N>> for u32 {
    fn from(_: Version<N>) -> Self {
        N
    }
}
