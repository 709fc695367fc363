//! The folders that have been listed for one call, and how much more it may cost.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use crate::files::Project;
use crate::files::descent::{Entry, entries_below};
use crate::files::tree::Folder;

/// Past this, a folder counts without what is in it.
const MOST_ENTRIES: usize = 200_000;
/// A loop can go over the same files any number of times.
const MOST_USES: usize = 2_000_000;

#[derive(Default)]
pub struct Walks {
    by_root: HashMap<PathBuf, Rc<[Entry]>>,
    entries_read: usize,
    uses: usize,
}

impl Walks {
    /// The file or folder itself, and then all that is below it.
    pub fn entries(&mut self, root: PathBuf, project: &Project) -> Rc<[Entry]> {
        let entries = if root.is_dir() {
            self.of_folder(root, project)
        } else {
            Rc::from([Entry { path: root, is_folder: false, is_foreign: false }])
        };
        self.count_uses(entries.len());
        entries
    }

    pub fn count_uses(&mut self, count: usize) {
        self.uses += count;
    }

    pub fn uses_left(&self) -> usize {
        MOST_USES.saturating_sub(self.uses)
    }

    fn of_folder(&mut self, root: PathBuf, project: &Project) -> Rc<[Entry]> {
        let entries = self.by_root.entry(root).or_insert_with_key(|root| {
            let below = entries_below(root, project, MOST_ENTRIES - self.entries_read);
            self.entries_read += below.len();
            let is_foreign = !Folder::belongs_to(project, root);
            [Entry { path: root.clone(), is_folder: true, is_foreign }].into_iter().chain(below).collect()
        });
        Rc::clone(entries)
    }
}
