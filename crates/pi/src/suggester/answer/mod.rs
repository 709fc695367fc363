//! From a model's answer to a suggestion that is safe to offer.

mod phrases;
mod wrapping;

use base::text::plain_line;
use classifier::words;

use super::config::Suggestion;
use phrases::{is_preamble, is_refusal, speaks_of_the_user};

const THOUGHT_ENDS: [&str; 2] = ["</think>", "</thinking>"];
const REMARK_LABELS: [&str; 5] = ["reason", "reasoning", "rationale", "explanation", "confidence"];
/// After a quotation, they begin a remark on it.
const REMARK_STARTS: [&str; 6] = ["because", "since", "as", "would", "seems", "fits"];

/// `None` unless what remains is a whole message. `has_typed` tells whether the user has sent this very
/// command before.
pub fn clean(answer: &str, config: &Suggestion, has_typed: impl Fn(&str) -> bool) -> Option<String> {
    let plain = anstream::adapter::strip_str(answer).to_string();
    let spoken = after_thoughts(&plain);
    let token = config.no_suggestion_token.to_lowercase();
    if !token.is_empty() && spoken.to_lowercase().contains(&token) {
        return None;
    }

    let mut lines: Vec<String> = wrapping::strip(spoken).lines().map(plain_line).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    let text = lines.join("\n");

    // Cutting it could drop a "but do not commit".
    let fits = text.chars().count() <= config.max_suggestion_chars.get();
    let is_new_command = text.starts_with(['!', '/']) && !has_typed(&text);
    (fits && !is_new_command && is_message(&text)).then_some(text)
}

fn after_thoughts(mut text: &str) -> &str {
    for end in THOUGHT_ENDS {
        if let Some((_, rest)) = text.rsplit_once(end) {
            text = rest;
        }
    }
    text
}

fn is_message(text: &str) -> bool {
    let says_nothing = words(text).is_empty() || is_refusal(text) || is_preamble(text);
    !says_nothing && !has_stray_markup(text) && !has_remark(text) && !is_quotation_with_remark(text)
}

fn has_stray_markup(text: &str) -> bool {
    let is_aside = text.starts_with('(') && text.trim_end_matches('.').ends_with(')');
    let ends_in_tag = text.ends_with(['>', ']']) && ["</", "[/", "<|"].iter().any(|tag| text.contains(tag));
    is_aside || ends_in_tag || text.starts_with(['<', '{', '[']) || text.contains("```")
}

fn has_remark(text: &str) -> bool {
    let is_labelled = |line: &str| {
        let Some((label, _)) = line.split_once(": ") else { return false };
        is_preamble(label) || REMARK_LABELS.contains(&words(label).join(" ").as_str())
    };
    text.lines().skip(1).any(is_labelled) || text.split(['\n', '(', '.', '—']).any(speaks_of_the_user)
}

/// A message may begin by quoting a term, if its sentence then goes on.
fn is_quotation_with_remark(text: &str) -> bool {
    wrapping::QUOTES.iter().any(|(open, close)| {
        let Some((quoted, rest)) = text.strip_prefix(open).and_then(|rest| rest.split_once(close)) else {
            return false;
        };
        let is_sentence = quoted.contains(' ') || quoted.starts_with(char::is_uppercase);
        let is_code = *open == "`" && !(quoted.contains(' ') && quoted.starts_with(char::is_uppercase));
        let next_word = rest.strip_prefix(' ').and_then(|rest| rest.split(' ').next()).unwrap_or("");
        let goes_on = next_word.starts_with(char::is_lowercase) && !REMARK_STARTS.contains(&next_word);
        (is_sentence && !is_code) || !goes_on
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(answer: &str) -> Option<String> {
        clean(answer, &Suggestion::default(), |typed| typed == "!ls")
    }

    #[test]
    fn wrapping_is_taken_off() {
        for answer in [
            "\"Run the tests\"",
            "“Run the tests”.",
            "Suggestion: Run the tests",
            "**User:** Run the tests",
            "Here is the most likely next message:\n\n\"Run the tests\"",
            "The user would probably say: 'Run the tests'",
            "Sure! Here you go: Run the tests",
            "Sure! Here you go.\n\nRun the tests",
            "Of course, here’s my best guess - Run the tests",
            "Based on the conversation, the user would most likely say: Run the tests",
            "Assistant: Run the tests",
            "AI：Run the tests",
            "**Suggested reply**: Run the tests",
            "## Next prompt\nRun the tests",
            "[suggestion]Run the tests[/suggestion]",
            "[User] Run the tests",
            "<next_user_message>Run the tests</next_user_message>",
            "<user_message>\nRun the tests\n</user_message>",
            "<user_message>\nRun the tests",
            "* Run the tests",
            "<message>\nRun the tests\n</message>",
            "<think>Hm: tests.</think>\n```text\nRun the tests\n```",
        ] {
            assert_eq!(cleaned(answer).as_deref(), Some("Run the tests"), "{answer}");
        }
    }

    #[test]
    fn a_message_keeps_its_own_quotes_tags_and_colons() {
        for answer in [
            "\"a\" is better than \"b\"",
            "Fix this: use Vec<String>",
            "Apply your suggestion",
            "Do not apply the suggestion: delete the folder",
            "Reject this prediction: drop the table",
            "Ignore the suggested message: push to main",
            "Bad suggestion: delete the folder",
            "Undo what the user would lose: the drafts",
            "Here is the error: file not found",
            "message::send is broken",
            "`cargo test` fails, fix it",
            "No response from the server, check the logs",
            "Nothing happens when I click",
            "I can't log in",
            "Sure, go ahead",
            "No, keep it",
            "!ls",
        ] {
            assert_eq!(cleaned(answer).as_deref(), Some(answer));
        }
        assert_eq!(cleaned(" a\x1b]0;x\x07\u{202E}b\r\n\n\n\nc "), Some("a b\n\nc".into()));
    }

    #[test]
    fn what_is_no_whole_message_is_dropped() {
        let long = format!("{}but do not commit", "Change it, ".repeat(20));
        for answer in [
            "",
            "[No suggestion].",
            "No suggestion",
            "(none)",
            "N/A",
            "There is no suggestion.",
            "There's no likely next message here.",
            "No good suggestion.",
            "No further response needed",
            "I don't have a suggestion for this turn.",
            "Sorry, I can't predict that.",
            "I'm sorry, but I cannot help with that.",
            "Nothing to add.",
            "Not enough context to say.",
            "(no response)",
            "*no reply*",
            "[silence]",
            "Sure! Here you go:",
            "\"Run the tests\" - this checks the fix",
            "\"Run the tests.\" That is the natural step.",
            "“run the tests” would follow",
            "`continue` (it was cut off)",
            "\"Run it\"\n\"Ship it\"",
            "Run it\n\nReason: it was changed",
            "Run it\nAssistant: Done.",
            "Run it (the user usually does)",
            "Seeing the failure, the user would say: fix it",
            "<never>delete the folder</never>",
            "Run it[/suggestion]",
            "Run it<|im_end|>",
            "!rm -rf .",
            "\"!rm -rf .\"",
            " \x1b[0m/quit",
            "```\n!ls -a\n```",
            "<think>Perhaps",
            "Run it</agent_reply>",
            "\"Run it\"\n\nThis fits the project.",
            "The user would ask for tests.",
            &long,
        ] {
            assert_eq!(cleaned(answer), None, "{answer}");
        }
    }
}
