//! The path patterns that narrow a listing.

use std::path::{Path, PathBuf};

use super::Candidate;
use crate::action::words::Word;
use crate::files::{Project, real_path, repository_root, resolve, slashed};
use crate::patterns::PathPatterns;

#[derive(Clone)]
pub struct Narrowing {
    /// As in a rule's `paths`.
    pub patterns: Vec<String>,
    /// They count from here.
    pub base: PathBuf,
}

/// What the paths after a git command say.
pub struct Pathspecs {
    pub narrowing: Narrowing,
    /// Where to look, if that is above the current folder.
    pub roots: Vec<Word>,
}

impl Narrowing {
    pub(super) fn keep_matching(&self, candidates: &mut Vec<Candidate>, project: &Project) {
        let patterns = PathPatterns::of_valid(&self.patterns);
        let base = real_path(&self.base);
        let may_match =
            |path: &Path| !path.starts_with(&base) || patterns.matches_file(path, Some(&base), project);
        if !patterns.is_empty() {
            candidates.retain(|candidate| may_match(&candidate.entry.path));
        }
    }
}

impl Pathspecs {
    pub fn new(words: &[&Word], folder: &Path) -> Self {
        let repository = repository_root(folder);
        let mut patterns = Vec::new();
        let mut leaves_folder = false;
        for Word { text, .. } in words {
            let excluded = [":!", ":^", ":(exclude)"].iter().find_map(|start| text.strip_prefix(start));
            let typed = excluded.unwrap_or(text);
            let path = typed
                .strip_prefix(":/")
                .map_or_else(|| resolve(folder, typed), |rest| resolve(repository, rest));
            leaves_folder |= excluded.is_none() && !path.starts_with(folder);
            // Git's `*` also stands for folders.
            let pattern = match slashed(path.strip_prefix(repository).unwrap_or(&path)).as_str() {
                "" => "*".to_owned(),
                inside => format!("/{inside}").replacen("/*", "/**/*", usize::from(!inside.contains("**"))),
            };
            patterns.push(if excluded.is_some() { format!("!{pattern}") } else { pattern });
        }
        let steps_up = folder.strip_prefix(repository).map_or(0, |inside| inside.iter().count());
        let roots = Vec::from_iter(leaves_folder.then(|| Word::known("../".repeat(steps_up))));
        Self { narrowing: Narrowing { patterns, base: repository.to_owned() }, roots }
    }
}
