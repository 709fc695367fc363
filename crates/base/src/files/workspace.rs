//! The folders that hold users' files, and how far a project's are believed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt};

use serde::{Deserialize, Serialize};

use super::agent_files::AgentFiles;
use super::project::Project;

/// Pi's name for its folder in a project, unless it was built under another.
pub const CONFIG_FOLDER: &str = ".pi";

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
    /// Pi does not trust the folder, so nothing of it loads.
    Refused,
}

/// Each entry also counts for the folders below it that have none.
pub type TrustByFolder = BTreeMap<PathBuf, Trust>;

#[derive(Debug, Clone, PartialEq)]
pub struct Workspace {
    pub agent_dir: PathBuf,
    /// The start folder, as the agent spells it.
    pub cwd: PathBuf,
    pub project: Arc<Project>,
    /// Where a project's new files go: the nearest `.pi` that exists, or else the root's.
    pub project_dir: PathBuf,
    /// False under `--no-context-files`.
    pub has_context_files: bool,
    pub agent_files: AgentFiles,
    trust_by_folder: Arc<TrustByFolder>,
    pub(super) assumes_approval: bool,
}

/// Where one layer would keep a file.
#[derive(Debug, Clone)]
pub struct LayerFile {
    pub scope: Scope,
    pub path: PathBuf,
    /// The folder that holds its `.pi`. The user's own files have none.
    pub folder: Option<PathBuf>,
}

impl Workspace {
    /// Asks nothing of the disk, and has no project until [`Self::in_project`].
    pub fn new(agent_dir: PathBuf, cwd: PathBuf, config_folder: &str) -> Self {
        Self {
            agent_dir,
            project_dir: cwd.join(config_folder),
            cwd,
            project: Arc::default(),
            has_context_files: true,
            agent_files: AgentFiles::OF_PI,
            trust_by_folder: Arc::default(),
            assumes_approval: false,
        }
    }

    pub fn in_project(self, project: Project, trust: TrustByFolder) -> Self {
        let mut nearest_first = project.layers.iter().rev().map(|folder| self.config_dir(folder));
        let project_dir =
            nearest_first.find(|dir| dir.is_dir()).unwrap_or_else(|| self.config_dir(&project.root));
        Self { project: Arc::new(project), project_dir, trust_by_folder: Arc::new(trust), ..self }
    }

    /// With the project around the start folder, all of it trusted.
    pub fn trusting(agent_dir: PathBuf, cwd: PathBuf) -> Self {
        Self::judged(agent_dir, cwd, |_| Trust::Trusted)
    }

    /// With the project around the start folder, and one verdict for all of it.
    pub fn judged(agent_dir: PathBuf, cwd: PathBuf, judge: impl FnOnce(&Project) -> Trust) -> Self {
        let project = Project::find(&cwd);
        let trust = [(project.root.clone(), judge(&project))].into();
        Self::new(agent_dir, cwd, CONFIG_FOLDER).in_project(project, trust)
    }

    /// As it will be once Pi trusts the project. What is read through it must be neither run nor sent.
    pub fn as_if_trusted(&self) -> Self {
        let mut trust = TrustByFolder::clone(&self.trust_by_folder);
        trust
            .values_mut()
            .filter(|trust| **trust == Trust::Refused)
            .for_each(|trust| *trust = Trust::Trusted);
        Self { trust_by_folder: Arc::new(trust), ..self.clone() }
    }

    /// The same, once the user has also approved all of it.
    pub fn as_if_approved(&self) -> Self {
        Self { assumes_approval: true, ..self.as_if_trusted() }
    }

    /// The `.pi` of a folder.
    pub fn config_dir(&self, folder: &Path) -> PathBuf {
        folder.join(self.project_dir.file_name().unwrap_or_default())
    }

    /// Of the folder that a project's new files go to.
    pub fn trust(&self) -> Trust {
        self.trust_at(&self.project_dir)
    }

    pub fn trust_at(&self, path: &Path) -> Trust {
        let mut nearest_first = self.trust_by_folder.iter().rev();
        let nearest = nearest_first.find(|(folder, _)| path.starts_with(folder));
        nearest.map_or(Trust::Refused, |(_, trust)| *trust)
    }

    /// Where a new file of this name goes.
    pub fn path(&self, scope: Scope, name: &str) -> PathBuf {
        match scope {
            Scope::Global => self.agent_dir.join(name),
            Scope::Project => self.project_dir.join(name),
        }
    }

    /// The nearest layer's file of this name, or else where a new one goes.
    pub fn find(&self, scope: Scope, name: &str) -> PathBuf {
        let mut nearest_first = self.layers_of(scope, name).into_iter().rev().map(|file| file.path);
        nearest_first.find(|path| path.symlink_metadata().is_ok()).unwrap_or_else(|| self.path(scope, name))
    }

    /// The agent directory's, then that of each `.pi` from the root down to the start folder.
    pub fn layers(&self, name: &str) -> Vec<LayerFile> {
        Scope::BOTH.into_iter().flat_map(|scope| self.layers_of(scope, name)).collect()
    }

    /// An absolute `name` is the same file for all layers, and is given once.
    pub fn layers_of(&self, scope: Scope, name: &str) -> Vec<LayerFile> {
        if scope == Scope::Global {
            return vec![LayerFile { scope, path: self.agent_dir.join(name), folder: None }];
        }
        let in_folder = |folder: &PathBuf| LayerFile {
            scope,
            path: self.config_dir(folder).join(name),
            folder: Some(folder.clone()),
        };
        let mut files: Vec<_> = self.project.layers.iter().map(in_folder).collect();
        files.dedup_by(|a, b| a.path == b.path);
        files
    }

    /// Generated state, which never lands in a project.
    pub fn state_path(&self, name: &str) -> PathBuf {
        self.agent_dir.join("pi-brief").join(name)
    }
}

/// The one that the environment names, if it does.
pub fn agent_dir_of_environment() -> Option<PathBuf> {
    env::var("PI_CODING_AGENT_DIR").ok().filter(|dir| !dir.is_empty()).map(|dir| expand_home(&dir))
}

/// The one that Pi would use.
pub fn agent_dir() -> PathBuf {
    agent_dir_of_environment().unwrap_or_else(|| expand_home("~/.pi/agent"))
}

pub fn expand_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
