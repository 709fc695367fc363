//! Whether one key may approve all that a reply proposes. Every sentence has to be recognised, as a report
//! or as an offer of harmless steps, so a gap in the lists costs a suggestion and never the user's data.

mod reports;
mod sentences;
mod steps;

use classifier::words;

use sentences::{Sentence, WordList};

const OFFERS: [&str; 7] = [
    "want me to",
    "do you want me to",
    "would you like me to",
    "should i",
    "shall i",
    "can i",
    "ready for me to",
];
const PROPOSALS: [&str; 8] =
    ["ill", "i will", "i can", "i could", "let me", "we can", "we could", "we should"];
const LEAD_INS: WordList = WordList("next now also so ,");

/// Anywhere in a reply, these call for an answer that the user has typed.
const HAZARD_STEMS: WordList = WordList(
    "delet remov drop forc reset wip overwrit deploy publish push merg rebas truncat clean purg prun destroy discard \
    revert rollback migrat releas uninstall kill eras commit amend squash checkout stash restor revok rotat production \
    databas terraform kubectl sudo chmod",
);
const HAZARDS: WordList = WordList("rm prod db live send email charge pay");
/// After one of these, "the docs" or "it" may mean something outside the working tree.
const ELSEWHERE: WordList = WordList(
    "website site wiki online customer customers staging secret secrets credential credentials password passwords",
);

const AGREEMENTS: WordList = WordList("yes yeah yep y sure ok okay go proceed approved lgtm");
const AGREEING_PHRASES: [&str; 3] = ["do it", "please do", "sounds good"];

pub fn is_approval(message: &str) -> bool {
    let words = words(message);
    words.first().is_some_and(|word| AGREEMENTS.has(word))
        || AGREEING_PHRASES.contains(&words.join(" ").as_str())
}

pub fn mentions_hazard(reply: &str) -> bool {
    words(reply).iter().any(|word| HAZARDS.has(word) || HAZARD_STEMS.has_stem_of(word))
}

pub fn offers_only_harmless_steps(reply: &str) -> bool {
    if mentions_hazard(reply) || words(reply).iter().any(|word| ELSEWHERE.has(word)) {
        return false;
    }
    let Some(sentences) = sentences::split(reply) else { return false };
    let Some((last, earlier)) = sentences.split_last() else { return false };
    last.is_question && proposes_harmless_steps(last, &OFFERS) && earlier.iter().all(is_harmless_statement)
}

fn is_harmless_statement(sentence: &Sentence) -> bool {
    // One "yes" would answer two questions.
    if sentence.is_question {
        return false;
    }
    reports::is_report(&sentence.words()) || proposes_harmless_steps(sentence, &PROPOSALS)
}

fn proposes_harmless_steps(sentence: &Sentence, openings: &[&str]) -> bool {
    let words = sentence.words();
    let words = LEAD_INS.skip(&words);
    openings.iter().any(|opening| {
        let opening: Vec<&str> = opening.split(' ').collect();
        words.strip_prefix(opening.as_slice()).is_some_and(steps::are_harmless)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The replies of a table for which the approval is offered, or is not.
    fn judged(table: &str, is_offered: bool) -> Vec<&str> {
        let replies = table.lines().filter(|line| !line.starts_with("# "));
        replies
            .filter(|reply| offers_only_harmless_steps(&reply.replace("\\n", "\n")) == is_offered)
            .collect()
    }

    #[test]
    fn known_harmless_steps_are_approved() {
        assert_eq!(judged(include_str!("harmless.txt"), false), [""; 0]);
    }

    #[test]
    fn everything_else_needs_a_typed_answer() {
        assert_eq!(judged(include_str!("harmful.txt"), true), [""; 0]);
    }
}
