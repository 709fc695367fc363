//! How sure the trained classifier has to be. The figures were chosen on real prompts, as
//! `docs/performance.md` describes.

use classifier::{Estimate, estimate};

use super::act::Act;
use super::reading::{Clause, Reading};
use super::vocabulary::{FAULT, NEGATION};
use crate::routing::kind::{Decider, Kind, Verdict};

const SURE_OF_FEATURE: f32 = 0.72;
/// The likelier size's share of that.
const SURE_OF_SIZE: f32 = 0.8;
/// Low, since the kinds that are no feature all lead to the same: no note.
const SURE_OF_VAGUE_KIND: f32 = 0.08;

// The highest chance of a feature at which a prompt passes for other work. The less its form shows, the lower.
const DOUBT_IF_PLAIN: f32 = 0.4;
const DOUBT_IF_VAGUE: f32 = 0.3;
const DOUBT_IF_WISHING: f32 = 0.1;
const DOUBT_IN_A_CLAUSE: f32 = 0.8;
const DOUBT_IN_A_WISH: f32 = 0.4;

/// What the classifier makes of one prompt.
pub struct Opinion<'a> {
    prompt: &'a Reading<'a>,
    estimate: Estimate,
}

impl<'a> Opinion<'a> {
    pub fn on(prompt: &'a Reading<'a>) -> Self {
        Self { prompt, estimate: estimate(prompt.whole.text) }
    }

    pub fn as_feature(&self) -> Option<Verdict> {
        let name = self.estimate.likeliest();
        let kind = Kind::named(name);
        let chance = chance_of_feature(&self.estimate);
        let is_sure = chance >= SURE_OF_FEATURE && self.estimate.chance_of(name) >= SURE_OF_SIZE * chance;
        let asks_for_it = self.prompt.has(Act::Wish) && !self.prompt.has(Act::Question);
        let may_only_mention_it = self.prompt.whole.has_any(&[NEGATION, FAULT]);
        (kind.is_feature() && is_sure && asks_for_it && !may_only_mention_it).then(|| self.verdict(kind))
    }

    /// The likeliest of these kinds, none of which is a feature.
    pub fn as_one_of(&self, kinds: &[Kind]) -> Option<Verdict> {
        let chance = |kind: &Kind| self.estimate.chance_of(&kind.to_string());
        let kind = kinds.iter().max_by(|a, b| chance(a).total_cmp(&chance(b)))?;
        if self.prompt.is_vague() && chance(kind) < SURE_OF_VAGUE_KIND {
            return None;
        }
        let doubt = chance_of_feature(&self.estimate) + self.estimate.chance_of("unclear");
        if doubt > self.most_doubt() || has_clause_like_a_feature(self.prompt) {
            return None;
        }
        Some(self.verdict(kind.clone()))
    }

    fn most_doubt(&self) -> f32 {
        if self.prompt.has(Act::Wish) {
            DOUBT_IF_WISHING
        } else if self.prompt.is_vague() {
            DOUBT_IF_VAGUE
        } else {
            DOUBT_IF_PLAIN
        }
    }

    fn verdict(&self, kind: Kind) -> Verdict {
        let percent = chance_of_feature(&self.estimate) * 100.0;
        let reason = format!("The local classifier puts the chance of a feature at {percent:.0}%.");
        Verdict::new(kind, Decider::Classifier, reason)
    }
}

/// A request for something new often hides in one sentence or behind an "and".
pub fn has_clause_like_a_feature(prompt: &Reading) -> bool {
    let describes_fault = prompt.names_a_fault();
    let is_like_a_feature = |clause: &Clause| {
        let most_doubt = match clause.act {
            Act::Wish => DOUBT_IN_A_WISH,
            Act::Change | Act::Chore => DOUBT_IN_A_CLAUSE,
            Act::Fragment | Act::Statement if !describes_fault => DOUBT_IN_A_CLAUSE,
            _ => return false,
        };
        clause.wording.words.len() > 1 && chance_of_feature(&estimate(clause.wording.text)) > most_doubt
    };
    prompt.typed.iter().any(is_like_a_feature)
}

fn chance_of_feature(estimate: &Estimate) -> f32 {
    estimate.chance_of("feature_lightweight") + estimate.chance_of("feature_complex")
}
