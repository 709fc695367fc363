//! All that one conversation's hooks remember from one process to the next.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use base::files::Version;
use base::ports::Entry;
use engine::Saved;
use engine::planner::Planner;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::announcer::Announcer;
use crate::ledger::Ledger;
use crate::logs::Cursor;

/// A prompt that steers may come between the handlers of another event.
const MOST_SHARED_EVENTS: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub version: Version<1>,
    pub start_folder: PathBuf,
    /// Takes the place of the start folder while the conversation is in another worktree.
    pub worktree_folder: Option<PathBuf>,
    pub mark: String,
    pub model: Option<String>,
    /// The agent's id for the latest prompt.
    pub turn: Option<String>,
    pub answered_at: Option<Timestamp>,
    /// The reply that ended the last run, until the next prompt. A resume opens the engine anew, and tells it again.
    pub final_answer: Option<String>,
    /// `None` until the engine has been opened.
    pub engine: Option<Saved>,
    /// The name of the file with the rules as they were at the latest prompt.
    pub pack: Option<String>,
    pub entries: Vec<Entry>,

    pub planner: Planner,
    pub ledger: Ledger,
    pub log: Cursor,
    pub announcer: Announcer,
    /// A request has left since the last call was judged.
    pub is_new_reply: bool,
    /// It began as a copy of another conversation.
    pub is_fork: bool,
    /// The calls of this reply that were refused.
    pub refused: Vec<String>,
    pub shared_events: SharedEvents,
}

impl State {
    /// Where the project's files are read from.
    pub fn folder(&self) -> &Path {
        self.worktree_folder.as_ref().unwrap_or(&self.start_folder)
    }
}

/// Several handlers get the same event at once. The first does the work, and leaves the others a page each.
#[derive(Default, Serialize, Deserialize)]
pub struct SharedEvents(VecDeque<SharedEvent>);

#[derive(Serialize, Deserialize)]
pub struct SharedEvent {
    /// Of the input.
    digest: String,
    /// The handlers that have had it. One that comes again has a new event with the same input.
    handlers: Vec<usize>,
    pub pages: VecDeque<String>,
}

impl SharedEvents {
    /// `None` for the first handler.
    pub fn join(&mut self, digest: &str, handler: usize) -> Option<&mut SharedEvent> {
        let event = self.0.iter_mut().rfind(|event| event.digest == digest)?;
        if event.handlers.contains(&handler) {
            return None;
        }
        event.handlers.push(handler);
        Some(event)
    }

    pub fn begin(&mut self, digest: String, handler: usize, pages: VecDeque<String>) {
        if self.0.len() == MOST_SHARED_EVENTS {
            self.0.pop_front();
        }
        self.0.push_back(SharedEvent { digest, handlers: vec![handler], pages });
    }
}
