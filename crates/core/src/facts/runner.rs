//! Keeps commands' values fresh in the background, and bounds how long a request waits for them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::item::{Policy, Refresh};
use super::round::Round;
use super::shell::Shell;
use crate::process::{self, Failure};

/// How long someone at a terminal waits for a command's first value.
const FIRST_WAIT_AT_A_TERMINAL: Duration = Duration::from_secs(1);
const FIRST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

pub type Outcome = Result<String, Failure>;
/// Hears of each failure as it happens, with the pause that follows it.
pub type OnFailure = Box<dyn FnOnce(&Failure, Option<Duration>) + Send>;

/// Items that ask for the same job share one run.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Job {
    pub line: String,
    pub policy: Policy,
}

#[derive(Default)]
struct Progress {
    running: bool,
    outcome: Option<Outcome>,
    /// Runs in a row that took longer than a request waits.
    late_runs: u32,
    took: Option<Duration>,
    timeouts: u32,
    paused_until: Option<Instant>,
}

impl Progress {
    fn finish(&mut self, outcome: Outcome, late: bool) -> Option<Duration> {
        self.timeouts = if matches!(outcome, Err(Failure::TimedOut(_))) { self.timeouts + 1 } else { 0 };
        self.late_runs = if late { self.late_runs + 1 } else { 0 };
        let doublings = self.timeouts.checked_sub(2);
        let pause = doublings.map(|doublings| LONGEST_PAUSE.min(FIRST_PAUSE * (1 << doublings.min(10))));
        (self.running, self.outcome) = (false, Some(outcome));
        self.paused_until = pause.map(|pause| Instant::now() + pause);
        pause
    }
}

#[derive(Default)]
struct Slot {
    progress: watch::Sender<Progress>,
    /// The round in which it was last due.
    round: Option<Round>,
    first_wait_ends: Option<Instant>,
}

pub struct Runner {
    pub shell: Shell,
    cwd: PathBuf,
    slots: HashMap<Job, Slot>,
    cancel: CancellationToken,
    running: TaskTracker,
}

impl Runner {
    pub fn new(shell: Shell, cwd: PathBuf, cancel: CancellationToken) -> Self {
        Self { shell, cwd, slots: HashMap::new(), cancel, running: TaskTracker::new() }
    }

    /// Starts the job if this round makes it due and it is neither running nor paused.
    pub fn refresh(&mut self, job: &Job, round: Round, on_failure: OnFailure) {
        let slot = self.slots.entry(job.clone()).or_default();
        let (busy, failed) = {
            let progress = slot.progress.borrow();
            let paused = progress.paused_until.is_some_and(|until| Instant::now() < until);
            (progress.running || paused, matches!(progress.outcome, Some(Err(_))))
        };
        // A failure is not worth keeping for a whole session.
        let refresh = if failed && job.policy.refresh == Refresh::Session {
            Refresh::Prompt
        } else {
            job.policy.refresh
        };
        let due = slot.round.replace(round).is_none_or(|last| round.outdates(last, refresh));
        if !due || busy || self.cancel.is_cancelled() {
            return;
        }
        slot.progress.send_modify(|progress| progress.running = true);
        let (progress, cancel, policy) = (slot.progress.clone(), self.cancel.clone(), job.policy);
        let command = self.shell.command(&job.line, &self.cwd);
        self.running.spawn_blocking(move || {
            let began = Instant::now();
            let outcome = command
                .map_err(Failure::from)
                .and_then(|command| process::run(command, policy.limits, &cancel));
            progress.send_modify(|progress| {
                progress.took = Some(began.elapsed());
                let pause = progress.finish(outcome, began.elapsed() > policy.wait);
                if let Some(Err(failure)) = progress.outcome.as_ref().filter(|_| !cancel.is_cancelled()) {
                    on_failure(failure, pause);
                }
            });
        });
    }

    /// Waits until the job's run ends or the round's allowance for it is spent.
    pub async fn settle(&mut self, job: &Job, round: Round, at_terminal: bool) {
        let Some(slot) = self.slots.get_mut(job) else { return };
        let mut progress = slot.progress.subscribe();
        let deadline = match &*progress.borrow() {
            Progress { outcome: None, .. } if !at_terminal => None,
            Progress { outcome: None, .. } => {
                let first = *slot.first_wait_ends.get_or_insert(round.began + FIRST_WAIT_AT_A_TERMINAL);
                Some(first.max(round.began + job.policy.wait))
            }
            // It would be late again, and every request would pay for that.
            Progress { late_runs: 2.., .. } | Progress { timeouts: 1.., .. } => return,
            Progress { .. } => Some(round.began + job.policy.wait),
        };
        let ended = progress.wait_for(|progress| !progress.running);
        match deadline {
            Some(deadline) => drop(timeout_at(deadline, ended).await),
            None => drop(ended.await),
        }
    }

    /// The result of the last run that ended.
    pub fn outcome(&self, job: &Job) -> Option<Outcome> {
        self.slots.get(job)?.progress.borrow().outcome.clone()
    }

    pub fn took(&self, job: &Job) -> Option<Duration> {
        self.slots.get(job)?.progress.borrow().took
    }

    pub fn retain(&mut self, wanted: impl Fn(&Job) -> bool) {
        self.slots.retain(|job, _| wanted(job));
    }

    /// Resolves when every command has ended, which cancelling brings about within milliseconds.
    pub async fn drained(&self) {
        self.running.close();
        self.running.wait().await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_begin_at_the_second_timeout_and_end_with_a_success() {
        let mut progress = Progress::default();
        let mut time_out =
            || progress.finish(Err(Failure::TimedOut(Duration::ZERO)), true).map(|pause| pause.as_secs());
        let pauses: [_; 9] = std::array::from_fn(|_| time_out().unwrap_or(0));
        assert_eq!(pauses, [0, 15, 30, 60, 120, 240, 480, 600, 600]);
        assert_eq!(progress.finish(Ok(String::new()), false), None);
    }
}
