//! Finds session files, and reads them on every core.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use base::error::{Location, Result};
use base::files::{Scope, Workspace, expand_home};
use base::ports::Ui;
use walkdir::{DirEntry, WalkDir};

use super::lines::Stretch;

const PROGRESS_EVERY: Duration = Duration::from_millis(200);

/// Without any path, those in Pi's own folder, which need not exist yet. Pi's names sort by age, so a session comes
/// before its forks.
pub fn find(given: &[PathBuf], workspace: &Workspace) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if given.is_empty() {
        files = candidates(&workspace.path(Scope::Global, "sessions"));
    }
    for path in given {
        // No shell has expanded a path that was typed in Pi.
        let whole = workspace.cwd.join(path.to_str().map_or_else(|| path.clone(), expand_home));
        if let Err(error) = whole.metadata() {
            let mut problem = Location::file(path).io_problem(&error);
            problem.message += "; without a path, Pi's own sessions are read";
            return Err(problem.into());
        }
        // Without `.` steps, so that a file is known under two spellings.
        files.extend(candidates(&whole.components().collect::<PathBuf>()));
    }
    files.sort_by_cached_key(|path| (path.file_name().map(OsStr::to_owned), path.clone()));
    files.dedup();
    Ok(files)
}

/// A file that the user named may have any extension.
fn candidates(path: &Path) -> Vec<PathBuf> {
    let is_candidate = |entry: &DirEntry| {
        let is_named = entry.depth() == 0;
        let is_jsonl = entry.path().extension().is_some_and(|extension| extension == "jsonl");
        (is_named || is_jsonl) && (entry.file_type().is_file() || entry.path().is_file())
    };
    WalkDir::new(path).into_iter().flatten().filter(is_candidate).map(DirEntry::into_path).collect()
}

/// `read` counts its bytes. This thread hands the results to `add` in order, and shows the progress.
pub fn read_all<T: Send>(
    stretches: &[Stretch],
    ui: &dyn Ui,
    read: impl Fn(&Stretch, &AtomicU64) -> T + Sync,
    mut add: impl FnMut(&Stretch, T),
) {
    // Only a run that is long enough to show its progress needs this.
    let total_bytes = LazyCell::new(|| {
        let files = stretches.iter().filter(|stretch| stretch.is_last());
        files.filter_map(|file| Some(file.path.metadata().ok()?.len())).sum::<u64>()
    });
    let bytes_read = &AtomicU64::new(0);
    let next_stretch = &AtomicUsize::new(0);
    let read = &read;
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for sender in vec![sender; cores] {
            scope.spawn(move || {
                loop {
                    let index = next_stretch.fetch_add(1, Ordering::Relaxed);
                    let Some(stretch) = stretches.get(index) else { break };
                    if sender.send((index, read(stretch, bytes_read))).is_err() {
                        break;
                    }
                }
            });
        }
        let mut shown = Instant::now();
        let mut early = BTreeMap::new();
        let mut added = 0;
        loop {
            match results.recv_timeout(PROGRESS_EVERY) {
                Ok((index, result)) => drop(early.insert(index, result)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            while let Some(result) = early.remove(&added) {
                add(&stretches[added], result);
                added += 1;
            }
            if shown.elapsed() >= PROGRESS_EVERY {
                shown = Instant::now();
                // Reaching the total would end the display.
                let done = bytes_read.load(Ordering::Relaxed).min(total_bytes.saturating_sub(1));
                ui.set_progress(done, *total_bytes);
            }
        }
    });
    let done = bytes_read.load(Ordering::Relaxed);
    ui.set_progress(done, done);
}
