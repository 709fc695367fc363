//! What profiles and prefill have in common: named texts, a selection among them, bindings to
//! models, and the dialogs for all three. Each feature adds its file formats and its precedence.

pub mod binding;
pub mod flows;

use std::fmt;

use serde::{Deserialize, Serialize};

use base::files::Scope;

/// Names one entry of a library.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub struct Ref {
    pub scope: Scope,
    pub id: String,
}

impl Ref {
    /// Splits `global:id`, `project:id` or a bare id.
    pub fn split(text: &str) -> (Option<Scope>, &str) {
        let scoped = |scope: Scope| Some((Some(scope), text.strip_prefix(&format!("{scope}:"))?));
        Scope::BOTH.into_iter().find_map(scoped).unwrap_or((None, text))
    }

    pub fn parse(text: &str, bare: Scope) -> Self {
        let (scope, id) = Self::split(text);
        Self { scope: scope.unwrap_or(bare), id: id.to_owned() }
    }

    pub fn global(id: &str) -> Self {
        Self { scope: Scope::Global, id: id.to_owned() }
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.scope, self.id)
    }
}

impl From<Ref> for String {
    fn from(reference: Ref) -> Self {
        reference.to_string()
    }
}

impl From<String> for Ref {
    fn from(text: String) -> Self {
        Self::parse(&text, Scope::Global)
    }
}

/// Serialises as pi-prompt-profiles stored it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "mode", rename_all = "lowercase")]
pub enum Selection {
    /// Bindings decide, then the default.
    #[default]
    Auto,
    Off,
    Manual {
        profile: Ref,
    },
}

impl Selection {
    pub fn pinned(&self) -> Option<&Ref> {
        if let Self::Manual { profile } = self { Some(profile) } else { None }
    }

    pub fn mode(&self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Off => "off",
            Self::Manual { .. } => "manual",
        }
    }
}

/// A change is made even while its feature is held back, but the user must not take it for one in effect.
pub fn with_caveat(mut report: base::report::Report, obstacle: Option<&str>) -> base::report::Report {
    if let Some(obstacle) = obstacle {
        report.text += &format!("\nThis has no effect while {obstacle}.");
        report.level = report.level.max(base::ports::Level::Warning);
    }
    report
}
