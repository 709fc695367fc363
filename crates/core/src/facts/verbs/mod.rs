//! `pi-persist` and `/persist`, one file for each verb.

mod add;
mod list;
mod preset;
mod remove;

use clap::Subcommand;
use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::json;

pub use preset::seed;

use super::item::Channel;
use super::library::{FILE, Library};
use crate::commands::Context;
use crate::error::Result;
use crate::report::Report;
use crate::store::{Editor, Scope, Workspace, list_property, objects_where, set_property};

#[derive(Debug, Subcommand)]
pub enum Verb {
    /// Show the items of both files with their current values
    #[command(alias = "ls")]
    List,
    /// Add an item, or replace the one with this channel and id
    Add(add::Add),
    /// Remove the items with this id
    #[command(alias = "rm")]
    Remove(remove::Remove),
    /// Write the clock item into the global file again
    Preset,
}

impl Verb {
    pub async fn run(self, context: &Context) -> Result<Report> {
        Ok(match self {
            Self::List => Report::of(&list::run(context).await),
            Self::Add(add) => Report::of(&add.run(context)?),
            Self::Remove(remove) => Report::of(&remove.run(&context.workspace)?),
            Self::Preset => Report::of(&preset::run(&context.workspace)?),
        })
    }
}

fn scope(project: bool) -> Scope {
    if project { Scope::Project } else { Scope::Global }
}

fn edit_items<T>(
    editor: &Editor,
    workspace: &Workspace,
    scope: Scope,
    change: impl FnOnce(&CstArray) -> Result<T>,
) -> Result<T> {
    editor.edit_json(scope, FILE, Library::load, |root| {
        if root.properties().is_empty() {
            set_property(root, "version", json!(1));
        }
        change(&list_property(root, "items", &workspace.path(scope, FILE))?)
    })
}

fn named(items: &CstArray, id: &str, channel: Option<Channel>) -> Vec<CstObject> {
    objects_where(items, |item| {
        item["id"].as_str().map(str::trim) == Some(id)
            && channel.is_none_or(|channel| item["channel"] == json!(channel))
    })
}
