//! The features' own entries on the session's active branch.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::notices::Notices;
use crate::ports::{Conversation, Entry};

/// Features keep no copy of what they store here, so a tree move or a command changes it for all.
pub struct Branch {
    conversation: Arc<dyn Conversation>,
    notices: Arc<Notices>,
    entries: Mutex<Vec<Entry>>,
}

impl Branch {
    pub fn new(conversation: Arc<dyn Conversation>, notices: Arc<Notices>) -> Self {
        Self { conversation, notices, entries: Mutex::default() }
    }

    pub fn replace(&self, entries: Vec<Entry>) {
        *self.entries.lock() = entries;
    }

    pub fn entries(&self) -> Vec<Entry> {
        self.entries.lock().clone()
    }

    pub fn append(&self, custom_type: &str, data: impl Serialize) {
        let entry = Entry::new(custom_type, data);
        self.entries.lock().push(entry.clone());
        self.conversation.append(entry);
    }

    /// Skips entries that are malformed, and says so.
    pub fn newest<T: DeserializeOwned>(&self, custom_type: &str) -> Option<T> {
        let entries = self.entries.lock();
        entries
            .iter()
            .rev()
            .filter(|entry| entry.custom_type == custom_type)
            .find_map(|entry| self.read(entry))
    }

    /// Oldest first, without those that are malformed.
    pub fn all<T: DeserializeOwned>(&self, custom_type: &str) -> Vec<T> {
        let entries = self.entries.lock();
        entries
            .iter()
            .filter(|entry| entry.custom_type == custom_type)
            .filter_map(|entry| self.read(entry))
            .collect()
    }

    fn read<T: DeserializeOwned>(&self, entry: &Entry) -> Option<T> {
        T::deserialize(&entry.data)
            .inspect_err(|error| self.notices.unreadable_entry(&entry.custom_type, error))
            .ok()
    }

    pub fn has(&self, custom_type: &str) -> bool {
        self.entries.lock().iter().any(|entry| entry.custom_type == custom_type)
    }
}
