//! The copy of the program that hooks run. An upgrade may move or remove the original, but leaves this alone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use base::error::Problem;
use base::files::{Version, json};
use serde::{Deserialize, Serialize};

use crate::agent::Agent;

const FOLDER: &str = "pi-brief/bin";

/// What `install` has done.
#[derive(Default, Serialize, Deserialize)]
pub struct Installation {
    version: Version<1>,
    /// The program that was copied.
    pub source: PathBuf,
    pub agents: BTreeMap<Agent, Additions>,
}

/// What had to be made for our handlers to stand in.
#[derive(Default, Serialize, Deserialize)]
pub struct Additions {
    pub file: bool,
    pub keys: BTreeSet<String>,
}

impl Installation {
    pub fn path(agent_dir: &Path) -> PathBuf {
        agent_dir.join("pi-brief/hooks/installation.json")
    }

    pub fn load(agent_dir: &Path) -> Result<Self, Problem> {
        json::load(&Self::path(agent_dir)).map(Option::unwrap_or_default)
    }
}

pub fn path(agent_dir: &Path) -> PathBuf {
    agent_dir.join(FOLDER).join(format!("pi-brief{}", env::consts::EXE_SUFFIX))
}

/// `None` unless this process runs such a copy.
pub fn agent_dir_of_program() -> Option<PathBuf> {
    // As it was called, since the system's own answer would follow links.
    let program = PathBuf::from(env::args_os().next()?);
    let agent_dir = program.ancestors().nth(3).filter(|folder| folder.is_absolute())?;
    (path(agent_dir) == program).then(|| agent_dir.to_owned())
}

pub fn is_copy_of(source: &Path, agent_dir: &Path) -> bool {
    fs::read(source).is_ok_and(|bytes| fs::read(path(agent_dir)).is_ok_and(|copy| copy == bytes))
}

/// By rename, since a hook may be running the old copy.
pub fn copy(source: &Path, agent_dir: &Path) -> io::Result<()> {
    let folder = agent_dir.join(FOLDER);
    fs::create_dir_all(&folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(source, &draft)?;
    draft.persist(path(agent_dir)).map_err(|failure| failure.error)
}

/// A hook never replaces itself: the original may lie where the model can write, and hooks run unconfined.
pub fn upgrade_notice(agent: Agent, agent_dir: &Path) -> Option<String> {
    let source = Installation::load(agent_dir).ok()?.source;
    let original = fs::metadata(&source).ok()?;
    let copy = fs::metadata(path(agent_dir)).ok()?;
    let may_differ = original.len() != copy.len() || original.modified().ok()? > copy.modified().ok()?;
    (may_differ && !is_copy_of(&source, agent_dir)).then(|| {
        format!("pi-brief: it has been upgraded, and its hooks have not. Run `pi-brief install {agent}`")
    })
}
