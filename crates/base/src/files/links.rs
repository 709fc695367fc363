//! Where a project's path really leads. A link could otherwise show the model any file of the user's.

use std::path::{Component, Path, PathBuf};

use super::Workspace;
use super::read::real_path;

const SECRET_STARTS: [&str; 11] = [
    ".env",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "credentials",
    "secret",
    "service-account",
    ".git-credentials",
    "kubeconfig",
    ".dev.vars",
];
const SECRET_ENDS: [&str; 16] = [
    ".env",
    ".pem",
    ".key",
    ".p12",
    ".pfx",
    ".jks",
    ".keystore",
    ".ppk",
    ".tfstate",
    ".tfvars",
    ".npmrc",
    ".netrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    "auth.json",
];

pub fn may_be_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    SECRET_STARTS.iter().any(|start| name.starts_with(start))
        || SECRET_ENDS.iter().any(|end| name.ends_with(end))
}

/// A place that a project may not lead to without approval.
pub struct Escape {
    pub target: PathBuf,
    /// Completes "which is …".
    pub why: &'static str,
}

/// Whether a project's path leads out of the project, or by a link to a file that is not shared with it.
pub fn escape(workspace: &Workspace, path: &Path) -> Option<Escape> {
    // A `.pi` above the start folder makes the folder that holds it the project.
    let is_ours =
        |dir: &&Path| path.starts_with(dir.join(workspace.project_dir.file_name().unwrap_or_default()));
    let project = workspace.cwd.ancestors().find(is_ours).unwrap_or(&workspace.cwd);
    escape_from(project, path)
}

pub fn escape_from(project: &Path, path: &Path) -> Option<Escape> {
    let target = real_path(path);
    let real_project = real_path(project);
    let Ok(inside) = target.strip_prefix(&real_project) else {
        return Some(Escape { target, why: "outside the project" });
    };
    if inside.components().any(|step| step == Component::ParentDir) {
        // The path does not exist, so its `..` could not be resolved.
        return Some(Escape { target, why: "outside the project" });
    }
    if path.strip_prefix(project) == Ok(inside) {
        return None;
    }
    if is_ignored(&real_project, inside) {
        return Some(Escape { target, why: "ignored by git" });
    }
    let is_secret = inside.iter().any(|name| may_be_secret(&name.to_string_lossy()));
    is_secret.then_some(Escape { target, why: "likely to hold secrets" })
}

/// Reads git's ignore files, and runs nothing.
fn is_ignored(root: &Path, inside: &Path) -> bool {
    if inside.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
        return true;
    }
    // `.ignore` files could take back what git ignores.
    let matchers =
        ignore::WalkBuilder::new(root).hidden(false).ignore(false).require_git(false).build_matchers();
    matchers.into_iter().any(|mut matcher| matcher.matched(inside, false).is_ignore())
}
