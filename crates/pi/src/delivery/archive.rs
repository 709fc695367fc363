//! Stores the head and the records, and reads them back: entries in Pi's session, texts in a private file.

use std::sync::Arc;

use base::brief::Brief;
use base::error::Problem;
use base::files::{Version, Workspace};
use base::notices::{Notices, STORAGE_TOPIC};
use base::ports::{Conversation, Entry, Level};
use base::text::random_hex;
use engine::{block, mark};
use serde::de::DeserializeOwned;

use super::head::{self, Head};
use super::ledger::{self, Ledger, Pointer, Record};

use super::news::Announcer;
use super::outline::Anchor;
use super::record_store::{RecordStore, Storage};
use crate::transcript::{self, Line};

pub struct Archive {
    workspace: Workspace,
    notices: Arc<Notices>,
    conversation: Arc<dyn Conversation>,
    pub storage: Storage,
    unwritten: Vec<(RecordStore, Arc<Record>)>,
}

#[derive(Default)]
pub struct Stored {
    pub head: Option<Head>,
    pub ledger: Ledger,
    pub announcer: Announcer,
    pub has_lost_texts: bool,
}

impl Archive {
    pub fn new(
        workspace: Workspace,
        notices: Arc<Notices>,
        conversation: Arc<dyn Conversation>,
        storage: Storage,
    ) -> Self {
        Self { workspace, notices, conversation, storage, unwritten: Vec::new() }
    }

    pub fn read(&self, entries: &[Entry]) -> Stored {
        let heads = self.entries::<Head>(entries, head::ENTRY_TYPE);
        let Some(head) = heads.into_iter().rfind(Head::is_well_formed) else { return Stored::default() };
        let mut records = self.store(&head).load();
        let mut announcer = Announcer::default();
        for line in self.entries::<Line>(entries, transcript::ENTRY_TYPE) {
            announcer.recall(line, &records);
        }
        let mut ledger = Ledger::default();
        // Once something has been sent again, an earlier loss is no news.
        let mut is_newest_lost = false;
        for pointer in self.entries::<Pointer>(entries, ledger::ENTRY_TYPE) {
            let record = records.remove(&pointer.id);
            is_newest_lost = record.is_none();
            match record {
                Some(record) => {
                    announcer.add_record(&record);
                    ledger.push(pointer.anchor, record);
                }
                None => ledger.push_lost(pointer),
            }
        }
        if is_newest_lost {
            let text = "the texts of this session's records are gone, so its facts and rules are sent again. That costs \
                        one cache miss";
            self.notices.once(Level::Warning, "lost records", text);
        }
        Stored { head: Some(head), ledger, announcer, has_lost_texts: is_newest_lost }
    }

    /// Fixes our prompt sections for the rest of the conversation.
    pub fn freeze(&self, brief: &Brief) -> Head {
        let find_mark =
            if self.storage == Storage::Nowhere { mark::for_dry_run } else { mark::of_installation };
        let mark = find_mark(&self.workspace).unwrap_or_else(|problem| {
            self.cannot_store(&problem);
            mark::random()
        });
        let legend = (brief.expects_texts || !brief.texts.is_empty()).then(|| block::legend(&mark));
        let head = Head::freeze(mark, random_hex::<16>(), brief.texts.iter().chain(&legend));
        self.conversation.append(Entry::new(head::ENTRY_TYPE, &head));
        head
    }

    pub fn add(&mut self, head: &Head, anchor: Anchor, record: &Arc<Record>) {
        self.add_text(head, record);
        let keys = record.changes.iter().map(|change| change.key.tag.clone()).collect();
        let pointer = Pointer { version: Version, id: record.id.clone(), anchor, keys };
        self.conversation.append(Entry::new(ledger::ENTRY_TYPE, pointer));
    }

    pub fn note_lost_texts(&self) {
        self.conversation.append(Entry::new(ledger::LOST_ENTRY_TYPE, serde_json::json!({ "version": 1 })));
    }

    /// A file gets it only with [`Self::write`].
    pub fn add_text(&mut self, head: &Head, record: &Arc<Record>) {
        self.unwritten.push((self.store(head), Arc::clone(record)));
        if self.storage != Storage::File {
            self.write();
        }
    }

    pub fn has_unwritten(&self) -> bool {
        !self.unwritten.is_empty()
    }

    pub fn write(&mut self) {
        for (store, record) in std::mem::take(&mut self.unwritten) {
            if let Err(problem) = store.add(&record) {
                self.cannot_store(&problem);
            }
        }
    }

    /// Forgets the texts that are in no file.
    pub fn release(&self, head: &Head) {
        self.store(head).release();
    }

    fn store(&self, head: &Head) -> RecordStore {
        RecordStore::new(&self.workspace, &head.store_id, self.storage)
    }

    fn entries<T: DeserializeOwned>(&self, entries: &[Entry], custom_type: &str) -> Vec<T> {
        let of_type = entries.iter().filter(|entry| entry.custom_type == custom_type);
        let read = |entry: &Entry| {
            T::deserialize(&entry.data).inspect_err(|error| self.notices.unreadable_entry(custom_type, error))
        };
        of_type.flat_map(read).collect()
    }

    fn cannot_store(&self, problem: &Problem) {
        self.notices.once(
            Level::Warning,
            STORAGE_TOPIC,
            format_args!("{problem}; resuming will cost one cache miss"),
        );
    }
}
