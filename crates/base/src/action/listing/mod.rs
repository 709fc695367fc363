//! The files that a command such as `find` or `grep -l` picks. Until another command writes them, a marker
//! stands for their names, so a line that only searches costs no look at the disk.

mod clean;
mod find;
mod narrowing;
mod search;

use std::path::{Path, PathBuf};

pub use clean::Clean;
pub use find::{Find, Goal, RUNNERS};
pub use search::{Search, TextFilter};

use super::arguments::is_among;
use super::git_call::GitCall;
use super::words::Word;
use crate::files::descent::Entry;
use crate::files::{Project, resolve, slashed};

/// From Unicode's private use area, with the listing's number between them.
const MARKER_START: char = '\u{E0A5}';
const MARKER_END: char = '\u{E0A6}';

#[derive(Clone)]
pub struct Listing {
    /// The one in which its command runs.
    pub folder: PathBuf,
    /// With none it looks in its folder, and prints names without `./`.
    pub roots: Vec<Word>,
    pub selection: Selection,
    /// Of each `grep` that the names have gone through.
    pub filters: Vec<TextFilter>,
}

#[derive(Clone)]
pub enum Selection {
    Find(Find),
    Search(Search),
    Clean(Clean),
}

/// A file or folder, and its name as the command would print it.
pub struct Candidate {
    pub entry: Entry,
    pub name: String,
    /// Below its root, which is 0.
    pub depth: usize,
    /// Git ignores it, though not the root that the command names.
    pub is_ignored: bool,
}

/// A word that has a marker in it, such as `$file.bak`.
pub struct Marked<'a> {
    pub before: &'a str,
    pub number: usize,
    pub after: &'a str,
}

impl Listing {
    pub fn new(folder: &Path, roots: Vec<Word>, selection: Selection) -> Self {
        Self { folder: folder.to_owned(), roots, selection, filters: Vec::new() }
    }

    /// The files whose names the command prints.
    pub fn printed_by(name: &str, words: &[Word], folder: &Path) -> Option<Self> {
        match name {
            "find" => Some(Find::listing(words, Goal::Printed, folder)),
            "git" => {
                let git = GitCall::of(words).filter(|git| is_among(git.verb, "grep ls-files"))?;
                Search::listing(&format!("git {}", git.verb), git.words, &folder_of(&git, folder))
            }
            _ if is_among(name, "grep egrep fgrep rg ag") => Search::listing(name, words, folder),
            _ => None,
        }
    }

    /// The files that the command picks and removes.
    pub fn removed_by(name: &str, words: &[Word], folder: &Path) -> Option<Self> {
        match name {
            "find" if words.iter().any(|word| word.text == "-delete") => {
                Some(Find::listing(words, Goal::Deleted, folder))
            }
            "git" => {
                let git = GitCall::of(words).filter(|git| git.verb == "clean")?;
                Clean::listing(git.words, &folder_of(&git, folder))
            }
            _ => None,
        }
    }

    /// The names that it gives.
    pub fn select(&self, mut candidates: Vec<Candidate>, project: &Project) -> Vec<String> {
        match &self.selection {
            Selection::Find(find) => find.keep_found(&mut candidates),
            Selection::Search(search) => search.keep_found(&mut candidates, project),
            Selection::Clean(clean) => clean.keep_removed(&mut candidates, project),
        }
        let mut names: Vec<_> = candidates.into_iter().map(|candidate| candidate.name).collect();
        for filter in &self.filters {
            filter.keep_passing(&mut names);
        }
        names
    }
}

impl Candidate {
    /// `entries` begins with a root, which the command spells as `typed`.
    pub fn all_of(typed: &str, entries: &[Entry]) -> Vec<Self> {
        let Some(root) = entries.first() else { return Vec::new() };
        let mut candidates = Vec::new();
        for entry in entries {
            let below = entry.path.strip_prefix(&root.path).unwrap_or(&entry.path);
            let depth = below.iter().count();
            let name = match (typed, depth) {
                (_, 0) => typed.to_owned(),
                ("", _) => slashed(below),
                _ => format!("{}/{}", typed.trim_end_matches('/'), slashed(below)),
            };
            let is_ignored = entry.is_foreign && !root.is_foreign;
            candidates.push(Self { entry: entry.clone(), name, depth, is_ignored });
        }
        candidates
    }
}

fn folder_of(git: &GitCall, current: &Path) -> PathBuf {
    git.options.values("-C").fold(current.to_owned(), |folder, step| resolve(&folder, &step.text))
}

pub fn marker(number: usize) -> String {
    format!("{MARKER_START}{number}{MARKER_END}")
}

pub fn marked(text: &str) -> Option<Marked<'_>> {
    let (before, rest) = text.split_once(MARKER_START)?;
    let (number, after) = rest.split_once(MARKER_END)?;
    Some(Marked { before, number: number.parse().ok()?, after })
}

/// With `{}` for each marker, for users and their patterns.
pub fn readable(text: &str) -> String {
    let mut readable = String::new();
    let mut rest = text;
    while let Some(Marked { before, after, .. }) = marked(rest) {
        readable.extend([before, "{}"]);
        rest = after;
    }
    readable + rest
}
