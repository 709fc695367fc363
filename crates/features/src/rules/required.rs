//! `require`: which commands have yet to succeed after the writes of a run.

use std::collections::BTreeMap;

use base::action::Action;
use base::files::Project;
use serde::{Deserialize, Serialize};

use super::hits::{Effect, Hit, writes_after_command};

/// Calls of one reply run side by side, so what counts is the order in which the model made them.
#[derive(Default, Serialize, Deserialize)]
pub struct Required {
    /// Counts two for each call, so that a write can come before or after the command of its own line.
    clock: u64,
    running: BTreeMap<String, RunningCall>,
    /// By rule.
    last_write: BTreeMap<String, u64>,
    last_success: BTreeMap<String, u64>,
}

#[derive(Default, Serialize, Deserialize)]
struct RunningCall {
    /// A shell line may have written before it failed.
    is_shell: bool,
    writes: BTreeMap<String, u64>,
    commands: BTreeMap<String, u64>,
}

impl Required {
    pub fn begin_call(&mut self, action: &Action, hits: &[Hit], project: &Project) {
        self.clock += 2;
        let mut call = RunningCall { is_shell: action.command_line.is_some(), ..RunningCall::default() };
        for Hit { rule, effect, .. } in hits {
            if *effect == Effect::Satisfy {
                call.commands.insert(rule.name.clone(), self.clock);
            } else if *effect == Effect::Require {
                let is_later = writes_after_command(rule, action, project);
                call.writes.insert(rule.name.clone(), self.clock + u64::from(is_later));
            }
        }
        if !call.writes.is_empty() || !call.commands.is_empty() {
            self.running.insert(action.id.clone(), call);
        }
    }

    pub fn end_call(&mut self, id: &str, has_succeeded: bool) {
        let Some(call) = self.running.remove(id) else { return };
        if has_succeeded || call.is_shell {
            keep_latest(&mut self.last_write, call.writes);
        }
        if has_succeeded {
            keep_latest(&mut self.last_success, call.commands);
        }
    }

    /// The names of the rules whose command is missing.
    pub fn unmet(&self) -> impl Iterator<Item = &String> {
        let is_unmet =
            |(name, written): &(&String, &u64)| self.last_success.get(*name).is_none_or(|ran| ran < written);
        self.last_write.iter().filter(is_unmet).map(|(name, _)| name)
    }
}

fn keep_latest(times: &mut BTreeMap<String, u64>, new: BTreeMap<String, u64>) {
    for (name, time) in new {
        let known = times.entry(name).or_default();
        *known = time.max(*known);
    }
}
