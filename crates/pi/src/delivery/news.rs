//! Works out which texts of an accepted request the user has yet to hear of, and finds their words again.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use base::brief::{Key, Nature};
use base::text::printable;
use engine::planner::Update;
use engine::trace::{News, Place, Placed};
use engine::visible::Said;
use parking_lot::Mutex;

use super::ledger::Record;
use crate::transcript::{Item, Line};

/// The records that lines point to, by id. Pi draws while a request is planned, so this has its own lock.
#[derive(Clone, Default)]
pub struct LineTexts(Arc<Mutex<HashMap<String, Arc<Record>>>>);

impl LineTexts {
    /// What the expand key shows below a line.
    pub fn expand(&self, line: &Line) -> String {
        let records = self.0.lock();
        let text_of = |item: &Item| match &item.record {
            None => format!("{} is not saved, so its text is not kept.", item.name),
            Some(id) => match records.get(id).and_then(|record| record.markup_of(&item.key)) {
                Some(markup) => markup.trim().to_owned(),
                None => format!("The text of {} is no longer stored.", item.name),
            },
        };
        printable(&line.items.iter().map(text_of).collect::<Vec<_>>().join("\n\n"))
    }
}

#[derive(Default)]
pub struct Announcer {
    told: BTreeMap<Key, Told>,
    /// The ledger's last word on each key.
    latest: HashMap<Key, Arc<Record>>,
    pub texts: LineTexts,
}

struct Told {
    item: Item,
    /// As in [`News::IfChanged`]. `None` after a resume, if its text is not stored.
    state: Option<String>,
}

/// What one line says.
#[derive(Default)]
pub struct Announcement {
    pub items: Vec<Item>,
    /// Copies of its texts that no record of the ledger has, such as those of the system prompt.
    pub copies: Option<Arc<Record>>,
}

impl Announcer {
    /// Takes up a line of the branch.
    pub fn recall(&mut self, line: Line, stored: &HashMap<String, Arc<Record>>) {
        for item in line.items {
            let record = item.record.as_ref().and_then(|id| stored.get(id));
            if let Some(record) = record {
                self.keep(record);
            }
            if item.is_withdrawn {
                self.told.remove(&item.key);
                continue;
            }
            let state = record.and_then(|record| stored_state(record, &item.key));
            self.told.insert(item.key.clone(), Told { item, state });
        }
    }

    pub fn add_record(&mut self, record: &Arc<Record>) {
        for change in &record.changes {
            self.latest.insert(change.key.clone(), Arc::clone(record));
        }
    }

    /// `missing` are the texts that were not in the payload. A notice has named those.
    pub fn announce(&mut self, placed: &[Placed], missing: &HashSet<Key>, mark: &str) -> Announcement {
        for placed in placed {
            if let Some(told) = self.told.get_mut(&placed.key) {
                told.state.get_or_insert_with(|| state_of(placed));
            }
        }
        let fresh: Vec<_> =
            placed.iter().filter(|it| !missing.contains(&it.key) && self.is_news(it)).collect();
        let updates: Vec<_> = fresh.iter().filter(|it| self.needs_copy(it)).map(|it| copy_of(it)).collect();
        let copies = (!updates.is_empty()).then(|| Arc::new(Record::new(mark, updates)));

        let mut items = Vec::new();
        for placed in fresh {
            let record = match placed.place {
                Place::Tail => None,
                _ if self.needs_copy(placed) => copies.clone(),
                _ => self.latest.get(&placed.key).cloned(),
            };
            let item = Item {
                feature: placed.origin.feature.to_owned(),
                name: placed.title().to_owned(),
                key: placed.key.clone(),
                trigger: placed.origin.trigger.clone(),
                record: record.map(|record| self.keep(&record)),
                is_withdrawn: false,
            };
            self.told.insert(item.key.clone(), Told { item: item.clone(), state: Some(state_of(placed)) });
            items.push(item);
        }
        items.extend(self.take_departed(placed));
        Announcement { items, copies }
    }

    /// Whether the ledger lacks its text, or the state by which a resumed session will know it.
    fn needs_copy(&self, placed: &Placed) -> bool {
        match (placed.place, &placed.news) {
            (Place::SystemPrompt | Place::BeforeConversation, _) => true,
            (Place::Ledger { .. }, News::IfChanged(state)) => {
                self.latest.get(&placed.key).and_then(|record| stored_state(record, &placed.key)).as_ref()
                    != Some(state)
            }
            (Place::Ledger { .. } | Place::Tail | Place::ToolResult | Place::Hook, _) => false,
        }
    }

    fn is_news(&self, placed: &Placed) -> bool {
        let told = self.told.get(&placed.key).filter(|told| told.item.name == placed.title());
        match (&placed.news, told) {
            (News::Never, _) => false,
            (_, None) => true,
            (News::IfChanged(state), Some(told)) => told.state.as_ref() != Some(state),
            (News::EachCopy, Some(told)) => {
                told.item.record.as_ref() != self.latest.get(&placed.key).map(|it| &it.id)
            }
        }
    }

    /// Forgets the texts that are gone, and gives those that the model was told so of.
    fn take_departed(&mut self, placed: &[Placed]) -> Vec<Item> {
        let present: HashSet<_> = placed.iter().map(|placed| &placed.key).collect();
        let departed: Vec<_> = self.told.extract_if(.., |key, _| !present.contains(key)).collect();
        let mut withdrawn = Vec::new();
        for (key, told) in departed {
            let Some(record) = self.latest.get(&key) else { continue };
            match record.change_of(&key).map(|change| &change.said) {
                Some(Said::Withdrawn) => {
                    withdrawn.push(Item { record: Some(self.keep(record)), is_withdrawn: true, ..told.item });
                }
                // It is only held back.
                Some(Said::Outdated) => drop(self.told.insert(key, told)),
                _ => {}
            }
        }
        withdrawn
    }

    /// Gives its id.
    fn keep(&self, record: &Arc<Record>) -> String {
        self.texts.0.lock().insert(record.id.clone(), Arc::clone(record));
        record.id.clone()
    }
}

fn state_of(placed: &Placed) -> String {
    if let News::IfChanged(state) = &placed.news { state.clone() } else { String::new() }
}

fn stored_state(record: &Record, key: &Key) -> Option<String> {
    match &record.change_of(key)?.said {
        Said::Value(state) | Said::Note(state) | Said::Changes { to: state, .. } => Some(state.clone()),
        Said::Outdated | Said::Withdrawn => None,
    }
}

fn copy_of(placed: &Placed) -> Update {
    let said = Said::Value(state_of(placed));
    Update {
        key: placed.key.clone(),
        said,
        markup: placed.text.clone(),
        nature: Nature::Authored,
        is_fact: false,
    }
}
