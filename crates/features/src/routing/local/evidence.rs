//! A feature can open with any verb: "Connect the app to Stripe", "Translate the UI". So another kind is
//! believed only when the prompt names what that kind is about.

use super::vocabulary::*;
use super::wording::Wording;
use crate::routing::kind::Kind;

pub fn bears_out(kind: &Kind, prompt: &Wording) -> bool {
    match kind {
        Kind::FeatureLightweight | Kind::FeatureComplex | Kind::Route(_) => true,
        Kind::Continuation => points_back(prompt),
        Kind::Question => asks(prompt) && !asks_for_work(prompt),
        Kind::Planning => inquires(prompt) || prompt.has(PAPERWORK),
        Kind::Research | Kind::Review => inquires(prompt),
        _ if wants_more(prompt) => false,
        Kind::Bug | Kind::Troubleshooting => {
            prompt.has(REPAIR)
                || prompt.has(TROUBLESHOOT)
                || prompt.has(ROOT_CAUSE)
                || reports_a_fault(prompt)
        }
        Kind::Maintenance | Kind::Operations | Kind::Test => is_chore_on(TOOLING, prompt),
        Kind::Documentation => is_chore_on(PROSE, prompt),
        Kind::Refactor => is_chore_on(INTERNALS, prompt),
        Kind::Other => prompt.has(COURTESY) && prompt.has_only(&[COURTESY, AROUND_COURTESY]),
    }
}

/// An issue or a ticket can ask for anything, so only a word for a fault makes it a bug.
fn wants_more(prompt: &Wording) -> bool {
    let names_ticket = prompt.has(TICKET) || (prompt.opens_with(CLOSING) && prompt.has(NUMBER));
    prompt.has(WISH) || (names_ticket && !prompt.has(FAULT))
}

fn points_back(prompt: &Wording) -> bool {
    let is_bare = prompt.words.len() == 1 || prompt.has_only(&[ASSENT, RESUMING, AROUND_RESUMING]);
    let describes_more = prompt.has(PRODUCT) || prompt.has(RECURRING) || prompt.has(WISH);
    is_bare || prompt.opens_with(REPLYING) || (prompt.has(POINTING_BACK) && !describes_more)
}

fn asks(prompt: &Wording) -> bool {
    inquires(prompt)
        || prompt.ends_in_question_mark()
        || prompt.clauses().iter().any(|clause| clause.request().opens_with(ASKING))
}

/// "Can you do it?", but not "Can you explain it?".
fn asks_for_work(prompt: &Wording) -> bool {
    let is_request = |clause: &Wording| clause.has(POLITE_REQUEST) && !clause.request().opens_with(INQUIRY);
    prompt.clauses().iter().any(is_request)
}

/// "Review the list view", but not "Review queue for comments" or "Compare products side by side".
fn inquires(prompt: &Wording) -> bool {
    let request = prompt.request();
    if !request.opens_with(INQUIRY) {
        return false;
    }
    let object = prompt.object();
    let repository = [TOOLING, PROSE, INTERNALS];
    if request.opens_with(ALSO_DONE_BY_PROGRAMS) {
        return repository.iter().any(|things| object.has(things)) && !object.has(PRODUCT);
    }
    if object.words.is_empty() || object.opens_with(DETERMINER) {
        return true;
    }
    if object.has(PRODUCT) || object.has(RECURRING) {
        return false;
    }
    !request.opens_with(VERB_OR_NOUN) || repository.iter().any(|things| object.opens_with(things))
}

/// "The export fails", but not "Alert me when the export fails" or "Log errors to a file".
pub fn reports_a_fault(prompt: &Wording) -> bool {
    let statement = if prompt.opens_with(CONDITION) { prompt.request() } else { prompt.before(CONDITION) };
    let is_report = statement.has(REPORTING) || statement.opens_with(DETERMINER) || prompt.text.contains(':');
    statement.has(SYMPTOM) || (statement.has(FAULT) && is_report)
}

fn is_chore_on(things: Phrases, prompt: &Wording) -> bool {
    if prompt.has(RECURRING) || prompt.has(PRODUCT) {
        return false;
    }
    let object = prompt.object();
    object.has(things) || object.has_only(&[FILLER, SELF_EVIDENT])
}
