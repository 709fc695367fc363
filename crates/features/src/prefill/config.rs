//! `prefills/config.json`: the default, and the bindings.

use std::collections::HashSet;

use jsonc_parser::cst::CstObject;
use serde::Deserialize;
use serde_json::json;

use super::FOLDER;
use super::diagnostic::{Diagnostic, Result, check_id, check_label, parse_strictly};
use crate::library::Ref;
use crate::library::binding::{Binding, Rule};
use base::error::Location;
use base::files::{Scope, Workspace, read_text, set_property};

pub const FILE: &str = "config.json";
const CATEGORY: &str = "configuration";

#[derive(Debug, Default)]
pub struct Config {
    pub default: Option<String>,
    pub bindings: Vec<Binding>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Stored {
    #[serde(rename = "schemaVersion")]
    _version: u32,
    default_profile_id: Option<String>,
    #[serde(default)]
    bindings: Vec<StoredBinding>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct StoredBinding {
    id: String,
    profile_id: String,
    provider: String,
    model: Option<String>,
}

pub fn name() -> String {
    format!("{FOLDER}/{FILE}")
}

pub fn rule(provider: &str, model: Option<&str>) -> Result<Rule> {
    let side =
        |what, text: &str| check_label(what, text, CATEGORY).map(|()| text.parse().unwrap_or_default());
    Ok(Rule { provider: side("provider", provider)?, model: side("model", model.unwrap_or("*"))? })
}

pub fn duplicate(rule: &Rule) -> Box<Diagnostic> {
    Diagnostic::new(CATEGORY, "duplicate-binding", format_args!("there is already a binding for {rule}"))
}

impl Config {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let path = workspace.path(Scope::Global, &name());
        let Some(text) = read_text(&path)? else { return Ok(Self::default()) };
        let (stored, root) = parse_strictly::<Stored>(&path, &text, CATEGORY, &[1, 2])?;
        if let (Some(id), Some(node)) = (&stored.default_profile_id, root.get("defaultProfileId")) {
            check_id(id, CATEGORY).map_err(|fault| fault.at(Location::line(&path, node.line)))?;
        }
        let nodes = root.get("bindings").and_then(|node| node.list()).unwrap_or_default();
        let (mut bindings, mut rules) = (Vec::new(), HashSet::new());
        for (binding, node) in stored.bindings.into_iter().zip(nodes) {
            let at = Location::line(&path, node.line);
            let rule = check_id(&binding.profile_id, CATEGORY)
                .and_then(|()| rule(&binding.provider, binding.model.as_deref()))
                .and_then(|rule| if rules.insert(rule.clone()) { Ok(rule) } else { Err(duplicate(&rule)) })
                .map_err(|fault| fault.at(at.clone()))?;
            let target = Ref::global(&binding.profile_id);
            bindings.push(Binding {
                id: binding.id,
                scope: Scope::Global,
                target,
                priority: 0.0,
                rules: vec![rule],
                at,
            });
        }
        Ok(Self { default: stored.default_profile_id, bindings })
    }

    /// `check` sees the file as it is under the lock. An invalid file is never replaced.
    pub fn edit(
        workspace: &Workspace,
        check: impl FnOnce(&Self) -> Result<()>,
        change: impl FnOnce(&CstObject) -> base::error::Result<()>,
    ) -> Result<()> {
        let editor = workspace.editor()?;
        check(&Self::load(workspace)?)?;
        let change = |root: &CstObject| {
            set_property(root, "schemaVersion", json!(2));
            change(root)
        };
        Ok(editor.edit_json(Scope::Global, &name(), |_| (), change)?)
    }
}
