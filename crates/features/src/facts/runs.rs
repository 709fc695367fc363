//! What is known of each command: its last result, which prompt that counts for, and its back-off.

use std::path::PathBuf;
use std::time::Duration;

use base::process::{Failure, Ticket};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::changes::{Changes, Doubt};
use super::item::{Policy, Refresh};
use super::round::Round;

/// How long someone at a terminal waits for a command's first value.
const FIRST_WAIT_AT_A_TERMINAL: Duration = Duration::from_secs(1);
/// How long before Enter a run may have begun, and still count for that prompt.
const LONGEST_TYPING: Duration = Duration::from_secs(60);
/// How long a request waits for a scan, if it would wait less for the command.
const SCAN_WAIT: Duration = Duration::from_millis(150);
const FIRST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

pub type Outcome = Result<String, Failure>;

/// Items that ask for the same job share one run.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Job {
    pub line: String,
    pub folder: Option<PathBuf>,
    pub policy: Policy,
    pub watch: Vec<String>,
}

/// The result of the last run that ended.
#[derive(Default)]
pub struct Reading {
    pub outcome: Option<Outcome>,
    /// It is missing or from before this prompt or a change, and a newer one is on its way.
    pub is_behind: bool,
}

pub enum Wait {
    No,
    Until(Timestamp),
    ForAValue,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Runs(Vec<History>);

#[derive(Serialize, Deserialize)]
struct History {
    job: Job,
    progress: Progress,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Run {
    /// The number of the prompt that it counts for.
    prompt: u64,
    began: Timestamp,
    /// How many changes there had been by then.
    changes: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    running: Option<Run>,
    /// The prompt for which to run again as soon as this run ends.
    again_for: Option<u64>,
    outcome: Option<Outcome>,
    /// The run that gave `outcome`.
    ended: Option<Run>,
    pub took: Option<Duration>,
    /// The round in which it was last due.
    due_in: Option<Round>,
    first_wait_ends: Option<Timestamp>,
    /// Runs in a row that took longer than a request waits.
    late_runs: u32,
    timeouts: u32,
    paused_until: Option<Timestamp>,
    /// Only a job that follows writes has any.
    pub changes: Changes,
}

impl Runs {
    pub fn get(&self, job: &Job) -> Option<&Progress> {
        self.0.iter().find(|history| history.job == *job).map(|history| &history.progress)
    }

    pub fn entry(&mut self, job: &Job) -> &mut Progress {
        let known = self.0.iter().position(|history| history.job == *job);
        let index = known.unwrap_or(self.0.len());
        if known.is_none() {
            self.0.push(History { job: job.clone(), progress: Progress::default() });
        }
        &mut self.0[index].progress
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&Job) -> bool) {
        self.0.retain(|history| is_wanted(&history.job));
    }

    pub fn are_over(&self) -> bool {
        self.0.iter().all(|history| !history.progress.is_running())
    }

    pub fn begin_prompt(&mut self, round: Round, prompt_came_with_session: bool) {
        for History { job, progress } in &mut self.0 {
            let shares_first_run = prompt_came_with_session && round.prompt == 1 && progress.is_running();
            match job.policy.refresh {
                Refresh::Change => progress.changes.suspect(Doubt::Prompt),
                Refresh::Write if !shares_first_run => progress.changes.count += 1,
                _ => {}
            }
            progress.expire(round.began - LONGEST_TYPING, round.prompt - 1);
            // Starting over would double the wait of a one-shot run.
            if let Some(run) = &mut progress.running
                && run.prompt == 0
                && prompt_came_with_session
            {
                run.prompt = 1;
            }
        }
    }

    /// Something has run that may have written any file, and is known to have written one that `hits` watch.
    pub fn note_write(&mut self, hits: &[Job]) {
        for History { job, progress } in self.0.iter_mut().filter(|it| it.job.policy.refresh.follows_writes())
        {
            if job.watch.is_empty() || hits.contains(job) {
                progress.changes.count += 1;
            } else {
                progress.changes.suspect(Doubt::Call);
            }
        }
    }

    pub fn reading(&self, job: &Job, round: Round) -> Reading {
        let Some(progress) = self.get(job) else { return Reading::default() };
        let is_current = match job.policy.refresh {
            Refresh::Request | Refresh::Prompt => progress.is_from(round.prompt),
            Refresh::Session => progress.has_value(),
            Refresh::Change | Refresh::Write => {
                progress.has_seen_all_changes() && !progress.changes.are_likely()
            }
        };
        Reading { outcome: progress.outcome.clone(), is_behind: !is_current && progress.is_running() }
    }
}

impl Progress {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn ticket(&self, job: &Job) -> Ticket {
        let run = self.running.map(|run| format!("{} {}", run.began, run.changes));
        Ticket { job: format!("{job:?}"), run: run.unwrap_or_default() }
    }

    pub fn has_value(&self) -> bool {
        self.outcome.is_some()
    }

    /// Returns whether a run has to be started, because this round makes the job due.
    pub fn claim_if_due(&mut self, mut refresh: Refresh, round: Round, now: Timestamp) -> bool {
        if refresh.follows_writes() {
            return self.claim_if_changed(now);
        }
        // A failure is not worth keeping for a whole session.
        if refresh == Refresh::Session && matches!(self.outcome, Some(Err(_))) {
            refresh = Refresh::Prompt;
        }
        let is_due = self.due_in.replace(round).is_none_or(|last| round.outdates(last, refresh));
        is_due && self.claim(round.prompt, now)
    }

    /// The same for the prompt that is being typed, if no request would wait for the job.
    pub fn claim_if_slow(&mut self, job: &Job, round: Round, now: Timestamp) -> bool {
        if matches!(job.policy.refresh, Refresh::Session | Refresh::Write) || self.late_runs == 0 {
            return false;
        }
        if job.policy.refresh == Refresh::Change {
            self.changes.suspect(Doubt::Prompt);
            return self.claim_if_changed(now);
        }
        self.expire(now, round.prompt);
        self.claim(round.prompt + 1, now)
    }

    /// Such a run counts for no particular prompt. A job that is running asks this again as it ends.
    fn claim_if_changed(&mut self, now: Timestamp) -> bool {
        (!self.has_seen_all_changes() || self.changes.need_scan()) && self.claim(0, now)
    }

    /// Returns whether the command has to run.
    pub fn end_scan(&mut self, digest: Option<String>, now: Timestamp) -> bool {
        if self.running.take().is_none() {
            // The job was forgotten meanwhile.
            return false;
        }
        self.changes.end_scan(digest);
        let is_due = !self.has_seen_all_changes();
        self.claim_if_changed(now);
        is_due
    }

    /// A job that is running for an earlier prompt runs again afterwards.
    fn claim(&mut self, prompt: u64, now: Timestamp) -> bool {
        if let Some(run) = self.running {
            if run.prompt < prompt {
                self.again_for = Some(prompt);
            }
            return false;
        }
        if self.paused_until.is_some_and(|until| now < until) {
            return false;
        }
        self.running = Some(Run { prompt, began: now, changes: self.changes.count });
        true
    }

    /// Gives the pause that follows. Afterwards it is running again if another run was asked for.
    pub fn finish(
        &mut self,
        outcome: Outcome,
        took: Duration,
        policy: Policy,
        now: Timestamp,
    ) -> Option<Duration> {
        self.timeouts = if matches!(outcome, Err(Failure::TimedOut(_))) { self.timeouts + 1 } else { 0 };
        self.late_runs = if took > policy.wait { self.late_runs + 1 } else { 0 };
        let doublings = self.timeouts.checked_sub(2);
        let pause = doublings.map(|doublings| LONGEST_PAUSE.min(FIRST_PAUSE * (1 << doublings.min(10))));
        self.paused_until = pause.map(|pause| now + pause);
        self.ended = self.running.take();
        self.outcome = Some(outcome);
        self.took = Some(took);
        if let Some(prompt) = self.again_for.take() {
            self.claim(prompt, now);
        } else if policy.refresh.follows_writes() && self.ended.is_some() {
            // Without a run to end, the job was forgotten meanwhile.
            self.claim_if_changed(now);
        }
        pause
    }

    /// How long this round may wait for the run.
    pub fn wait(&mut self, policy: Policy, round: Round, at_terminal: bool) -> Wait {
        // One run may outlast many requests, and they must not each wait for it.
        let began =
            self.running.filter(|_| policy.refresh.follows_writes()).map_or(round.began, |run| run.began);
        let allowance = began + policy.wait;
        if self.outcome.is_none() {
            if !at_terminal {
                return Wait::ForAValue;
            }
            let first = *self.first_wait_ends.get_or_insert(round.began + FIRST_WAIT_AT_A_TERMINAL);
            return Wait::Until(first.max(allowance));
        }
        // It would be late again, and every request would pay for that.
        let forgiven_runs = if policy.refresh == Refresh::Change { 0 } else { 1 };
        let is_always_late = self.late_runs > forgiven_runs || self.timeouts > 0;
        let ran_while_typing = self.late_runs > 0 && round.begins_prompt && self.is_from(round.prompt);
        if is_always_late || ran_while_typing { Wait::No } else { Wait::Until(allowance) }
    }

    /// Until when this round may wait for a scan, if the job is busy with nothing else.
    pub fn scan_deadline(&self, policy: Policy, round: Round) -> Option<Timestamp> {
        let run =
            self.running.filter(|_| policy.refresh == Refresh::Change && self.has_seen_all_changes())?;
        Some(round.began.max(run.began) + policy.wait.max(SCAN_WAIT))
    }

    /// Whether a call that may write has ended during this run.
    pub fn was_overlapped(&self) -> bool {
        self.changes.are_likely() || self.running.is_some_and(|run| run.changes < self.changes.count)
    }

    /// How many changes the last run that ended had seen.
    pub fn changes_seen(&self) -> Option<u64> {
        self.ended.map(|run| run.changes)
    }

    fn has_seen_all_changes(&self) -> bool {
        self.changes_seen() == Some(self.changes.count)
    }

    fn is_from(&self, prompt: u64) -> bool {
        self.ended.is_some_and(|run| run.prompt >= prompt)
    }

    /// Makes the runs that began by `limit` count for no later prompt than `prompt`.
    fn expire(&mut self, limit: Timestamp, prompt: u64) {
        for run in [&mut self.running, &mut self.ended].into_iter().flatten() {
            if run.began <= limit {
                run.prompt = run.prompt.min(prompt);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::item::Defaults;
    use super::super::library::preset;
    use super::*;

    #[test]
    fn pauses_begin_at_the_second_timeout_and_end_with_a_success() {
        let mut progress = Progress::default();
        let policy = preset().policy(&Defaults::default());
        let mut finish = |outcome| progress.finish(outcome, Duration::ZERO, policy, Timestamp::UNIX_EPOCH);
        let pauses: [_; 9] = std::array::from_fn(|_| {
            finish(Err(Failure::TimedOut(Duration::ZERO))).unwrap_or_default().as_secs()
        });
        assert_eq!(pauses, [0, 15, 30, 60, 120, 240, 480, 600, 600]);
        assert_eq!(finish(Ok(String::new())), None);
    }

    #[test]
    fn a_run_after_a_change_is_waited_for_once_and_not_at_all_if_the_last_was_late() {
        let policy = Policy { refresh: Refresh::Change, ..preset().policy(&Defaults::default()) };
        let start = Timestamp::UNIX_EPOCH;
        let later_round = Round::default().next_step(start + Duration::from_secs(5));
        let mut progress = Progress::default();
        let mut wait_after = |took| {
            progress.claim_if_changed(start);
            progress.changes.count += 1;
            progress.finish(Ok(String::new()), took, policy, start);
            assert!(progress.is_running(), "the write queued another run");
            progress.wait(policy, later_round, false)
        };
        assert!(matches!(wait_after(Duration::ZERO), Wait::Until(end) if end == start + policy.wait));
        assert!(matches!(wait_after(Duration::from_secs(8)), Wait::No));
    }
}
