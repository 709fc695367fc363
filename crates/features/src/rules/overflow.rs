//! Tells the user what does not fit the budget.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::Context;
use base::files::Scope;
use base::wording::counted;

use super::budget::{Budget, Form};
use super::options::LEAST_DEFAULT_BUDGET;
use super::rule::Rule;
use super::rulebook::Rulebook;
use super::set::RuleSet;
use super::state::State;

const MOST_NAMES: usize = 8;

/// The rules of a plan that go as a line naming their file.
pub fn planned<'a>(budget: &Budget<'a>) -> BTreeSet<&'a str> {
    let over = budget.planned.iter().filter(|planned| planned.form == Form::FileToRead);
    over.map(|planned| planned.rule.name.as_str()).collect()
}

/// The same without a session: those that never fit, whatever else fires.
pub fn certain<'a>(
    book: &'a Rulebook,
    rules: impl Iterator<Item = &'a Rule>,
    context: &Context,
) -> BTreeSet<&'a str> {
    let limit = book.options.budget(context.model.as_ref());
    let too_large = rules.filter(|rule| {
        rule.is_note() && !rule.header.is_check() && rule.parts.iter().any(|part| part.tokens() > limit)
    });
    too_large
        .map(|rule| rule.name.as_str())
        .chain(planned(&book.budget(&State::default(), context)))
        .collect()
}

/// `None` when all is sure to fit.
pub fn summary(
    book: &Rulebook,
    sets: &[Arc<RuleSet>],
    over: &BTreeSet<&str>,
    context: &Context,
) -> Option<String> {
    let limit = book.options.budget(context.model.as_ref());
    let knows_window = context.model.as_ref().is_some_and(|model| model.context_window.is_some());
    let mut budget = format!("rules.budget ({limit} tokens");
    if book.options.budget.is_none() && !knows_window {
        budget += &format!(", or a tenth of a context window over {}", LEAST_DEFAULT_BUDGET * 10);
    }
    if over.is_empty() {
        let tokens: usize = sets.iter().map(|set| set.triggered_tokens(Scope::Project)).sum();
        return (tokens > book.budget(&State::default(), context).room()).then(|| {
            format!("not all triggered rules (~{tokens} tokens) fit {budget}) at once; for the rest the model is told to read their files")
        });
    }
    let mut names = over.iter().take(MOST_NAMES).copied().collect::<Vec<_>>().join(", ");
    if over.len() > MOST_NAMES {
        names += &format!(", and {} more", over.len() - MOST_NAMES);
    }
    Some(format!(
        "{} cannot fit {budget}), so the model is told to read their files: {names}",
        counted(over.len(), "rule")
    ))
}
