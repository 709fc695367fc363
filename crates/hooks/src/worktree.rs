//! Claude Code can move a session, or start a subagent, in another worktree of the project.

use std::path::{Path, PathBuf};

use base::files::Project;
use walkdir::WalkDir;

const MOST_NAMED_FILES: usize = 3;

/// The folder that stands for `start_folder` in the worktree of `cwd`. `None` if `cwd` is in another project.
pub fn counterpart(start_folder: &Path, cwd: &Path) -> Option<PathBuf> {
    if cwd == start_folder {
        return Some(start_folder.to_owned());
    }
    let (first, current) = (Project::find(start_folder), Project::find(cwd));
    if current.root == first.root {
        return Some(start_folder.to_owned());
    }
    if current.identity != first.identity {
        return None;
    }
    let same_place = current.root.join(first.shorten(first.start()));
    Some(if same_place.is_dir() { same_place } else { current.root })
}

/// A new worktree has only what is committed.
pub fn warning_of_missing_files(start_folder: &Path, worktree: &Project) -> Option<String> {
    let first = Project::find(start_folder);
    let places = first.layers.iter().flat_map(|it| [it.join(".pi/rules"), it.join(".pi/pi-persist.json")]);
    let missing: Vec<_> = places
        .flat_map(|place| WalkDir::new(place).sort_by_file_name())
        .flatten()
        .filter(|entry| !entry.file_type().is_dir())
        .map(|entry| first.shorten(entry.path()).to_owned())
        .filter(|file| !worktree.root.join(file).exists())
        .map(|file| file.display().to_string())
        .collect();
    let mut names = missing.iter().take(MOST_NAMED_FILES).cloned().collect::<Vec<_>>().join(", ");
    if missing.len() > MOST_NAMED_FILES {
        names += &format!(" and {} more", missing.len() - MOST_NAMED_FILES);
    }
    let root = worktree.root.display();
    (!missing.is_empty())
        .then(|| format!("the worktree {root} lacks {names}. What is not committed does not apply there"))
}
