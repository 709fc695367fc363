//! Generated files go when nothing has used them for a month.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

const KEPT_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Counts as a use of the file.
pub fn touch(path: &Path) {
    if path.is_file() {
        // On a read-only disk nothing is pruned either.
        let _ = File::options().append(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
    }
}

pub fn prune(folder: &Path) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let unused_for =
            file.metadata().and_then(|data| data.modified()).ok().and_then(|at| at.elapsed().ok());
        if unused_for.is_some_and(|unused_for| unused_for > KEPT_UNUSED) {
            // Another process may be pruning too.
            let _ = fs::remove_file(file.path());
        }
    }
}
