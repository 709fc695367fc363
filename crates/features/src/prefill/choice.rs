//! Which example a new conversation gets. A failure never falls through to a later step.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::catalog::Example;
use super::config::Config;
use super::diagnostic::{Diagnostic, Result, check_id, parse_strictly};
use crate::library::binding::{Verdict, choose};
use crate::library::{Ref, Selection};
use base::Context;
use base::error::Location;
use base::feature::Flag;
use base::files::{Scope, Workspace, read_text};

pub const USE: Flag = Flag {
    name: "prefill",
    description: "Begin this process's conversations with this example",
    takes_value: true,
    is_shared: false,
};
pub const OFF: Flag = Flag {
    name: "prefill-off",
    description: "Send no example from this process",
    takes_value: false,
    is_shared: false,
};
pub const FLAGS: [Flag; 2] = [USE, OFF];
const CATEGORY: &str = "selection";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    /// The attribute makes the key required, though it may be null.
    #[serde(deserialize_with = "Option::deserialize")]
    profile_id: Option<String>,
    disabled: bool,
}

/// `PI_PREFILL_OFF`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Environment {
    Forced,
    Invalid,
    Inactive,
}

impl Environment {
    pub fn of(context: &Context) -> Self {
        match context.shell.var("PI_PREFILL_OFF").as_deref() {
            None | Some("" | "0") => Self::Inactive,
            Some("1") => Self::Forced,
            Some(_) => Self::Invalid,
        }
    }

    pub fn check(self) -> Result<()> {
        let invalid = || {
            Diagnostic::new("configuration", "environment-invalid", "PI_PREFILL_OFF must be 1, 0 or unset")
        };
        if self == Self::Invalid { Err(invalid()) } else { Ok(()) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Manual,
    Binding,
    Default,
}

pub struct Chosen {
    pub example: Example,
    pub source: Source,
    pub binding_id: Option<String>,
}

impl Chosen {
    pub fn manually(workspace: &Workspace, id: &str) -> Result<Self> {
        check_id(id, "command")?;
        Ok(Self { example: Example::load(workspace, id)?, source: Source::Manual, binding_id: None })
    }
}

fn path(workspace: &Workspace) -> PathBuf {
    workspace.path(Scope::Global, "pi-assistant-prefill/selection.json")
}

pub fn recorded(workspace: &Workspace) -> Result<Selection> {
    let path = path(workspace);
    let Some(text) = read_text(&path).map_err(|problem| Diagnostic::of(problem, CATEGORY))? else {
        return Ok(Selection::Auto);
    };
    let (stored, _) = parse_strictly::<Stored>(&path, &text, CATEGORY, &[1])?;
    let selection = match (stored.profile_id, stored.disabled) {
        (None, false) => Ok(Selection::Auto),
        (None, true) => Ok(Selection::Off),
        (Some(id), false) => {
            check_id(&id, CATEGORY).map(|()| Selection::Manual { profile: Ref::global(&id) })
        }
        (Some(_), true) => Err(Diagnostic::new(
            CATEGORY,
            "conflicting-selection",
            "it both names a profile and disables prefill",
        )),
    };
    selection.map_err(|fault| fault.at(Location::file(path)))
}

/// A file that does not parse is left as it is.
pub fn record(workspace: &Workspace, selection: &Selection) -> Result<()> {
    let (editor, path) = (workspace.editor()?, path(workspace));
    recorded(workspace)?;
    let id = match selection {
        Selection::Manual { profile } => Some(&profile.id),
        // A link belongs to the user's dotfiles, so it is written through instead of removed.
        Selection::Auto if !path.is_symlink() => {
            return std::fs::remove_file(&path).or_else(|error| match path.exists() {
                true => Err(Location::file(&path).io_problem(&error).into()),
                false => Ok(()),
            });
        }
        Selection::Auto | Selection::Off => None,
    };
    Ok(editor.save(
        &path,
        &json!({ "schemaVersion": 1, "profileId": id, "disabled": *selection == Selection::Off }),
    )?)
}

/// The example, or why there is none.
pub fn for_new_conversation(context: &Context) -> Result<Result<Chosen, &'static str>> {
    let workspace = &context.workspace;
    if let Some(id) = context.agent.flags.value(USE.name) {
        return Chosen::manually(workspace, id).map(Ok);
    }
    let selection = recorded(workspace)?;
    if selection == Selection::Off {
        return Ok(Err("prefill is off"));
    }
    Environment::of(context).check()?;
    if let Selection::Manual { profile } = selection {
        return Chosen::manually(workspace, &profile.id).map(Ok);
    }
    let config = Config::load(workspace)?;
    let (id, source, binding_id, code) =
        match (context.model.as_ref().map(|model| choose(&config.bindings, model)), &config.default) {
            (Some(Verdict::Winner(binding)), _) => {
                (&binding.target.id, Source::Binding, Some(binding.id.clone()), "binding-profile-unavailable")
            }
            (Some(Verdict::Conflict(a, b)), _) => {
                let message = format!("the bindings \"{a}\" and \"{b}\" match equally well");
                return Err(Diagnostic::new("configuration", "duplicate-binding", message).at(b.at.clone()));
            }
            (_, Some(id)) => (id, Source::Default, None, "default-profile-unavailable"),
            (_, None) => return Ok(Err("no example is chosen, bound or the default")),
        };
    let example = Example::load(workspace, id)
        .map_err(|fault| Box::new(Diagnostic { category: "configuration", code, ..*fault }))?;
    Ok(Ok(Chosen { example, source, binding_id }))
}
