//! What `init` sees of a project, and what a feature may propose for it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jsonc_parser::cst::CstObject;

use crate::error::Result;
use crate::files::tree::Folder;
use crate::files::{Reader, Workspace, read_text};

const MOST_FILES: usize = 100_000;
const LONGEST_WALK: Duration = Duration::from_secs(2);

/// One thing that the user may pick. It changes one file of the project's `.pi`.
pub struct Proposal {
    pub name: String,
    /// One short line on what it does.
    pub summary: String,
    /// From the `.pi`.
    pub file: String,
    pub change: Change,
}

pub enum Change {
    /// A new file with this text.
    Create(String),
    /// An addition to a JSON file, which may exist.
    AddToJson(JsonAddition),
}

pub struct JsonAddition {
    /// Reads the file as its feature does, so that the addition alone gets approved.
    pub load: fn(&mut Reader),
    pub add: Box<AddTo>,
}

type AddTo = dyn Fn(&CstObject, &Path) -> Result<()> + Send + Sync;

/// The files that git does not ignore, below the folder whose `.pi` gets the set-up.
pub struct Inventory {
    pub folder: PathBuf,
    /// Paths from that folder with `/`, the shallowest first.
    pub files: Vec<String>,
    /// The folders for which no time was left.
    pub unseen: Vec<String>,
}

impl Inventory {
    pub fn take(workspace: &Workspace) -> Self {
        let project = &workspace.project;
        let folder = workspace.project_dir.parent().unwrap_or(&project.root).to_owned();
        let inside = |path: &Path| {
            let relative = path.strip_prefix(&folder).ok()?.to_str()?;
            Some(relative.replace(std::path::MAIN_SEPARATOR, "/"))
        };
        let began = Instant::now();
        let mut files = Vec::new();
        let mut pending = VecDeque::from_iter(Folder::at(project, &folder));
        while let Some(next) = pending.pop_front() {
            let mut listing = next.list(project);
            listing.files.sort();
            listing.folders.sort_by(|a, b| a.path.cmp(&b.path));
            files.extend(listing.files.iter().filter_map(|path| inside(path)));
            pending.extend(listing.folders);
            if files.len() >= MOST_FILES || began.elapsed() > LONGEST_WALK {
                break;
            }
        }
        let unseen = pending.iter().filter_map(|folder| inside(&folder.path)).collect();
        Self { folder, files, unseen }
    }

    pub fn has(&self, file: &str) -> bool {
        self.folder.join(file).is_file()
    }

    /// Empty if the file cannot be read.
    pub fn text(&self, file: &str) -> String {
        read_text(&self.folder.join(file)).ok().flatten().unwrap_or_default()
    }
}
