//! The ledger's texts, kept apart from Pi's session so that no export or share holds them.

use std::collections::{BTreeMap, HashMap};

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::ledger::Record;
use base::error::{Location, Problem};
use base::files::{self, Workspace, append_line, read_lines};

const FOLDER: &str = "ledger";

/// The records that must not touch the disk. A static, because `/reload` discards everything else.
static IN_MEMORY: Mutex<BTreeMap<String, Vec<Arc<Record>>>> = Mutex::new(BTreeMap::new());

/// Where new records go.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Storage {
    File,
    Memory,
    /// For a dry run.
    Nowhere,
}

pub struct RecordStore {
    id: String,
    path: PathBuf,
    storage: Storage,
}

impl RecordStore {
    pub fn new(workspace: &Workspace, id: &str, storage: Storage) -> Self {
        Self { id: id.to_owned(), path: workspace.state_path(FOLDER).join(format!("{id}.jsonl")), storage }
    }

    /// By id. A record that cannot be read is merely lost: its current value is sent again.
    pub fn load(&self) -> HashMap<String, Arc<Record>> {
        files::touch(&self.path);
        let mut records: Vec<Arc<Record>> = read_lines(&self.path);
        records.extend(IN_MEMORY.lock().get(&self.id).into_iter().flatten().cloned());
        records.into_iter().map(|record| (record.id.clone(), record)).collect()
    }

    pub fn add(&self, record: &Arc<Record>) -> Result<(), Problem> {
        match self.storage {
            Storage::File => {
                append_line(&self.path, record).map_err(|error| Location::file(&self.path).problem(error))?
            }
            Storage::Memory => IN_MEMORY.lock().entry(self.id.clone()).or_default().push(Arc::clone(record)),
            Storage::Nowhere => {}
        }
        Ok(())
    }

    /// The conversation is over, unless a file lets it be resumed.
    pub fn release(&self) {
        if self.storage != Storage::Nowhere {
            IN_MEMORY.lock().remove(&self.id);
        }
    }
}

/// Removes the stores that no session has opened or added to for 30 days.
pub fn prune(workspace: &Workspace) {
    files::prune(&workspace.state_path(FOLDER));
}
