//! What one `config.json` says.

use std::collections::BTreeMap;

use base::error::{Location, Problem};
use base::files::Scope;
use serde::{Deserialize, Serialize};

use crate::choosing::binding::Binding;
use crate::choosing::selection::{Ref, Selection};

#[derive(Debug, Default, Clone)]
pub struct ProfileConfig {
    pub selection: Option<Selection>,
    pub default_profile: Option<Mention>,
    pub profiles: BTreeMap<String, Metadata>,
    pub bindings: Vec<Binding>,
    pub inherit_global_bindings: Option<bool>,
    pub subagents: Option<Subagents>,
    pub position: Option<Position>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Subagents {
    Off,
    /// Bindings and an explicit `--sp-profile` apply; pins and defaults do not.
    #[default]
    Bindings,
    Inherit,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Position {
    #[default]
    Top,
    Section,
}

#[derive(Debug, Clone)]
pub struct Metadata {
    pub description: Option<String>,
    /// A parent that cannot be read voids the profile, which would mislead without its base.
    pub extends: Option<Result<Parent, Problem>>,
}

#[derive(Debug, Clone)]
pub struct Parent {
    pub reference: Ref,
    pub at: Location,
}

/// A profile's name, with the line that has it, where a fault is then reported.
#[derive(Debug, Clone)]
pub struct Mention {
    pub reference: Ref,
    pub at: Option<Location>,
}

impl Mention {
    pub fn plain(reference: &Ref) -> Self {
        Self { reference: reference.clone(), at: None }
    }

    pub fn in_binding(binding: &Binding) -> Self {
        Self { reference: binding.target.clone(), at: Some(binding.at.clone()) }
    }
}

/// A setting's value, and whose file gave it.
pub struct Scoped<T> {
    pub value: T,
    pub scope: Scope,
}

impl ProfileConfig {
    /// Each profile that a binding, the default or the selection names.
    pub fn mentions(&self) -> Vec<Mention> {
        let mut mentions: Vec<_> = self.bindings.iter().map(Mention::in_binding).collect();
        mentions.extend(self.default_profile.clone());
        mentions.extend(self.selection.as_ref().and_then(Selection::pinned).map(Mention::plain));
        mentions
    }
}
