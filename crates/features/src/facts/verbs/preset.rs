use std::fmt;

use serde::Serialize;

use super::add::put;
use super::edit::edit_items;
use crate::facts::library::{FILE, preset};
use base::error::Result;
use base::files::{Editor, Scope, Workspace};

#[derive(Serialize)]
pub struct Written {
    id: String,
}

pub fn run(workspace: &Workspace) -> Result<Written> {
    write(&workspace.editor()?, workspace).map(|()| Written { id: preset().id })
}

/// Only an absent file gets the clock, so deleting the item is final.
pub fn seed(workspace: &Workspace) -> Result<()> {
    let is_absent = || workspace.path(Scope::Global, FILE).symlink_metadata().is_err();
    if !is_absent() {
        return Ok(());
    }
    let editor = workspace.editor()?;
    if is_absent() { write(&editor, workspace) } else { Ok(()) }
}

fn write(editor: &Editor, workspace: &Workspace) -> Result<()> {
    edit_items(editor, Scope::Global, &workspace.path(Scope::Global, FILE), |items| Ok(put(items, &preset())))
        .map(drop)
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "preset written: {}", self.id)
    }
}
