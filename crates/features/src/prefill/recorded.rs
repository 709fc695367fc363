//! `selection.json`: what `use` or `off` chose for new conversations.

use base::error::{Location, Problem, Result};
use base::files::{Scope, Workspace, strict};
use serde::{Deserialize, Serialize};

use super::checks::check_id;
use super::names::SELECTION_FILE;
use crate::choosing::selection::{Ref, Selection};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredSelection {
    schema_version: u32,
    /// The attribute makes the key required, though it may be null.
    #[serde(deserialize_with = "Option::deserialize")]
    profile_id: Option<String>,
    disabled: bool,
}

pub fn load(workspace: &Workspace) -> Result<Selection, Problem> {
    let path = workspace.path(Scope::Global, SELECTION_FILE);
    let Some(file) = strict::load::<StoredSelection>(&path, &[1])? else { return Ok(Selection::Auto) };
    let at = Location::file(path);
    match file.value.profile_id {
        None if file.value.disabled => Ok(Selection::Off),
        None => Ok(Selection::Auto),
        Some(_) if file.value.disabled => Err(at
            .problem("it both names an example and disables prefill; delete the file to start again")
            .coded("conflicting-selection")),
        Some(id) => {
            check_id(&id, &at)?;
            Ok(Selection::Manual { profile: Ref::global(&id) })
        }
    }
}

/// A file that does not load is left as it is.
pub fn save(workspace: &Workspace, selection: &Selection) -> Result<()> {
    let editor = workspace.editor()?;
    load(workspace)?;
    let path = workspace.path(Scope::Global, SELECTION_FILE);
    // A link belongs to the user's dotfiles, so it is written through instead of removed.
    if *selection == Selection::Auto && !path.is_symlink() {
        if path.exists() {
            std::fs::remove_file(&path).map_err(|error| Location::file(&path).io_problem(&error))?;
        }
        return Ok(());
    }
    let stored = StoredSelection {
        schema_version: 1,
        profile_id: selection.pinned().map(|example| example.id.clone()),
        disabled: *selection == Selection::Off,
    };
    Ok(editor.save(&path, &stored)?)
}
