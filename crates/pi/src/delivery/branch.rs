//! Delivery for one branch of one session.

use std::collections::HashSet;
use std::sync::Arc;

use base::Context;
use base::brief::{Brief, Key, LeadingText, Nature, Presence};
use base::model::Model;
use base::notices::Notices;
use base::ports::{Entry, Level};
use engine::block::Block;
use engine::planner::{Occasion, Planner, RECENT_TOKENS, SHARE_TOKENS, Update};
use engine::trace::{Placed, Trace};
use engine::visible::Said;
use serde::Serialize;

use super::archive::{Archive, Stored};
use super::head::{Head, HeadEdit, SystemPrompt};
use super::ledger::{self, Ledger, Record, Replayed};
use super::news::{Announcer, LineTexts};
use super::options::Options;
use super::outline::{Anchor, Attachment, Outline};
use super::payload::{self, PayloadEdit, PayloadEnd};
use super::placement::{Placement, Placer};
use super::prefix::RequestPrefix;
use super::presence::find_in_payload;
use super::record_store::Storage;
use super::shown::{Shown, add_own_texts, new_records};
use super::tail::{Tail, tail_has_output, tail_parts};
use crate::link::Link;
use crate::transcript::Item;

/// What to add to one request's list of messages.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    prefix: RequestPrefix,
    /// Texts in order, each with the index of its message. A tuple, since every request carries all of them.
    pub(super) records: Vec<(usize, Arc<str>, Placement)>,
    /// Unsaved text to add inside the message with this index.
    pub(super) tail: Option<(usize, String)>,
    /// Whether the provider's payload has to be edited too.
    edits_payload: bool,
}

pub struct Delivery {
    archive: Archive,
    notices: Arc<Notices>,
    head: Option<Arc<Head>>,
    ledger: Ledger,
    planner: Planner,
    announcer: Announcer,
    /// Until the first request, which lacks them.
    has_lost_texts: bool,
    /// Of the current run.
    leading: Option<LeadingText>,
    options: Options,
    /// Texts that were looked for in a payload of the current run.
    verified: HashSet<String>,
    /// Those of them that were not found.
    missing: HashSet<Key>,
    last: LastRequest,
}

/// What its payload, its retries and the gate need to know of the last request.
#[derive(Default)]
struct LastRequest {
    tail: Option<Tail>,
    /// It ends with a record that must not carry the cache marker.
    moves_marker: bool,
    trace: Option<Arc<Trace>>,
    /// Each with its fingerprint.
    notes: Vec<(Key, String)>,
}

impl Delivery {
    /// Picks up where the branch's `entries` left off.
    pub fn new(context: &Context, storage: Storage, entries: &[Entry]) -> Self {
        let notices = Arc::clone(&context.notices);
        let archive = Archive::new(
            context.workspace.clone(),
            Arc::clone(&notices),
            Arc::clone(&context.conversation),
            storage,
        );
        let Stored { head, ledger, announcer, has_lost_texts } = archive.read(entries);
        Self {
            archive,
            notices,
            head: head.map(Arc::new),
            ledger,
            planner: Planner::default(),
            announcer,
            has_lost_texts,
            leading: None,
            options: Options::default(),
            verified: HashSet::new(),
            missing: HashSet::new(),
            last: LastRequest::default(),
        }
    }

    pub fn configure(&mut self, options: Options, storage: Storage) {
        self.options = options;
        self.archive.storage = storage;
    }

    pub fn is_frozen(&self) -> bool {
        self.head.is_some()
    }

    pub fn freeze(&mut self, brief: &Brief) {
        self.head = Some(Arc::new(self.archive.freeze(brief)));
    }

    pub fn begin_run(&mut self, leading: Option<LeadingText>, prompt: &SystemPrompt) -> HeadEdit {
        self.leading = leading;
        self.verified.clear();
        self.head.as_ref().map(|head| head.edit(self.leading.as_ref(), prompt)).unwrap_or_default()
    }

    /// Whether another extension writes this section.
    pub fn section_is_taken(&self, name: &str, prompt: &SystemPrompt) -> bool {
        self.head.as_ref().map_or(prompt.sections.contains_key(name), |head| head.is_taken(name, prompt))
    }

    pub fn notes_in(&self, outline: &Outline) -> Vec<Key> {
        self.ledger.notes_in(outline)
    }

    /// Stores the records that the request needs, and says where everything goes.
    pub fn prepare(
        &mut self,
        mut brief: Brief,
        outline: &Outline,
        prompt: &SystemPrompt,
        model: &Model,
    ) -> Plan {
        let Some(head) = self.head.clone() else { return Plan::default() };
        let leading = self.leading.clone();
        let shown = Shown::in_prompt(&head, leading.as_ref(), prompt);
        add_own_texts(&mut brief, &head, leading.as_ref(), &shown);

        if std::mem::take(&mut self.has_lost_texts) {
            self.archive.note_lost_texts();
        }
        let placer = Placer::new(model, prompt);
        let mut records = self.ledger.replay(outline);
        if shown.lost_sections.is_empty() {
            records.retain(|replayed| !replayed.record.stand_in);
        }
        let attachment = outline.attachment();
        let mut updates = Vec::new();
        if attachment != Attachment::Retry {
            let occasion = if outline.begins_prompt() { Occasion::NewPrompt } else { Occasion::ToolResults };
            updates = self.planner.updates(
                &ledger::visible(&shown.values, &records, outline, placer),
                &brief.texts,
                occasion,
            );
            self.announce(&updates, &attachment);
        }
        if let Attachment::At(message) = attachment {
            let new =
                self.store(std::mem::take(&mut updates), outline.anchor(message), &head, &shown, placer);
            records.extend(new.into_iter().map(|record| Replayed { message, record }));
        }

        if attachment != Attachment::Retry || self.last.tail.is_none() {
            let has_place = payload::goes_in_payload(model) || outline.last_with_content().is_some();
            let tail = if has_place { tail_parts(&updates, &brief.texts) } else { Vec::new() };
            let visible = ledger::visible(&shown.values, &records, outline, placer);
            let mut trace = Trace::new(&brief.texts, brief.skipped, &visible, &tail);
            trace.add_quoted(brief.quoted);
            if let Some(example) = &brief.example {
                trace.add_example(example);
            }
            self.last.trace = Some(Arc::new(trace));
            self.last.notes = visible.notes().chain(notes_among(&updates).filter(|_| has_place)).collect();
            let avoids_system = placer.keeps_output_apart() && tail_has_output(&updates, &brief.texts);
            self.last.tail = (!tail.is_empty()).then(|| Tail {
                text: Block::new(&head.mark, &tail).text,
                model: model.clone(),
                avoids_system,
            });
        }

        let mut newest =
            records.iter().rev().take_while(|replayed| replayed.message >= outline.after_reply());
        let ends_with_record =
            newest.any(|replayed| replayed.placement(placer, outline) == Placement::SystemMessage);
        let tail_avoids_system = self.last.tail.as_ref().is_some_and(|tail| tail.avoids_system);
        self.last.moves_marker =
            (ends_with_record || tail_avoids_system) && model.api == "anthropic-messages";
        let inline_tail = self.last.tail.as_ref().filter(|_| !payload::goes_in_payload(model));
        Plan {
            prefix: RequestPrefix::new(leading.as_ref(), brief.example, prompt),
            records: records
                .iter()
                .map(|replayed| {
                    (replayed.message, Arc::clone(&replayed.record.text), replayed.placement(placer, outline))
                })
                .collect(),
            tail: outline.last_with_content().zip(inline_tail.map(|tail| tail.text.clone())),
            edits_payload: self.last.moves_marker || (self.last.tail.is_some() && inline_tail.is_none()),
        }
    }

    fn store(
        &mut self,
        updates: Vec<Update>,
        anchor: Anchor,
        head: &Head,
        shown: &Shown,
        placer: Placer,
    ) -> Vec<Arc<Record>> {
        let follows_results = self.options.after_tool_results && placer.could_follow_results();
        let mut stored = Vec::new();
        for mut record in new_records(updates, head, shown, follows_results || placer.keeps_output_apart()) {
            record.follows_results = follows_results && record.nature == Nature::Authored;
            let record = Arc::new(record);
            self.archive.add(head, anchor, &record);
            self.announcer.add_record(&record);
            self.ledger.push(anchor, Arc::clone(&record));
            stored.push(record);
        }
        stored
    }

    fn announce(&self, updates: &[Update], attachment: &Attachment) {
        for update in updates.iter().filter(|update| update.said == Said::Outdated) {
            let tag = &update.key.tag;
            let text = format!(
                "\"{tag}\" is large and keeps changing, so its copies are held to {SHARE_TOKENS} tokens in every \
                 {RECENT_TOKENS}. Shorten it, or have it change less often"
            );
            self.notices.once(Level::Warning, &format!("flood {tag}"), text);
        }
        if *attachment == Attachment::Missing && !updates.is_empty() {
            let text = "another extension replaces the newest messages, so changed values are sent as an unsaved tail";
            self.notices.once(Level::Warning, "no anchor", text);
        }
    }

    /// Has no side effect but a notice: Pi's cache warmer builds the same payload again.
    pub fn payload_edits(&self, end: Option<&PayloadEnd>) -> Vec<PayloadEdit> {
        let mut edits = Vec::new();
        if self.last.moves_marker
            && let Some(end) = end
        {
            edits = end.mark_before_system_messages();
        }
        if let Some(Tail { text, model, avoids_system }) = &self.last.tail
            && payload::goes_in_payload(model)
        {
            let unknown = "unsaved items were not sent: the payload's layout is unknown";
            match end.and_then(|end| end.append(text, model, *avoids_system)) {
                Some(edit) => edits.push(edit),
                None => self.notices.once(Level::Warning, "payload", unknown),
            }
        }
        edits
    }

    /// Those of the last request, each with its fingerprint.
    pub fn notes(&self) -> Vec<(Key, String)> {
        self.last.notes.clone()
    }

    pub fn trace(&self) -> Option<Arc<Trace>> {
        self.last.trace.clone()
    }

    /// Looks in the last payload for each text that is new in this run, and announces a missing one.
    /// Gives the feature and presence of each.
    pub async fn verify(&mut self, link: &dyn Link) -> Vec<(&'static str, Presence)> {
        let Some(trace) = &self.last.trace else { return Vec::new() };
        let fresh: Vec<&Placed> =
            trace.placed.iter().filter(|placed| self.verified.insert(placed.text.clone())).collect();
        if fresh.is_empty() {
            return Vec::new();
        }
        let presences = find_in_payload(&fresh, link).await;
        let mut missing = Vec::new();
        for (placed, presence) in fresh.iter().zip(&presences) {
            if *presence == Presence::NotDelivered {
                self.missing.insert(placed.key.clone());
                missing.push(placed);
            } else {
                self.missing.remove(&placed.key);
            }
        }
        // The user's own come first.
        missing.sort_by_key(|placed| placed.origin.title.is_none());
        let names: Vec<_> = missing.iter().map(|placed| placed.title()).collect();
        if let Some(first) = names.first() {
            let text = format!(
                "not in the request as it was sent, so another extension removed it: {}. See /brief",
                names.join(", ")
            );
            self.notices.once(Level::Warning, &format!("undelivered {first}"), text);
        }
        fresh.iter().map(|placed| placed.origin.feature).zip(presences).collect()
    }

    /// After [`Self::verify`]: what the user has yet to hear of the last request.
    pub fn take_news(&mut self) -> Vec<Item> {
        let (Some(head), Some(trace)) = (&self.head, &self.last.trace) else { return Vec::new() };
        let announcement = self.announcer.announce(&trace.placed, &self.missing, &head.mark);
        if let Some(copies) = &announcement.copies {
            self.archive.add_text(head, copies);
        }
        announcement.items
    }

    /// To be called after [`Self::prepare`] and [`Self::take_news`].
    pub async fn write_texts(&mut self) {
        if self.archive.has_unwritten() {
            base::event_loop::leave().await;
            self.archive.write();
        }
    }

    pub fn line_texts(&self) -> LineTexts {
        self.announcer.texts.clone()
    }

    /// Gives the trace of the request that failed. The next one is looked into again.
    pub fn refused(&mut self) -> Option<Trace> {
        self.verified.clear();
        Some(Trace { is_refused: true, ..Trace::clone(self.last.trace.as_ref()?) })
    }

    pub fn release(&self) {
        if let Some(head) = &self.head {
            self.archive.release(head);
        }
    }
}

fn notes_among(updates: &[Update]) -> impl Iterator<Item = (Key, String)> {
    updates.iter().filter_map(|update| match &update.said {
        Said::Note(fingerprint) => Some((update.key.clone(), fingerprint.clone())),
        _ => None,
    })
}
