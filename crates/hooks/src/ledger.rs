//! The pages that the conversation holds or is about to get. The agent's log has the last word on that.

use std::collections::HashMap;

use base::brief::Key;
use base::files::Version;
use base::ports::Entry;
use engine::planner::RECENT_TOKENS;
use engine::visible::{Position, Said, VisibleValues};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// A page that the log lacks this long after its request has left never reached the conversation.
const LONGEST_LAG: SignedDuration = SignedDuration::from_secs(3);

/// What one page says. It never changes, and a fork shares its parent's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub version: Version<1>,
    pub id: String,
    /// The size of the conversation by then, in tokens.
    pub at: usize,
    pub changes: Vec<Change>,
    /// The features' entries, without which they may not know its notes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Change {
    #[serde(flatten)]
    pub key: Key,
    pub said: Said,
    /// Only of a fact, whose size decides how its next value is sent.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub markup: String,
    /// The title of a standing instruction, before which nothing may be changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instruction: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Copy {
    record: Record,
    stage: Stage,
    /// When the first request with it left.
    read_at: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Stage {
    /// It waits for a hook that has room for this text.
    Queued(String),
    Sent,
    Logged,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// In reading order.
    copies: Vec<Copy>,
    /// An estimate from the prompts, calls and results that hooks have seen.
    pub tokens: usize,
    /// The log has shown a page of ours, so that the absence of one means something.
    pub trusts_log: bool,
}

impl Ledger {
    pub fn is_empty(&self) -> bool {
        self.copies.is_empty()
    }

    pub fn queue(&mut self, record: Record, text: String) {
        self.copies.push(Copy { record, stage: Stage::Queued(text), read_at: None });
    }

    /// The next page, if it is one that `fits`.
    pub fn send(&mut self, fits: impl Fn(&str) -> bool) -> Option<String> {
        let copy = self.copies.iter_mut().find(|copy| matches!(copy.stage, Stage::Queued(_)))?;
        let Stage::Queued(text) = &mut copy.stage else { return None };
        let text = fits(text).then(|| std::mem::take(text))?;
        copy.stage = Stage::Sent;
        Some(text)
    }

    /// A request takes all that has been sent.
    pub fn request_leaves(&mut self, now: Timestamp) {
        for copy in self.copies.iter_mut().filter(|copy| !matches!(copy.stage, Stage::Queued(_))) {
            copy.read_at.get_or_insert(now);
        }
        self.drop_superseded();
    }

    pub fn knows(&self, id: &str) -> bool {
        self.copies.iter().any(|copy| copy.record.id == id)
    }

    /// The log has gained these pages.
    pub fn confirm(&mut self, ids: &[String]) {
        for copy in self.copies.iter_mut().filter(|copy| ids.contains(&copy.record.id)) {
            copy.stage = Stage::Logged;
            self.trusts_log = true;
        }
    }

    /// The log holds exactly these pages. `found` has the records of those that we do not know. Returns whether any
    /// page is gone.
    pub fn replace(&mut self, ids: &[String], mut found: HashMap<String, Record>, now: Timestamp) -> bool {
        let mut earlier = std::mem::take(&mut self.copies);
        for id in ids {
            if let Some(place) = earlier.iter().position(|copy| copy.record.id == *id) {
                self.copies.push(Copy { stage: Stage::Logged, ..earlier.remove(place) });
            } else if let Some(record) = found.remove(id) {
                self.tokens = self.tokens.max(record.at);
                self.copies.push(Copy { record, stage: Stage::Logged, read_at: Some(now) });
            }
        }
        self.trusts_log |= !self.copies.is_empty();
        self.copies.extend(earlier.extract_if(.., |copy| copy.stage != Stage::Logged));
        !earlier.is_empty()
    }

    /// Returns whether any page turned out to be lost.
    pub fn drop_lost(&mut self, now: Timestamp) -> bool {
        let is_overdue = |copy: &Copy| copy.read_at.is_some_and(|at| now.duration_since(at) > LONGEST_LAG);
        let count = self.copies.len();
        self.copies.retain(|copy| !(self.trusts_log && copy.stage == Stage::Sent && is_overdue(copy)));
        self.copies.len() < count
    }

    pub fn clear(&mut self) {
        self.copies.clear();
    }

    /// What a fork has until its own log exists.
    pub fn inherited(mut self) -> Self {
        self.copies.retain(|copy| copy.read_at.is_some());
        self.copies.iter_mut().for_each(|copy| copy.stage = Stage::Logged);
        self
    }

    /// Keeps only what all conversations of a project have in common.
    pub fn keep_sections(&mut self) {
        for copy in &mut self.copies {
            copy.record.changes.retain(|change| change.key.section.is_some());
            // The log will bring the whole record.
            copy.record.id.clear();
        }
    }

    /// With what the model has yet to read, so that nothing is sent twice.
    pub fn visible(&self) -> VisibleValues<'_> {
        self.view(self.copies.iter())
    }

    /// The notes that the model had when it wrote its latest reply.
    pub fn read_notes(&self) -> Vec<(Key, String)> {
        self.view(self.copies.iter().filter(|copy| copy.read_at.is_some())).notes().collect()
    }

    pub fn unread(&self) -> impl Iterator<Item = &Change> {
        self.copies.iter().filter(|copy| copy.read_at.is_none()).flat_map(|copy| &copy.record.changes)
    }

    fn view<'a>(&self, copies: impl Iterator<Item = &'a Copy>) -> VisibleValues<'a> {
        let mut visible = VisibleValues::default();
        for (message, Copy { record, .. }) in copies.enumerate() {
            let is_recent = record.at + RECENT_TOKENS > self.tokens;
            let position = Position { message, is_recent, is_stand_in: false, is_system_message: false };
            for change in &record.changes {
                visible.add_update(&change.key, &change.said, &change.markup, position);
            }
        }
        visible
    }

    /// Keeps the state small. A rewind that brings such a page back finds it in the journal.
    fn drop_superseded(&mut self) {
        let mut last_whole = HashMap::new();
        for (place, copy) in self.copies.iter().enumerate() {
            let is_settled = copy.stage == Stage::Logged || !self.trusts_log;
            for change in copy.record.changes.iter().filter(|_| is_settled) {
                if !matches!(change.said, Said::Changes { .. }) {
                    last_whole.insert(change.key.clone(), place);
                }
            }
        }
        let mut places = 0..;
        self.copies.retain(|Copy { record, .. }| {
            let place = places.next();
            let is_superseded = |change: &Change| last_whole.get(&change.key).copied() > place;
            record.at + RECENT_TOKENS > self.tokens || !record.changes.iter().all(is_superseded)
        });
    }
}
