//! `pi-brief audit`: what cache misses cost in any Pi session files, and why, as far as they show it.

mod branch;
mod lines;
mod report;
mod scan;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use base::Context;
use base::error::{Location, Result};
use base::feature::Declaration;
use base::files::Scope;
use base::ports::Ui;
use walkdir::{DirEntry, WalkDir};

use report::{AuditReport, Tally};
use scan::scan;

const PROGRESS_EVERY: Duration = Duration::from_millis(200);

/// Pi's own folder, the default, need not exist yet.
pub fn audit(given: Option<PathBuf>, features: &[Declaration], context: &Context) -> Result<AuditReport> {
    if let Some(path) = &given {
        path.metadata().map_err(|error| Location::file(path).io_problem(&error))?;
    }
    let path = given.unwrap_or_else(|| context.workspace.path(Scope::Global, "sessions"));
    let report = scan_all(&candidates(&path), features, &*context.ui);
    if path.is_file() && report.sessions == 0 {
        return Err(Location::file(&path).problem("this is not a Pi session file").into());
    }
    Ok(report)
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

/// On every core, while this thread adds up the results and shows the progress.
fn scan_all(files: &[PathBuf], features: &[Declaration], ui: &dyn Ui) -> AuditReport {
    let total_bytes: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|data| data.len()).sum();
    let bytes_read = &AtomicU64::new(0);
    let next_file = &AtomicUsize::new(0);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let (sender, scans) = mpsc::channel();
    let mut tally = Tally::default();
    thread::scope(|scope| {
        for sender in vec![sender; cores] {
            scope.spawn(move || {
                while let Some(file) = files.get(next_file.fetch_add(1, Ordering::Relaxed)) {
                    let scan = scan(file, features, bytes_read).unwrap_or_default();
                    if sender.send(scan).is_err() {
                        break;
                    }
                }
            });
        }
        let mut shown = Instant::now();
        loop {
            match scans.recv_timeout(PROGRESS_EVERY) {
                Ok(scan) => tally.add(scan),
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
    tally.finish()
}
