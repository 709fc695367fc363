//! Turns the paths in a command into files, with a look at the disk for globs, folders and listings.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::added::on_disk;
use super::diff::{Patched, Patching};
use super::effects::{Action, Content, Write};
use super::file_use::{Copy, FileUse};
use super::listing::{Candidate, Listing, Marked, marked};
use super::walks::Walks;
use super::words::Word;
use crate::files::descent::Entry;
use crate::files::{Workspace, real_path, repository_root, resolve, slashed};

/// Of one glob that is only read.
const MOST_READS: usize = 2_000;
/// A line that copies or applies a file of its own writes that file shortly before.
const RECENT_WRITES: usize = 100;

pub struct Disk<'a> {
    pub action: &'a mut Action,
    pub workspace: &'a Workspace,
    pub folder: PathBuf,
    pub listings: &'a [Listing],
    pub walks: &'a mut Walks,
}

impl Disk<'_> {
    /// `input` is what the command gets on standard input, if that is known.
    pub fn apply(&mut self, used: &FileUse, written: &Content, input: Option<&str>) {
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
                if path.is_symlink() && !word.text.ends_with('/') {
                    self.action.add_write(path, &Content::Unknown, self.workspace);
                } else {
                    self.write_tree(&path, &path);
                }
            }
        }
        if let Some(copy) = &used.copy {
            self.copy(copy);
        }
        if let Some(patching) = &used.patching {
            self.patch(patching, input);
        }
    }

    /// A folder or a listing that is searched is no file that the model works on.
    pub fn read(&mut self, word: &Word) {
        if marked(&word.text).is_some() {
            return;
        }
        for path in self.expand(word, &self.folder, MOST_READS) {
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
        // Each listed file goes to a name that is made from its own.
        if marked(&copy.target.text).is_some() {
            return self.write(&copy.target, &Content::Unknown);
        }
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

    fn patch(&mut self, patching: &Patching, input: Option<&str>) {
        let mut files: Vec<_> = patching.sources.iter().flat_map(|word| self.paths(word)).collect();
        if patching.sources.is_empty() && input.is_none() {
            // As in `patch < file` and `cat file | patch`.
            files.extend(self.action.files_read.last().cloned());
        }
        let diff = match input {
            Some(diff) if files.is_empty() => diff.to_owned(),
            _ => files.iter().map(|file| self.text_of(file)).collect(),
        };
        if patching.counts_from_root(&diff) {
            self.folder = repository_root(&self.folder).to_owned();
        }
        for Patched { name, content } in patching.changes(&diff, &self.workspace.project) {
            self.write(&Word::known(name), &content);
        }
    }

    fn text_of(&self, file: &Path) -> String {
        match self.just_written(file) {
            Some(Content::Whole(text)) => text.to_string(),
            None if !self.action.is_recorded => on_disk(file),
            _ => String::new(),
        }
    }

    fn just_written(&self, file: &Path) -> Option<&Content> {
        let mut recent = self.action.files_written.iter().rev().take(RECENT_WRITES);
        recent.find(|write| write.path == file).map(|write| &write.content)
    }

    /// Writes `target`, and below it each file that `source` has below it.
    fn write_tree(&mut self, source: &Path, target: &Path) {
        let copied = if source == target { None } else { self.just_written(source).cloned() };
        self.action.add_write(target.to_owned(), &copied.unwrap_or(Content::Unknown), self.workspace);
        let entries = self.entries(source);
        let Some((root, entries)) = entries.split_first().filter(|(_, below)| !below.is_empty()) else {
            return;
        };
        // Links are resolved for the folder alone, since that takes longer than listing it.
        for folder in self.action.names(target.to_owned(), self.workspace) {
            for entry in entries.iter().filter(|entry| !entry.is_folder) {
                self.action.files_written.push(Write {
                    path: folder.join(entry.path.strip_prefix(&root.path).unwrap_or(&entry.path)),
                    content: Content::Unknown,
                    after_commands: self.action.commands.len(),
                });
            }
        }
    }

    fn entries(&mut self, root: &Path) -> Rc<[Entry]> {
        if self.action.is_recorded || self.walks.uses_left() == 0 || !root.exists() {
            return Rc::default();
        }
        self.walks.entries(real_path(root), &self.workspace.project)
    }

    fn paths(&mut self, word: &Word) -> Vec<PathBuf> {
        self.paths_in(word, &self.folder.clone())
    }

    fn paths_in(&mut self, word: &Word, folder: &Path) -> Vec<PathBuf> {
        let Some(Marked { before, number, after }) = marked(&word.text) else {
            let paths = self.expand(word, folder, MOST_READS.max(self.walks.uses_left()));
            self.walks.count_uses(paths.len());
            return paths;
        };
        let names = self.listed(number);
        names.iter().map(|name| resolve(folder, &format!("{before}{name}{after}"))).collect()
    }

    /// The names that the listing's command would give.
    fn listed(&mut self, number: usize) -> Vec<String> {
        let Some(listing) = self.listings.get(number).filter(|_| self.walks.uses_left() > 0) else {
            return Vec::new();
        };
        self.walks.count_uses(1);
        // Its roots can only be earlier listings.
        let all = self.listings;
        self.listings = &all[..number];
        let mut candidates = Vec::new();
        if listing.roots.is_empty() {
            candidates = Candidate::all_of("", &self.entries(&listing.folder));
        }
        for word in &listing.roots {
            for root in self.paths_in(word, &listing.folder) {
                let mut typed = word.text.clone();
                if word.is_glob || marked(&typed).is_some() {
                    typed = slashed(root.strip_prefix(&listing.folder).unwrap_or(&root));
                }
                candidates.extend(Candidate::all_of(&typed, &self.entries(&root)));
            }
        }
        self.listings = all;
        listing.select(candidates, &self.workspace.project)
    }

    fn expand(&self, word: &Word, folder: &Path, most: usize) -> Vec<PathBuf> {
        if word.text.is_empty() || word.text == "-" || word.text.starts_with("/dev/") {
            return Vec::new();
        }
        let mut found = Vec::new();
        if word.is_glob && !self.action.is_recorded {
            let folder = glob::Pattern::escape(&folder.to_string_lossy());
            // Bash takes `**` for `*` unless it is told otherwise.
            let pattern = resolve(Path::new(&folder), &word.text.replace("**", "*"));
            found.extend(glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().take(most));
        }
        if found.is_empty() {
            found.push(resolve(folder, &word.text));
        }
        found
    }
}
