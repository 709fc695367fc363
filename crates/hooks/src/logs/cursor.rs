//! How far a conversation's log has been read. A hook reads only what is new, unless that changes the past.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::reading::{Pages, Reading};
use super::{claude, codex};
use crate::agent::Agent;

/// Claude Code writes its log every 100 ms, which is sooner than a real model answers.
const LONGEST_WAIT: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(2);

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Cursor {
    path: PathBuf,
    offset: u64,
    claude: claude::Place,
    pub codex: codex::Place,
    /// What the log has yet to show before it can be believed.
    pub expected: Option<Expected>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Expected {
    /// Only its row tells whether the user rewound before it.
    Prompt(String),
    /// Only its row tells which messages were kept.
    Compaction,
}

impl Cursor {
    pub fn read(&mut self, agent: Agent, path: &Path) -> Reading {
        let is_shorter = path.metadata().is_ok_and(|data| data.len() < self.offset);
        if self.path != path || is_shorter {
            path.clone_into(&mut self.path);
            self.offset = 0;
        }
        let reading = match agent {
            Agent::Claude => self.claude.read(path, &mut self.offset),
            Agent::Codex => self.codex.read(path, &mut self.offset),
        };
        let has_come = |expected: &mut Expected| match expected {
            Expected::Prompt(id) => self.claude.prompt_id == *id,
            Expected::Compaction => reading.has_compaction,
        };
        self.expected.take_if(has_come);
        reading
    }

    /// Everything that the conversation holds, as far as the log has been read.
    pub fn all_pages(&self, agent: Agent) -> Vec<String> {
        let reading = match agent {
            Agent::Claude => claude::Place::default().read(&self.path, &mut 0),
            Agent::Codex => codex::Place::default().read(&self.path, &mut 0),
        };
        let (Pages::Added(ids) | Pages::All(ids)) = reading.pages;
        ids
    }

    /// Returns once the log has grown, or false if the wait that `began` then is over.
    pub fn wait_for_more(&self, began: Instant) -> bool {
        while began.elapsed() < LONGEST_WAIT {
            std::thread::sleep(POLL);
            if self.path.metadata().is_ok_and(|data| data.len() > self.offset) {
                return true;
            }
        }
        false
    }
}
