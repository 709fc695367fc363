//! What the verbs that change an items file share.

use std::path::Path;

use base::error::Result;
use base::files::{Editor, Scope, list_property, objects_where, set_property};
use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::json;

use crate::facts::item::Channel;
use crate::facts::library::Items;

pub fn scope(project: bool) -> Scope {
    if project { Scope::Project } else { Scope::Global }
}

pub fn edit_items<T>(
    editor: &Editor,
    scope: Scope,
    path: &Path,
    change: impl FnOnce(&CstArray) -> Result<T>,
) -> Result<T> {
    editor.edit_json(scope, &path.to_string_lossy(), Items::load, |root| change(&items_of(root, path)?))
}

/// The file's list, which is added if need be.
pub fn items_of(root: &CstObject, path: &Path) -> Result<CstArray> {
    if root.properties().is_empty() {
        set_property(root, "version", json!(1));
    }
    Ok(list_property(root, "items", path)?)
}

pub fn named(items: &CstArray, id: &str, channel: Option<Channel>) -> Vec<CstObject> {
    objects_where(items, |item| {
        item["id"].as_str().map(str::trim) == Some(id)
            && channel.is_none_or(|channel| item["channel"] == json!(channel))
    })
}
