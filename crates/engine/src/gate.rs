//! The gate: nothing is changed before the model has a text that is due.

use std::collections::BTreeSet;

use base::action::Action;
use base::brief::{Key, Text};
use serde::{Deserialize, Serialize};

use crate::texts;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Gate {
    /// The notes that the last request held, each with its fingerprint.
    notes: Vec<(Key, String)>,
    /// Later calls of the same reply may depend on the one that was blocked.
    reply_is_blocked: bool,
    /// The tools of the blocked calls that the model has not come back to.
    unanswered: Vec<String>,
    /// The scripts of this reply that have changed something. A retry would do that again.
    unrepeatable: BTreeSet<String>,
}

impl Gate {
    pub fn next_reply(&mut self, notes: Vec<(Key, String)>) {
        self.notes = notes;
        self.reply_is_blocked = false;
        self.unrepeatable.clear();
    }

    /// The reason for blocking an action, if it has to be.
    pub fn judge(&mut self, action: &Action, needed: &[Text]) -> Option<&'static str> {
        if action.script_id.as_ref().is_some_and(|script| self.unrepeatable.contains(script)) {
            return None;
        }
        let lacks_note = !needed.iter().all(|note| self.model_has(note));
        self.reply_is_blocked |= lacks_note;
        if action.is_read_only {
            return lacks_note.then_some(texts::HELD_CALL);
        }
        if !self.reply_is_blocked {
            self.unanswered.clear();
            self.unrepeatable.extend(action.script_id.clone());
            return None;
        }
        self.unanswered.push(action.tool.clone());
        Some(texts::HELD_CALL)
    }

    /// What to tell the user when a run ends with a blocked call that was not made again.
    pub fn end_run(&mut self) -> Option<String> {
        let mut tools = std::mem::take(&mut self.unanswered);
        tools.dedup();
        if tools.is_empty() {
            return None;
        }
        Some(format!(
            "pi-brief: a call to {} was held until the model had its instructions. The model did not repeat it, so \
             it never ran.",
            tools.join(", ")
        ))
    }

    fn model_has(&self, note: &Text) -> bool {
        let Some(value) = &note.value else { return false };
        self.notes.iter().any(|(key, fingerprint)| *key == note.key && value.is_met_by(fingerprint))
    }
}
