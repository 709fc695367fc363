//! Keeps commands' values fresh in the background, and bounds how long a request waits for them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use base::{Context, Memory};
use jiff::Timestamp;

use super::item::{Defaults, Refresh};
use super::library::{Item, Items};
use super::round::Round;
use super::runs::{Job, Progress, Wait};
use super::state::State;
use super::watch::Watch;
use super::worker::Worker;

#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub memory: &'a Memory<State>,
    pub context: &'a Context,
}

impl Runner<'_> {
    /// Starts the commands that this round makes due, without waiting for any.
    pub fn start_due(self, items: &Items, defaults: &Defaults) {
        self.start_where(items, defaults, |progress, job, round| {
            progress.claim_if_due(job.policy.refresh, round, self.context.now())
        });
    }

    /// The last call that was under way has ended. The agent has work of its own to do before the next request.
    pub fn start_after_writes(self, items: &Items, defaults: &Defaults) {
        self.start_where(items, defaults, |progress, job, round| {
            job.policy.refresh == Refresh::Write
                && progress.claim_if_due(Refresh::Write, round, self.context.now())
        });
    }

    /// The user has begun to type a prompt.
    pub fn start_slow(self, items: &Items, defaults: &Defaults) {
        self.start_where(items, defaults, |progress, job, round| {
            progress.claim_if_slow(job, round, self.context.now())
        });
    }

    /// Takes up the runs that an earlier process began.
    pub fn resume(self, items: &Items, defaults: &Defaults) {
        let mut resumed = HashSet::new();
        self.start_where(items, defaults, |progress, job, _| {
            progress.is_running() && resumed.insert(job.clone())
        });
    }

    /// Runs every command once, whether or not its item applies, and announces no failure.
    pub async fn run_all(self, items: &Items, defaults: &Defaults) {
        for item in &items.items {
            for job in item.jobs(defaults) {
                let now = self.context.now();
                let claim = |state: &mut State| {
                    state.runs.entry(&job).claim_if_due(job.policy.refresh, state.round, now)
                };
                if self.memory.update(claim) {
                    self.spawn(item, job, None);
                }
            }
        }
        self.memory.wait_until(|state| state.runs.are_over()).await;
    }

    /// Forgets the commands that no item has any more.
    pub fn keep_only(self, items: &Items, defaults: &Defaults) {
        let wanted: HashSet<Job> = items.items.iter().flat_map(|item| item.jobs(defaults)).collect();
        self.memory.update(|state| state.runs.retain(|job| wanted.contains(job)));
    }

    /// Waits until the job's run ends or the round's allowance for it is spent.
    pub async fn settle(self, job: &Job) {
        self.await_scan(job).await;
        self.await_run(job).await;
        // A scan that was asked for during the run follows it.
        self.await_scan(job).await;
    }

    /// Even a slow command's scan is worth a wait, since it tells whether the model's value is current.
    async fn await_scan(self, job: &Job) {
        let deadline = |state: &State| state.runs.get(job)?.scan_deadline(job.policy, state.round);
        if let Some(end) = self.memory.read(deadline) {
            self.wait_until(end, |state| deadline(state).is_none()).await;
        }
    }

    async fn await_run(self, job: &Job) {
        let at_terminal = self.context.dialogs().is_watched();
        let wait =
            self.memory.update(|state| state.runs.entry(job).wait(job.policy, state.round, at_terminal));
        let deadline = match wait {
            Wait::No => return,
            Wait::Until(deadline) => deadline,
            Wait::ForAValue => {
                let is_pending = |progress: &Progress| progress.is_running() && !progress.has_value();
                self.memory.wait_until(|state| !state.runs.get(job).is_some_and(is_pending)).await;
                // That may be the value from the session's start, and a quick command is worth a second wait.
                let took = self.memory.read(|state| state.runs.get(job)?.took);
                if took.is_none_or(|took| took > job.policy.wait) {
                    return;
                }
                self.context.now() + job.policy.wait
            }
        };
        // A late value goes with a later request.
        self.wait_until(deadline, |state| !state.runs.get(job).is_some_and(Progress::is_running)).await;
    }

    async fn wait_until(self, mut deadline: Timestamp, condition: impl FnMut(&State) -> bool) {
        if let Some(patience) = self.context.agent.patience {
            deadline = deadline.min(self.memory.read(|state| state.round.began) + patience);
        }
        let left = Duration::try_from(deadline.duration_since(self.context.now())).unwrap_or_default();
        let _ = tokio::time::timeout(left, self.memory.wait_until(condition)).await;
    }

    fn start_where(
        self,
        items: &Items,
        defaults: &Defaults,
        mut claim: impl FnMut(&mut Progress, &Job, Round) -> bool,
    ) {
        for item in items.items.iter().filter(|item| item.spec.obstacle(defaults, self.context).is_none()) {
            for job in item.jobs(defaults) {
                if self.memory.update(|state| claim(state.runs.entry(&job), &job, state.round)) {
                    self.spawn(item, job, Some(format!("\"{}\" ({})", item.spec.id, item.at)));
                }
            }
        }
    }

    fn spawn(self, item: &Item, job: Job, name: Option<String>) {
        let mut watch = item.watch.clone();
        if watch.is_none() && job.policy.refresh == Refresh::Change {
            // Only a scan shows what the user's editor wrote.
            watch = Watch::new(&["*".to_owned()], None).ok().flatten().map(Arc::new);
        }
        Worker { memory: self.memory.clone(), context: self.context.clone(), job, watch, name }.spawn();
    }
}
