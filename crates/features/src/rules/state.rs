//! What rules remember. Each is known by its name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::required::Required;
use super::rule::{Home, Rule};

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// What the next request has to carry.
    pub(super) due: BTreeSet<String>,
    pub(super) remarks: Vec<Remark>,
    pub(super) remarks_made: u64,
    /// The tags of the notes that the last request held.
    pub(super) held: BTreeSet<String>,
    /// The rules that need nothing more than that request held.
    pub(super) met: BTreeSet<String>,
    /// The rules whose text the model has from a refusal, with the digest of that text.
    pub(super) explained: BTreeMap<String, u64>,
    pub(super) records: BTreeMap<String, Record>,
    /// The nested folders with rules that this branch has touched, from the project's root.
    pub(super) folders: BTreeSet<PathBuf>,
    /// By the user.
    pub(super) switched_off: BTreeSet<String>,
    /// A call that may change something has run since the checks' files were last looked at.
    pub(super) may_have_edited: bool,
    pub(super) run: Run,
    pub(super) lasting: Lasting,
}

/// What begins again with each run.
#[derive(Default, Serialize, Deserialize)]
pub struct Run {
    /// What its prompts fired. These stay due, since no later step can fire them again.
    pub prompted: BTreeSet<String>,
    /// What was due for a request that the model has yet to answer. A compaction before its retry may remove these.
    #[serde(default)]
    pub unanswered: BTreeSet<String>,
    /// In how many replies each rule has refused a call.
    pub refusals: BTreeMap<String, u32>,
    /// The rules that have in the latest reply.
    pub refusing: BTreeSet<String>,
    pub is_stopped: bool,
    pub required: Required,
    /// Since the last prompt, the model has been told of a missing command.
    pub is_reminded: bool,
    /// What to say once a call has run, by its id.
    pub pending: BTreeMap<String, Pending>,
}

#[derive(Serialize, Deserialize)]
pub struct Pending {
    /// A shell line may have written before it failed.
    pub is_shell: bool,
    pub writes: Vec<PendingWrite>,
}

#[derive(Serialize, Deserialize)]
pub struct PendingWrite {
    pub file: PathBuf,
    pub first_line: String,
    pub remark: Remark,
}

/// What outlives a move in the session's tree.
#[derive(Default, Serialize, Deserialize)]
pub struct Lasting {
    /// The rules that the user has allowed for the session.
    pub allowed: BTreeSet<String>,
    /// The user has switched a rule since the session was opened.
    pub has_switched: bool,
    pub pinned: BTreeMap<String, Pinned>,
    /// The settings switched rules off while the model was at work.
    #[serde(default)]
    pub overrules_settings: bool,
}

/// A check as it was before its file changed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pinned {
    pub path: PathBuf,
    pub home: Home,
    pub format: String,
    pub text: String,
    pub digest_on_disk: String,
}

#[derive(Serialize, Deserialize)]
pub struct Remark {
    pub rule: String,
    pub path: PathBuf,
    pub tag: String,
    pub reason: String,
    pub text: String,
}

/// What one rule has done in this session.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub last_reason: String,
    /// The file behind that reason.
    pub last_file: Option<PathBuf>,
    pub fired: u32,
    pub refused: u32,
    pub allowed: u32,
}

impl State {
    pub(super) fn stays_on(&self) -> bool {
        self.lasting.overrules_settings
    }

    pub(super) fn model_has(&self, rule: &Rule) -> bool {
        rule.is_standing() || self.met.contains(&rule.name) || self.explained.contains_key(&rule.name)
    }

    pub(super) fn count(&mut self, rule: &str, reason: &str, file: Option<&Path>) {
        let record = self.records.entry(rule.to_owned()).or_default();
        record.fired += 1;
        reason.clone_into(&mut record.last_reason);
        record.last_file = file.map(Path::to_owned);
    }

    /// Makes the next request carry the rule, unless a refusal has given it.
    pub(super) fn make_due(&mut self, rule: &str) {
        if !self.explained.contains_key(rule) {
            self.due.insert(rule.to_owned());
        }
    }
}
