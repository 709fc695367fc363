//! Whether one key may approve all that a reply proposes. Only kinds of step that are listed here count
//! as harmless, so a mistake costs a suggestion and never the user's data.

use classifier::words;

const OFFERS: [&str; 7] = [
    "want me to",
    "do you want me to",
    "would you like me to",
    "should i",
    "shall i",
    "can i",
    "ready for me to",
];
/// What follows one of these in a sentence is a proposed step.
const PROPOSALS: [&str; 14] = [
    "ill",
    "i will",
    "i can",
    "i could",
    "id",
    "i would",
    "im going to",
    "let me",
    "lets",
    "we can",
    "we could",
    "we should",
    "need to",
    "have to",
];
/// These announce steps that cannot be picked out of the text.
const PLANS: &str = "next then plan planned step steps propose proposed proposal suggest suggested recommend recommended \
    remaining remains todo afterwards will would once";
const JOINTS: &str = "and then after before by plus while once but so via through without followed";
const FILLERS: &str = "go ahead also now just first quickly briefly next";

/// They change nothing.
const LOOKING: &str = "explain show summarize summarise describe list look investigate review read search outline compare \
    analyze analyse inspect trace walk elaborate dig";
/// They change the working tree, and are harmless for the things below.
const WRITING: &str = "add write draft update extend fix";
const WRITTEN: &str = "test tests doc docs documentation docstring docstrings comment comments readme changelog typo typos \
    example examples annotations";
/// What may stand between such a verb and its object.
const MODIFIERS: &str = "a an the some more few that this those these missing matching failing new short small quick unit \
    regression integration type usage inline 0";
/// After the object only these may go on.
const ATTACHING: &str = "for to in on of covering case cases entry section too as";
const RUNNING: &str = "run rerun";
/// A step that runs something may have no other word.
const CHECKS: &str = "tests test suite linter lint formatter typecheck checker check checks";
const AROUND_CHECKS: &str =
    "the all full whole unit type those these again now too to confirm verify it this that locally";

/// Anywhere in a reply, these call for an answer that the user has typed.
const HAZARDS: &str = "delet remov drop forc reset wip overwrit deploy publish push merg rebas truncat clean purg prun destroy \
    discard revert rollback migrat releas uninstall kill eras commit amend squash checkout stash restor revok rotat \
    production databas terraform kubectl sudo chmod";
const SHORT_HAZARDS: &str = "rm prod db live send email charge pay";

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub fn is_approval(message: &str) -> bool {
    words(message)
        .first()
        .is_some_and(|word| is_in("yes yeah yep y sure ok okay go proceed approved lgtm", word))
        || ["do it", "please do", "sounds good"].contains(&words(message).join(" ").as_str())
}

pub fn mentions_hazard(reply: &str) -> bool {
    let is_hazard = |word: &String| {
        is_in(SHORT_HAZARDS, word) || HAZARDS.split_whitespace().any(|stem| word.starts_with(stem))
    };
    words(reply).iter().any(is_hazard)
}

pub fn offers_only_harmless_steps(reply: &str) -> bool {
    let Some(text) = reply.trim_end().trim_end_matches(['*', '_']).strip_suffix('?') else { return false };
    let last_paragraph = text.rsplit("\n\n").next().unwrap_or(text);
    if last_paragraph.contains('?') || text.contains("```") || mentions_hazard(text) {
        return false;
    }
    let mut sentences: Vec<&str> = text.split(['\n', '!', '?']).flat_map(|line| line.split(". ")).collect();
    let question = sentences.pop().unwrap_or_default();
    let offered = after_any(&OFFERS, question).filter(|step| step.position == 0);
    offered.is_some_and(|step| !question.contains('`') && are_harmless(&step.words))
        && sentences.into_iter().all(proposes_no_harm)
}

struct Step {
    /// Of the phrase that introduces it, in words.
    position: usize,
    words: Vec<String>,
}

/// What follows the first of these phrases. Commas and semicolons read as "and".
fn after_any(phrases: &[&str], sentence: &str) -> Option<Step> {
    let words = words(&sentence.replace([',', ';', '&', '+', '—'], " and "));
    (0..words.len()).find_map(|position| {
        let rest = &words[position..];
        let begins = |phrase: &&&str| {
            rest.iter().map(String::as_str).take(phrase.split(' ').count()).eq(phrase.split(' '))
        };
        let length = phrases.iter().find(begins)?.split(' ').count();
        Some(Step { position, words: rest[length..].to_vec() })
    })
}

fn proposes_no_harm(sentence: &str) -> bool {
    match after_any(&[&PROPOSALS[..], &OFFERS[..]].concat(), sentence) {
        Some(step) => are_harmless(&step.words),
        None => !words(sentence).iter().any(|word| is_in(PLANS, word)),
    }
}

fn are_harmless(words: &[String]) -> bool {
    // A choice needs a real answer.
    if words.iter().any(|word| is_in("or either", word)) {
        return false;
    }
    let steps = words.split(|word| is_in(JOINTS, word)).map(|step| {
        let start = step.iter().position(|word| !is_in(FILLERS, word)).unwrap_or(step.len());
        &step[start..]
    });
    let steps: Vec<_> = steps.filter_map(<[String]>::split_first).collect();
    !steps.is_empty() && steps.into_iter().all(|(verb, rest)| is_harmless(verb, rest))
}

fn is_harmless(verb: &str, rest: &[String]) -> bool {
    if is_in(RUNNING, verb) {
        return rest.iter().any(|word| is_in(CHECKS, word))
            && rest.iter().all(|word| is_in(CHECKS, word) || is_in(AROUND_CHECKS, word));
    }
    if is_in(WRITING, verb) {
        let mut rest = rest.iter().skip_while(|word| is_in(MODIFIERS, word));
        return rest.next().is_some_and(|object| is_in(WRITTEN, object))
            && rest.next().is_none_or(|word| is_in(ATTACHING, word));
    }
    is_in(LOOKING, verb)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_harmless_steps_are_approved() {
        for reply in [
            "Why? Because.\n\nThe fix is in lib.rs. **Want me to add a test?**\n",
            "Done. Shall I run the tests?",
            "Should I go ahead and update the README, then run the linter?",
            "I can explain the rest too. Would you like me to show the diff?",
        ] {
            assert!(offers_only_harmless_steps(reply), "{reply}");
        }
    }

    #[test]
    fn everything_else_needs_a_typed_answer() {
        for reply in [
            "Should I use tabs or spaces?",
            "Which one? Shall I start?",
            "Should I add a test? It is done.",
            "What should I do?",
            "Want me to merge this into main?",
            "Shall I truncate the orders table?",
            "Want me to run `git clean -fdx`?",
            "Want me to run the backfill?",
            "Should I run the tests against staging?",
            "Want me to add a test and land it?",
            "Want me to add a test user to the admin group?",
            "I'll nuke the cache folder. Want me to add a test?",
            "Plan:\n1. Add a test\n2. Land it\n\nShall I add the test?",
            "The old bucket has to go. Shall I go ahead?",
        ] {
            assert!(!offers_only_harmless_steps(reply), "{reply}");
        }
    }
}
