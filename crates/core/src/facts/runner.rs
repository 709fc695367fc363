//! Keeps commands' values fresh in the background, and bounds how long a request waits for them.

use std::collections::HashMap;

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::item::{Policy, Refresh};
use super::round::Round;
use super::shell::Shell;
use crate::process::{self, Failure};
use crate::store::Workspace;

/// How long someone at a terminal waits for a command's first value.
const FIRST_WAIT_AT_A_TERMINAL: Duration = Duration::from_secs(1);
/// How long before Enter a run may have begun, and still count for that prompt.
const LONGEST_TYPING: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

pub type Outcome = Result<String, Failure>;
/// Hears of each failure as it happens, with the pause that follows it.
pub type OnFailure = Box<dyn Fn(&Failure, Option<Duration>) + Send>;

/// Items that ask for the same job share one run.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Job {
    pub line: String,
    pub policy: Policy,
}

/// The result of the last run that ended.
#[derive(Default)]
pub struct Reading {
    pub outcome: Option<Outcome>,
    /// It is missing or from before this prompt, and a newer one is on its way.
    pub is_behind: bool,
}

#[derive(Clone, Copy)]
struct Run {
    /// The number of the prompt that it counts for.
    prompt: u64,
    began: Instant,
}

#[derive(Default)]
struct Progress {
    running: Option<Run>,
    /// The prompt for which to run again as soon as this run ends.
    again_for: Option<u64>,
    outcome: Option<Outcome>,
    /// The run that gave `outcome`.
    ended: Option<Run>,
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
        self.ended = self.running.take();
        self.outcome = Some(outcome);
        self.paused_until = pause.map(|pause| Instant::now() + pause);
        if let Some(prompt) = self.again_for.take()
            && pause.is_none()
        {
            self.running = Some(Run { prompt, began: Instant::now() });
        }
        pause
    }

    fn is_from(&self, prompt: u64) -> bool {
        self.ended.is_some_and(|run| run.prompt >= prompt)
    }

    /// Makes the runs that began before `limit` count for no later prompt than `prompt`.
    fn expire(&mut self, limit: Instant, prompt: u64) {
        for run in [&mut self.running, &mut self.ended].into_iter().flatten() {
            if run.began <= limit {
                run.prompt = run.prompt.min(prompt);
            }
        }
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
    workspace: Workspace,
    /// The number of the current prompt, or 0 before the first.
    prompt: u64,
    slots: HashMap<Job, Slot>,
    cancel: CancellationToken,
    running: TaskTracker,
}

impl Runner {
    pub fn new(shell: Shell, workspace: Workspace, cancel: CancellationToken) -> Self {
        Self { shell, workspace, prompt: 0, slots: HashMap::new(), cancel, running: TaskTracker::new() }
    }

    pub fn begin_prompt(&mut self, round: Round) {
        self.prompt = round.prompt;
        for slot in self.slots.values() {
            slot.progress.send_modify(|progress| {
                if let Some(limit) = round.began.checked_sub(LONGEST_TYPING) {
                    progress.expire(limit, round.prompt - 1);
                }
                // It began with the session. Starting over would double the wait of a one-shot run.
                if let Some(run) = progress.running.as_mut().filter(|run| run.prompt == 0) {
                    run.prompt = 1;
                }
            });
        }
    }

    /// Starts the job if this round makes it due.
    pub fn refresh(&mut self, job: &Job, round: Round, on_failure: OnFailure) {
        let slot = self.slots.entry(job.clone()).or_default();
        let has_failed = matches!(slot.progress.borrow().outcome, Some(Err(_)));
        // A failure is not worth keeping for a whole session.
        let refresh = if has_failed && job.policy.refresh == Refresh::Session {
            Refresh::Prompt
        } else {
            job.policy.refresh
        };
        if slot.round.replace(round).is_none_or(|last| round.outdates(last, refresh)) {
            self.start(job, round.prompt, on_failure);
        }
    }

    /// Starts the job for the prompt that is being typed, if no request would wait for it.
    pub fn start_ahead(&mut self, job: &Job, on_failure: OnFailure) {
        let Some(slot) = self.slots.get(job) else { return };
        if job.policy.refresh != Refresh::Session && slot.progress.borrow().late_runs > 0 {
            slot.progress.send_modify(|progress| progress.expire(Instant::now(), self.prompt));
            self.start(job, self.prompt + 1, on_failure);
        }
    }

    /// Does nothing while the job is paused. One that is running for an earlier prompt runs again afterwards.
    fn start(&self, job: &Job, prompt: u64, on_failure: OnFailure) {
        let progress = self.slots[job].progress.clone();
        let starts = progress.send_if_modified(|progress| {
            let is_paused = progress.paused_until.is_some_and(|until| Instant::now() < until);
            match progress.running {
                Some(run) if run.prompt < prompt && job.policy.refresh != Refresh::Session => {
                    progress.again_for = Some(prompt)
                }
                None if !is_paused && !self.cancel.is_cancelled() => {
                    progress.running = Some(Run { prompt, began: Instant::now() });
                    return true;
                }
                _ => {}
            }
            false
        });
        if !starts {
            return;
        }
        let (shell, workspace) = (self.shell.clone(), self.workspace.clone());
        let (job, cancel) = (job.clone(), self.cancel.clone());
        self.running.spawn_blocking(move || {
            let mut is_running = true;
            while is_running && !cancel.is_cancelled() {
                let began = Instant::now();
                let command = shell.command(&job.line, &workspace).map_err(Failure::from);
                let outcome = command.and_then(|command| process::run(command, job.policy.limits, &cancel));
                progress.send_modify(|progress| {
                    progress.took = Some(began.elapsed());
                    let pause = progress.finish(outcome, began.elapsed() > job.policy.wait);
                    if !cancel.is_cancelled()
                        && let Some(Err(failure)) = &progress.outcome
                    {
                        on_failure(failure, pause);
                    }
                    is_running = progress.running.is_some();
                });
            }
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
            // It ran while the user was typing.
            progress @ Progress { late_runs: 1.., .. }
                if round.begins_prompt && progress.is_from(round.prompt) =>
            {
                return;
            }
            Progress { .. } => Some(round.began + job.policy.wait),
        };
        let ended = progress.wait_for(|progress| progress.running.is_none());
        match deadline {
            Some(deadline) => drop(timeout_at(deadline, ended).await),
            None => drop(ended.await),
        }
    }

    pub fn reading(&self, job: &Job) -> Reading {
        let Some(slot) = self.slots.get(job) else { return Reading::default() };
        let progress = slot.progress.borrow();
        let is_current = progress.is_from(self.prompt)
            || (job.policy.refresh == Refresh::Session && progress.outcome.is_some());
        Reading { outcome: progress.outcome.clone(), is_behind: !is_current && progress.running.is_some() }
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
