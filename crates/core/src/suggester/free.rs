//! Suggestions that need no model call.

use pi_brief_classifier::words;

use super::config::Suggestion;
use super::turn::Turn;

pub const APPROVAL: &str = "Yes, go ahead.";
const OFFERS: [&str; 7] = [
    "want me to",
    "do you want me to",
    "would you like me to",
    "should i",
    "shall i",
    "can i go ahead",
    "ready for me to",
];
/// A choice needs a real answer, and what cannot be undone deserves a typed one.
const NOT_FOR_ONE_KEY: [&str; 13] = [
    "or",
    "either",
    "delete",
    "remove",
    "drop",
    "force",
    "reset",
    "wipe",
    "overwrite",
    "rm",
    "deploy",
    "publish",
    "push",
];

pub fn suggestion(turn: &Turn, config: &Suggestion) -> Option<&'static str> {
    match turn.stop_reason.as_str() {
        "error" => (turn.is_transient && config.fast_path_continue_on_error).then_some("continue"),
        "length" => Some("continue"),
        "stop" => offers_one_step(&turn.reply).then_some(APPROVAL),
        _ => None,
    }
}

fn offers_one_step(reply: &str) -> bool {
    let paragraph = reply.trim_end().rsplit("\n\n").next().unwrap_or("");
    let Some(before) =
        paragraph.trim_end_matches(['*', '_']).strip_suffix('?').filter(|before| !before.contains('?'))
    else {
        return false;
    };
    let question = words(before.rsplit('\n').next().and_then(|line| line.rsplit(". ").next()).unwrap_or(""));
    let is_offer = OFFERS.iter().any(|offer| question.join(" ").starts_with(&format!("{offer} ")));
    is_offer && !question.iter().any(|word| NOT_FOR_ONE_KEY.contains(&word.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_single_harmless_offer_gets_an_approval() {
        assert!(offers_one_step("Why? Because.\n\nThe fix is in lib.rs. **Want me to add a test?**\n"));
        for reply in [
            "Should I use tabs or spaces?",
            "Which one? Shall I start?",
            "Want me to delete the branch?",
            "Should I add a test? It is done.",
            "What should I do?",
        ] {
            assert!(!offers_one_step(reply), "{reply}");
        }
    }
}
