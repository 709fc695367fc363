//! What git ignores, folder by folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::git;
use super::read::read_text;
use super::workspace::expand_home;

/// The ignore files that count in one folder.
#[derive(Clone)]
pub struct Ignores {
    /// The weakest first.
    files: Vec<Arc<Gitignore>>,
}

impl Ignores {
    pub fn at_root(root: &Path) -> Self {
        let git_dir = git::common_dir(root);
        let configured = git::config_values(&git_dir.join("config"), "excludesFile").pop();
        let excludes = configured.map(|path| root.join(expand_home(&path))).or_else(gitconfig_excludes_path);
        let mut ignores = Self { files: Vec::new() };
        for file in excludes.into_iter().chain([git_dir.join("info/exclude"), root.join(".gitignore")]) {
            ignores.add(root, &file);
        }
        ignores
    }

    /// Those of a folder directly below this one.
    pub fn enter(&self, folder: &Path) -> Self {
        if git::is_root(folder) {
            return Self::at_root(folder);
        }
        let mut ignores = self.clone();
        ignores.add(folder, &folder.join(".gitignore"));
        ignores
    }

    /// For a path directly in this folder.
    pub fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git")) {
            return true;
        }
        let mut matches = self.files.iter().rev().map(|file| file.matched(path, is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }

    /// Whether git ignores a file, or any folder between it and the root.
    pub fn cover(root: &Path, inside: &Path) -> bool {
        let mut ignores = Self::at_root(root);
        let mut path = PathBuf::from(root);
        for name in inside {
            path.push(name);
            if ignores.ignore(&path, path.is_dir()) {
                return true;
            }
            ignores = ignores.enter(&path);
        }
        false
    }

    /// The library's own reading would hang on a named pipe.
    fn add(&mut self, folder: &Path, file: &Path) {
        let Ok(Some(text)) = read_text(file) else { return };
        let mut builder = GitignoreBuilder::new(folder);
        for line in text.lines() {
            // Git passes over a malformed line too.
            let _ = builder.add_line(None, line);
        }
        self.files.extend(builder.build().map(Arc::new));
    }
}
