//! Which example a new conversation gets. A failure never falls through to a later step.

use base::Context;
use base::error::Result;
use base::files::Workspace;
use serde::{Deserialize, Serialize};

use super::checks::check_typed_id;
use super::config::PrefillConfig;
use super::folder::ExampleFolder;
use super::recorded;
use super::switches::{OffVariable, flagged_example};
use crate::choosing::binding::{BestBinding, best_binding};
use crate::choosing::selection::Selection;

pub enum ExampleOrReason<T> {
    Example(T),
    /// Why there is none, when nothing has failed.
    Reason(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChosenBy {
    Manual,
    Binding,
    Default,
}

pub struct ChosenExample {
    pub folder: ExampleFolder,
    pub by: ChosenBy,
    pub binding_id: Option<String>,
}

impl ChosenExample {
    pub fn by_user(workspace: &Workspace, id: &str) -> Result<Self> {
        check_typed_id(id)?;
        Ok(Self { folder: ExampleFolder::load(workspace, id)?, by: ChosenBy::Manual, binding_id: None })
    }
}

pub fn for_new_conversation(context: &Context) -> Result<ExampleOrReason<ChosenExample>> {
    let workspace = &context.workspace;
    if let Some(id) = flagged_example(context) {
        return Ok(ExampleOrReason::Example(ChosenExample::by_user(workspace, id)?));
    }
    let selection = recorded::load(workspace)?;
    if selection == Selection::Off {
        return Ok(ExampleOrReason::Reason("prefill is off"));
    }
    OffVariable::of(context).check()?;
    if let Some(pinned) = selection.pinned() {
        return Ok(ExampleOrReason::Example(ChosenExample::by_user(workspace, &pinned.id)?));
    }
    match by_configuration(context)? {
        Some(chosen) => Ok(ExampleOrReason::Example(chosen)),
        None => Ok(ExampleOrReason::Reason("no example is chosen, bound or the default")),
    }
}

fn by_configuration(context: &Context) -> Result<Option<ChosenExample>> {
    let config = PrefillConfig::load(&context.workspace)?;
    let load = |id, code| ExampleFolder::load(&context.workspace, id).map_err(|problem| problem.coded(code));
    match context.model.as_ref().and_then(|model| best_binding(&config.bindings, model)) {
        Some(BestBinding::One(binding)) => {
            let folder = load(&binding.target.id, "binding-profile-unavailable")?;
            Ok(Some(ChosenExample { folder, by: ChosenBy::Binding, binding_id: Some(binding.id.clone()) }))
        }
        Some(BestBinding::Tie(first, second)) => {
            let message = format!("the bindings \"{first}\" and \"{second}\" match equally well");
            Err(second.at.problem(message).coded("duplicate-binding").into())
        }
        None => {
            let Some(id) = &config.default else { return Ok(None) };
            let folder = load(id, "default-profile-unavailable")?;
            Ok(Some(ChosenExample { folder, by: ChosenBy::Default, binding_id: None }))
        }
    }
}
