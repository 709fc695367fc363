//! The installation's random mark, which a repository's files cannot know.

use base::error::Problem;
use base::files::{Version, Workspace, json};
use base::text::random_hex;
use serde::{Deserialize, Serialize};

const FILE: &str = "mark.json";

#[derive(Serialize, Deserialize)]
struct Stored {
    version: Version<1>,
    mark: String,
}

pub fn random() -> String {
    random_hex::<4>()
}

/// Stores nothing, so it may be a new one each time.
pub fn for_dry_run(workspace: &Workspace) -> Result<String, Problem> {
    Ok(stored(workspace)?.unwrap_or_else(random))
}

/// Makes and stores one if there is none.
pub fn of_installation(workspace: &Workspace) -> Result<String, Problem> {
    if let Some(mark) = stored(workspace)? {
        return Ok(mark);
    }
    let editor = workspace.editor()?;
    // Another process may have won the lock first.
    let mark = stored(workspace)?.unwrap_or_else(random);
    editor.save(&workspace.state_path(FILE), &Stored { version: Version, mark: mark.clone() })?;
    Ok(mark)
}

fn stored(workspace: &Workspace) -> Result<Option<String>, Problem> {
    Ok(json::load::<Stored>(&workspace.state_path(FILE))?.map(|stored| stored.mark))
}
