//! The user's consent to what a project's files do, tied to their content as in direnv.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use super::json;
use super::read::real_path;
use super::version::Version;
use super::workspace::Workspace;
use crate::error::Problem;
use crate::text::{one_line, sha256};
use crate::wording::plain_value;

pub(super) const APPROVALS_FILE: &str = "approvals.json";

/// A project file that needs approval for some or all of what it holds.
#[derive(Debug, Clone, Serialize)]
pub struct ApprovalRequest {
    /// Its path from the `.pi` in the project's root, or its whole path.
    pub name: String,
    pub path: PathBuf,
    pub permits: Vec<Permit>,
    pub approved: bool,
}

/// One thing that a file asks to do.
#[derive(Debug, Clone)]
pub struct Permit {
    /// Such as "runs: git status".
    pub act: String,
    pub is_given: bool,
    /// Of the act, and of the part of the file that it depends on.
    digest: String,
}

impl Permit {
    pub(super) fn new(act: String, content: &str, workspace: &Workspace) -> Self {
        // A path inside the project is the same in each of its worktrees.
        let portable =
            act.replace(&format!(": {}{MAIN_SEPARATOR}", workspace.project.root.display()), ": ./");
        Self { digest: sha256(format!("{portable}\n{content}")), act, is_given: false }
    }

    /// The act on one line, for people. It cannot be stored so, since approvals hold its digest.
    pub fn in_words(&self) -> String {
        if let Some((setting, value)) = self.act.split_once(": ")
            && setting.starts_with("sets ")
            && let Ok(value) = serde_json::from_str(value)
        {
            return format!("{}: {}", one_line(setting), plain_value(&value));
        }
        one_line(&self.act)
    }
}

impl Serialize for Permit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.act.serialize(serializer)
    }
}

impl ApprovalRequest {
    pub fn lacking(&self) -> impl Iterator<Item = &Permit> {
        self.permits.iter().filter(|permit| !permit.is_given)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Approvals {
    version: Version<1>,
    /// By the project's identity. Entries with `files` are by the folder that Pi was started in.
    projects: BTreeMap<PathBuf, Consent>,
}

/// One project's state: allowed permit by permit, denied as a whole, or undecided.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Consent {
    denied: bool,
    /// The digests of the permits of each file, by its path from the root.
    permits: BTreeMap<PathBuf, BTreeSet<String>>,
    /// Files that were approved as a whole: the digest of each, by its path from `.pi`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<String, String>,
}

impl Approvals {
    pub(super) fn load(workspace: &Workspace) -> Result<Self, Problem> {
        json::load(&workspace.state_path(APPROVALS_FILE)).map(Option::unwrap_or_default)
    }

    pub fn allow<'a>(
        &mut self,
        workspace: &Workspace,
        file: &Path,
        permits: impl Iterator<Item = &'a Permit>,
    ) {
        let consent = self.projects.entry(workspace.project.identity.clone()).or_default();
        for permit in permits {
            let given = consent.permits.entry(workspace.project.shorten(file).to_owned()).or_default();
            given.insert(permit.digest.clone());
        }
    }

    pub fn deny(&mut self, workspace: &Workspace) {
        let project = &workspace.project;
        self.projects.retain(|folder, consent| {
            let is_inside = folder.starts_with(&project.root) || folder.starts_with(&project.identity);
            // A folder inside that has permits of its own is another repository.
            !is_inside || !consent.permits.is_empty() || consent.denied
        });
        self.projects
            .insert(workspace.project.identity.clone(), Consent { denied: true, ..Consent::default() });
    }

    pub fn end_denial(&mut self, workspace: &Workspace) {
        for folder in keys(workspace) {
            self.projects.entry(folder.clone()).and_modify(|consent| consent.denied = false);
        }
    }

    pub(super) fn is_denied(&self, workspace: &Workspace) -> bool {
        keys(workspace).filter_map(|folder| self.projects.get(folder)).any(|consent| consent.denied)
    }

    pub(super) fn gives(&self, workspace: &Workspace, file: &Path, permit: &Permit) -> bool {
        self.permits(workspace, file).is_some_and(|given| given.contains(&permit.digest))
    }

    /// Whether the file was approved as a whole with this text, here or in the main worktree.
    pub(super) fn gives_whole(&self, workspace: &Workspace, file: &Path, text: &str) -> bool {
        let mut approved = self.whole_files(workspace, file);
        approved.any(|(path, digest)| sha256(format!("{}\n{text}", real_path(&path).display())) == *digest)
    }

    /// Whether the user has approved any version of the file.
    pub(super) fn knows(&self, workspace: &Workspace, file: &Path) -> bool {
        self.permits(workspace, file).is_some() || self.whole_files(workspace, file).next().is_some()
    }

    fn permits(&self, workspace: &Workspace, file: &Path) -> Option<&BTreeSet<String>> {
        self.projects.get(&workspace.project.identity)?.permits.get(workspace.project.shorten(file))
    }

    fn whole_files(&self, workspace: &Workspace, file: &Path) -> impl Iterator<Item = (PathBuf, &String)> {
        let in_main = workspace.project.identity.join(workspace.project.shorten(file));
        let mut found = Vec::new();
        for (folder, consent) in &self.projects {
            for (name, digest) in &consent.files {
                let path = workspace.config_dir(folder).join(name);
                if path == file || path == in_main {
                    found.push((path, digest));
                }
            }
        }
        found.into_iter()
    }
}

/// The keys under which a decision on this project may stand.
fn keys(workspace: &Workspace) -> impl Iterator<Item = &PathBuf> {
    workspace.project.layers.iter().chain([&workspace.project.identity])
}
