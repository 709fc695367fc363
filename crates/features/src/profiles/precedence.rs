//! Which profile the selection, the bindings and the defaults name. No file is read here.

use std::fmt;

use base::error::Problem;
use base::model::Model;
use serde::Serialize;

use super::config::{Mention, Scoped, Subagents};
use super::configs::Configs;
use crate::choosing::binding::{BestBinding, Binding, best_binding};
use crate::choosing::selection::Selection;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SelectedBy {
    Flag,
    Session,
    Config,
    Default,
}

impl fmt::Display for SelectedBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone)]
pub struct Selected {
    pub selection: Selection,
    pub by: SelectedBy,
}

#[derive(Debug)]
pub struct ProfileQuery {
    /// By a flag or the session, which outrank the configuration.
    pub selected: Option<Selected>,
    pub model: Option<Model>,
    pub is_subagent: bool,
    /// By `profiles.enabled`.
    pub is_switched_off: bool,
}

/// The profile that should apply, if any.
#[derive(Default)]
pub struct Nomination {
    pub profile: Option<Mention>,
    /// Why it is this one, or none.
    pub reason: String,
    pub binding: Option<String>,
    /// Bindings that did not win, and why.
    pub discarded: Vec<String>,
    pub tie: Option<Problem>,
}

impl Nomination {
    fn of(profile: Mention, reason: String) -> Self {
        Self { profile: Some(profile), reason, ..Self::default() }
    }

    fn none(reason: &str) -> Self {
        Self { reason: reason.to_owned(), ..Self::default() }
    }
}

pub fn selection_in_effect(configs: &Configs, query: &ProfileQuery) -> Selected {
    if let Some(selected) = &query.selected {
        return selected.clone();
    }
    match configs.setting(|config| config.selection.clone()) {
        Some(configured) => Selected { selection: configured.value, by: SelectedBy::Config },
        None => Selected { selection: Selection::Auto, by: SelectedBy::Default },
    }
}

pub fn nominate(configs: &Configs, query: &ProfileQuery, selected: &Selected) -> Nomination {
    let mut policy = Subagents::Inherit;
    if query.is_subagent {
        policy = configs.setting_or_default(|config| config.subagents);
    }

    if query.is_switched_off {
        return Nomination::none("profiles are switched off in pi-brief.json");
    }
    if selected.selection == Selection::Off {
        return Nomination::none("profiles are off");
    }
    if !configs.faults().is_empty() {
        return Nomination::none("the configuration is broken");
    }
    if policy == Subagents::Off {
        return Nomination::none("subagents get no profile");
    }
    if let Some(pinned) = selected.selection.pinned()
        && (policy == Subagents::Inherit || selected.by == SelectedBy::Flag)
    {
        return Nomination::of(Mention::plain(pinned), format!("{pinned} was chosen by the {}", selected.by));
    }
    match &query.model {
        Some(model) => for_model(configs, model, policy),
        None => Nomination::none("there is no model to choose by"),
    }
}

fn for_model(configs: &Configs, model: &Model, policy: Subagents) -> Nomination {
    let mut best = None;
    let mut discarded = Vec::new();
    let mut is_inherited = true;
    for layer in configs.nearest_first() {
        if is_inherited && best.is_none() {
            best = best_binding(&layer.config.bindings, model);
        }
        for binding in &layer.config.bindings {
            if matches!(best, Some(BestBinding::One(winner)) if std::ptr::eq(winner, binding)) {
                continue;
            }
            let why = if !binding.matches(model) {
                "does not match"
            } else if !is_inherited {
                "the project does not inherit it"
            } else {
                "another ranks as high or higher"
            };
            discarded.push(format!("{} {why}", scoped_id(binding)));
        }
        is_inherited &= layer.config.inherit_global_bindings != Some(false);
    }

    let nomination = match best {
        Some(BestBinding::One(binding)) => by_binding(binding, model),
        Some(BestBinding::Tie(first, second)) => tie(first, second, model),
        None if policy == Subagents::Bindings => {
            Nomination::none("no binding matches, and subagents get no default")
        }
        None => by_default(configs),
    };
    Nomination { discarded, ..nomination }
}

fn by_binding(binding: &Binding, model: &Model) -> Nomination {
    let reason = format!("binding {} matches {}", binding.id, model.name());
    Nomination { binding: Some(scoped_id(binding)), ..Nomination::of(Mention::in_binding(binding), reason) }
}

fn tie(first: &Binding, second: &Binding, model: &Model) -> Nomination {
    let message = format!(
        "bindings \"{}\" and \"{}\" tie for {}; give one a priority",
        first.id,
        second.id,
        model.name()
    );
    let problem = second.at.problem(message).coded("binding-conflict");
    Nomination { tie: Some(problem), ..Nomination::none("two bindings conflict") }
}

fn by_default(configs: &Configs) -> Nomination {
    match configs.setting(|config| config.default_profile.clone()) {
        Some(Scoped { value, scope }) => Nomination::of(value, format!("it is the {scope} default")),
        None => Nomination::none("no binding matches, and there is no default"),
    }
}

fn scoped_id(binding: &Binding) -> String {
    format!("{}:{}", binding.scope, binding.id)
}
