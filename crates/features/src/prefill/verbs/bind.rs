//! `default`, `bind`, `unbind` and `bindings`.

use std::fmt;

use base::Context;
use base::error::{Error, Result};
use base::files::{Scope, Workspace, append_object, list_property, objects_where, set_property};
use base::report::Report;
use base::text::random_hex;
use base::wording::hint_or;
use serde::Serialize;
use serde_json::json;

use super::change::changed;
use crate::choosing::model_filter::ModelFilter;
use crate::choosing::selection::Selection;
use crate::prefill::config::{self, PrefillConfig, StoredBinding, duplicate_binding};
use crate::prefill::precedence::ChosenExample;
use crate::prefill::recorded;

/// A sentence to append while the configuration decides nothing.
fn note_on_recorded_choice(context: &Context) -> String {
    match recorded::load(&context.workspace) {
        Ok(Selection::Auto) => String::new(),
        _ => format!(
            " A recorded choice comes first: pick Automatic, or run {}.",
            context.command("examples auto")
        ),
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "default")]
pub struct DefaultExample {
    #[serde(rename = "defaultProfileId")]
    id: Option<String>,
    #[serde(skip)]
    is_new: bool,
    #[serde(skip)]
    scope: Scope,
    #[serde(skip)]
    note: String,
}

pub fn show_default(context: &Context, scope: Scope) -> Result<DefaultExample> {
    let id = PrefillConfig::load_in(&context.workspace, scope)?.default;
    Ok(DefaultExample { id, scope, is_new: false, note: note_on_recorded_choice(context) })
}

pub fn set_default(context: &Context, scope: Scope, id: Option<String>) -> Result<Report> {
    let workspace = &context.workspace;
    if let Some(id) = &id {
        ChosenExample::by_user(&mut context.reader(), id)?;
    }
    PrefillConfig::edit(workspace, scope, |_, root| {
        set_property(root, "defaultProfileId", json!(id));
        Ok(())
    })?;
    Ok(changed(context, &DefaultExample { id, scope, is_new: true, note: note_on_recorded_choice(context) }))
}

impl fmt::Display for DefaultExample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = &self.note;
        let place = if self.scope == Scope::Project { " in this project" } else { "" };
        match &self.id {
            Some(id) if self.is_new => write!(f, "The default{place} is \"{id}\".{note}"),
            Some(id) => write!(f, "The default{place} is \"{id}\". Adding --clear removes it.{note}"),
            None if self.is_new => write!(f, "There is no default{place} now."),
            None => write!(f, "There is no default{place}."),
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "bound")]
struct ExampleBound<'a> {
    binding: StoredBinding,
    #[serde(skip)]
    id: &'a str,
    #[serde(skip)]
    filter: ModelFilter,
    #[serde(skip)]
    note: String,
}

pub fn bind(context: &Context, scope: Scope, id: &str, filter: ModelFilter) -> Result<Report> {
    let workspace = &context.workspace;
    ChosenExample::by_user(&mut context.reader(), id)?;
    let binding = StoredBinding::new(&format!("b-{}", random_hex::<4>()), id, &filter);
    PrefillConfig::edit(workspace, scope, |config, root| {
        if let Some(existing) = config.bindings.iter().find(|other| other.filters.contains(&filter)) {
            return Err(duplicate_binding(&filter, &existing.at).into());
        }
        append_object(&list_property(root, "bindings", &config::path(workspace, scope))?, json!(binding));
        Ok(())
    })?;
    Ok(changed(context, &ExampleBound { binding, id, filter, note: note_on_recorded_choice(context) }))
}

impl fmt::Display for ExampleBound<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Added {} → {}.{}", self.filter, self.id, self.note)?;
        if self.filter.provider.as_str().contains('/') {
            write!(f, " To name a model, put a space after the provider, not a slash.")?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "unbound", rename_all = "camelCase")]
struct ExampleUnbound<'a> {
    binding_id: &'a str,
}

pub fn unbind(context: &Context, scope: Scope, binding_id: &str) -> Result<Report> {
    PrefillConfig::edit(&context.workspace, scope, |config, root| {
        if !config.bindings.iter().any(|binding| binding.id == binding_id) {
            let ids = config.bindings.iter().map(|binding| &binding.id);
            let cure = hint_or(
                binding_id,
                ids,
                "this file has none, and --project chooses between yours and the project's",
            );
            return Err(Error::NotFound(format!("no binding has the id \"{binding_id}\"{cure}")));
        }
        let list = list_property(root, "bindings", &config::path(&context.workspace, scope))?;
        for binding in objects_where(&list, |binding| binding["id"] == binding_id) {
            binding.remove();
        }
        Ok(())
    })?;
    Ok(changed(context, &ExampleUnbound { binding_id }))
}

impl fmt::Display for ExampleUnbound<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Removed the binding {}.", self.binding_id)
    }
}

#[derive(Default, Serialize)]
#[serde(tag = "kind", rename = "bindings")]
pub struct BindingList {
    bindings: Vec<StoredBinding>,
    #[serde(skip)]
    lines: Vec<String>,
}

pub fn list(workspace: &Workspace, scope: Scope) -> Result<BindingList> {
    let mut list = BindingList::default();
    for binding in PrefillConfig::load_in(workspace, scope)?.bindings {
        list.bindings.push(StoredBinding::new(&binding.id, &binding.target.id, &binding.filters[0]));
        list.lines.push(format!("{}: {binding}", binding.id));
    }
    Ok(list)
}

impl fmt::Display for BindingList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lines.is_empty() {
            return write!(f, "There are no bindings.");
        }
        write!(f, "{}", self.lines.join("\n"))
    }
}
