//! Suggestions that need no model call.

use super::config::Suggestion;
use super::harmless::offers_only_harmless_steps;
use super::turn::Turn;

pub const APPROVAL: &str = "Yes, go ahead.";

pub fn suggestion(turn: &Turn, config: &Suggestion) -> Option<&'static str> {
    // Only the end of a long reply is known, and its start may propose anything.
    let is_whole = turn.reply.encode_utf16().count() < config.max_assistant_turn_chars.get();
    match turn.stop_reason.as_str() {
        "error" if turn.is_transient && config.fast_path_continue_on_error => Some("continue"),
        "length" => Some("continue"),
        "stop" if is_whole && offers_only_harmless_steps(&turn.reply) => Some(APPROVAL),
        _ => None,
    }
}
