//! The fifteen kinds of request, and the verdict on one prompt.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    FeatureLightweight,
    FeatureComplex,
    Bug,
    Refactor,
    Maintenance,
    Documentation,
    Test,
    Planning,
    Research,
    Review,
    Question,
    Troubleshooting,
    Operations,
    Continuation,
    Other,
    /// One of the user's routes, by the name of its skill.
    #[serde(untagged)]
    Route(String),
}

impl Kind {
    pub fn named(name: &str) -> Self {
        serde_json::from_value(name.into()).unwrap_or(Self::Other)
    }

    /// For people. Programs and models get the name.
    fn in_words(&self) -> String {
        match self {
            Self::FeatureLightweight => "lightweight feature".to_owned(),
            Self::FeatureComplex => "complex feature".to_owned(),
            kind => kind.to_string(),
        }
    }

    pub fn is_feature(&self) -> bool {
        matches!(self, Self::FeatureLightweight | Self::FeatureComplex)
    }

    /// Whether a skill may follow from it.
    pub fn is_routed(&self) -> bool {
        self.is_feature() || matches!(self, Self::Route(_))
    }

    /// It changes nothing, so a go-ahead after it begins work that has not been judged yet.
    pub fn is_discussion(&self) -> bool {
        matches!(self, Self::Planning | Self::Research | Self::Review | Self::Question)
    }

    /// A step on the way, which does not end the task in hand.
    pub fn is_aside(&self) -> bool {
        let is_task = matches!(self, Self::Bug | Self::Planning | Self::Research | Self::Review);
        !is_task && !self.is_routed()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decider {
    Rule,
    Classifier,
    Model,
    User,
    /// Nobody could decide, so the main model is asked to.
    Fallback,
}

impl fmt::Display for Decider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rule => "a local rule",
            Self::Classifier => "the local classifier",
            Self::Model => "a model",
            Self::User => "you",
            Self::Fallback => "nobody",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// `None` when there is no verdict.
    pub kind: Option<Kind>,
    pub by: Decider,
    /// Untrusted when a model wrote it. It is shown to the user, never stored or sent to the main model.
    pub reason: String,
}

impl Verdict {
    pub fn new(kind: Kind, by: Decider, reason: impl Into<String>) -> Self {
        Self { kind: Some(kind), by, reason: reason.into() }
    }

    pub fn none(reason: impl Into<String>) -> Self {
        Self { kind: None, by: Decider::Fallback, reason: reason.into() }
    }

    pub fn describe(&self) -> String {
        match &self.kind {
            Some(kind) => format!("{}, decided by {}", kind.in_words(), self.by),
            None => "no verdict".to_owned(),
        }
    }

    pub fn is_routed(&self) -> bool {
        self.kind.as_ref().is_some_and(Kind::is_routed)
    }
}

/// With its reason, so only for the user.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.describe(), self.reason)
    }
}
