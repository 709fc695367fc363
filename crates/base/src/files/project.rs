//! The project: the repository or worktree that holds the start folder, or else the start folder.

use std::path::{Path, PathBuf};

use super::git;
use super::read::real_path;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Project {
    /// A submodule's is that of its superproject.
    pub root: PathBuf,
    /// The root, and that of each submodule on the way to the start folder.
    pub roots: Vec<PathBuf>,
    /// Each folder from the root down to the start folder, without links.
    pub layers: Vec<PathBuf>,
    /// What its worktrees have in common. Approvals are stored under this path.
    pub identity: PathBuf,
    /// The root of a repository above that does not count, because another user owns it.
    pub foreign_root: Option<PathBuf>,
}

impl Project {
    pub fn find(start: &Path) -> Self {
        let start = real_path(start);
        let home = std::env::home_dir().map(|home| real_path(&home));
        let mut roots: Vec<PathBuf> = Vec::new();
        let mut foreign_root = None;
        for folder in start.ancestors() {
            let is_above = folder != start;
            if is_above && Some(folder) == home.as_deref() {
                break;
            }
            if !git::is_root(folder) {
                continue;
            }
            if roots.last().is_some_and(|inner| !git::is_submodule(folder, inner)) {
                break;
            }
            if is_above && is_another_users(folder) {
                foreign_root = Some(folder.to_owned());
                break;
            }
            roots.push(folder.to_owned());
        }
        let root = roots.last().unwrap_or(&start);
        let mut layers: Vec<_> =
            start.ancestors().take_while(|folder| folder.starts_with(root)).map(Path::to_owned).collect();
        layers.reverse();
        Self { root: root.to_owned(), identity: git::identity(root), roots, layers, foreign_root }
    }

    /// The start folder, without links.
    pub fn start(&self) -> &Path {
        self.layers.last().unwrap_or(&self.root)
    }

    /// A path as it reads from the root, or whole if it lies outside.
    pub fn shorten<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }
}

#[cfg(unix)]
fn is_another_users(folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let me = rustix::process::geteuid().as_raw();
    [folder, &folder.join(".git")].iter().any(|path| path.metadata().is_ok_and(|data| data.uid() != me))
}

#[cfg(not(unix))]
fn is_another_users(_: &Path) -> bool {
    false
}
