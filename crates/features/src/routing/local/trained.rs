//! How sure the trained classifier has to be.

use classifier::{Estimate, estimate};

use super::vocabulary::{ADDITIVE, FAULT, NEGATION};
use super::wording::Wording;
use crate::routing::kind::{Decider, Kind, Verdict};

/// Chosen on real prompts, as `docs/performance.md` describes.
const SURE_OF_FEATURE: f32 = 0.88;
/// The likelier size's share of that.
const SURE_OF_SIZE: f32 = 0.8;
/// Low, since the kinds that are no feature all lead to the same: no note.
const SURE_OF_KIND: f32 = 0.2;
const SURE_OF_KIND_DESPITE_ADDING: f32 = 0.45;
const FEATURE_DOUBT: f32 = 0.26;
const FEATURE_DOUBT_IN_A_CLAUSE: f32 = 0.5;
const FAMILIAR: f32 = 0.55;

pub fn by_classifier(prompt: &Wording) -> Option<Verdict> {
    let estimate = estimate(prompt.text);
    if estimate.familiarity < FAMILIAR {
        return None;
    }
    let name = estimate.likeliest();
    let kind = Kind::named(name);
    let chance = estimate.chance_of(name);
    let is_sure = if kind.is_feature() {
        is_sure_of_feature(chance, &estimate, prompt)
    } else {
        is_sure_of_other_kind(chance, &estimate, prompt)
    };
    if !is_sure {
        return None;
    }
    let percent = chance_of_feature(&estimate) * 100.0;
    let reason = format!("The local classifier puts the chance of a feature at {percent:.0}%.");
    Some(Verdict::new(kind, Decider::Classifier, reason))
}

fn is_sure_of_feature(chance_of_size: f32, estimate: &Estimate, prompt: &Wording) -> bool {
    let chance = chance_of_feature(estimate);
    let may_only_mention_it = prompt.has(NEGATION) || prompt.has(FAULT);
    chance >= SURE_OF_FEATURE && chance_of_size >= SURE_OF_SIZE * chance && !may_only_mention_it
}

fn is_sure_of_other_kind(chance: f32, estimate: &Estimate, prompt: &Wording) -> bool {
    let enough = if prompt.has(ADDITIVE) { SURE_OF_KIND_DESPITE_ADDING } else { SURE_OF_KIND };
    let doubt = chance_of_feature(estimate) + estimate.chance_of("unclear");
    chance >= enough && doubt <= FEATURE_DOUBT && !prompt.clauses().iter().any(leans_to_feature)
}

/// A request for something new often hides in one sentence or behind an "and".
pub fn leans_to_feature(clause: &Wording) -> bool {
    clause.text.trim().contains(' ') && chance_of_feature(&estimate(clause.text)) > FEATURE_DOUBT_IN_A_CLAUSE
}

/// Enough for a rule, which needs to know fewer of the words than the classifier does.
pub fn may_be_english(prompt: &Wording) -> bool {
    estimate(prompt.text).familiarity >= FAMILIAR / 2.0
}

fn chance_of_feature(estimate: &Estimate) -> f32 {
    estimate.chance_of("feature_lightweight") + estimate.chance_of("feature_complex")
}
