//! The records that every later request replays on their anchors.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use base::text::random_hex;
use engine::block::Block;
use engine::planner::Update;
use engine::visible::{Position, Said, VisibleValues};
use serde::{Deserialize, Serialize};

use super::outline::{Anchor, Outline};
use super::placement::{Placement, Placer};
use base::brief::{Key, Nature, Value};
use base::files::Version;

pub const ENTRY_TYPE: &str = "pi-brief.record";
/// Says that texts were gone, which explains the cache miss after it.
pub const LOST_ENTRY_TYPE: &str = "pi-brief.lost";

/// The part of a record that goes into Pi's session. Exports and shares embed it, so it has no text.
#[derive(Debug, Serialize, Deserialize)]
pub struct Pointer {
    pub version: Version<1>,
    pub id: String,
    pub anchor: Anchor,
    pub keys: Vec<String>,
}

/// The part of a record that stays in the record store.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub version: Version<1>,
    pub id: String,
    pub text: Arc<str>,
    pub changes: Vec<Change>,
    /// Carries sections that another extension removed from the prompt, and lapses when they return.
    pub stand_in: bool,
    /// That of its least trusted text.
    #[serde(default)]
    pub nature: Nature,
    /// It was made under `delivery.afterToolResults`. Changing that must not move what was sent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_results: bool,
}

impl Record {
    pub fn new(mark: &str, updates: Vec<Update>) -> Self {
        let Block { text, spans } = Block::new(mark, &updates.iter().map(Update::part).collect::<Vec<_>>());
        let nature = updates.iter().map(|update| update.nature).min().unwrap_or_default();
        let changes =
            updates.into_iter().zip(spans).map(|(Update { key, said, .. }, span)| Change { key, said, span });
        Self {
            version: Version,
            id: random_hex::<8>(),
            text: text.into(),
            changes: changes.collect(),
            stand_in: false,
            nature,
            follows_results: false,
        }
    }

    pub fn change_of(&self, key: &Key) -> Option<&Change> {
        self.changes.iter().find(|change| change.key == *key)
    }

    pub fn markup_of(&self, key: &Key) -> Option<&str> {
        self.text.get(self.change_of(key)?.span.clone())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Change {
    #[serde(flatten)]
    pub key: Key,
    #[serde(rename = "state")]
    pub said: Said,
    /// Its bytes in the record's text.
    pub span: Range<usize>,
}

/// A record in one request.
pub struct Replayed {
    /// The index of its anchor.
    pub message: usize,
    pub record: Arc<Record>,
}

impl Replayed {
    pub fn placement(&self, placer: Placer, outline: &Outline) -> Placement {
        placer.place(self.record.nature, self.record.follows_results, outline.messages[self.message].0)
    }
}

/// What a request shows with these values in its system prompt, and these records.
pub fn visible<'a>(
    frozen: &[(&'a Key, &'a Value)],
    records: &'a [Replayed],
    outline: &Outline,
    placer: Placer,
) -> VisibleValues<'a> {
    let mut visible = VisibleValues::default();
    for (key, value) in frozen {
        visible.add_from_system_prompt(key, value);
    }
    for replayed @ &Replayed { message, ref record } in records {
        let position = Position {
            message,
            is_recent: message >= outline.recent_from,
            is_stand_in: record.stand_in,
            is_system_message: replayed.placement(placer, outline) == Placement::SystemMessage,
        };
        for change in &record.changes {
            let markup = record.text.get(change.span.clone()).unwrap_or_default();
            visible.add_update(&change.key, &change.said, markup, position);
        }
    }
    visible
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
    fn lost_keys(&self, outline: &Outline) -> BTreeSet<Key> {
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

    /// The keys of the notes that a request with this outline holds, or would if their texts were not lost.
    pub fn notes_in(&self, outline: &Outline) -> Vec<Key> {
        let mut keys = self.lost_keys(outline);
        if self.has_notes() {
            let records = self.replay(outline);
            keys.extend(visible(&[], &records, outline, Placer::default()).notes().map(|(key, _)| key));
        }
        keys.into_iter().collect()
    }

    fn has_notes(&self) -> bool {
        self.records
            .iter()
            .any(|(_, record)| record.changes.iter().any(|change| matches!(change.said, Said::Note(_))))
    }

    /// The records whose anchors are in this request, in reading order.
    pub fn replay(&self, outline: &Outline) -> Vec<Replayed> {
        let indices = outline.locate(self.records.iter().map(|(anchor, _)| *anchor));
        let mut replayed = Vec::new();
        for (index, (_, record)) in indices.zip(&self.records) {
            if let Some(message) = index {
                replayed.push(Replayed { message, record: Arc::clone(record) });
            }
        }
        replayed.sort_by_key(|replayed| replayed.message);
        replayed
    }
}
