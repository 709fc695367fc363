//! What one clause of a prompt does. A feature can open with any verb, as in "Connect the app to Stripe", so
//! a request counts as other work only when it names what that work is about.

use super::vocabulary::*;
use super::wording::Wording;

const MOST_WORDS_OF_A_SUBJECT: usize = 4;
/// More are requests run together, with nothing to tell them apart.
const MOST_WORDS_OF_A_CLAUSE: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Act {
    /// "Thanks".
    Courtesy,
    /// "Yes", "try again", "apply the changes".
    Reply,
    /// "I restarted it".
    Statement,
    /// "The export fails", "fix the crash".
    Fault,
    Question,
    /// "Review the diff".
    Inquiry,
    /// "Run the tests".
    Chore,
    /// Words with no known verb or subject, such as the rest of a list.
    Fragment,
    /// "Use the other file", "it should be red", or an unknown verb: a correction, or else a feature.
    Change,
    /// It may well ask for something new.
    Wish,
}

/// `None` for a clause that says nothing, such as "ok, so".
pub fn of(clause: &Wording) -> Option<Act> {
    if clause.words.len() > MOST_WORDS_OF_A_CLAUSE {
        return Some(Act::Wish);
    }
    if clause.has(COURTESY) && clause.has_only(&[COURTESY, AROUND_COURTESY, INTERJECTION]) {
        return Some(Act::Courtesy);
    }
    let request = clause.request();
    if request.words.is_empty() {
        return None;
    }
    if request.has_only(&[PRAISE]) || request.opens_with(RESTRAINT) {
        return Some(Act::Statement);
    }
    if request.has_only(&[ASSENT, REPLYING]) {
        return Some(Act::Reply);
    }
    if request.opens_with(REPLYING) && !request.opens_with(SUBJECT) {
        return of(&request.after(REPLYING)).or(Some(Act::Reply));
    }
    // A mention of a file often stands before the request.
    if request.opens_with(PATH) && !request.after(PATH).opens_with(FINITE_VERB) {
        return of(&request.after(PATH)).or(Some(Act::Fragment));
    }
    if request.opens_with(INTENDING) {
        return Some(of_intention(&request.after(INTENDING)));
    }
    Some(of_request(&request, clause.is_addressed()))
}

/// "I want to know why", but not "I want to search the logs", which a program could offer.
fn of_intention(request: &Wording) -> Act {
    let act = of_request(request, true);
    let is_other_work = matches!(act, Act::Inquiry | Act::Chore | Act::Fault);
    if is_other_work && !request.opens_with(OFFERED_BY_PROGRAMS) { act } else { Act::Wish }
}

fn of_request(request: &Wording, is_addressed: bool) -> Act {
    if request.opens_with(PROPOSING) || request.has(OWN_WISH) {
        Act::Wish
    } else if request.opens_with(ASKING) && !is_addressed {
        Act::Question
    } else if request.has(WISH) || names_a_ticket(request) {
        Act::Wish
    } else if inquires(request) {
        Act::Inquiry
    } else if steers(request) {
        Act::Reply
    } else if request.opens_with(REPAIR) || request.has(ROOT_CAUSE) {
        of_repair(request)
    } else if is_chore(request) {
        Act::Chore
    } else if !is_addressed && has_subject(request) {
        of_statement(request)
    } else if request.opens_with(BUILDING) && !request.opens_with(CHECKING) {
        Act::Wish
    } else if is_addressed || is_command(request) {
        Act::Change
    } else if reports_a_fault(request) {
        Act::Fault
    } else {
        Act::Fragment
    }
}

fn is_command(request: &Wording) -> bool {
    let has_known_verb =
        [CHANGING, CHECKING, ROUTINE, RESTRUCTURING, INQUIRY].iter().any(|verbs| request.opens_with(verbs));
    let has_object = !request.opens_with(PREPOSITION) && request.object().opens_with(OBJECT_START);
    has_known_verb || has_object || request.has(DEMAND)
}

/// An issue or a ticket can ask for anything, so only a word for a fault makes it a bug.
fn names_a_ticket(request: &Wording) -> bool {
    let may_be_ticket = request.has(TICKET) || request.opens_with(CLOSING);
    may_be_ticket && request.has(NUMBER) && !request.has(FAULT) && !request.has_only(&[ASSENT, FILLER])
}

fn steers(request: &Wording) -> bool {
    let adds_nothing = request.after(STEERING).has_only(&[FILLER, SAID_BEFORE]);
    let carries_on =
        request.opens_with(CONTINUE_WITH) && !request.has(WORK_ELSEWHERE) && !request.has(PRODUCT);
    (request.opens_with(STEERING) && adds_nothing) || carries_on
}

/// "Fix the layout" may ask for a new one.
fn of_repair(request: &Wording) -> Act {
    let names_a_fault = request.has_any(&[FAULT, SYMPTOM, TICKET, TESTS, OTHER_CHECKS, ROOT_CAUSE]);
    if names_a_fault || !request.opens_with(CLOSING) { Act::Fault } else { Act::Change }
}

fn has_subject(request: &Wording) -> bool {
    let is_bare_failure = request.words.len() <= MOST_WORDS_OF_A_SUBJECT && request.ends_with(FAILED);
    if request.opens_with(SUBJECT) || request.opens_with(CONDITION) || is_bare_failure {
        return true;
    }
    // "Search is broken" has one, and "Show what is new" has none.
    let subject = request.before(FINITE_VERB);
    let is_short =
        subject.words.len() <= MOST_WORDS_OF_A_SUBJECT && subject.words.len() < request.words.len();
    is_short && !subject.has(DETERMINER) && !subject.has(CONDITION) && !subject.has(OBJECT_START)
}

fn of_statement(statement: &Wording) -> Act {
    if statement.has(DEMAND) || statement.has(DISLIKE) {
        Act::Change
    } else if reports_a_fault(statement) {
        Act::Fault
    } else {
        Act::Statement
    }
}

/// "The export fails", but not "Alert me when the export fails" or "Log errors to a file".
fn reports_a_fault(clause: &Wording) -> bool {
    if clause.opens_with(CONDITION) {
        return clause.has(REPORTING) && (clause.has(SYMPTOM) || clause.has(FAULT));
    }
    let statement = clause.before(CONDITION);
    let is_report = statement.has(REPORTING) || has_subject(&statement) || statement.words.len() <= 2;
    statement.has(SYMPTOM) || (statement.has(FAULT) && (is_report || clause.text.contains(':')))
}

/// "Review the list view", but not "Review queue for comments" or "Compare products side by side".
fn inquires(request: &Wording) -> bool {
    if request.opens_with(COMPOSING) {
        let object = request.object().before(PREPOSITION);
        if object.ends_with(PAPERWORK) && !request.has(PRODUCT) {
            return true;
        }
    }
    if !request.opens_with(INQUIRY) {
        return false;
    }
    let object = request.after(INQUIRY);
    let names_repository = names_the_repository(&object.before(PREPOSITION));
    if object.has_only(&[FILLER, SAID_BEFORE]) || object.opens_with(WHETHER) {
        return !object.has(RECURRING);
    }
    if request.opens_with(ALSO_DONE_BY_PROGRAMS) {
        return names_repository && !object.has(PRODUCT) && !object.has(RECURRING);
    }
    if object.opens_with(DETERMINER) || !request.opens_with(VERB_OR_NOUN) {
        return true;
    }
    let describes_product = object.has(PRODUCT) || object.has(RECURRING);
    !describes_product && (names_repository || request.opens_with(RESEARCH))
}

pub fn names_the_repository(words: &Wording) -> bool {
    words.has_any(&[TOOLING, PROSE, INTERNALS])
}

fn is_chore(request: &Wording) -> bool {
    if request.opens_with(WRITING) && writes_no_code(request) {
        return true;
    }
    if request.has(RECURRING) || request.has(PRODUCT) {
        return false;
    }
    if request.opens_with(ROUTINE) {
        let object = request.after(ROUTINE);
        let thing = object.before(PREPOSITION);
        // "Push it to origin" names its object last, but "Install plugins from git" names another first.
        let named = if thing.has_only(&[FILLER]) { &object } else { &thing };
        if named.has_any(&[TOOLING, PROSE]) || object.has_only(&[FILLER]) {
            return true;
        }
    }
    request.opens_with(SELF_EVIDENT) || (request.opens_with(RESTRUCTURING) && request.has(INTERNALS))
}

/// "Commit history viewer" names a thing by its last word, and "commit staged changes" does not.
pub fn may_be_a_title(request: &Wording) -> bool {
    if !request.opens_with(CHORE_OR_NOUN) {
        return false;
    }
    let rest = request.object().before(PREPOSITION);
    let ends_with_repository =
        [TOOLING, PROSE, INTERNALS, FILLER, PATH].iter().any(|words| rest.ends_with(words));
    rest.words.len() >= 2
        && !rest.has_any(&[OBJECT_START, DETERMINER, FINITE_VERB, FAULT, SYMPTOM])
        && !ends_with_repository
}

/// "Add tests for the form" and "Add that to the README", but not "Add a test mode".
fn writes_no_code(request: &Wording) -> bool {
    let object = request.after(WRITING).before(PREPOSITION);
    let names_document = object.has(DOCUMENT) && !object.has(PRODUCT);
    if object.ends_with(TESTS) || object.opens_with(NEW_BRANCH) || names_document {
        return true;
    }
    let names_upkeep = object.ends_with(UPKEEP) || object.ends_with(PROSE) || request.ends_with(DOCUMENT);
    names_upkeep && !request.has(PRODUCT) && !request.has(RECURRING)
}
