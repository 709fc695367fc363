//! `default`, `bind`, `unbind` and `bindings`.

use serde_json::{Value, json};

use super::Commands;
use crate::library::binding::{Binding, Rule};
use crate::library::flows::Library;
use crate::library::{Ref, Selection};
use crate::prefill::catalog::Catalog;
use crate::prefill::choice::{Chosen, recorded};
use crate::prefill::config::{self, Config};
use crate::prefill::diagnostic::{Diagnostic, Result};
use base::files::{Scope, append_object, list_property, objects_where, set_property};
use base::ports::Choice;
use base::report::Report;
use base::text::{random_hex, reversible};

fn stored(id: &str, profile_id: &str, rule: &Rule) -> Value {
    let model = Some(&rule.model).filter(|model| !model.is_any());
    json!({ "id": id, "profileId": profile_id, "provider": rule.provider, "model": model })
}

impl Commands<'_> {
    pub(super) fn show_default(&self) -> Result<Report> {
        let default = Config::load(&self.context.workspace)?.default;
        let text = match &default {
            Some(id) => format!(
                "The default is \"{id}\". `/prefill default --clear` removes it.{}",
                self.hidden_by_choice()
            ),
            None => "There is no default.".to_owned(),
        };
        Ok(Report::new(text, json!({ "kind": "default", "defaultProfileId": default })))
    }

    pub(super) fn set_default(&self, id: Option<&str>) -> Result<Report> {
        id.map(|id| Chosen::manually(&self.context.workspace, id)).transpose()?;
        Config::edit(
            &self.context.workspace,
            |_| Ok(()),
            |root| {
                set_property(root, "defaultProfileId", json!(id));
                Ok(())
            },
        )?;
        let text = id.map_or("There is no default now.".to_owned(), |id| {
            format!("The default is \"{id}\".{}", self.hidden_by_choice())
        });
        Ok(Report::new(text, json!({ "kind": "default", "defaultProfileId": id })))
    }

    pub(super) fn add_binding(&self, profile_id: &str, rule: Rule) -> Result<Report> {
        let workspace = &self.context.workspace;
        Chosen::manually(workspace, profile_id)?;
        let binding = stored(&format!("b-{}", random_hex::<4>()), profile_id, &rule);
        let is_new =
            |config: &Config| match config.bindings.iter().find(|binding| binding.rules.contains(&rule)) {
                Some(existing) => Err(config::duplicate(&rule).at(existing.at.clone())),
                None => Ok(()),
            };
        let path = workspace.path(Scope::Global, &config::name());
        Config::edit(workspace, is_new, |root| {
            append_object(&list_property(root, "bindings", &path)?, binding.clone());
            Ok(())
        })?;
        let mut text = format!("Added {rule} → {profile_id}.{}", self.hidden_by_choice());
        if rule.provider.as_str().contains('/') {
            text += " To name a model, put a space after the provider, not a slash.";
        }
        Ok(Report::new(text, json!({ "kind": "bound", "binding": binding })))
    }

    pub(super) fn remove_binding(&self, id: &str) -> Result<Report> {
        let exists = |config: &Config| match config.bindings.iter().any(|binding| binding.id == id) {
            true => Ok(()),
            false => {
                Err(Diagnostic::new("command", "invalid-id", format_args!("no binding has the id \"{id}\"")))
            }
        };
        let path = self.context.workspace.path(Scope::Global, &config::name());
        Config::edit(&self.context.workspace, exists, |root| {
            objects_where(&list_property(root, "bindings", &path)?, |binding| binding["id"] == id)
                .into_iter()
                .for_each(|it| it.remove());
            Ok(())
        })?;
        Ok(Report::new(
            format_args!("Removed the binding {id}."),
            json!({ "kind": "unbound", "bindingId": id }),
        ))
    }

    pub(super) fn list_bindings(&self) -> Result<Report> {
        let bindings = self.bindings()?;
        let lines: Vec<_> = bindings.iter().map(|binding| format!("{}: {binding}", binding.id)).collect();
        let json: Vec<_> = bindings.iter().map(|it| stored(&it.id, &it.target.id, &it.rules[0])).collect();
        let text = if lines.is_empty() { "There are no bindings.".to_owned() } else { lines.join("\n") };
        Ok(Report::new(text, json!({ "kind": "bindings", "bindings": json })))
    }

    fn hidden_by_choice(&self) -> &'static str {
        match recorded(&self.context.workspace) {
            Ok(Selection::Auto) => "",
            _ => " A recorded choice comes first: pick Automatic, or run `/prefill auto`.",
        }
    }
}

impl Library for Commands<'_> {
    type Error = Box<Diagnostic>;

    fn choices(&self) -> Vec<(Choice, Ref)> {
        let examples = Catalog::load(&self.context.workspace).unwrap_or_default().examples;
        let choice = |it: &crate::prefill::catalog::Example| {
            let choice =
                Choice::new(format!("{}: {}", it.id, reversible(&it.name)), reversible(&it.description));
            (choice.previewing(&super::show::transcript(it)), Ref::global(&it.id))
        };
        examples.iter().map(choice).collect()
    }

    fn bindings(&self) -> Result<Vec<Binding>> {
        Ok(Config::load(&self.context.workspace)?.bindings)
    }

    fn bind(&self, target: &Ref, rule: Rule) -> Result<Report> {
        self.add_binding(&target.id, rule).map(|it| self.changed(it))
    }

    fn unbind(&self, binding: &Binding) -> Result<Report> {
        self.remove_binding(&binding.id).map(|it| self.changed(it))
    }
}
