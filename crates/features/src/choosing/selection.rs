//! The name of a profile or an example, and the user's selection among them.

use std::fmt;

use base::files::Scope;
use serde::{Deserialize, Serialize};

/// Written as `global:id` or `project:id`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub struct Ref {
    pub scope: Scope,
    pub id: String,
}

impl Ref {
    /// An id without a prefix gets `default_scope`.
    pub fn parse(text: &str, default_scope: Scope) -> Self {
        for scope in Scope::BOTH {
            if let Some(id) = text.strip_prefix(&format!("{scope}:")) {
                return Self { scope, id: id.to_owned() };
            }
        }
        Self { scope: default_scope, id: text.to_owned() }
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

// Serialises as pi-prompt-profiles stored it. In a file `Name` is a string, as its scope depends on the file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(tag = "mode", rename_all = "lowercase")]
pub enum Selection<Name = Ref> {
    /// Bindings decide, then the default.
    #[default]
    Auto,
    Off,
    Manual {
        profile: Name,
    },
}

impl Selection<String> {
    pub fn in_scope(self, scope: Scope) -> Selection {
        match self {
            Self::Auto => Selection::Auto,
            Self::Off => Selection::Off,
            Self::Manual { profile } => Selection::Manual { profile: Ref::parse(&profile, scope) },
        }
    }
}

impl Selection {
    pub fn pinned(&self) -> Option<&Ref> {
        match self {
            Self::Manual { profile } => Some(profile),
            Self::Auto | Self::Off => None,
        }
    }

    pub fn mode(&self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Off => "off",
            Self::Manual { .. } => "manual",
        }
    }
}
