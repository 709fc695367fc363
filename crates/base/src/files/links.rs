//! Where a project's path really leads. A link could otherwise show the model any file of the user's.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use super::ignores::Ignores;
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
    target: PathBuf,
    why: &'static str,
}

impl fmt::Display for Escape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, which is {}", self.target.display(), self.why)
    }
}

/// Whether a project's own file leads out of it, or by a link to a file that is not shared with it.
pub fn escape(root: &Path, path: &Path) -> Option<Escape> {
    let target = real_path(path);
    if target == path && is_inside(root, path) { None } else { unshared(root, target) }
}

/// The same for a file that a project only names, which counts even without a link.
pub fn unshared(root: &Path, target: PathBuf) -> Option<Escape> {
    if !is_inside(root, &target) {
        return Some(Escape { target, why: "outside the project" });
    }
    let inside = target.strip_prefix(root).ok()?;
    if Ignores::cover(root, inside) {
        return Some(Escape { target, why: "ignored by git" });
    }
    let is_prose = target.extension().is_some_and(|extension| extension == "md" || extension == "mdc");
    let is_secret = !is_prose && inside.iter().any(|name| may_be_secret(&name.to_string_lossy()));
    is_secret.then_some(Escape { target, why: "likely to hold secrets" })
}

/// A `..` is left in a path that does not exist.
fn is_inside(root: &Path, path: &Path) -> bool {
    path.starts_with(root) && path.components().all(|step| step != Component::ParentDir)
}
