//! What git's own files say about a folder. Git is never run, since a repository can make it run anything.

use std::path::{Path, PathBuf};

use super::read::{read_text, real_path};

/// An empty `.git` is no repository. Codex's sandbox can leave one in a folder that it may write to.
pub fn is_root(folder: &Path) -> bool {
    let marker = folder.join(".git");
    marker.is_file() || marker.join("HEAD").exists()
}

/// Of the repository that holds the folder. Outside one, the folder itself.
pub fn root_above(folder: &Path) -> &Path {
    folder.ancestors().find(|folder| is_root(folder)).unwrap_or(folder)
}

/// Whether the repository at `root` lists `folder` as one of its submodules.
pub fn is_submodule(root: &Path, folder: &Path) -> bool {
    config_values(&root.join(".gitmodules"), "path").iter().any(|path| root.join(path) == folder)
}

/// The folder with the configuration that all worktrees of a repository share.
pub fn common_dir(root: &Path) -> PathBuf {
    let own = git_dir(root);
    pointer(&own, "commondir").unwrap_or(own)
}

/// The same path for every worktree of one repository: the root of the main one.
pub fn identity(root: &Path) -> PathBuf {
    // Any folder can claim to be a worktree, so the repository has to point back at it.
    if pointer(&git_dir(root), "gitdir") != Some(root.join(".git")) {
        return root.to_owned();
    }
    let common = common_dir(root);
    match common.parent() {
        Some(main) if common.ends_with(".git") => main.to_owned(),
        _ => common,
    }
}

/// Every value of a key in one of git's configuration files, whatever its section.
pub fn config_values(file: &Path, key: &str) -> Vec<String> {
    let text = read_text(file).ok().flatten().unwrap_or_default();
    let mut values = Vec::new();
    for (name, value) in text.lines().filter_map(|line| line.split_once('=')) {
        if name.trim().eq_ignore_ascii_case(key) {
            values.push(value.trim().trim_matches('"').to_owned());
        }
    }
    values
}

pub fn git_dir(root: &Path) -> PathBuf {
    pointer(root, ".git").unwrap_or_else(|| root.join(".git"))
}

/// Follows a file that holds one path.
fn pointer(folder: &Path, name: &str) -> Option<PathBuf> {
    let text = read_text(&folder.join(name)).ok()??;
    let target = text.strip_prefix("gitdir:").unwrap_or(&text).trim();
    Some(real_path(&folder.join(target)))
}
