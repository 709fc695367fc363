//! The user's consent to a project's files, tied to their content as in direnv.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::read::real_path;
use super::{Version, Workspace, json};
use crate::error::Problem;

pub const APPROVALS_FILE: &str = "approvals.json";

/// A project file that needs approval for some or all of what it holds.
#[derive(Debug, Clone, Serialize)]
pub struct ApprovalRequest {
    /// Its path from Pi's folder in the project.
    pub name: String,
    /// What approving it permits, such as "runs: git status".
    pub permits: Vec<String>,
    pub approved: bool,
    #[serde(skip)]
    pub(super) digest: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Approvals {
    version: Version<1>,
    projects: BTreeMap<String, Consent>,
}

/// One project's state: allowed file by file, denied as a whole, or undecided.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Consent {
    pub(super) denied: bool,
    /// Each approved file's name and digest.
    pub(super) files: BTreeMap<String, String>,
}

impl Consent {
    pub fn denial() -> Self {
        Self { denied: true, files: BTreeMap::new() }
    }

    pub fn allow(&mut self, request: &ApprovalRequest) {
        self.files.insert(request.name.clone(), request.digest.clone());
    }
}

impl Approvals {
    pub(super) fn read(workspace: &Workspace) -> Result<Consent, Problem> {
        Ok(Self::load(workspace)?.projects.remove(&project_key(workspace)).unwrap_or_default())
    }

    /// All approvals as they would be after a change to this project's.
    pub(super) fn changed(workspace: &Workspace, change: impl FnOnce(&mut Consent)) -> Result<Self, Problem> {
        let mut all = Self::load(workspace)?;
        change(all.projects.entry(project_key(workspace)).or_default());
        Ok(all)
    }

    fn load(workspace: &Workspace) -> Result<Self, Problem> {
        json::load(&workspace.state_path(APPROVALS_FILE)).map(Option::unwrap_or_default)
    }
}

fn project_key(workspace: &Workspace) -> String {
    real_path(&workspace.cwd).to_string_lossy().into_owned()
}
