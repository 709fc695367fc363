//! What rules store with the session: names only.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::Context;
use base::files::Version;
use serde::{Deserialize, Serialize};

const FOLDER: &str = "pi-brief.rule-folder";
const SWITCHES: &str = "pi-brief.rules-off";
pub const TYPES: [&str; 2] = [FOLDER, SWITCHES];

/// Lets a resumed session find the nested rules that its notes came from.
#[derive(Serialize, Deserialize)]
struct FolderEntry {
    version: Version<1>,
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct SwitchEntry {
    version: Version<1>,
    off: BTreeSet<String>,
}

pub fn add_folder(folder: &Path, context: &Context) {
    context.branch.append(FOLDER, FolderEntry { version: Version, folder: folder.to_owned() });
}

pub fn folders(context: &Context) -> BTreeSet<PathBuf> {
    context.branch.all::<FolderEntry>(FOLDER).into_iter().map(|entry| entry.folder).collect()
}

pub fn set_switched_off(off: BTreeSet<String>, context: &Context) {
    context.branch.append(SWITCHES, SwitchEntry { version: Version, off });
}

pub fn switched_off(context: &Context) -> BTreeSet<String> {
    context.branch.newest::<SwitchEntry>(SWITCHES).map(|entry| entry.off).unwrap_or_default()
}
