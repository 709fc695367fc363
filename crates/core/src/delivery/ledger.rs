//! The records that every later request replays on their anchors.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::outline::{Anchor, Outline};
use super::text::Key;
use crate::store::Version;

pub const ENTRY_TYPE: &str = "pi-brief.record";

/// The part of a record that goes into Pi's session. Exports and shares embed it, so it has no text.
#[derive(Debug, Serialize, Deserialize)]
pub struct Pointer {
    pub version: Version<1>,
    pub id: String,
    pub anchor: Anchor,
    pub keys: Vec<String>,
}

/// The part of a record that stays in the vault.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub version: Version<1>,
    pub id: String,
    pub text: Arc<str>,
    pub changes: Vec<Change>,
    /// Carries sections that another extension removed from the prompt, and lapses when they return.
    pub stand_in: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Change {
    #[serde(flatten)]
    pub key: Key,
    pub state: State,
    /// Its bytes in the record's text.
    pub span: Range<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    /// Holds the value's fingerprint.
    Value(String),
    /// The fingerprint of a value that is never withdrawn.
    Note(String),
    /// The model knows that its value is stale.
    Outdated,
    Withdrawn,
}

#[derive(Default)]
pub struct Ledger {
    records: Vec<(Anchor, Arc<Record>)>,
    /// The records whose texts are gone.
    lost: Vec<Pointer>,
}

impl Ledger {
    pub fn push(&mut self, anchor: Anchor, record: Arc<Record>) {
        self.records.push((anchor, record));
    }

    pub fn push_lost(&mut self, pointer: Pointer) {
        self.lost.push(pointer);
    }

    /// What the lost records on this request's messages were about.
    pub fn lost_keys(&self, outline: &Outline) -> BTreeSet<Key> {
        if self.lost.is_empty() {
            return BTreeSet::new();
        }
        let indices = outline.locate(self.lost.iter().map(|pointer| pointer.anchor));
        let visible = self.lost.iter().zip(indices).filter(|(_, index)| index.is_some());
        visible
            .flat_map(|(pointer, _)| &pointer.keys)
            .map(|tag| Key { section: None, tag: tag.clone() })
            .collect()
    }

    pub fn has_notes(&self) -> bool {
        self.records
            .iter()
            .any(|(_, record)| record.changes.iter().any(|change| matches!(change.state, State::Note(_))))
    }

    /// The records whose anchors are in this request, with their message's index, in reading order.
    pub fn replay(&self, outline: &Outline, with_stand_ins: bool) -> Vec<(usize, Arc<Record>)> {
        let mut visible: Vec<_> =
            (outline.locate(self.records.iter().map(|(anchor, _)| *anchor)).zip(&self.records))
                .filter(|(_, (_, record))| with_stand_ins || !record.stand_in)
                .filter_map(|(index, (_, record))| Some((index?, Arc::clone(record))))
                .collect();
        visible.sort_by_key(|(index, _)| *index);
        visible
    }
}
