//! The few narrow rules: prompts whose form says their kind.

use super::act::Act;
use super::reading::Reading;
use super::vocabulary::*;
use super::wording::Wording;
use super::{follow_up, trained};
use crate::routing::kind::{Decider, Kind, Verdict};
use crate::routing::routes::Route;

const MOST_WORDS_OF_ASSENT: usize = 8;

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

pub fn by_assent(prompt: &Wording) -> Option<Verdict> {
    let agrees = (1..=MOST_WORDS_OF_ASSENT).contains(&prompt.words.len()) && prompt.has_only(&[ASSENT]);
    let continues = agrees || follow_up::resumes(prompt);
    continues.then(|| Verdict::new(Kind::Continuation, Decider::Rule, "The prompt only agrees or resumes."))
}

/// Only among the kinds that the prompt's clauses leave open.
pub fn by_form(prompt: &Reading, possible: &[Kind]) -> Option<Verdict> {
    let kind = known_form(prompt).filter(|kind| possible.contains(kind))?;
    if prompt.is_vague() || prompt.whole.has(ADDITIVE) || trained::has_clause_like_a_feature(prompt) {
        return None;
    }
    Some(Verdict::new(kind, Decider::Rule, "The prompt has a known form, and asks for nothing new."))
}

fn known_form(prompt: &Reading) -> Option<Kind> {
    let words = &prompt.whole;
    if words.has(ROOT_CAUSE) || (words.opens_with(REPAIR) && words.has(FAULT)) {
        Some(Kind::Bug)
    } else if words.opens_with(REVIEW) {
        Some(Kind::Review)
    } else if words.opens_with(RESEARCH) {
        Some(Kind::Research)
    } else if prompt.has_only(&[Act::Question]) {
        Some(Kind::Question)
    } else if words.opens_with(TROUBLESHOOT) {
        Some(Kind::Troubleshooting)
    } else {
        None
    }
}

/// "Fix the failing test" is a step on the way of a task, where a bug would be a task of its own.
pub fn repair_of_a_check(prompt: &Reading) -> Option<Kind> {
    let subject = prompt.typed.first()?.wording.before(CONDITION);
    if subject.has(TESTS) {
        Some(Kind::Test)
    } else if subject.has(OTHER_CHECKS) {
        Some(Kind::Maintenance)
    } else {
        None
    }
}
