//! `bind` and `unbind`.

use std::fmt;
use std::path::{Path, PathBuf};

use base::command::Outcome;
use base::error::{Error, Result};
use base::files::LayerFile;
use base::files::{Scope, append_object, json, list_property, objects_where, set_property};
use base::ports::Level;
use base::report::Report;
use base::text::{excerpt, sha256};
use base::wording::{counted, hint_or};
use jsonc_parser::cst::CstArray;
use serde::Serialize;
use serde_json::{Number, Value, json};

use super::invocation::Invocation;
use super::scope::ScopeOption;
use crate::choosing::binding::Binding;
use crate::choosing::dialogs::pick_models;
use crate::choosing::model_filter::{ModelFilter, Pattern};
use crate::choosing::selection::{Ref, Selection};
use crate::profiles::folders::{CONFIG_FILE, file_name};

/// pi-prompt-profiles refuses longer ids.
const LONGEST_ID: usize = 64;
const DIGEST_LENGTH: usize = 8;

#[derive(Debug, Default, clap::Args)]
pub struct Bind {
    profile: String,
    /// A name or a pattern with *
    #[arg(long)]
    provider: Option<Pattern>,
    /// An id or a pattern with *
    #[arg(long)]
    model: Option<Pattern>,
    /// The highest wins
    #[arg(long)]
    priority: Option<Number>,
    /// A binding with this id is replaced
    #[arg(long)]
    id: Option<String>,
    #[command(flatten)]
    scope: ScopeOption,
}

/// Serialises as the binding is written.
#[derive(Serialize)]
struct Bound {
    id: String,
    profile: Ref,
    priority: Option<Number>,
    #[serde(rename = "match")]
    filters: [ModelFilter; 1],
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    caveats: Vec<String>,
}

impl Bind {
    pub async fn run(self, sp: &Invocation<'_>) -> Outcome {
        let target = sp.folders.lookup(&self.profile);
        sp.check_usable(&target)?;
        let dialogs = sp.context.dialogs();
        let filter = if self.provider.is_some() || self.model.is_some() {
            ModelFilter {
                provider: self.provider.clone().unwrap_or_default(),
                model: self.model.clone().unwrap_or_default(),
            }
        } else if dialogs.are_available() {
            let Some(filter) = pick_models(dialogs).await else { return Ok(None) };
            filter
        } else {
            return Err(Error::Invalid("give --provider, --model or both".into()));
        };
        self.write(sp, &target, filter).map(Some)
    }

    pub fn write(self, sp: &Invocation, target: &Ref, filter: ModelFilter) -> Result<Report> {
        let scope = self.scope.get().unwrap_or(target.scope);
        let path = sp.config_path(scope);
        let id = match self.id {
            Some(id) if !id.is_empty() => id,
            _ => {
                let configs = sp.configs();
                let layer = configs.layers().iter().find(|layer| layer.path == path);
                default_id(target, &filter, layer.map_or(&[], |layer| &layer.config.bindings))
            }
        };
        let bound = Bound {
            id,
            profile: target.clone(),
            priority: self.priority,
            path,
            caveats: caveats(sp, &filter),
            filters: [filter],
        };
        sp.edit_config(scope, &bound.path, |root| {
            bound.put_into(&list_property(root, "bindings", &bound.path)?);
            Ok(())
        })?;

        let report = sp.changed(&bound);
        Ok(if bound.caveats.is_empty() { report } else { report.at(Level::Warning) })
    }
}

impl Bound {
    /// Takes the place of all that have its id.
    fn put_into(&self, list: &CstArray) {
        let Value::Object(mut fields) = json!(self) else { return };
        let mut same_id = objects_where(list, |binding| binding["id"] == self.id).into_iter();
        if let Some(existing) = same_id.next() {
            for (key, value) in fields {
                set_property(&existing, &key, value);
            }
        } else {
            fields.retain(|_, value| !value.is_null());
            append_object(list, Value::Object(fields));
        }
        for duplicate in same_id {
            duplicate.remove();
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, profile, filters: [filter], path, .. } = self;
        writeln!(f, "Bound {filter} to {profile} as \"{id}\" in {}.", path.display())?;
        write!(f, "{}", self.caveats.join("\n"))
    }
}

/// Why the new binding may not do what the user expects.
fn caveats(sp: &Invocation, filter: &ModelFilter) -> Vec<String> {
    let mut caveats = Vec::new();
    if sp.resolve(None).resolution.selection != Selection::Auto {
        caveats
            .push(format!("Bindings apply only in auto mode: run {}.", sp.context.command("profiles auto")));
    }
    if sp.context.model.as_ref().is_some_and(|model| !filter.matches(model)) {
        caveats.push("The current model does not match it.".to_owned());
    }
    if filter.provider.is_any() && filter.model.as_str().contains('/') {
        caveats.push("--model takes the id alone; a provider goes in --provider.".to_owned());
    }
    caveats
}

/// Two filters can read alike as an id, as `qwen3:8b` and `qwen3-8b` do. The later one then gets a digest.
fn default_id(target: &Ref, filter: &ModelFilter, existing: &[Binding]) -> String {
    let full =
        format!("{}-{}-{}", target.id, filter.provider.or_if_any("any"), filter.model.or_if_any("any"));
    let safe = full.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "-");
    let with_digest_of = |text: &str| {
        format!("{}-{}", excerpt(&safe, LONGEST_ID - DIGEST_LENGTH - 1), &sha256(text)[..DIGEST_LENGTH])
    };
    let id = if safe.len() > LONGEST_ID { with_digest_of(&full) } else { safe.clone() };

    let is_same = |other: &Binding| other.target == *target && other.filters == std::slice::from_ref(filter);
    if existing.iter().any(|other| other.id == id && !is_same(other)) {
        return with_digest_of(&json!([target, filter]).to_string());
    }
    id
}

#[derive(Serialize)]
pub struct Unbound {
    id: String,
    count: usize,
}

/// From the file of `only`, or else from each that may be written.
pub fn unbind(sp: &Invocation, id: &str, only: Option<Scope>) -> Result<Unbound> {
    let mut count = 0;
    for LayerFile { scope, path, .. } in sp.context.workspace.layers(&file_name(CONFIG_FILE)) {
        let is_meant = match only {
            Some(only) => only == scope,
            None => sp.folders.check_trusted(scope).is_ok(),
        };

        if !is_meant || !has_binding(&path, id)? {
            continue;
        }
        sp.edit_config(scope, &path, |root| {
            for binding in objects_where(&list_property(root, "bindings", &path)?, |it| it["id"] == id) {
                binding.remove();
                count += 1;
            }
            Ok(())
        })?;
    }
    if count == 0 {
        let ids = ids(sp);
        let cure = if ids.iter().any(|other| other == id) {
            "; it is in the other config.json, so leave out --project or --scope".to_owned()
        } else {
            hint_or(id, ids, &format!("{} adds one", sp.context.command("profiles bind")))
        };
        return Err(Error::NotFound(format!("no binding has the id \"{id}\"{cure}")));
    }
    Ok(Unbound { id: id.to_owned(), count })
}

pub fn ids(sp: &Invocation) -> Vec<String> {
    let configs = sp.configs();
    configs.nearest_first().flat_map(|layer| &layer.config.bindings).map(|it| it.id.clone()).collect()
}

/// Also counts a binding that would not load, so that it can be removed.
fn has_binding(path: &Path, id: &str) -> Result<bool> {
    let file: Value = json::load(path)?.unwrap_or_default();
    let bindings = file["bindings"].as_array();
    Ok(bindings.is_some_and(|bindings| bindings.iter().any(|binding| binding["id"] == id)))
}

impl fmt::Display for Unbound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Removed {} \"{}\".", counted(self.count, "binding"), self.id)
    }
}
