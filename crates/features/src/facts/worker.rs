//! One job's work on a background thread: scanning its files, and running its command.

use std::sync::Arc;
use std::time::Duration;

use base::ports::Level;
use base::process::{Failure, Ran, Ticket};
use base::{Context, Memory};

use super::runs::Job;
use super::state::State;
use super::watch::{MOST_ENTRIES, Scan, Watch};

pub struct Worker {
    pub memory: Memory<State>,
    pub context: Context,
    pub job: Job,
    pub watch: Option<Arc<Watch>>,
    /// The item's id and place. Without it, nothing is announced.
    pub name: Option<String>,
}

/// What a scan before a run has shown.
enum Finding {
    Unchanged { is_running: bool },
    Due(Option<Scan>),
}

impl Worker {
    pub fn spawn(self) {
        self.context.background.clone().spawn_blocking(move |cancel| {
            let mut is_running = true;
            while is_running && !cancel.is_cancelled() {
                is_running = match self.look() {
                    Finding::Unchanged { is_running } => is_running,
                    Finding::Due(before) => self.run(before),
                };
            }
        });
    }

    fn look(&self) -> Finding {
        let Some(watch) = &self.watch else { return Finding::Due(None) };
        if self.context.processes.has_begun(&self.ticket()) {
            return Finding::Due(None);
        }
        self.memory.update(|state| state.runs.entry(&self.job).changes.begin_scan());
        let scan = watch.scan(&self.context.workspace.project);
        if scan.is_none() {
            self.announce_too_many_files();
        }
        let digest = scan.as_ref().map(Scan::digest);
        self.memory.update(|state| {
            let progress = state.runs.entry(&self.job);
            if progress.end_scan(digest, self.context.now()) {
                Finding::Due(scan)
            } else {
                Finding::Unchanged { is_running: progress.is_running() }
            }
        })
    }

    /// Returns whether the job has more to do.
    fn run(&self, before: Option<Scan>) -> bool {
        let Self { context, job, .. } = self;
        let cancel = context.background.token();
        let Ran { outcome, took } =
            match context.shell.command(&job.line, job.folder.as_deref(), &context.workspace) {
                Ok(command) => context.processes.run(&self.ticket(), command, job.policy.limits, cancel),
                Err(error) => Ran { outcome: Err(error.into()), took: Duration::ZERO },
            };
        let failure = outcome.as_ref().err().filter(|_| !cancel.is_cancelled()).cloned();
        if let Some(before) = before.filter(|_| !cancel.is_cancelled()) {
            self.excuse_own_writes(&before);
        }
        // Under the lock, so that the notice comes before the request that the outcome frees.
        self.memory.update(|state| {
            let progress = state.runs.entry(job);
            let pause = progress.finish(outcome, took, job.policy, context.now());
            if let Some(failure) = &failure {
                self.announce_failure(failure, pause);
            }
            progress.is_running()
        })
    }

    fn ticket(&self) -> Ticket {
        self.memory.update(|state| state.runs.entry(&self.job).ticket(&self.job))
    }

    fn excuse_own_writes(&self, before: &Scan) {
        let project = &self.context.workspace.project;
        let Some(after) = self.watch.as_ref().and_then(|watch| watch.scan(project)) else { return };
        let changed_names = after.changed_names(before);
        let digest = after.digest();
        self.memory.update(|state| {
            let progress = state.runs.entry(&self.job);
            if self.job.watch.is_empty() {
                // Each call counts anyway, and the command may write anywhere in the project.
                progress.changes.accept(digest);
            } else if state.writers.is_empty() && !progress.was_overlapped() {
                progress.changes.excuse_own_writes(changed_names, digest);
            }
        });
    }

    fn announce_failure(&self, failure: &Failure, pause: Option<Duration>) {
        let Some(name) = &self.name else { return };
        let notices = &self.context.notices;
        let subject = format!("{name} could not be read: `{}`", self.job.line);
        match pause {
            None => notices.once(Level::Warning, &subject, format_args!("{subject} {failure}")),
            Some(pause) => {
                let text =
                    format!("{subject} keeps timing out, and backs off for {} s or more", pause.as_secs());
                notices.once(Level::Warning, &format!("{subject} pause"), text);
            }
        }
    }

    fn announce_too_many_files(&self) {
        let Some(name) = &self.name else { return };
        let text = format!(
            "{name} would have to look through more than {MOST_ENTRIES} files, so it runs after every call that may \
             write, and misses your own edits. Give it \"watch\" patterns that begin with a folder"
        );
        self.context.notices.once(Level::Warning, &text, &text);
    }
}
