//! Takes over, once, the state that pi-prompt-suggester kept for a session.

use serde::Deserialize;
use serde_json::Value;

use super::history::{self, History, HistoryEntry};
use super::setup::Setup;
use super::spending::{Spending, Totals};
use super::steering::Steer;
use crate::link::Question;

pub const LEGACY_STATE: &str = "suggester-state";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Interaction {
    steering_history: Vec<Steer>,
    last_suggestion: Option<LastSuggestion>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LastSuggestion {
    text: String,
    turn_id: String,
}

struct LegacyState {
    interaction: Option<Interaction>,
    usage: Option<Totals>,
}

pub async fn run(setup: &Setup) {
    let branch = &setup.context.branch;
    if branch.has(history::ENTRY_TYPE) {
        return;
    }
    // The original wrote meta.json when it had moved the session's entries into files.
    let has_files = session_file(setup, "meta").is_some() || session_file(setup, "usage").is_some();
    let legacy = if has_files { from_files(setup).await } else { from_entries(setup).await };
    if legacy.interaction.is_none() && legacy.usage.is_none() {
        return;
    }
    let Interaction { steering_history, last_suggestion } = legacy.interaction.unwrap_or_default();
    let usage = legacy.usage.unwrap_or_default();
    History::record(branch, HistoryEntry::Imported { history: steering_history, usage });
    if let Some(LastSuggestion { text, turn_id }) = last_suggestion {
        History::record(branch, HistoryEntry::Suggested { turn_id, text: Some(text) });
    }
}

async fn from_files(setup: &Setup) -> LegacyState {
    let mut ids: Vec<String> = setup.shared.link.answer(Question::BranchIds).await.unwrap_or_default();
    ids.insert(0, "__root__".to_owned());
    let nearest = ids.iter().rev().find_map(|id| session_file(setup, &format!("interaction/{id}")));
    LegacyState {
        interaction: nearest.and_then(|value| Interaction::deserialize(value).ok()),
        usage: session_file(setup, "usage").and_then(|value| Totals::deserialize(value).ok()),
    }
}

async fn from_entries(setup: &Setup) -> LegacyState {
    LegacyState {
        interaction: setup.context.branch.newest(LEGACY_STATE),
        usage: Spending::read(&*setup.shared.link).await.legacy,
    }
}

fn session_file(setup: &Setup, name: &str) -> Option<Value> {
    let session_id = setup.shared.session_id.as_ref()?;
    let places = setup.paths().either(&format!("sessions/{session_id}/{name}.json"));
    let (_, root) = places.iter().find_map(|(scope, name)| setup.context.reader().json(*scope, name))?;
    Some(root.to_value())
}
