//! Keeps commands' values fresh in the background, and bounds how long a request waits for them.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use base::ports::Level;
use base::process::{self, Failure};
use base::{Context, Memory};

use super::item::Defaults;
use super::library::{Item, Items};
use super::round::Round;
use super::runs::{Job, Progress, Wait};
use super::state::State;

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

    /// The user has begun to type a prompt.
    pub fn start_slow(self, items: &Items, defaults: &Defaults) {
        self.start_where(items, defaults, |progress, job, round| {
            progress.claim_if_slow(job.policy.refresh, round, self.context.now())
        });
    }

    /// Runs every command once, whether or not its item applies, and announces no failure.
    pub async fn run_all(self, items: &Items, defaults: &Defaults) {
        for job in items.items.iter().flat_map(|item| item.jobs(defaults)) {
            let now = self.context.now();
            if self
                .memory
                .update(|state| state.runs.entry(&job).claim_if_due(job.policy.refresh, state.round, now))
            {
                self.spawn(job, None);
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
        let at_terminal = self.context.dialogs().has_screen();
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
        let ended = self.memory.wait_until(|state| !state.runs.get(job).is_some_and(Progress::is_running));
        let left = Duration::try_from(deadline.duration_since(self.context.now())).unwrap_or_default();
        // A late value goes with a later request.
        let _ = tokio::time::timeout(left, ended).await;
    }

    fn start_where(
        self,
        items: &Items,
        defaults: &Defaults,
        claim: impl Fn(&mut Progress, &Job, Round) -> bool,
    ) {
        for item in items.items.iter().filter(|item| item.spec.obstacle(self.context).is_none()) {
            for job in item.jobs(defaults) {
                if self.memory.update(|state| claim(state.runs.entry(&job), &job, state.round)) {
                    let subject = failure_subject(item, &job);
                    self.spawn(job, Some(subject));
                }
            }
        }
    }

    /// A failure is announced if it has a `subject`.
    fn spawn(self, job: Job, subject: Option<String>) {
        let memory = self.memory.clone();
        let context = self.context.clone();
        self.context.background.spawn_blocking(move |cancel| {
            let mut is_running = true;
            while is_running && !cancel.is_cancelled() {
                let began = Instant::now();
                let command = context
                    .shell
                    .command(&job.line, job.folder.as_deref(), &context.workspace)
                    .map_err(Failure::from);
                let outcome = command.and_then(|command| process::run(command, job.policy.limits, cancel));
                let failure = outcome.as_ref().err().filter(|_| !cancel.is_cancelled()).cloned();
                // Under the lock, so that the notice comes before the request that the outcome frees.
                is_running = memory.update(|state| {
                    let progress = state.runs.entry(&job);
                    let pause = progress.finish(outcome, began.elapsed(), job.policy, context.now());
                    if let (Some(subject), Some(failure)) = (&subject, &failure) {
                        announce_failure(&context, subject, failure, pause);
                    }
                    progress.is_running()
                });
            }
        });
    }
}

fn failure_subject(item: &Item, job: &Job) -> String {
    format!("\"{}\" ({}) could not be read: `{}`", item.spec.id, item.at, job.line)
}

fn announce_failure(context: &Context, subject: &str, failure: &Failure, pause: Option<Duration>) {
    match pause {
        None => context.notices.once(Level::Warning, subject, format_args!("{subject} {failure}")),
        Some(pause) => {
            let text = format!("{subject} keeps timing out, and backs off for {} s or more", pause.as_secs());
            context.notices.once(Level::Warning, &format!("{subject} pause"), text);
        }
    }
}
