//! Plans what the model lacks, and hands it to the agent page by page.

use std::collections::{HashMap, VecDeque};

use base::brief::{Brief, Key, Lifetime, NOT_SAVABLE, Nature, Need, Text};
use base::files::Version;
use base::notices::STORAGE_TOPIC;
use base::ports::Level;
use engine::planner::{Occasion, Update};
use engine::visible::Said;
use engine::{block, line};

use super::opening::Session;
use crate::ledger::{Change, Record};
use crate::pages;

/// What one plan was made from, and what came of it.
pub struct Plan {
    pub brief: Brief,
    pub updates: Vec<Update>,
}

impl Session<'_> {
    /// Queues all that the next request lacks.
    pub async fn plan(&mut self, occasion: Occasion) -> Plan {
        let held_notes: Vec<Key> = self.state.ledger.visible().notes().map(|(key, _)| key).collect();
        let brief = self.engine.brief(Need::Request { held_notes: &held_notes }, &self.context).await;
        self.is_plan_outdated = false;
        self.queue(brief, occasion)
    }

    /// Queues what Pi would put in the system prompt. No rewind drops it from the start of a conversation.
    pub async fn plan_start(&mut self) {
        let mut brief = self.engine.brief(Need::SystemPrompt, &self.context).await;
        brief.texts.retain(|text| text.key.section.is_some());
        self.queue(brief, Occasion::NewPrompt);
    }

    fn queue(&mut self, mut brief: Brief, occasion: Occasion) -> Plan {
        brief.texts.retain(|text| !describes_machine(text));
        for skipped in brief.skipped.iter().filter(|skipped| skipped.origin.reason == NOT_SAVABLE) {
            let text = format!("\"{}\" is not sent to {}: {NOT_SAVABLE}", skipped.name, self.agent.title());
            self.context.notices.once(Level::Info, &text, &text);
        }
        let visible = self.state.ledger.visible();
        let mut updates = self.state.planner.updates(&visible, &brief.texts, occasion);
        let legend = block::legend(&self.state.mark);
        if !updates.is_empty() && !visible.has(&legend) {
            updates.splice(0..0, as_update(&legend));
            brief.texts.insert(0, legend);
        }
        self.state.announcer.note(&updates, &brief.texts);

        let is_standing = |text: &&Text| text.lifetime == Lifetime::Instruction && text.key.section.is_some();
        let titles: HashMap<_, _> =
            brief.texts.iter().filter(is_standing).map(|text| (&text.key, &text.origin.title)).collect();
        let change = |update: &Update| Change {
            key: update.key.clone(),
            said: update.said.clone(),
            markup: if update.is_fact { update.markup.clone() } else { String::new() },
            instruction: titles.get(&update.key).and_then(|title| (*title).clone()),
        };
        for page in pages::paginate(&self.state.mark, &updates, self.agent.page_size()) {
            let changes = page.updates.iter().map(|place| change(&updates[*place])).collect();
            let record = self.record(page.id, changes);
            self.state.ledger.queue(record, page.text);
        }
        Plan { brief, updates }
    }

    fn record(&self, id: String, changes: Vec<Change>) -> Record {
        let has_note = changes.iter().any(|change| matches!(change.said, Said::Note(_)));
        let entries = if has_note { self.context.branch.entries() } else { Vec::new() };
        let record = Record { version: Version, id, at: self.state.ledger.tokens, changes, entries };
        if let Some(Err(error)) = self.store.map(|store| store.add_record(&record)) {
            let text =
                format!("a record cannot be stored ({error}), so a fork or a rewind may repeat a text");
            self.context.notices.once(Level::Warning, STORAGE_TOPIC, text);
        }
        record
    }

    /// As many pages as this event's handlers can carry. The rest go with a later hook.
    pub fn send_pages(&mut self) -> VecDeque<String> {
        let mut pages = VecDeque::new();
        while pages.len() < self.input.hook.handlers(self.agent)
            && let Some(page) = self.send_beside("")
        {
            pages.push_back(page);
        }
        pages
    }

    /// All the queued pages that fit into one handler's text after `lead`, and that.
    pub fn send_beside(&mut self, lead: &str) -> Option<String> {
        let mut text = lead.to_owned();
        let page_size = self.agent.page_size();
        let mut has_sent = false;
        while let Some(page) =
            self.state.ledger.send(|page| pages::length(&text) + 1 + pages::length(page) <= page_size)
        {
            text.extend([if text.is_empty() { "" } else { "\n" }, &page]);
            has_sent = true;
        }
        if has_sent
            && let Some(line) = self.state.announcer.take_line()
            && self.engine.setting::<line::Options>(line::NAME).enabled
        {
            self.context.dialogs().notify(Level::Info, &line);
        }
        (!text.is_empty()).then_some(text)
    }

    /// The model reads all that has been sent.
    pub fn request_leaves(&mut self) {
        self.state.ledger.request_leaves(self.context.now());
        self.state.is_new_reply = true;
        self.state.refused.clear();
    }
}

/// Both agents name the shell and the system themselves.
fn describes_machine(text: &Text) -> bool {
    text.lifetime == Lifetime::Standing && text.origin.is_built_in()
}

fn as_update(text: &Text) -> Option<Update> {
    let value = text.value.clone()?;
    let said = Said::Value(value.fingerprint);
    Some(Update {
        key: text.key.clone(),
        said,
        markup: value.markup,
        nature: Nature::Authored,
        is_fact: false,
    })
}
