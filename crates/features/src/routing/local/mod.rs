//! Verdicts that need no model call. The form of each clause says which kinds a prompt can be, and a rule or
//! the trained classifier picks one. That stands only if it cannot be a go-ahead for something earlier.

mod act;
mod follow_up;
mod forms;
mod language;
mod own_routes;
mod phrases;
mod reading;
#[cfg(test)]
mod tests;
mod trained;
mod vocabulary;
mod wording;

use base::event::Prompt;

use super::course::{Cues, Earlier};
use super::kind::{Decider, Kind, Verdict};
use super::routes::Route;
use language::Language;
use reading::Reading;
use trained::Opinion;
use wording::Wording;

/// With more, a prompt is a document that a bag of words cannot judge.
const MOST_TYPED_WORDS: usize = 200;
/// Leaves room for a pasted error.
const MOST_BYTES: usize = 4_096;

/// `None` leaves the prompt to a model.
pub fn settled(prompt: Prompt, earlier: Earlier, routes: &[Route]) -> Option<Verdict> {
    if prompt.invokes_skill {
        return Some(Verdict::new(Kind::Other, Decider::Rule, "The prompt names its own skill."));
    }
    if prompt.text.len() > MOST_BYTES {
        return None;
    }
    let reading = Reading::of(prompt.text);
    if let Some(verdict) = forms::by_example(&reading.whole, routes) {
        return Some(verdict);
    }
    if let Some(verdict) = forms::by_assent(&reading.whole) {
        return follow_up::is_clear_after(earlier, &Kind::Continuation, &reading).then_some(verdict);
    }

    let possible = reading.possible_kinds();
    let verdict = judge(&reading, &possible)?;
    let mut verdict = in_context(verdict, &possible, &reading, earlier)?;
    let kind = verdict.kind.as_mut()?;
    if *kind == Kind::Bug
        && let Some(chore) = forms::repair_of_a_check(&reading)
    {
        *kind = chore;
    }
    let mut own_routes = routes.iter().filter(|route| !route.kind().is_feature());
    if own_routes.any(|route| own_routes::may_claim(route, kind, &reading)) {
        return None;
    }
    Some(verdict)
}

fn judge(reading: &Reading, possible: &[Kind]) -> Option<Verdict> {
    let typed_words = || reading.typed.iter().flat_map(|clause| &clause.wording.words);
    if typed_words().count() > MOST_TYPED_WORDS {
        return None;
    }
    match Language::of(typed_words()) {
        Language::Other => None,
        Language::PerhapsEnglish => forms::by_form(reading, possible),
        Language::English => forms::by_form(reading, possible).or_else(|| {
            let opinion = Opinion::on(reading);
            opinion.as_feature().or_else(|| opinion.as_one_of(possible))
        }),
    }
}

fn in_context(
    mut verdict: Verdict,
    possible: &[Kind],
    reading: &Reading,
    earlier: Earlier,
) -> Option<Verdict> {
    if follow_up::is_clear_after(earlier, verdict.kind.as_ref()?, reading) {
        return Some(verdict);
    }
    // "Finish it and commit" is taken for part of the task in hand, which keeps its note.
    verdict.kind = Some(Kind::Continuation);
    (earlier == Earlier::Task && possible.contains(&Kind::Continuation)).then_some(verdict)
}

pub fn cues(prompt: Prompt) -> Cues {
    let resumes = prompt.text.len() <= MOST_BYTES && follow_up::resumes(&Wording::of(prompt.text));
    Cues { steers: prompt.steers, resumes }
}
