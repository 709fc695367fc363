//! Which models a binding is for.

use std::fmt;
use std::str::FromStr;

use base::model::Model;
use serde::{Deserialize, Serialize};

/// Covers a whole name. `*` is the only wildcard, and crosses `/`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct Pattern(String);

impl TryFrom<String> for Pattern {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() || text.contains(char::is_control) {
            return Err("a pattern is a name, with * for any characters");
        }
        Ok(Self(text))
    }
}

impl FromStr for Pattern {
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

    /// The pattern, or `words` if it matches anything.
    pub fn or_if_any<'a>(&'a self, words: &'a str) -> &'a str {
        if self.is_any() { words } else { &self.0 }
    }

    pub fn matches(&self, name: &str) -> bool {
        let Some((start, rest)) = self.0.split_once('*') else { return self.0 == name };
        let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
        let Some(mut unmatched) = name.strip_prefix(start).and_then(|name| name.strip_suffix(end)) else {
            return false;
        };
        for part in middle.split('*') {
            let Some((_, after)) = unmatched.split_once(part) else { return false };
            unmatched = after;
        }
        true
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
#[serde(default, deny_unknown_fields, expecting = "an object with a provider or a model")]
pub struct ModelFilter {
    pub provider: Pattern,
    pub model: Pattern,
}

/// Compares field by field, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Narrowness {
    has_exact_model: bool,
    has_exact_provider: bool,
    model_length: usize,
    provider_length: usize,
}

impl ModelFilter {
    pub fn matches(&self, model: &Model) -> bool {
        self.provider.matches(&model.provider) && self.model.matches(&model.id)
    }

    pub(super) fn narrowness(&self) -> Narrowness {
        Narrowness {
            has_exact_model: self.model.is_exact(),
            has_exact_provider: self.provider.is_exact(),
            model_length: self.model.literal_length(),
            provider_length: self.provider.literal_length(),
        }
    }
}

impl fmt::Display for ModelFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} · {}", self.provider.or_if_any("any provider"), self.model.or_if_any("any model"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_matches_any_run_of_characters() {
        let matches = |pattern: &str, name| pattern.parse::<Pattern>().unwrap().matches(name);
        for (pattern, name) in [("*", ""), ("a*c*e", "ab/cde"), ("a**", "a"), ("a.b", "a.b")] {
            assert!(matches(pattern, name), "{pattern}");
        }
        for (pattern, name) in [("a*a", "a"), ("a", "ab"), ("A*", "a"), ("*b*a*", "ab")] {
            assert!(!matches(pattern, name), "{pattern}");
        }
    }
}
