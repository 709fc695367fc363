//! What rules remember. Each is known by its name.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// What the next request has to carry.
    pub(super) due: BTreeSet<String>,
    /// What this run's prompts fired. These stay due, since no later step can fire them again.
    pub(super) prompted: BTreeSet<String>,
    /// What the last request held.
    pub(super) held: BTreeSet<String>,
    /// Of the rules in the last request, and of those due since.
    pub(super) used_tokens: usize,
    pub(super) fired: BTreeMap<String, Firing>,
}

/// The last time that a rule applied.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Firing {
    pub reason: String,
    pub is_over_budget: bool,
}

impl State {
    pub(super) fn leave_branch(&mut self) {
        self.due.clear();
        self.prompted.clear();
        self.fired.clear();
    }
}
