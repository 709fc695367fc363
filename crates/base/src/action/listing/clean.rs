//! The files that `git clean` removes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::narrowing::{Narrowing, Pathspecs};
use super::{Candidate, Listing, Selection};
use crate::action::arguments::Arguments;
use crate::action::words::Word;
use crate::files::{Project, real_path, tracked_files};

#[derive(Clone)]
pub struct Clean {
    removes: Removes,
    enters_untracked_folders: bool,
    narrowing: Narrowing,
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
        let Pathspecs { mut narrowing, roots } = Pathspecs::new(&arguments.operands, folder);
        let enters_untracked_folders = arguments.has("-d") || !arguments.operands.is_empty();
        let removes = if arguments.has("-X") {
            Removes::OnlyIgnored
        } else {
            narrowing.patterns.extend(arguments.path_patterns("", "-e --exclude"));
            if arguments.has("-x") { Removes::Both } else { Removes::NotIgnored }
        };
        let clean = Self { removes, enters_untracked_folders, narrowing };
        Some(Listing::new(folder, roots, Selection::Clean(clean)))
    }

    pub(super) fn keep_removed(&self, candidates: &mut Vec<Candidate>, project: &Project) {
        let tracked = tracked_files(&real_path(&self.narrowing.base));
        self.narrowing.keep_matching(candidates, project);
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
            !entry.is_folder && is_of_kind && is_reached && !entry.path.ancestors().take(*depth).any(is_kept)
        });
    }
}

fn holds_any(folder: &Path, files: &BTreeSet<PathBuf>) -> bool {
    files.range(folder.to_owned()..).next().is_some_and(|file| file.starts_with(folder))
}
