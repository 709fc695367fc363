//! What the suggester's tasks share for as long as the session lasts.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32};

use parking_lot::Mutex;

use super::view::Shown;
use crate::link::Link;

pub struct SharedState {
    pub link: Arc<dyn Link>,
    /// `None` where it never suggests: outside the TUI, and beside the original.
    pub session_id: Option<String>,
    pub shown: Mutex<Shown>,
    /// Slash commands are not in the transcript as they were typed.
    pub typed_commands: Mutex<HashSet<String>>,
    /// Calls of this process, since Pi records none that failed or was cancelled before any usage.
    pub attempts: AtomicU32,
    /// Set once a transcript call has missed the cache, so that it is not paid for in full again.
    pub has_missed_cache: AtomicBool,
}

impl SharedState {
    pub fn new(link: Arc<dyn Link>, session_id: Option<String>) -> Self {
        Self {
            link,
            session_id,
            shown: Mutex::default(),
            typed_commands: Mutex::default(),
            attempts: AtomicU32::default(),
            has_missed_cache: AtomicBool::default(),
        }
    }
}
