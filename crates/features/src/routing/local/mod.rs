//! Verdicts that need no model call. A rule or the trained classifier proposes a kind, which stands only
//! if the prompt's words bear it out and it cannot be a go-ahead for something earlier.

mod evidence;
mod follow_up;
mod forms;
#[cfg(test)]
mod tests;
mod trained;
mod vocabulary;
mod wording;

use base::event::Prompt;

use super::course::{Cues, Earlier};
use super::kind::{Decider, Kind, Verdict};
use super::routes::Route;
use wording::Wording;

/// With more, a prompt is a document that a bag of words cannot judge.
const MOST_BYTES: usize = 1_200;

/// `None` leaves the prompt to a model.
pub fn settled(prompt: Prompt, earlier: Earlier, routes: &[Route]) -> Option<Verdict> {
    if prompt.invokes_skill {
        return Some(Verdict::new(Kind::Other, Decider::Rule, "The prompt names its own skill."));
    }
    if prompt.text.len() > MOST_BYTES {
        return None;
    }
    let wording = Wording::of(prompt.text);
    if let Some(verdict) = forms::by_example(&wording, routes) {
        return Some(verdict);
    }

    let mut verdict = forms::by_form(&wording).or_else(|| trained::by_classifier(&wording))?;
    let kind = verdict.kind.as_mut()?;
    if !evidence::bears_out(kind, &wording) || !follow_up::is_clear_after(earlier, kind, &wording) {
        return None;
    }
    // Neither the rules nor the classifier know the user's own routes, so they cannot rule one out.
    let has_own_routes = routes.iter().any(|route| !route.kind().is_feature());
    if has_own_routes && *kind != Kind::Continuation {
        return None;
    }
    if *kind == Kind::Bug
        && let Some(chore) = forms::repair_of_a_check(&wording)
    {
        *kind = chore;
    }
    Some(verdict)
}

pub fn cues(prompt: Prompt) -> Cues {
    let resumes = prompt.text.len() <= MOST_BYTES && follow_up::resumes(&Wording::of(prompt.text));
    Cues { steers: prompt.steers, resumes }
}
