//! Rules that pick a library's entry for a model.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Ref;
use base::error::Location;
use base::files::Scope;
use base::model::Model;

/// Covers a whole name. `*` is the only wildcard, and crosses `/`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct Pattern(String);

impl TryFrom<String> for Pattern {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_usable = !text.trim().is_empty() && !text.contains(char::is_control);
        is_usable.then_some(Self(text)).ok_or("a pattern is a name, with * for any characters")
    }
}

impl std::str::FromStr for Pattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.to_owned().try_into()
    }
}

impl Default for Pattern {
    fn default() -> Self {
        Self("*".into())
    }
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_any(&self) -> bool {
        self.0 == "*"
    }

    pub fn matches(&self, name: &str) -> bool {
        let Some((first, rest)) = self.0.split_once('*') else { return self.0 == name };
        let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
        let between = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
        between.is_some_and(|name| {
            middle.split('*').try_fold(name, |name, part| Some(name.split_once(part)?.1)).is_some()
        })
    }

    fn is_exact(&self) -> bool {
        !self.0.contains('*')
    }

    fn literal_length(&self) -> usize {
        self.0.bytes().filter(|byte| *byte != b'*').count()
    }
}

/// An unknown key is an error, since ignoring a misspelt one would widen the rule.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    pub provider: Pattern,
    pub model: Pattern,
}

impl Rule {
    pub fn matches(&self, model: &Model) -> bool {
        self.provider.matches(&model.provider) && self.model.matches(&model.id)
    }

    /// An exact model beats an exact provider, which beats patterns; then the narrower pattern wins.
    fn narrowness(&self) -> (bool, bool, usize, usize) {
        (
            self.model.is_exact(),
            self.provider.is_exact(),
            self.model.literal_length(),
            self.provider.literal_length(),
        )
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let provider = if self.provider.is_any() { "any provider" } else { self.provider.as_str() };
        write!(f, "{provider} · {}", if self.model.is_any() { "any model" } else { self.model.as_str() })
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Binding {
    pub id: String,
    /// Of the file that holds it.
    pub scope: Scope,
    pub target: Ref,
    pub priority: f64,
    /// Any one of them may match.
    pub rules: Vec<Rule>,
    #[serde(flatten)]
    pub at: Location,
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules: Vec<_> = self.rules.iter().map(Rule::to_string).collect();
        write!(f, "{} → {}", rules.join(", "), self.target.id)
    }
}

pub enum Verdict<'a> {
    NoMatch,
    Winner(&'a Binding),
    /// They rank equally and name different entries.
    Conflict(&'a Binding, &'a Binding),
}

pub fn choose<'a>(bindings: &'a [Binding], model: &Model) -> Verdict<'a> {
    let rank = |binding: &'a Binding| {
        let narrowest =
            binding.rules.iter().filter(|rule| rule.matches(model)).map(Rule::narrowness).max()?;
        Some(((binding.priority, narrowest), binding))
    };
    let ranked: Vec<_> = bindings.iter().filter_map(rank).collect();
    let Some((best, winner)) = ranked.iter().reduce(|best, next| if next.0 > best.0 { next } else { best })
    else {
        return Verdict::NoMatch;
    };
    match ranked.iter().find(|(rank, binding)| rank == best && binding.target != winner.target) {
        Some((_, rival)) => Verdict::Conflict(winner, rival),
        None => Verdict::Winner(winner),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_matches_any_run_of_characters() {
        let matches = |pattern: &str, name| pattern.parse::<Pattern>().unwrap().matches(name);
        assert!(
            matches("*", "") && matches("a*c*e", "ab/cde") && matches("a**", "a") && matches("a.b", "a.b")
        );
        assert!(
            !matches("a*a", "a") && !matches("a", "ab") && !matches("A*", "a") && !matches("*b*a*", "ab")
        );
    }

    #[test]
    fn priority_then_exactness_then_the_narrower_pattern_wins() {
        let winner = |rules: &[(&str, f64)]| {
            let binding = |&(rule, priority): &(&str, f64)| {
                let (provider, model) = rule.split_once('/').unwrap();
                let rules = vec![Rule { provider: provider.parse().unwrap(), model: model.parse().unwrap() }];
                Binding {
                    id: rule.into(),
                    scope: Scope::Global,
                    target: Ref::global(rule),
                    priority,
                    rules,
                    at: Location::file(""),
                }
            };
            match choose(&rules.iter().map(binding).collect::<Vec<_>>(), &"acme/x-large-2".parse().unwrap()) {
                Verdict::NoMatch => "none".to_owned(),
                Verdict::Winner(binding) => binding.id.clone(),
                Verdict::Conflict(..) => "conflict".to_owned(),
            }
        };
        let widest_first = ["*/*", "a*/*", "*/x-*", "*/x-large-*", "acme/*", "*/x-large-2", "acme/x-large-2"];
        for pair in widest_first.windows(2) {
            assert_eq!(winner(&[(pair[0], 0.0), (pair[1], 0.0)]), pair[1]);
            assert_eq!(winner(&[(pair[1], 0.0), (pair[0], 0.5)]), pair[0]);
        }
        assert_eq!(winner(&[("*/x-*", 0.0), ("*/*-2", 0.0)]), "conflict");
        assert_eq!(winner(&[("*/x-*", 0.0), ("*/x-*", 0.0)]), "*/x-*");
        assert_eq!(winner(&[("other/*", 0.0)]), "none");
    }
}
