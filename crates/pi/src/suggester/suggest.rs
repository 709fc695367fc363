//! Where the suggestion for the last turn comes from: the branch, a fixed reply, or a model.

use parking_lot::Mutex;
use serde_json::json;

use super::activation::Activation;
use super::config::{Config, Suggestion};
use super::history::{History, HistoryEntry};
use super::meter::JobError;
use super::predict::Prediction;
use super::setup::Setup;
use super::steering::Steer;
use super::turn::TurnExcerpt;
use super::{answer, harmless};

const APPROVAL: &str = "Yes, go ahead.";
const CONTINUE: &str = "continue";
/// After this many passed-over suggestions in a row, each further one doubles the turns between calls.
const PATIENCE: usize = 3;
const PAUSES_IN_TURNS: [usize; 4] = [1, 2, 4, 8];

/// Saves calls while the user passes over the suggestions.
#[derive(Default)]
pub struct Backoff {
    skipped_turns: Mutex<usize>,
}

impl Backoff {
    fn skips_turn(&self, passed_over: usize) -> bool {
        let pause = match passed_over.checked_sub(PATIENCE) {
            Some(excess) => PAUSES_IN_TURNS[excess.min(PAUSES_IN_TURNS.len() - 1)],
            None => 0,
        };
        let mut skipped = self.skipped_turns.lock();
        let skips = *skipped < pause;
        *skipped = if skips { *skipped + 1 } else { 0 };
        skips
    }
}

pub async fn suggest(setup: &Setup, backoff: &Backoff) -> Option<String> {
    let turn = setup.last_turn().await?;
    let history = History::read(&setup.context.branch);
    if let Some(saved) = &history.last
        && saved.turn_id == turn.id
    {
        // A session file may come from anyone.
        return sanitise(setup, saved.text.as_ref()?, &turn);
    }
    setup.log.info("suggestion.turn.received", json!({ "turnId": turn.id, "status": turn.stop_reason }));
    if let Some(text) = without_model(&turn, &setup.config.suggestion) {
        return Some(text.to_owned());
    }
    // After an error that is not transient, such as a bad key, a call would fail too.
    let may_call = setup.activation == Activation::On && turn.stop_reason != "error";
    if !may_call || backoff.skips_turn(history.passed_over()) {
        return None;
    }
    ask_and_record(setup, &turn, &history).await
}

fn without_model(turn: &TurnExcerpt, config: &Suggestion) -> Option<&'static str> {
    // Only the end of a long reply is known, and its start may propose anything.
    let is_whole = turn.reply.encode_utf16().count() < config.max_assistant_turn_chars.get();
    match turn.stop_reason.as_str() {
        "error" if turn.is_transient && config.fast_path_continue_on_error => Some(CONTINUE),
        "length" => Some(CONTINUE),
        "stop" if is_whole && harmless::offers_only_harmless_steps(&turn.reply) => Some(APPROVAL),
        _ => None,
    }
}

async fn ask_and_record(setup: &Setup, turn: &TurnExcerpt, history: &History) -> Option<String> {
    setup.shared.shown.lock().is_busy = true;
    setup.draw().await;
    let mut text = match ask_model(setup, &setup.config, turn, &history.steers).await {
        Ok(text) => text,
        Err(error) => {
            setup.set_warning(Some(error.to_string()));
            setup.log.warn("suggestion.failed", json!({ "reason": error.to_string() }));
            return None;
        }
    };
    setup.set_warning(None);
    if text.is_none() {
        setup.log.info("suggestion.none", json!({ "turnId": turn.id }));
    } else if text.as_ref().is_some_and(|text| history.has_just_passed_over(text)) {
        setup.log.info("suggestion.suppressed.repeated_rejected", json!({ "turnId": turn.id }));
        text = None;
    }
    let entry = HistoryEntry::Suggested { turn_id: turn.id.clone(), text: text.clone() };
    History::record(&setup.context.branch, entry);
    text
}

/// `config` need not be the active one, so that variants can be compared.
pub async fn ask_model(
    setup: &Setup,
    config: &Config,
    turn: &TurnExcerpt,
    steers: &[Steer],
) -> Result<Option<String>, JobError> {
    let reply = Prediction::new(setup, config, turn, steers).run().await?;
    // The lost end could have been a "but do not commit".
    if reply.is_cut() {
        return Ok(None);
    }
    Ok(sanitise(setup, &reply.text(), turn))
}

fn sanitise(setup: &Setup, answer: &str, turn: &TurnExcerpt) -> Option<String> {
    let has_typed = |text: &str| {
        setup.shared.typed_commands.lock().contains(text) || turn.prompts.iter().any(|prompt| prompt == text)
    };
    let text = answer::clean(answer, &setup.config.suggestion, has_typed)?;
    // A model may not do as it was told.
    let approves_hazard = harmless::is_approval(&text) && harmless::mentions_hazard(&turn.reply);
    (!approves_hazard).then_some(text)
}
