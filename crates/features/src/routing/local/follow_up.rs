//! "Write the code and the tests" is a chore or a feature, depending on what came before. Wherever it could
//! be either, a prompt has to be plain by itself to be settled here.

use super::evidence::reports_a_fault;
use super::vocabulary::*;
use super::wording::Wording;
use crate::routing::course::Earlier;
use crate::routing::kind::Kind;

pub fn is_clear_after(earlier: Earlier, kind: &Kind, prompt: &Wording) -> bool {
    if *kind == Kind::Continuation {
        return match earlier {
            Earlier::Task | Earlier::OtherWork => true,
            Earlier::InterruptedTask => resumes(prompt),
            Earlier::Nothing | Earlier::Discussion | Earlier::Detour => false,
        };
    }
    matches!(earlier, Earlier::Nothing | Earlier::OtherWork) || stands_by_itself(kind, prompt)
}

/// "Continue" goes back to the task, where "fix it" or "yes" may be about the interruption.
pub fn resumes(prompt: &Wording) -> bool {
    prompt.has(RESUMING) && prompt.has_only(&[RESUMING, AROUND_RESUMING])
}

fn stands_by_itself(kind: &Kind, prompt: &Wording) -> bool {
    match kind {
        Kind::FeatureLightweight | Kind::FeatureComplex | Kind::Route(_) | Kind::Other => true,
        _ if prompt.has(GO_AHEAD) => false,
        Kind::Question => ends_in_a_question(prompt),
        Kind::Planning | Kind::Research | Kind::Review => prompt.requests().iter().all(only_inquires),
        Kind::Bug | Kind::Troubleshooting => opens_with_a_fault(prompt),
        Kind::Maintenance | Kind::Operations | Kind::Test | Kind::Documentation => {
            !prompt.has(PLANNED_WORK) && prompt.requests().iter().all(is_routine)
        }
        Kind::Refactor | Kind::Continuation => false,
    }
}

/// "Why is that?", but neither "Ready to code?" nor "Any doubts? If not, write it."
fn ends_in_a_question(prompt: &Wording) -> bool {
    let Some(last) = prompt.sentences().pop() else { return false };
    let opens_question = |part: &Wording| part.request().opens_with(ASKING);
    if last.ends_in_question_mark() {
        return prompt.clauses().iter().any(opens_question) || last.request().opens_with(INQUIRY);
    }
    last.requests().iter().all(|request| request.opens_with(ASKING) || request.opens_with(INQUIRY))
}

/// Not "Finish it and fix any errors".
fn opens_with_a_fault(prompt: &Wording) -> bool {
    let Some(first) = prompt.requests().into_iter().next() else { return false };
    let is_statement = [REPORTING, DETERMINER, CONDITION].iter().any(|opening| first.opens_with(opening));
    let is_on_topic = is_statement || first.has(FAULT) || first.has(SYMPTOM) || first.has(REPAIR);
    is_on_topic && (prompt.has(FAULT) || reports_a_fault(prompt))
}

fn only_inquires(request: &Wording) -> bool {
    request.opens_with(INQUIRY) || request.has(PAPERWORK)
}

fn is_routine(request: &Wording) -> bool {
    let names_its_object = request.has(TOOLING) || request.has(PROSE);
    if request.opens_with(SELF_EVIDENT) {
        return names_its_object || request.has_only(&[SELF_EVIDENT, FILLER]);
    }
    request.opens_with(ROUTINE) && names_its_object
}
