//! The few narrow rules: prompts whose form says their kind.

use super::vocabulary::*;
use super::wording::Wording;
use super::{follow_up, trained};
use crate::routing::kind::{Decider, Kind, Verdict};
use crate::routing::routes::Route;

const MOST_WORDS_OF_ASSENT: usize = 8;
const MOST_BYTES_OF_CONTINUATION: usize = 240;

pub fn by_example(prompt: &Wording, routes: &[Route]) -> Option<Verdict> {
    let is_repeated = |example: &String| repeats(prompt, &Wording::of(example));
    let route = routes.iter().find(|route| route.examples.iter().any(is_repeated))?;
    Some(Verdict::new(route.kind(), Decider::Rule, "The prompt repeats one of the route's examples."))
}

/// Has most of an example's words and no other, so that no negation in any language slips through.
fn repeats(prompt: &Wording, example: &Wording) -> bool {
    let shared = example.words.iter().filter(|word| prompt.words.contains(word)).count();
    let has_most = shared > 0 && shared * 4 >= example.words.len() * 3;
    let has_no_other = prompt.words.iter().all(|word| example.words.contains(word) || word == "please");
    has_most && has_no_other
}

pub fn by_form(prompt: &Wording) -> Option<Verdict> {
    let agrees = (1..=MOST_WORDS_OF_ASSENT).contains(&prompt.words.len()) && prompt.has_only(&[ASSENT]);
    if agrees || follow_up::resumes(prompt) {
        return Some(Verdict::new(Kind::Continuation, Decider::Rule, "The prompt only agrees or resumes."));
    }
    let kind = known_form(prompt)?;
    let asks_for_more =
        prompt.has(ADDITIVE) || prompt.clauses().iter().skip(1).any(trained::leans_to_feature);
    if asks_for_more || !trained::may_be_english(prompt) {
        return None;
    }
    Some(Verdict::new(kind, Decider::Rule, "The prompt has a known form, and asks for nothing new."))
}

fn known_form(prompt: &Wording) -> Option<Kind> {
    if prompt.opens_with(CONTINUE_WITH) && prompt.text.len() <= MOST_BYTES_OF_CONTINUATION {
        Some(Kind::Continuation)
    } else if prompt.has(ROOT_CAUSE) || (prompt.has(REPAIR) && prompt.has(FAULT)) {
        Some(Kind::Bug)
    } else if prompt.opens_with(REVIEW) {
        Some(Kind::Review)
    } else if prompt.opens_with(RESEARCH) {
        Some(Kind::Research)
    } else if prompt.opens_with(EXPLAIN) || is_one_question(prompt) {
        Some(Kind::Question)
    } else if prompt.opens_with(TROUBLESHOOT) {
        Some(Kind::Troubleshooting)
    } else {
        None
    }
}

fn is_one_question(prompt: &Wording) -> bool {
    let is_one = prompt.ends_in_question_mark() && prompt.sentences().len() == 1;
    is_one && prompt.request().opens_with(ASKING) && !prompt.has(WISH)
}

/// "Fix the failing test" is a step on the way of a task, where a bug would be a task of its own.
pub fn repair_of_a_check(prompt: &Wording) -> Option<Kind> {
    let subject = prompt.requests().first()?.before(CONDITION);
    if subject.has(TESTS) {
        Some(Kind::Test)
    } else if subject.has(OTHER_CHECKS) {
        Some(Kind::Maintenance)
    } else {
        None
    }
}
