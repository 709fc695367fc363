//! A binding gives some models a profile or an example.

use std::fmt;

use base::error::Location;
use base::files::Scope;
use base::model::Model;

use super::model_filter::{ModelFilter, Narrowness};
use super::selection::Ref;

#[derive(Debug, Clone)]
pub struct Binding {
    pub id: String,
    /// Of the file that holds it.
    pub scope: Scope,
    pub target: Ref,
    pub priority: f64,
    /// Any one of them may match.
    pub filters: Vec<ModelFilter>,
    pub at: Location,
}

/// Compares field by field, in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank {
    priority: f64,
    narrowness: Narrowness,
}

impl Binding {
    pub fn matches(&self, model: &Model) -> bool {
        self.rank(model).is_some()
    }

    /// `None` when it does not match.
    fn rank(&self, model: &Model) -> Option<Rank> {
        let matching = self.filters.iter().filter(|filter| filter.matches(model));
        let narrowness = matching.map(ModelFilter::narrowness).max()?;
        Some(Rank { priority: self.priority, narrowness })
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let filters: Vec<_> = self.filters.iter().map(ModelFilter::to_string).collect();
        write!(f, "{} → {}", filters.join(", "), self.target.id)
    }
}

#[derive(Clone, Copy)]
pub enum BestBinding<'a> {
    One(&'a Binding),
    /// They rank equally and have different targets.
    Tie(&'a Binding, &'a Binding),
}

/// `None` when no binding matches.
pub fn best_binding<'a>(bindings: &'a [Binding], model: &Model) -> Option<BestBinding<'a>> {
    let ranks = bindings.iter().filter_map(|binding| binding.rank(model));
    let highest = ranks.reduce(|highest, rank| if rank > highest { rank } else { highest })?;

    let mut leaders = bindings.iter().filter(|binding| binding.rank(model) == Some(highest));
    let first = leaders.next()?;
    match leaders.find(|other| other.target != first.target) {
        Some(rival) => Some(BestBinding::Tie(first, rival)),
        None => Some(BestBinding::One(first)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn binding(name: &str, priority: f64) -> Binding {
        let (provider, model) = name.split_once('/').unwrap();
        Binding {
            id: name.into(),
            scope: Scope::Global,
            target: Ref::global(name),
            priority,
            filters: vec![ModelFilter { provider: provider.parse().unwrap(), model: model.parse().unwrap() }],
            at: Location::file(""),
        }
    }

    fn winner(bindings: &[Binding]) -> String {
        match best_binding(bindings, &"acme/x-large-2".parse().unwrap()) {
            None => "none".to_owned(),
            Some(BestBinding::One(binding)) => binding.id.clone(),
            Some(BestBinding::Tie(..)) => "tie".to_owned(),
        }
    }

    #[test]
    fn priority_then_exactness_then_the_narrower_pattern_wins() {
        let widest_first = ["*/*", "a*/*", "*/x-*", "*/x-large-*", "acme/*", "*/x-large-2", "acme/x-large-2"];
        for pair in widest_first.windows(2) {
            assert_eq!(winner(&[binding(pair[0], 0.0), binding(pair[1], 0.0)]), pair[1]);
            assert_eq!(winner(&[binding(pair[1], 0.0), binding(pair[0], 0.5)]), pair[0]);
        }
        assert_eq!(winner(&[binding("*/x-*", 0.0), binding("*/*-2", 0.0)]), "tie");
        assert_eq!(winner(&[binding("*/x-*", 0.0), binding("*/x-*", 0.0)]), "*/x-*");
        assert_eq!(winner(&[binding("other/*", 0.0)]), "none");
    }
}
