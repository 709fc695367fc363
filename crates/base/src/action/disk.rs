//! Turns the paths in a command into files, with a look at the disk for globs and folders.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::effects::{Action, Content};
use super::file_use::{Copy, FileUse};
use super::words::Word;
use crate::files::{Workspace, resolve};

/// Of one glob, or below one folder.
const MOST_FILES: usize = 2_000;
/// Of one call. Past this, folders count without what is in them.
const MOST_WRITES: usize = 10_000;

pub struct Disk<'a> {
    pub action: &'a mut Action,
    pub workspace: &'a Workspace,
    pub folder: PathBuf,
}

impl Disk<'_> {
    pub fn apply(&mut self, used: &FileUse, written: &Content) {
        if let Some(folder) = &used.folder {
            self.folder = resolve(&self.folder, &folder.text);
        }
        for word in &used.reads {
            self.read(word);
        }
        for word in &used.writes {
            self.write(word, used.content.as_ref().unwrap_or(written));
        }
        for word in &used.trees {
            for path in self.paths(word) {
                self.write_tree(&path, &path);
            }
        }
        if let Some(copy) = &used.copy {
            self.copy(copy);
        }
    }

    /// A folder that is searched is no file that the model works on.
    pub fn read(&mut self, word: &Word) {
        for path in self.paths(word) {
            if !self.action.is_recorded && path.is_dir() {
                continue;
            }
            self.action.add_read(path, self.workspace);
        }
    }

    pub fn write(&mut self, word: &Word, content: &Content) {
        for path in self.paths(word) {
            self.action.add_write(path, content, self.workspace);
        }
    }

    fn copy(&mut self, copy: &Copy) {
        let target = resolve(&self.folder, &copy.target.text);
        let is_folder = copy.sources.len() > 1 || copy.target.text.ends_with('/') || target.is_dir();
        for word in &copy.sources {
            for source in self.paths(word) {
                // The same line may make the folder.
                let looks_like_folder =
                    source.extension().is_some() && target.extension().is_none() && !target.exists();
                let name = source.file_name().filter(|_| is_folder || looks_like_folder);
                self.write_tree(&source, &name.map_or_else(|| target.clone(), |name| target.join(name)));
            }
        }
    }

    /// Writes `target`, and below it each file that `source` has below it.
    fn write_tree(&mut self, source: &Path, target: &Path) {
        // The same line may have written the source.
        let written = self.action.files_written.iter().find(|write| write.path == source && source != target);
        let content = written.map_or(Content::Unknown, |write| write.content.clone());
        self.action.add_write(target.to_owned(), &content, self.workspace);
        if self.action.is_recorded || self.action.files_written.len() > MOST_WRITES {
            return;
        }
        for entry in WalkDir::new(source).min_depth(1).into_iter().flatten().take(MOST_FILES) {
            if let Ok(below) = entry.path().strip_prefix(source)
                && !entry.file_type().is_dir()
            {
                self.action.add_write(target.join(below), &Content::Unknown, self.workspace);
            }
        }
    }

    fn paths(&self, word: &Word) -> Vec<PathBuf> {
        if word.text.is_empty() || word.text == "-" || word.text.starts_with("/dev/") {
            return Vec::new();
        }
        let mut found = Vec::new();
        if word.is_glob && !self.action.is_recorded {
            let folder = glob::Pattern::escape(&self.folder.to_string_lossy());
            // Bash takes `**` for `*` unless it is told otherwise.
            let pattern = resolve(Path::new(&folder), &word.text.replace("**", "*"));
            found.extend(
                glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().take(MOST_FILES),
            );
        }
        if found.is_empty() {
            found.push(resolve(&self.folder, &word.text));
        }
        found
    }
}
