//! The files that `git clean` removes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::search::from_pathspec;
use super::{Candidate, Listing, Selection, path_patterns};
use crate::action::arguments::Arguments;
use crate::action::words::Word;
use crate::files::{Project, tracked_files};

#[derive(Clone)]
pub struct Clean {
    removes: Removes,
    enters_untracked_folders: bool,
    /// As in a rule's `paths`.
    paths: Vec<String>,
}

#[derive(Clone, Copy)]
enum Removes {
    NotIgnored,
    OnlyIgnored,
    Both,
}

impl Clean {
    /// `None` for a dry run.
    pub(super) fn listing(words: &[Word], folder: &Path) -> Option<Listing> {
        let arguments = Arguments::parse(words, "-e --exclude");
        if arguments.has("-n --dry-run") {
            return None;
        }
        let mut paths: Vec<_> = arguments.operands.iter().map(|word| from_pathspec(&word.text)).collect();
        let enters_untracked_folders = arguments.has("-d") || !paths.is_empty();
        let removes = if arguments.has("-X") {
            Removes::OnlyIgnored
        } else {
            paths.extend(arguments.values("-e --exclude").map(|word| format!("!{}", word.text)));
            if arguments.has("-x") { Removes::Both } else { Removes::NotIgnored }
        };
        let clean = Self { removes, enters_untracked_folders, paths };
        Some(Listing::new(folder, Vec::new(), Selection::Clean(clean)))
    }

    pub(super) fn keep_removed(&self, candidates: &mut Vec<Candidate>, folder: &Path, project: &Project) {
        let repository = folder.ancestors().find(|folder| crate::files::is_repository(folder));
        let tracked = repository.and_then(tracked_files).unwrap_or_default();
        let paths = path_patterns(&self.paths);
        candidates.retain(|Candidate { entry, depth, .. }| {
            let is_of_kind = match self.removes {
                Removes::NotIgnored => !entry.is_foreign,
                Removes::OnlyIgnored => entry.is_foreign,
                Removes::Both => true,
            };
            let is_reached = self.enters_untracked_folders
                || *depth == 1
                || entry.path.parent().is_some_and(|parent| holds_any(parent, &tracked));
            // A submodule is tracked as a whole.
            let is_kept = |path: &Path| path.ends_with(".git") || tracked.contains(path);
            !entry.is_folder
                && is_of_kind
                && is_reached
                && !entry.path.ancestors().take(*depth).any(is_kept)
                && (paths.is_empty() || paths.matches_file(&entry.path, Some(folder), project))
        });
    }
}

fn holds_any(folder: &Path, files: &BTreeSet<PathBuf>) -> bool {
    files.range(folder.to_owned()..).next().is_some_and(|file| file.starts_with(folder))
}
