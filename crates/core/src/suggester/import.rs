//! Takes over, once, the state that pi-prompt-suggester kept for a session.

use serde::Deserialize;
use serde_json::Value;

use super::history::{self, Event, History};
use super::layout::Layout;
use super::meter::{Ledger, Totals};
use super::steering::Steer;
use crate::host::Question;
use crate::session::InSession;
use crate::store::Reader;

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

pub async fn run(session: &InSession, layout: &Layout<'_>) {
    if session.branch.has(history::ENTRY_TYPE) {
        return;
    }
    let file = |name: &str| -> Option<Value> {
        let places = layout.either(&format!("sessions/{}/{name}.json", session.id));
        places
            .into_iter()
            .find_map(|(scope, name)| Some(Reader::new(layout.workspace).json(scope, &name)?.1.to_value()))
    };
    let host = session.notices.host();
    // The original wrote meta.json when it had moved the session's entries into files.
    let (interaction, usage) = match file("meta").or_else(|| file("usage")) {
        Some(_) => {
            let ids: Vec<String> = host.answer(Question::BranchIds).await.unwrap_or_default();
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
        None => (session.branch.newest(LEGACY_STATE), Ledger::read(host).await.legacy),
    };
    if interaction.is_some() || usage.is_some() {
        let Interaction { steering_history, last_suggestion } = interaction.unwrap_or_default();
        History::record(
            &session.branch,
            Event::Imported { history: steering_history, usage: usage.unwrap_or_default() },
        );
        if let Some(LastSuggestion { text, turn_id }) = last_suggestion {
            History::record(&session.branch, Event::Suggested { turn_id, text: Some(text) });
        }
    }
}
