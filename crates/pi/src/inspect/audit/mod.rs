//! `pi-brief audit`: what cache misses cost in any Pi session files, and why, as far as they show it.

mod scan;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::chart::{bar, short};
use base::error::{Location, Result};
use base::files::{Scope, Workspace};
use base::ports::Ui;
use base::report::Table;
use scan::{Cause, Scan, scan};

const PROGRESS_EVERY: Duration = Duration::from_millis(200);

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    sessions: usize,
    /// Files that are unreadable, or not Pi sessions.
    skipped_files: usize,
    damaged_lines: usize,
    requests: usize,
    prompt_tokens: f64,
    read_tokens: f64,
    hit_rate: f64,
    spent_dollars: f64,
    lost_dollars: f64,
    /// Costliest first.
    causes: Vec<Loss>,
}

#[derive(Serialize)]
struct Loss {
    cause: Cause,
    misses: usize,
    tokens: f64,
    dollars: f64,
}

/// Pi's own folder, the default, need not exist yet.
pub fn audit(given: Option<PathBuf>, workspace: &Workspace, ui: &dyn Ui) -> Result<Audit> {
    if let Some(path) = &given {
        path.metadata().map_err(|error| Location::file(path).io_problem(&error))?;
    }
    let path = &given.unwrap_or_else(|| workspace.path(Scope::Global, "sessions"));
    let is_candidate = |entry: &walkdir::DirEntry| {
        entry.path().is_file()
            && (entry.depth() == 0 || entry.path().extension().is_some_and(|it| it == "jsonl"))
    };
    let files: Vec<PathBuf> = walkdir::WalkDir::new(path)
        .into_iter()
        .flatten()
        .filter(is_candidate)
        .map(|entry| entry.into_path())
        .collect();
    let total = files.iter().filter_map(|file| file.metadata().ok()).map(|data| data.len()).sum();
    let (next, done, (sender, scans)) = (AtomicUsize::new(0), AtomicU64::new(0), mpsc::channel());
    let (mut audit, mut losses, mut seen) = (Audit::default(), BTreeMap::new(), FxHashSet::default());
    std::thread::scope(|scope| {
        for sender in vec![sender; std::thread::available_parallelism().map_or(1, usize::from)] {
            let claim = || files.get(next.fetch_add(1, Ordering::Relaxed));
            let done = &done;
            scope.spawn(move || {
                std::iter::from_fn(claim)
                    .try_for_each(|file| sender.send(scan(file, done).unwrap_or_default()))
            });
        }
        let mut shown = std::time::Instant::now();
        loop {
            match scans.recv_timeout(PROGRESS_EVERY) {
                Ok(scan) => audit.add(scan, &mut losses, &mut seen),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
            if shown.elapsed() >= PROGRESS_EVERY {
                shown = std::time::Instant::now();
                ui.set_progress(done.load(Ordering::Relaxed).min(total - 1), total);
            }
        }
    });
    ui.set_progress(total, total);
    if path.is_file() && audit.sessions == 0 {
        return Err(Location::file(path).problem("this is not a Pi session file").into());
    }
    audit.hit_rate = audit.read_tokens / audit.prompt_tokens.max(1.0);
    audit.causes = losses.into_values().collect();
    audit.causes.sort_by(|a, b| b.dollars.total_cmp(&a.dollars).then(b.tokens.total_cmp(&a.tokens)));
    Ok(audit)
}

impl Audit {
    fn add(&mut self, scan: Scan, losses: &mut BTreeMap<Cause, Loss>, seen: &mut FxHashSet<u64>) {
        if !scan.is_session && scan.requests.is_empty() {
            self.skipped_files += 1;
            return;
        }
        (self.sessions, self.damaged_lines) = (self.sessions + 1, self.damaged_lines + scan.damaged_lines);
        // Only another file can repeat a request.
        let fresh: Vec<_> =
            scan.requests.into_iter().filter(|request| !seen.contains(&request.identity)).collect();
        for request in fresh {
            seen.insert(request.identity);
            self.requests += 1;
            self.prompt_tokens += request.prompt_tokens;
            self.read_tokens += request.read_tokens;
            self.spent_dollars += request.dollars;
            if let Some((cause, miss)) = request.miss {
                let loss =
                    losses.entry(cause).or_insert(Loss { cause, misses: 0, tokens: 0.0, dollars: 0.0 });
                (loss.misses, loss.tokens, loss.dollars) =
                    (loss.misses + 1, loss.tokens + miss.tokens, loss.dollars + miss.dollars);
                self.lost_dollars += miss.dollars;
            }
        }
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} session(s), {} request(s), {} prompt tokens",
            self.sessions,
            self.requests,
            short(self.prompt_tokens)
        )?;
        let chart = bar(&[('█', self.read_tokens), ('░', self.prompt_tokens - self.read_tokens)], 40);
        writeln!(f, "hit rate {:.1}% {chart}", self.hit_rate * 100.0)?;
        writeln!(f, "lost to misses: ${:.2} of ${:.2} spent", self.lost_dollars, self.spent_dollars)?;
        let weight = |loss: &Loss| if self.lost_dollars > 0.0 { loss.dollars } else { loss.tokens };
        let row = |loss: &Loss| {
            let cells = (weight(loss) / self.causes.first().map_or(1.0, weight) * 26.0).ceil() as usize;
            let name = base::text::serde_name(loss.cause).replace('-', " ");
            [
                name,
                loss.misses.to_string(),
                short(loss.tokens),
                format!("${:.2}", loss.dollars),
                "█".repeat(cells),
            ]
        };
        if !self.causes.is_empty() {
            write!(
                f,
                "\n{}",
                Table::new(["CAUSE", "MISSES", "TOKENS", "LOST", "SHARE"], self.causes.iter().map(row))
            )?;
        }
        if self.damaged_lines + self.skipped_files > 0 {
            write!(
                f,
                "\nskipped: {} damaged line(s), {} other file(s)",
                self.damaged_lines, self.skipped_files
            )?;
        }
        Ok(())
    }
}
