//! What was suggested and what the user did instead, as entries on the branch.

use serde::{Deserialize, Serialize};

use super::spending::Totals;
use super::steering::{Steer, normalise};
use base::branch::Branch;
use base::files::Version;

pub const ENTRY_TYPE: &str = "pi-brief.suggester";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum HistoryEntry {
    /// `text` is `None` when there was nothing to suggest, which is not asked again.
    Suggested {
        turn_id: String,
        text: Option<String>,
    },
    Steered(Steer),
    /// What pi-prompt-suggester had stored for this branch.
    Imported {
        history: Vec<Steer>,
        usage: Totals,
    },
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: Version<1>,
    #[serde(flatten)]
    event: HistoryEntry,
}

pub struct SavedSuggestion {
    pub turn_id: String,
    pub text: Option<String>,
}

#[derive(Default)]
pub struct History {
    /// Oldest first.
    pub steers: Vec<Steer>,
    pub last: Option<SavedSuggestion>,
    pub imported_usage: Totals,
}

impl History {
    pub fn read(branch: &Branch) -> Self {
        let mut history = Self::default();
        for Stored { event, .. } in branch.all(ENTRY_TYPE) {
            match event {
                HistoryEntry::Suggested { turn_id, text } => {
                    history.last = Some(SavedSuggestion { turn_id, text })
                }
                HistoryEntry::Steered(steer) => history.steers.push(steer),
                HistoryEntry::Imported { history: steers, usage } => {
                    history.steers = steers;
                    history.imported_usage = usage;
                }
            }
        }
        history
    }

    pub fn record(branch: &Branch, event: HistoryEntry) {
        branch.append(ENTRY_TYPE, Stored { version: Version, event });
    }

    /// How many of the latest suggestions were seen and passed over, in a row.
    pub fn passed_over(&self) -> usize {
        self.steers.iter().rev().take_while(|steer| !steer.is_accepted()).count()
    }

    pub fn has_just_passed_over(&self, suggestion: &str) -> bool {
        let Some(last) = self.steers.last() else { return false };
        !last.is_accepted() && normalise(&last.suggested_prompt) == normalise(suggestion)
    }
}
