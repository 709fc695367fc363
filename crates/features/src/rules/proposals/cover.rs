//! Few patterns for many generated files, none of which matches a file that somebody wrote.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use base::files::Project;
use base::patterns::{PathPatterns, TrailingStars};
use base::setup::Inventory;

use super::generated::Generated;
use super::lock_files::is_lock_file;
use super::paths;

/// Fewer say too little about what else may come to lie in their folder.
const LEAST_FILES_OF_FOLDER: usize = 3;
/// Each is tried on every file.
const MOST_FAMILIES: usize = 40;

pub struct Group {
    pub pattern: String,
    /// How many it covers.
    pub files: usize,
}

/// The largest group first.
pub fn cover(generated: &Generated, inventory: &Inventory, project: &Project) -> Vec<Group> {
    if generated.files.is_empty() {
        return Vec::new();
    }
    let is_other = |file: &&str| !generated.files.contains(file) && !is_lock_file(file);
    let others: Vec<_> = inventory.files.iter().map(String::as_str).filter(is_other).collect();
    let mut left: Vec<_> = generated.files.iter().copied().collect();
    let mut groups = Vec::new();

    for family in generated.families.iter().take(MOST_FAMILIES) {
        let mut patterns = PathPatterns::default();
        if family.contains(['\'', ',']) || patterns.add(family, TrailingStars::Kept).is_err() {
            continue;
        }
        let folder = &inventory.folder;
        let matches = |file: &&str| patterns.matches_file(&folder.join(file), Some(folder), project);
        if left.iter().any(matches) && !others.iter().any(matches) {
            let files = left.extract_if(.., |file| matches(file)).count();
            groups.push(Group { pattern: family.clone(), files });
        }
    }

    let unseen = inventory.unseen.iter().map(String::as_str);
    let mut mixed: HashSet<_> =
        others.into_iter().chain(unseen.clone()).flat_map(paths::folders_above).collect();
    mixed.extend(unseen);
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for file in left {
        let folder = paths::folders_above(file).find(|folder| !mixed.contains(folder));
        by_folder.entry(folder).or_default().push(file);
    }
    for (folder, files) in by_folder {
        match folder.filter(|_| files.len() >= LEAST_FILES_OF_FOLDER).and_then(|_| shared_folder(&files)) {
            Some(pattern) => groups.push(Group { pattern: format!("{pattern}/"), files: files.len() }),
            None => {
                let patterns = files.into_iter().filter_map(paths::exact_pattern);
                groups.extend(patterns.map(|pattern| Group { pattern, files: 1 }));
            }
        }
    }
    groups.sort_by_key(|group| Reverse(group.files));
    groups
}

/// The pattern of the innermost folder that holds them all, so `src/gen` and not a `src` that has nothing else yet.
fn shared_folder(files: &[&str]) -> Option<String> {
    let holds_all =
        |folder: &&str| files.iter().all(|file| paths::folders_above(file).any(|it| it == *folder));
    paths::folders_above(files.first()?).take_while(holds_all).last().and_then(paths::exact_pattern)
}
