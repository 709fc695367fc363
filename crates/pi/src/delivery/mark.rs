//! The installation's random mark, which a repository's files cannot know.

use serde::{Deserialize, Serialize};

use super::record_store::Storage;

use base::error::Problem;
use base::files::{Version, Workspace, json};
use base::text::random_hex;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: Version<1>,
    mark: String,
}

pub fn random() -> String {
    random_hex::<4>()
}

/// Makes and stores one if there is none, except in a dry run.
pub fn of_installation(workspace: &Workspace, storage: Storage) -> Result<String, Problem> {
    let path = workspace.state_path("mark.json");
    let load = || json::load::<Stored>(&path).map(|stored| stored.map(|stored| stored.mark));
    if let Some(mark) = load()?.or_else(|| (storage == Storage::Nowhere).then(random)) {
        return Ok(mark);
    }
    let editor = workspace.editor()?;
    // Another process may have won the lock first.
    let mark = load()?.unwrap_or_else(random);
    editor.save(&path, &Stored { version: Version, mark: mark.clone() })?;
    Ok(mark)
}
