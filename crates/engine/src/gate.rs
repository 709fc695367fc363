//! The gate: nothing is changed before the model has a text that is due.

use std::collections::BTreeSet;

use base::action::Action;
use base::brief::{Key, Text};
use base::files::Project;
use base::judgement::{DueNote, Refusal, Stop, StopKind};
use serde::{Deserialize, Serialize};

use crate::held_work::HeldWork;
use crate::texts;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Gate {
    /// The notes that the last request held, each with its fingerprint.
    pub notes: Vec<(Key, String)>,
    /// What calls of this reply were held for, as phrases. Its later calls may depend on those.
    awaited: Vec<String>,
    held_work: HeldWork,
    /// The scripts of this reply that have changed something. A retry would do that again.
    unrepeatable: BTreeSet<String>,
    /// It holds nothing.
    #[serde(skip)]
    pub is_open: bool,
}

impl Gate {
    pub fn next_reply(&mut self, notes: Vec<(Key, String)>) {
        self.notes = notes;
        self.awaited.clear();
        self.unrepeatable.clear();
    }

    pub fn judge(&mut self, action: &Action, needed: &[DueNote]) -> Option<Refusal> {
        if self.is_open || action.script_id.as_ref().is_some_and(|script| self.unrepeatable.contains(script))
        {
            self.held_work.settle(action);
            return None;
        }
        let mut lacking: Vec<_> = needed.iter().filter(|note| !self.model_has(&note.text)).collect();
        // A rule may have several texts.
        lacking.dedup_by_key(|note| &note.phrase);
        if lacking.is_empty() && (action.is_read_only || self.awaited.is_empty()) {
            if !action.is_read_only {
                self.held_work.settle(action);
                self.unrepeatable.extend(action.script_id.clone());
            }
            return None;
        }
        if !action.is_read_only {
            self.held_work.add(action, lacking.iter().any(|note| note.is_about_call));
        }
        Some(self.hold(&lacking))
    }

    fn hold(&mut self, lacking: &[&DueNote]) -> Refusal {
        let phrases: Vec<_> = lacking.iter().map(|note| note.phrase.clone()).collect();
        let reason =
            if phrases.is_empty() { texts::held_behind(&self.awaited) } else { texts::held(&phrases) };
        let news: Vec<_> = lacking.iter().filter(|note| !self.awaited.contains(&note.phrase)).collect();
        self.awaited.extend(news.iter().map(|note| note.phrase.clone()));
        let by: Vec<_> = news.iter().map(|note| note.name.clone()).collect();
        Refusal {
            reason,
            ends_run: false,
            stop: (!by.is_empty()).then_some(Stop { kind: StopKind::Held, by }),
        }
    }

    /// A feature has refused the action, which the user can see.
    pub fn refused(&mut self, action: &Action) {
        self.held_work.settle(action);
    }

    /// What to tell the user when a run ends with held work that was never done.
    pub fn end_run(&mut self, project: &Project) -> Option<String> {
        std::mem::take(&mut self.held_work).warning(project)
    }

    fn model_has(&self, note: &Text) -> bool {
        let Some(value) = &note.value else { return false };
        self.notes.iter().any(|(key, fingerprint)| *key == note.key && value.is_met_by(fingerprint))
    }
}
