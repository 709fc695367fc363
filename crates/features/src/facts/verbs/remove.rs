use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::edit::{edit_items, named, scope};
use super::plurals::Plurals;
use crate::facts::item::Channel;
use crate::facts::library::{FILE, Item, Items};
use base::Context;
use base::error::{Error, Result};
use base::files::{Reader, Scope, Workspace};
use base::wording::hint_or;
use jsonc_parser::cst::CstObject;

#[derive(Debug, clap::Args)]
pub struct Remove {
    /// As `list` shows it
    id: String,
    /// Only in this channel, instead of both
    #[arg(long)]
    channel: Option<Channel>,
    /// Remove from .pi/pi-persist.json instead of the global file
    #[arg(long)]
    project: bool,
}

#[derive(Serialize)]
pub struct Removed {
    id: String,
    count: usize,
    path: PathBuf,
    #[serde(skip)]
    plurals: Plurals,
}

impl Remove {
    pub fn run(self, context: &Context, plurals: Plurals) -> Result<Removed> {
        let workspace = &context.workspace;
        let id = self.id.trim().to_owned();
        let scope = scope(self.project);
        let all = all_items(workspace);
        // It may stand in a layer above the one that new items go to.
        let item = all.iter().rfind(|item| item.scope == scope && item.spec.id == id);
        let path = item.map_or_else(|| workspace.path(scope, FILE), |item| item.at.path.clone());
        let count = edit_items(&workspace.editor()?, scope, &path, |items| {
            let found = named(items, &id, self.channel);
            if found.is_empty() {
                let cure = self.cure(&id, &all, context);
                return Err(Error::NotFound(format!("no item named \"{id}\" in {}{cure}", path.display())));
            }
            let count = found.len();
            found.into_iter().for_each(CstObject::remove);
            Ok(count)
        })?;
        Ok(Removed { id, count, path, plurals })
    }

    fn cure(&self, id: &str, all: &[Item], context: &Context) -> String {
        let Some(namesake) = all.iter().find(|item| item.spec.id == id) else {
            let ids = all.iter().map(|item| &item.spec.id);
            return hint_or(id, ids, &format!("{} adds one", context.command("facts add ID TEXT")));
        };
        match namesake.scope {
            Scope::Project if !self.project => "; it is this project's, so add --project".to_owned(),
            Scope::Global if self.project => "; it is your own, so leave out --project".to_owned(),
            _ => format!("; it is in the {} channel, so leave out --channel", namesake.spec.channel),
        }
    }
}

fn all_items(workspace: &Workspace) -> Vec<Item> {
    let loaded = Items::load(&mut Reader::surveying(workspace));
    loaded.items.into_iter().chain(loaded.unapproved).collect()
}

pub fn ids(workspace: &Workspace) -> Vec<String> {
    let ids: BTreeSet<_> = all_items(workspace).into_iter().map(|item| item.spec.id).collect();
    ids.into_iter().collect()
}

impl fmt::Display for Removed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "removed {} named \"{}\" from {}",
            self.plurals.counted(self.count, "item"),
            self.id,
            self.path.display()
        )
    }
}
