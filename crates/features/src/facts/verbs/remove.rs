use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::edit::{edit_items, named, scope};
use crate::facts::item::Channel;
use crate::facts::library::{FILE, Items};
use base::error::{Error, Result};
use base::files::Reader;
use base::files::Workspace;
use jsonc_parser::cst::CstObject;

#[derive(Debug, clap::Args)]
pub struct Remove {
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
}

impl Remove {
    pub fn run(self, workspace: &Workspace) -> Result<Removed> {
        let id = self.id.trim().to_owned();
        let scope = scope(self.project);
        let loaded = Items::load(&mut Reader::surveying(workspace));
        let mut all = loaded.items.iter().chain(&loaded.unapproved);
        // It may stand in a layer above the one that new items go to.
        let item = all.rfind(|item| item.scope == scope && item.spec.id == id);
        let path = item.map_or_else(|| workspace.path(scope, FILE), |item| item.at.path.clone());
        let count = edit_items(&workspace.editor()?, scope, &path, |items| {
            let found = named(items, &id, self.channel);
            if found.is_empty() {
                return Err(Error::NotFound(format!("no item named \"{id}\" in {}", path.display())));
            }
            let count = found.len();
            found.into_iter().for_each(CstObject::remove);
            Ok(count)
        })?;
        Ok(Removed { id, count, path })
    }
}

impl fmt::Display for Removed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "removed {} item(s) named \"{}\" from {}", self.count, self.id, self.path.display())
    }
}
