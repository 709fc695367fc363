//! One agent's private files: for each conversation its state and a journal of its records.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use base::files::{append_line, private_file, prune, read_lines, touch};
use base::pack::Pack;
use base::text::{sha256, tag_name};
use jiff::{SignedDuration, Timestamp};

use crate::agent::Agent;
use crate::input::Input;
use crate::ledger::Record;
use crate::state::State;

const STATE: &str = ".state.json";
const PACK: &str = ".pack";
const JOURNAL: &str = ".records.jsonl";
/// Claude Code gives the time of the parent's last reply in whole seconds.
const FORK_TOLERANCE: SignedDuration = SignedDuration::from_millis(1_100);

pub struct Store {
    pub folder: PathBuf,
    /// The conversation's. Its files begin with it.
    pub name: String,
}

/// Holds the conversation's lock until it is dropped.
pub struct StateFile(File);

pub fn folder_of(agent: Agent, agent_dir: &Path) -> PathBuf {
    agent_dir.join("pi-brief/hooks").join(agent.to_string())
}

/// They are made again from the rules' files.
pub fn discard_packs(folder: &Path) {
    for file in files_newest_first(folder, PACK) {
        let _ = fs::remove_file(file.path);
    }
}

/// When any hook last saved a state.
pub fn last_use(folder: &Path) -> Option<Timestamp> {
    files_newest_first(folder, STATE).first().map(|file| file.modified)
}

impl Store {
    pub fn new(folder: PathBuf, input: &Input) -> Self {
        let ids = [Some(&input.session_id), input.agent_id.as_ref()];
        Self { folder, name: ids.into_iter().flatten().map(|id| file_name(id)).collect::<Vec<_>>().join("+") }
    }

    pub fn path(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}{ending}", self.name))
    }

    pub fn has_state(&self) -> bool {
        self.path(STATE).exists()
    }

    /// Of the session that a subagent belongs to.
    pub fn parents_state(&self) -> Option<State> {
        let (parent, _) = self.name.split_once('+')?;
        let file = File::open(self.folder.join(format!("{parent}{STATE}"))).ok()?;
        file.lock_shared().ok()?;
        StateFile(file).read().ok()?
    }

    pub fn lock(&self) -> io::Result<StateFile> {
        let file = private_file(&self.path(STATE), File::options().write(true))?;
        file.lock()?;
        Ok(StateFile(file))
    }

    pub fn add_record(&self, record: &Record) -> io::Result<()> {
        append_line(&self.path(JOURNAL), record)
    }

    /// Looks in this conversation's journal, and then in the others', of which one may be its parent's.
    pub fn records(&self, ids: &[&String]) -> HashMap<String, Record> {
        let mut found = HashMap::new();
        let others = std::iter::once_with(|| files_newest_first(&self.folder, JOURNAL)).flatten();
        let mut journals = std::iter::once(self.path(JOURNAL)).chain(others.map(|file| file.path));
        while let Some(missing) = ids.iter().rfind(|id| !found.contains_key(**id))
            && let Some(path) = journals.next()
        {
            // The newest page that is missing comes from the nearest ancestor.
            if !fs::read_to_string(&path).is_ok_and(|text| text.contains(*missing))
                && path != self.path(JOURNAL)
            {
                continue;
            }
            touch(&path);
            let records = read_lines::<Record>(&path).into_iter().filter(|record| ids.contains(&&record.id));
            found.extend(records.map(|record| (record.id.clone(), record)));
        }
        found
    }

    /// The conversations in this folder whose last reply ended at about that time, the latest first.
    pub fn possible_parents(&self, start_folder: &Path, answered_at: Timestamp) -> Vec<State> {
        let files = files_newest_first(&self.folder, STATE).into_iter();
        let recent = files.take_while(|file| file.modified.duration_since(answered_at) >= -FORK_TOLERANCE);
        let states =
            recent.filter_map(|file| serde_json::from_slice::<State>(&fs::read(file.path).ok()?).ok());
        let is_near = |at: Timestamp| at.duration_since(answered_at).abs() <= FORK_TOLERANCE;
        states
            .filter(|state| state.folder() == start_folder && state.answered_at.is_some_and(is_near))
            .collect()
    }

    /// Gives its name. Conversations with the same rules share one.
    pub fn add_pack(&self, bytes: &[u8]) -> io::Result<String> {
        let name = format!("{}-{}{PACK}", build_id(), &sha256(bytes)[..16]);
        let path = self.folder.join(&name);
        if path.exists() {
            touch(&path);
        } else {
            replace(&path, bytes)?;
        }
        Ok(name)
    }

    /// `None` if it is gone, or from another build.
    pub fn pack(&self, name: &str) -> Option<Pack> {
        name.starts_with(&build_id()).then(|| Pack::open(&self.folder.join(name)))?
    }

    pub fn prune(&self) {
        prune(&self.folder);
    }

    /// Removes all files of the session and its subagents.
    pub fn forget(&self) {
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if file.file_name().to_string_lossy().split(['.', '+']).next() == Some(&self.name) {
                // What stays is pruned later.
                let _ = fs::remove_file(file.path());
            }
        }
    }
}

impl StateFile {
    /// `None` for a new conversation.
    pub fn read(&mut self) -> io::Result<Option<State>> {
        let mut text = String::new();
        self.0.read_to_string(&mut text)?;
        Ok(if text.is_empty() { None } else { Some(serde_json::from_str(&text)?) })
    }

    /// In place, since the lock is on this file. A torn state is rebuilt from the log.
    pub fn write(&mut self, state: &State) -> io::Result<()> {
        let bytes = serde_json::to_vec(state)?;
        self.0.rewind()?;
        self.0.write_all(&bytes)?;
        self.0.set_len(bytes.len() as u64)
    }
}

/// Writes a private file that no reader sees half of.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(bytes)?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

fn file_name(id: &str) -> String {
    let is_plain = id.len() <= 64 && !id.contains('.') && tag_name(id) == id;
    if is_plain { id.to_owned() } else { sha256(id)[..32].to_owned() }
}

fn build_id() -> String {
    let program = std::env::current_exe().and_then(fs::metadata).ok();
    sha256(format!("{:?}", program.map(|data| (data.len(), data.modified().ok()))))[..8].to_owned()
}

struct DatedFile {
    path: PathBuf,
    modified: Timestamp,
}

fn files_newest_first(folder: &Path, ending: &str) -> Vec<DatedFile> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().ends_with(ending))
        .filter_map(|entry| {
            let since_epoch = entry.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
            Some(DatedFile {
                path: entry.path(),
                modified: Timestamp::UNIX_EPOCH.checked_add(since_epoch).ok()?,
            })
        })
        .collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.modified));
    files
}
