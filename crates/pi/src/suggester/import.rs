//! Takes over, once, the state that pi-prompt-suggester kept for a session.

use serde::Deserialize;
use serde_json::Value;

use super::history::{self, Event, History};
use super::layout::Layout;
use super::meter::{Spending, Totals};
use super::setup::Setup;
use super::steering::Steer;
use crate::link::Question;
use base::files::Reader;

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

pub async fn run(setup: &Setup, session_id: &str) {
    let branch = &setup.context.branch;
    let layout = Layout::new(&setup.context.workspace);
    if branch.has(history::ENTRY_TYPE) {
        return;
    }
    let file = |name: &str| -> Option<Value> {
        let places = layout.either(&format!("sessions/{session_id}/{name}.json"));
        places
            .into_iter()
            .find_map(|(scope, name)| Some(Reader::new(layout.workspace).json(scope, &name)?.1.to_value()))
    };
    let link = &*setup.suggester.link;
    // The original wrote meta.json when it had moved the session's entries into files.
    let (interaction, usage) = match file("meta").or_else(|| file("usage")) {
        Some(_) => {
            let ids: Vec<String> = link.answer(Question::BranchIds).await.unwrap_or_default();
            let nearest = ids
                .iter()
                .rev()
                .map(String::as_str)
                .chain(["__root__"])
                .find_map(|id| file(&format!("interaction/{id}")));
            (
                nearest.and_then(|it| Interaction::deserialize(it).ok()),
                file("usage").and_then(|it| Totals::deserialize(it).ok()),
            )
        }
        None => (branch.newest(LEGACY_STATE), Spending::read(link).await.legacy),
    };
    if interaction.is_some() || usage.is_some() {
        let Interaction { steering_history, last_suggestion } = interaction.unwrap_or_default();
        History::record(
            branch,
            Event::Imported { history: steering_history, usage: usage.unwrap_or_default() },
        );
        if let Some(LastSuggestion { text, turn_id }) = last_suggestion {
            History::record(branch, Event::Suggested { turn_id, text: Some(text) });
        }
    }
}
