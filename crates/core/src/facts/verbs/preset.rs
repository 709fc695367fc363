use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::add::put;
use super::edit_items;
use crate::error::Result;
use crate::facts::item::Spec;
use crate::facts::library::FILE;
use crate::store::{Editor, Scope, Workspace};

const ID: &str = "current_datetime";

#[derive(Serialize)]
pub struct Written {
    id: &'static str,
}

pub fn run(workspace: &Workspace) -> Result<Written> {
    write(&workspace.editor()?, workspace).map(|()| Written { id: ID })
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
    let clock = json!({ "id": ID, "channel": "trailing", "content": "{{datetime}}", "priority": -100 });
    let clock: Spec = serde_json::from_value(clock).expect("the preset is a valid item");
    edit_items(editor, workspace, Scope::Global, |items| Ok(put(items, &clock))).map(drop)
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "preset written: {}", self.id)
    }
}
