//! Finds session files, and reads them on every core.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use base::error::{Location, Result};
use base::files::{Scope, Workspace, expand_home};
use base::ports::Ui;
use walkdir::{DirEntry, WalkDir};

const PROGRESS_EVERY: Duration = Duration::from_millis(200);

/// Without any path, those in Pi's own folder, which need not exist yet.
pub fn find(given: &[PathBuf], workspace: &Workspace) -> Result<Vec<PathBuf>> {
    if given.is_empty() {
        return Ok(candidates(&workspace.path(Scope::Global, "sessions")));
    }
    let mut files = Vec::new();
    for path in given {
        // No shell has expanded a path that was typed in Pi.
        let whole = workspace.cwd.join(path.to_str().map_or_else(|| path.clone(), expand_home));
        if let Err(error) = whole.metadata() {
            let mut problem = Location::file(path).io_problem(&error);
            problem.message += "; without a path, Pi's own sessions are read";
            return Err(problem.into());
        }
        files.extend(candidates(&whole));
    }
    Ok(files)
}

/// A file that the user named may have any extension.
fn candidates(path: &Path) -> Vec<PathBuf> {
    let is_candidate = |entry: &DirEntry| {
        let is_named = entry.depth() == 0;
        let is_jsonl = entry.path().extension().is_some_and(|extension| extension == "jsonl");
        (is_named || is_jsonl) && entry.path().is_file()
    };
    WalkDir::new(path).into_iter().flatten().filter(is_candidate).map(DirEntry::into_path).collect()
}

/// `read` counts its bytes. This thread hands each result to `add`, and shows the progress.
pub fn read_all<T: Send>(
    files: &[PathBuf],
    ui: &dyn Ui,
    read: impl Fn(&Path, &AtomicU64) -> T + Sync,
    mut add: impl FnMut(T),
) {
    let total_bytes: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|data| data.len()).sum();
    let bytes_read = &AtomicU64::new(0);
    let next_file = &AtomicUsize::new(0);
    let read = &read;
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for sender in vec![sender; cores] {
            scope.spawn(move || {
                while let Some(file) = files.get(next_file.fetch_add(1, Ordering::Relaxed)) {
                    if sender.send(read(file, bytes_read)).is_err() {
                        break;
                    }
                }
            });
        }
        let mut shown = Instant::now();
        loop {
            match results.recv_timeout(PROGRESS_EVERY) {
                Ok(result) => add(result),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if shown.elapsed() >= PROGRESS_EVERY {
                shown = Instant::now();
                // Reaching the total would end the display.
                let done = bytes_read.load(Ordering::Relaxed).min(total_bytes.saturating_sub(1));
                ui.set_progress(done, total_bytes);
            }
        }
    });
    ui.set_progress(total_bytes, total_bytes);
}
