//! Which example a new conversation gets. A failure never falls through to a later step, except that a
//! project's cannot take the user's example away.

use base::Context;
use base::error::{Error, Location, Problem, Result};
use base::files::{Reader, Workspace};
use base::wording::hint;
use serde::{Deserialize, Serialize};

use super::checks::check_id;
use super::config::PrefillConfig;
use super::folder::{ExampleFolder, folder_names};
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
    /// By a project's `config.json`.
    pub is_projects_choice: bool,
}

impl ChosenExample {
    pub fn by_user(reader: &mut Reader, id: &str) -> Result<Self> {
        check_typed_id(id, reader.workspace)?;
        Ok(Self {
            folder: ExampleFolder::load(reader, id)?,
            by: ChosenBy::Manual,
            binding_id: None,
            is_projects_choice: false,
        })
    }
}

/// For an id that is in no file.
pub fn check_typed_id(id: &str, workspace: &Workspace) -> Result<()> {
    let Err(problem) = check_id(id, &Location::file(id)) else { return Ok(()) };
    let fault = if id.is_empty() { "give the id of an example" } else { &problem.message };
    Err(Error::Invalid(format!("{fault}{}", hint(id, folder_names(workspace)))))
}

pub fn for_new_conversation(
    reader: &mut Reader,
    context: &Context,
) -> Result<ExampleOrReason<ChosenExample>> {
    let workspace = &context.workspace;
    if let Some(id) = flagged_example(context) {
        return Ok(ExampleOrReason::Example(ChosenExample::by_user(reader, id)?));
    }
    let selection = recorded::load(workspace)?;
    if selection == Selection::Off {
        return Ok(ExampleOrReason::Reason("prefill is off"));
    }
    OffVariable::of(context).check()?;
    if let Some(pinned) = selection.pinned() {
        return Ok(ExampleOrReason::Example(ChosenExample::by_user(reader, &pinned.id)?));
    }
    for config in PrefillConfig::of_project(reader) {
        match by_configuration(&config, ExampleFolder::load_for_project, reader, context) {
            Ok(Some(chosen)) => {
                return Ok(ExampleOrReason::Example(ChosenExample { is_projects_choice: true, ..chosen }));
            }
            Ok(None) => {}
            Err(problem) => reader.report(problem),
        }
    }
    match by_configuration(&PrefillConfig::load(workspace)?, ExampleFolder::load, reader, context)? {
        Some(chosen) => Ok(ExampleOrReason::Example(chosen)),
        None => Ok(ExampleOrReason::Reason("no example is chosen, bound or the default")),
    }
}

fn by_configuration(
    config: &PrefillConfig,
    load: fn(&mut Reader, &str) -> Result<ExampleFolder, Problem>,
    reader: &mut Reader,
    context: &Context,
) -> Result<Option<ChosenExample>, Problem> {
    let mut load = |id, code| load(reader, id).map_err(|problem| problem.coded(code));
    match context.model.as_ref().and_then(|model| best_binding(&config.bindings, model)) {
        Some(BestBinding::One(binding)) => {
            let folder = load(&binding.target.id, "binding-profile-unavailable")?;
            Ok(Some(ChosenExample {
                folder,
                by: ChosenBy::Binding,
                binding_id: Some(binding.id.clone()),
                is_projects_choice: false,
            }))
        }
        Some(BestBinding::Tie(first, second)) => {
            let message = format!("the bindings \"{first}\" and \"{second}\" match equally well; remove one");
            Err(second.at.problem(message).coded("duplicate-binding"))
        }
        None => {
            let Some(id) = &config.default else { return Ok(None) };
            let folder = load(id, "default-profile-unavailable")?;
            Ok(Some(ChosenExample {
                folder,
                by: ChosenBy::Default,
                binding_id: None,
                is_projects_choice: false,
            }))
        }
    }
}
