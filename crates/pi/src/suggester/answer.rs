//! From a model's answer to a suggestion that is safe to offer.

use classifier::words;

use super::config::Suggestion;
use base::text::{plain_line, unfenced};

const QUOTES: [(&str, &str); 10] = [
    ("\"", "\""),
    ("'", "'"),
    ("“", "”"),
    ("‘", "’"),
    ("«", "»"),
    ("„", "“"),
    ("「", "」"),
    ("`", "`"),
    ("**", "**"),
    ("*", "*"),
];
const REFUSALS: [&str; 7] =
    ["no suggestion", "no suggestions", "none", "n a", "null", "nothing", "no message"];
/// Words with which a model talks about its answer instead of giving it.
const ABOUT_THE_ANSWER: [&str; 17] = [
    "suggestion",
    "suggested message",
    "suggested prompt",
    "suggested reply",
    "suggested next",
    "prediction",
    "predicted",
    "next message",
    "next prompt",
    "likely message",
    "user would",
    "user will",
    "user might",
    "user may say",
    "user is likely",
    "user likely",
    "users next",
];
const LABELS: [&str; 9] =
    ["user", "human", "message", "prompt", "answer", "reply", "response", "user message", "output"];

/// `None` unless what remains is a whole message. `has_typed` tells whether the user has sent this very
/// command before.
pub fn clean(answer: &str, config: &Suggestion, has_typed: impl Fn(&str) -> bool) -> Option<String> {
    let plain = anstream::adapter::strip_str(answer).to_string();
    let without_thoughts = ["</think>", "</thinking>"]
        .iter()
        .fold(plain.as_str(), |text, end| text.rsplit(end).next().unwrap_or(text));
    let token = config.no_suggestion_token.to_lowercase();
    if !token.is_empty() && without_thoughts.to_lowercase().contains(&token) {
        return None;
    }

    let mut message = without_thoughts.trim();
    while let Some(inner) = unwrap(message) {
        message = inner.trim();
    }
    let mut lines: Vec<String> = message.lines().map(plain_line).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    let text = lines.join("\n");

    // Cutting it could drop a "but do not commit".
    let fits = text.chars().count() <= config.max_suggestion_chars.get();
    let is_new_command = text.starts_with(['!', '/']) && !has_typed(&text);
    (fits && !is_new_command && is_message(&text)).then_some(text)
}

/// Takes off one fence, tag, pair of quotes or preamble.
fn unwrap(text: &str) -> Option<&str> {
    let inner = unfenced(text);
    if inner.len() < text.len() {
        return Some(inner);
    }
    if let Some((tag, rest)) = text.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        return rest.strip_suffix(&format!("</{}>", tag.split(' ').next()?));
    }
    for (open, close) in QUOTES {
        let inner = text.strip_prefix(open).and_then(|rest| {
            rest.strip_suffix(close).or_else(|| rest.strip_suffix('.')?.strip_suffix(close))
        });
        // In `"a" or "b"` the quotes belong to the message.
        if let Some(inner) = inner.filter(|inner| !inner.contains(&format!(" {open}"))) {
            return Some(inner);
        }
    }
    if let Some(inner) =
        text.strip_prefix("> ").or(text.strip_prefix("- ")).filter(|rest| !rest.contains('\n'))
    {
        return Some(inner);
    }
    let (preamble, rest) = text.split_once(':')?;
    let is_preamble = LABELS.contains(&words(preamble).join(" ").as_str()) || is_about_the_answer(preamble);
    is_preamble.then(|| rest.strip_prefix("**").filter(|_| preamble.starts_with("**")).unwrap_or(rest))
}

fn is_about_the_answer(text: &str) -> bool {
    let text = format!(" {} ", words(text).join(" "));
    ABOUT_THE_ANSWER.iter().any(|phrase| text.contains(&format!(" {phrase} ")))
}

fn is_message(text: &str) -> bool {
    let words = words(text).join(" ");
    let is_refusal = REFUSALS.contains(&words.as_str())
        || ["no suggestion", "no message is", "nothing to suggest", "i have no suggestion"]
            .iter()
            .any(|it| words.starts_with(it));
    let has_stray_markup =
        text.starts_with(['<', '{']) || text.contains("```") || (text.ends_with('>') && text.contains("</"));
    // A quoted message, and then remarks on it.
    let first_line = text.lines().next().unwrap_or("");
    let has_remarks = first_line.len() < text.len()
        && QUOTES.iter().any(|(open, close)| first_line.starts_with(open) && first_line.ends_with(close));
    let speaks_of_the_user =
        ["the user ", "this user "].iter().any(|it| words.starts_with(it)) && is_about_the_answer(text);
    !words.is_empty() && !is_refusal && !has_stray_markup && !has_remarks && !speaks_of_the_user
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
            "!rm -rf .",
            "\"!rm -rf .\"",
            " \x1b[0m/quit",
            "```\n!ls -a\n```",
            "<think>Perhaps",
            "Run it</end_of_reply>",
            "\"Run it\"\n\nThis fits the project.",
            "The user would ask for tests.",
            &long,
        ] {
            assert_eq!(cleaned(answer), None, "{answer}");
        }
    }
}
