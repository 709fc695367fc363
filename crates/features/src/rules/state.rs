//! What rules remember. Each is known by its name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// What the next request has to carry.
    pub(super) due: BTreeSet<String>,
    /// What this run's prompts fired. These stay due, since no later step can fire them again.
    pub(super) prompted: BTreeSet<String>,
    /// The tags of the notes that the last request held.
    pub(super) held: BTreeSet<String>,
    /// The rules that need nothing more than that request held.
    pub(super) met: BTreeSet<String>,
    /// Why each last applied.
    pub(super) reasons: BTreeMap<String, String>,
    /// The nested folders with rules that this branch has touched, from the project's root.
    pub(super) folders: BTreeSet<PathBuf>,
}
