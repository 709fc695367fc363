use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::{edit_items, named, scope};
use crate::facts::item::Channel;
use crate::facts::library::FILE;
use base::error::{Error, Result};
use base::files::Workspace;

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
        let (id, path) = (self.id.trim().to_owned(), workspace.path(scope(self.project), FILE));
        edit_items(&workspace.editor()?, workspace, scope(self.project), |items| {
            match named(items, &id, self.channel).into_iter().map(|item| item.remove()).count() {
                0 => Err(Error::Invalid(format!("no item named \"{id}\" in {}", path.display()))),
                count => Ok(Removed { id, count, path }),
            }
        })
    }
}

impl fmt::Display for Removed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "removed {} item(s) named \"{}\" from {}", self.count, self.id, self.path.display())
    }
}
