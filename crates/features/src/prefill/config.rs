//! `prefills/config.json`: the default, and the bindings.

use std::collections::HashSet;
use std::path::PathBuf;

use base::error::{Location, Problem, Result};
use base::files::{REFUSED, Reader, Scope, Source, Trust, Workspace, read_text, set_property, strict};
use jsonc_parser::cst::CstObject;
use serde::{Deserialize, Serialize};

use super::checks::{check_id, check_label};
use super::names::CONFIG_FILE;
use crate::choosing::binding::Binding;
use crate::choosing::model_filter::ModelFilter;
use crate::choosing::selection::Ref;

#[derive(Debug, Default)]
pub struct PrefillConfig {
    pub default: Option<String>,
    pub bindings: Vec<Binding>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StoredConfig {
    #[serde(rename = "schemaVersion")]
    _version: u32,
    default_profile_id: Option<String>,
    #[serde(default)]
    bindings: Vec<StoredBinding>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StoredBinding {
    id: String,
    profile_id: String,
    provider: String,
    model: Option<String>,
}

impl StoredBinding {
    pub fn new(id: &str, example_id: &str, filter: &ModelFilter) -> Self {
        Self {
            id: id.to_owned(),
            profile_id: example_id.to_owned(),
            provider: filter.provider.as_str().to_owned(),
            model: (!filter.model.is_any()).then(|| filter.model.as_str().to_owned()),
        }
    }
}

pub fn path(workspace: &Workspace, scope: Scope) -> PathBuf {
    workspace.path(scope, CONFIG_FILE)
}

pub fn model_filter(provider: &str, model: Option<&str>, at: &Location) -> Result<ModelFilter, Problem> {
    let model = model.unwrap_or("*");
    check_label("provider", provider, at)?;
    check_label("model", model, at)?;
    // A label that passes is also a pattern.
    Ok(ModelFilter {
        provider: provider.parse().unwrap_or_default(),
        model: model.parse().unwrap_or_default(),
    })
}

pub fn duplicate_binding(filter: &ModelFilter, at: &Location) -> Problem {
    at.problem(format!("there is already a binding for {filter}; remove it first")).coded("duplicate-binding")
}

impl PrefillConfig {
    /// The user's own.
    pub fn load(workspace: &Workspace) -> Result<Self, Problem> {
        let path = path(workspace, Scope::Global);
        let Some(text) = read_text(&path)? else { return Ok(Self::default()) };
        Self::parse(&Source { scope: Scope::Global, path, text })
    }

    /// The file that commands edit in a scope.
    pub fn load_in(workspace: &Workspace, scope: Scope) -> Result<Self, Problem> {
        if scope == Scope::Global {
            return Self::load(workspace);
        }
        let path = path(workspace, scope);
        if workspace.trust() == Trust::Refused {
            return Err(Location::file(path).problem(REFUSED));
        }
        match Reader::new(workspace).read(scope, &path) {
            Some(source) => Self::parse(&source),
            None if path.exists() => Err(Location::file(path).problem("it cannot be read; see /brief check")),
            None => Ok(Self::default()),
        }
    }

    /// Those of the project's layers, nearest first. A faulty one is reported and passed over.
    pub fn of_project(reader: &mut Reader) -> Vec<Self> {
        let mut configs = Vec::new();
        for file in reader.workspace.layers_of(Scope::Project, CONFIG_FILE).iter().rev() {
            let Some(source) = reader.read(file.scope, &file.path) else { continue };
            configs.extend(Self::parse(&source).map_err(|problem| reader.report(problem)));
        }
        configs
    }

    fn parse(source: &Source) -> Result<Self, Problem> {
        let file = strict::parse::<StoredConfig>(&source.path, &source.text, &[1, 2])?;
        if let Some(id) = &file.value.default_profile_id {
            check_id(id, &file.at("defaultProfileId"))?;
        }

        let nodes = file.root.get("bindings").and_then(|node| node.list()).unwrap_or_default();
        let mut bindings = Vec::new();
        let mut seen = HashSet::new();
        for (stored, node) in file.value.bindings.into_iter().zip(nodes) {
            let at = source.at(node.line);
            check_id(&stored.profile_id, &at)?;
            let filter = model_filter(&stored.provider, stored.model.as_deref(), &at)?;
            if !seen.insert(filter.clone()) {
                return Err(duplicate_binding(&filter, &at));
            }
            bindings.push(Binding {
                id: stored.id,
                scope: source.scope,
                target: Ref::global(&stored.profile_id),
                priority: 0.0,
                filters: vec![filter],
                at,
            });
        }
        Ok(Self { default: file.value.default_profile_id, bindings })
    }

    /// `change` also gets the file as it loads under the lock. An invalid file is never replaced.
    pub fn edit(
        workspace: &Workspace,
        scope: Scope,
        change: impl FnOnce(&Self, &CstObject) -> Result<()>,
    ) -> Result<()> {
        let editor = workspace.editor()?;
        let config = Self::load_in(workspace, scope)?;
        let change = |root: &CstObject| {
            set_property(root, "schemaVersion", 2.into());
            change(&config, root)
        };
        editor.edit_json(scope, CONFIG_FILE, Self::of_project, change)
    }
}
