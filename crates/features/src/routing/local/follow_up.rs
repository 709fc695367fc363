//! "Write the code and the tests" is a chore or a feature, depending on what came before. Wherever it could
//! be either, a prompt has to be plain by itself to be settled here.

use super::act::Act;
use super::reading::{Clause, Reading};
use super::vocabulary::*;
use super::wording::Wording;
use crate::routing::course::Earlier;
use crate::routing::kind::Kind;

pub fn is_clear_after(earlier: Earlier, kind: &Kind, prompt: &Reading) -> bool {
    if *kind == Kind::Continuation {
        return match earlier {
            Earlier::Task | Earlier::OtherWork => true,
            Earlier::InterruptedTask => resumes(&prompt.whole),
            Earlier::Nothing | Earlier::Discussion | Earlier::Detour => false,
        };
    }
    match earlier {
        Earlier::Nothing | Earlier::OtherWork => true,
        Earlier::Task => stands_by_itself(kind, prompt),
        Earlier::Discussion | Earlier::InterruptedTask | Earlier::Detour => {
            // "That is not it" must not pass for a bug, which the next "go ahead" would then continue.
            let is_doubtful = prompt.is_vague() || *kind == Kind::Bug;
            (!is_doubtful || prompt.names_a_fault()) && stands_by_itself(kind, prompt)
        }
    }
}

/// "Continue" goes back to the task, where "fix it" or "yes" may be about the interruption.
pub fn resumes(prompt: &Wording) -> bool {
    prompt.has(RESUMING) && prompt.has_only(&[RESUMING, AROUND_RESUMING])
}

fn stands_by_itself(kind: &Kind, prompt: &Reading) -> bool {
    let mut typed = prompt.typed.iter();
    match kind {
        Kind::FeatureLightweight | Kind::FeatureComplex | Kind::Route(_) | Kind::Other => true,
        _ if typed.any(|clause| clause.wording.has(GO_AHEAD) && !asks_about_the_past(clause)) => false,
        Kind::Bug | Kind::Troubleshooting => opens_with_a_fault(prompt),
        _ if prompt.has(Act::Reply) => false,
        Kind::Question | Kind::Planning | Kind::Research | Kind::Review => ends_in_asking(prompt),
        _ => !prompt.whole.has(PLANNED_WORK) || prompt.whole.has(DOCUMENT),
    }
}

/// "What did you implement?" starts nothing.
fn asks_about_the_past(clause: &Clause) -> bool {
    clause.act == Act::Question && clause.wording.has(PAST)
}

/// "Why is that?", but not "Any doubts? Otherwise, onwards."
fn ends_in_asking(prompt: &Reading) -> bool {
    let asks = prompt.has(Act::Question) || prompt.has(Act::Inquiry);
    let has_loose_end = prompt.typed.last().is_some_and(|last| last.act == Act::Fragment);
    asks && (prompt.whole.ends_in_question_mark() || !(has_loose_end || prompt.is_vague()))
}

/// Not "Finish it and fix any errors".
fn opens_with_a_fault(prompt: &Reading) -> bool {
    let mut acts = prompt.typed.iter().map(|clause| clause.act);
    let first = acts.find(|act| matches!(act, Act::Fault | Act::Reply | Act::Change));
    match first {
        Some(Act::Fault) => prompt.names_a_fault() || !prompt.has(Act::Reply),
        Some(_) => prompt.has_output,
        None => prompt.has(Act::Fault),
    }
}
