//! Decides where each text goes, so that every request extends the one before.
//!
//! Section texts are frozen into the system prompt when a conversation begins. Everything else, and
//! every later change, is a ledger record: attached to a message that was not sent yet, and replayed
//! there byte for byte from then on.

mod block;
mod head;
mod lead;
mod ledger;
mod mark;
mod outline;
mod payload;
mod planner;
#[cfg(test)]
mod properties;

mod text;
mod trace;
mod vault;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;

pub use block::{ENVELOPE_TAG, LEGEND_SECTION, defuse};
pub use head::{HeadEdit, Prompt};
pub use lead::{Example, Exchange, Lead, Persona};
pub use outline::{Outline, OutlineChange};
pub use payload::{LAYOUT, Layout, PayloadEdit, PayloadEnd};
pub use text::{Brief, Key, Lifetime, Origin, Skipped, Text, Timing, Value};
pub use trace::{Place, Placed, Presence, Trace};
pub use vault::{Storage, prune};

use crate::host::{Entry, Level};
use crate::model::Model;
use crate::notices::Notices;
use crate::store::{Version, Workspace};
use crate::text::random_hex;
use block::Block;
use head::Head;
use lead::PERSONA_SECTION;
use ledger::{Change, Ledger, Pointer, Record, State};
use outline::{Anchor, Opening};
use planner::{Planner, RECENT_TOKENS, SHARE_TOKENS, Sight, Update};
use vault::Vault;

/// A full or read-only disk breaks every write at once, which is one piece of news.
pub const STORAGE_NOTICE: &str = "storage";
pub const RULES_SECTION: &str = "operator_rules";
pub const OWN_SECTIONS: [&str; 5] =
    [PERSONA_SECTION, "environment_context", RULES_SECTION, LEGEND_SECTION, "example_note"];
pub const ENTRY_TYPES: [&str; 2] = [head::ENTRY_TYPE, ledger::ENTRY_TYPE];

/// What to add to one request's list of messages.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub lead: Lead,
    /// Texts in order, each with the index of its message.
    pub records: Vec<(usize, Arc<str>)>,
    /// Whether a record is a system message after its message, or a text block inside it.
    pub as_system: bool,
    /// Unsaved text to add inside the message with this index.
    pub tail: Option<(usize, String)>,
    /// Whether the provider's payload has to be edited too.
    pub edits_payload: bool,
}

/// Delivery for one branch of one session.
pub struct Delivery {
    workspace: Workspace,
    pub storage: Storage,
    notices: Arc<Notices>,
    head: Option<Head>,
    ledger: Ledger,
    planner: Planner,
    /// The last request's unsaved block and model, for its payload and its retries.
    tail: Option<(String, Model)>,
    /// Whether the last request ends with a record that must not carry the cache marker.
    moves_marker: bool,
    trace: Option<Arc<Trace>>,
    /// The profile of the current run.
    persona: Option<Persona>,
    /// Texts that were looked for in a payload of the current run.
    verified: HashSet<String>,
    /// The fingerprint of each note that the last request held.
    notes: HashMap<Key, String>,
}

impl Delivery {
    /// Picks up where the branch's `entries` left off.
    pub(crate) fn new(
        workspace: Workspace,
        storage: Storage,
        notices: Arc<Notices>,
        entries: &[Entry],
    ) -> Self {
        let (ledger, planner, verified, notes) = Default::default();
        let mut delivery = Self {
            workspace,
            storage,
            moves_marker: false,
            notices,
            head: None,
            ledger,
            planner,
            tail: None,
            trace: None,
            persona: None,
            verified,
            notes,
        };
        let heads = delivery.read_entries::<Head>(entries, head::ENTRY_TYPE);
        delivery.head = heads.into_iter().rfind(Head::is_well_formed);
        if let Some(head) = &delivery.head {
            let mut records = delivery.vault(head).load();
            // Once something has been sent again, an earlier loss is no news.
            let mut is_newest_lost = false;
            for pointer in delivery.read_entries::<Pointer>(entries, ledger::ENTRY_TYPE) {
                let record = records.remove(&pointer.id);
                is_newest_lost = record.is_none();
                match record {
                    Some(record) => delivery.ledger.push(pointer.anchor, record),
                    None => delivery.ledger.push_lost(pointer),
                }
            }
            if is_newest_lost {
                let text = "the texts of this session's records are gone, so its facts and rules are sent again. That costs one cache miss";
                delivery.notices.once(Level::Warning, "lost records", text);
            }
        }
        delivery
    }

    fn read_entries<T: serde::de::DeserializeOwned>(&self, entries: &[Entry], custom_type: &str) -> Vec<T> {
        let unreadable = |error| self.notices.unreadable_entry(custom_type, &error);
        (entries.iter().filter(|entry| entry.custom_type == custom_type))
            .filter_map(|entry| T::deserialize(&entry.data).map_err(unreadable).ok())
            .collect()
    }

    fn vault(&self, head: &Head) -> Vault {
        Vault::new(&self.workspace, &head.vault, self.storage)
    }

    pub fn is_frozen(&self) -> bool {
        self.head.is_some()
    }

    /// Fixes our prompt sections for the rest of the conversation.
    /// `expects_notes` puts the legend there even when there is no text yet.
    pub fn freeze(&mut self, texts: &[Text], expects_notes: bool) {
        let mark = mark::of_installation(&self.workspace, self.storage != Storage::Nowhere).unwrap_or_else(
            |problem| {
                self.notices.once(
                    Level::Warning,
                    STORAGE_NOTICE,
                    format_args!("{problem}; resuming will cost one cache miss"),
                );
                mark::random()
            },
        );
        let legend = (expects_notes || !texts.is_empty()).then(|| block::legend(&mark));
        let head = Head::freeze(mark, random_hex::<16>(), texts.iter().chain(&legend));
        self.notices.host().append_entry(head::ENTRY_TYPE, &head);
        self.head = Some(head);
    }

    pub fn begin_run(&mut self, persona: Option<Persona>, prompt: &Prompt) -> HeadEdit {
        self.persona = persona;
        self.verified.clear();
        self.head.as_ref().map(|head| head.edit(self.persona.as_ref(), prompt)).unwrap_or_default()
    }

    /// Whether another extension writes this section.
    pub fn section_is_taken(&self, name: &str, prompt: &Prompt) -> bool {
        self.head.as_ref().map_or(prompt.sections.contains_key(name), |head| head.is_taken(name, prompt))
    }

    pub fn plan(&mut self, brief: Brief, outline: &Outline, prompt: &Prompt, model: &Model) -> Plan {
        let Some(head) = self.head.take() else { return Plan::default() };
        let plan = self.plan_under(&head, brief, outline, prompt, model);
        self.head = Some(head);
        plan
    }

    fn plan_under(
        &mut self,
        head: &Head,
        brief: Brief,
        outline: &Outline,
        prompt: &Prompt,
        model: &Model,
    ) -> Plan {
        let Brief { mut texts, example, mut skipped, withdrawn, .. } = brief;
        let (mut frozen, mut lost_sections) = head.in_prompt(prompt);
        let needs_legend = !texts.is_empty();
        let persona = self.persona.clone();
        match persona.as_ref().map(|persona| &persona.text) {
            Some(Ok(text @ Text { key, value: Some(value), .. })) => {
                match prompt.shows(PERSONA_SECTION, &value.markup) {
                    true => frozen.push((key, value)),
                    false => lost_sections.push(PERSONA_SECTION),
                }
                texts.insert(0, text.clone());
            }
            Some(Err(absent)) => skipped.push(absent.clone()),
            Some(Ok(_)) | None => {}
        }
        if needs_legend || lost_sections.contains(&PERSONA_SECTION) {
            texts.insert(0, block::legend(&head.mark));
        }
        let mut records = self.ledger.replay(outline, !lost_sections.is_empty());

        let opening = outline.opening();
        let mut updates = Vec::new();
        if opening != Opening::Retry {
            let sight = Sight::new(&frozen, &records, outline.recent_from);
            updates = self.planner.updates(
                &sight,
                &texts,
                &withdrawn,
                outline.recent_from,
                outline.begins_prompt(),
            );
            self.announce(&updates, &opening);
        }
        if let Opening::At(index) = opening {
            let is_lost = |update: &Update| {
                update
                    .key
                    .section
                    .as_deref()
                    .is_some_and(|name| name == PERSONA_SECTION || lost_sections.contains(&name))
            };
            let (stand_ins, others): (Vec<_>, Vec<_>) = updates.drain(..).partition(is_lost);
            for (updates, stand_in) in [(stand_ins, true), (others, false)] {
                if !updates.is_empty() {
                    records.push((index, self.record(head, outline.anchor(index), updates, stand_in)));
                }
            }
        }

        let unsaved = texts.iter().filter(|text| text.lifetime == Lifetime::Unsaved);
        let has_place = payload::goes_in_payload(model) || outline.last_with_content().is_some();
        let tail: Vec<(&Key, &str)> = (updates.iter().map(|update| (&update.key, update.markup.as_str())))
            .chain(unsaved.filter_map(|text| Some((&text.key, text.value.as_ref()?.markup.as_str()))))
            .filter(|_| has_place)
            .collect();
        let as_system = takes_system_messages(model, prompt);
        if opening != Opening::Retry || self.tail.is_none() {
            self.tail =
                (!tail.is_empty()).then(|| (Block::new(&head.mark, tail.clone()).text, model.clone()));
            let sight = Sight::new(&frozen, &records, outline.recent_from);
            let in_tail = texts.iter().filter(|text| tail.iter().any(|(key, _)| **key == text.key));
            let in_tail =
                in_tail.filter_map(|text| Some((text.key.clone(), text.value.as_ref()?.fingerprint.clone())));
            self.notes = sight.notes().chain(in_tail).collect();
            let mut trace = Trace::new(&texts, skipped, &sight, &tail, as_system);

            example.iter().for_each(|example| trace.add_example(example));
            self.trace = Some(Arc::new(trace));
        }

        let has_payload_tail = self.tail.is_some() && payload::goes_in_payload(model);
        let inline_tail = self.tail.as_ref().filter(|_| !has_payload_tail).map(|(text, _)| text.clone());
        let ends_with_record = records.last().is_some_and(|(index, _)| *index >= outline.after_reply());
        self.moves_marker = as_system && ends_with_record && model.api == "anthropic-messages";
        let edits_payload = has_payload_tail || self.moves_marker;
        Plan {
            records: records.iter().map(|(index, record)| (*index, Arc::clone(&record.text))).collect(),
            lead: Lead::new(persona.as_ref(), example.as_ref(), prompt.forced.is_some()),
            as_system,
            tail: outline.last_with_content().zip(inline_tail),
            edits_payload,
        }
    }

    fn announce(&self, updates: &[Update], opening: &Opening) {
        for Update { key: Key { tag, .. }, .. } in
            updates.iter().filter(|update| update.state == State::Outdated)
        {
            let text = format!(
                "\"{tag}\" is large and keeps changing, so its copies are held to {SHARE_TOKENS} tokens in every \
                 {RECENT_TOKENS}. Shorten it, or give it \"refresh\": \"prompt\""
            );
            self.notices.once(Level::Warning, &format!("flood {tag}"), text);
        }
        if *opening == Opening::Missing && !updates.is_empty() {
            let text = "another extension replaces the newest messages, so changed values are sent as an unsaved tail";
            self.notices.once(Level::Warning, "no anchor", text);
        }
    }

    fn record(&mut self, head: &Head, anchor: Anchor, updates: Vec<Update>, stand_in: bool) -> Arc<Record> {
        let Block { text, spans } =
            Block::new(&head.mark, updates.iter().map(|u| (&u.key, u.markup.as_str())));
        let keys = updates.iter().map(|update| update.key.tag.clone()).collect();
        let changes = updates.into_iter().zip(spans).map(|(Update { key, state, .. }, span)| Change {
            key,
            state,
            span,
        });
        let id = random_hex::<8>();
        let record = Arc::new(Record {
            version: Version,
            id: id.clone(),
            text: text.into(),
            changes: changes.collect(),
            stand_in,
        });
        if let Err(problem) = self.vault(head).add(&record) {
            self.notices.once(
                Level::Warning,
                STORAGE_NOTICE,
                format_args!("{problem}; resuming will cost one cache miss"),
            );
        }
        self.notices.host().append_entry(ledger::ENTRY_TYPE, Pointer { version: Version, id, anchor, keys });
        self.ledger.push(anchor, Arc::clone(&record));
        record
    }

    /// Has no side effect but a notice: Pi's cache warmer builds the same payload again.
    pub fn payload_edits(&self, end: Option<&PayloadEnd>) -> Vec<PayloadEdit> {
        let mut edits = Vec::new();
        if self.moves_marker
            && let Some(end) = end
        {
            edits = end.mark_before_system_messages();
        }
        if let Some((text, model)) = self.tail.as_ref().filter(|(_, model)| payload::goes_in_payload(model)) {
            match end.and_then(|end| end.append(text, model)) {
                Some(edit) => edits.push(edit),
                None => self.notices.once(
                    Level::Warning,
                    "payload",
                    "unsaved items were not sent: the payload's layout is unknown",
                ),
            }
        }
        edits
    }

    /// The keys of the notes that a request with this outline holds, or would if their texts were not lost.
    pub fn notes_in(&self, outline: &Outline) -> Vec<Key> {
        let records = if self.ledger.has_notes() { self.ledger.replay(outline, false) } else { Vec::new() };
        let mut keys: Vec<Key> = Sight::new(&[], &records, 0).notes().map(|(key, _)| key).collect();
        for key in self.ledger.lost_keys(outline) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }

    /// Whether the last request already held this note.
    pub fn has(&self, note: &Text) -> bool {
        self.notes.get(&note.key).zip(note.value.as_ref()).is_some_and(|(held, value)| value.is_met_by(held))
    }

    pub fn trace(&self) -> Option<Arc<Trace>> {
        self.trace.clone()
    }

    /// Looks in the last payload for each text that is new in this run, and announces a missing one.
    /// Gives the feature and presence of each.
    pub async fn verify(&mut self) -> Vec<(&'static str, Presence)> {
        let Some(trace) = &self.trace else { return Vec::new() };
        let fresh: Vec<&Placed> =
            trace.placed.iter().filter(|placed| self.verified.insert(placed.text.clone())).collect();
        if fresh.is_empty() {
            return Vec::new();
        }
        let presences = Presence::of(fresh.clone(), self.notices.host()).await;
        let missing =
            fresh.iter().zip(&presences).filter(|(_, presence)| **presence == Presence::NotDelivered);
        let names: Vec<_> = missing.map(|(placed, _)| placed.name.as_str()).collect();
        if let Some(first) = names.first() {
            let text = format!(
                "not in the request as it was sent, so another extension removed it: {}. See /brief",
                names.join(", ")
            );
            self.notices.once(Level::Warning, &format!("undelivered {first}"), text);
        }
        fresh.iter().map(|placed| placed.origin.feature).zip(presences).collect()
    }

    /// The provider refused the request, so the next one is looked into again.
    pub fn forget_verified(&mut self) {
        self.verified.clear();
    }

    /// Forgets the texts of a session that has no file.
    pub fn release(&self) {
        if let Some(head) = &self.head {
            self.vault(head).release();
        }
    }
}

fn takes_system_messages(model: &Model, prompt: &Prompt) -> bool {
    model.supports_mid_convo_system_messages == Some(true)
        // Pi drops every later system message under a forced prompt.
        && prompt.forced.is_none()
        // Copilot bills by the role of the last message.
        && model.provider != "github-copilot"
        // These adapters ignore the flag and fold system messages into the head.
        && !["bedrock", "google"].iter().any(|family| model.api.starts_with(family))
}
