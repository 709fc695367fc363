//! All that lies below a folder, for a command that works on the whole of it.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::project::Project;
use super::tree::Folder;

/// Below each folder that is not the project's own, such as `node_modules` or a build's output.
const MOST_OF_A_FOREIGN_FOLDER: usize = 2_000;

#[derive(Clone)]
pub struct Entry {
    pub path: PathBuf,
    pub is_folder: bool,
    /// Git ignores it, or it lies in another repository or outside the project.
    pub is_foreign: bool,
}

/// At most `most` entries, each after its folder. The project's own come first. Links are not followed.
pub fn entries_below(root: &Path, project: &Project, most: usize) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut foreign = Vec::new();
    let mut folders = Vec::new();
    match Folder::at(project, root) {
        Some(folder) => folders.push(folder),
        None => foreign.extend(below_foreign(root)),
    }
    let mut foreign_roots = Vec::new();
    while let Some(folder) = folders.pop().filter(|_| entries.len() < most) {
        let listing = folder.list(project);
        let own = |path, is_folder| Entry { path, is_folder, is_foreign: false };
        entries.extend(listing.files.into_iter().map(|path| own(path, false)));
        entries.extend(listing.folders.iter().map(|folder| own(folder.path.clone(), true)));
        folders.extend(listing.folders);
        foreign_roots.extend(listing.others);
    }
    for path in foreign_roots {
        let is_folder = path.symlink_metadata().is_ok_and(|data| data.is_dir());
        if is_folder && entries.len() + foreign.len() < most {
            foreign.extend(below_foreign(&path));
        }
        entries.push(Entry { path, is_folder, is_foreign: true });
    }
    entries.extend(foreign);
    entries.truncate(most);
    entries
}

fn below_foreign(folder: &Path) -> impl Iterator<Item = Entry> {
    let found = WalkDir::new(folder).min_depth(1).into_iter().flatten().take(MOST_OF_A_FOREIGN_FOLDER);
    found.map(|entry| Entry {
        is_folder: entry.file_type().is_dir(),
        path: entry.into_path(),
        is_foreign: true,
    })
}
