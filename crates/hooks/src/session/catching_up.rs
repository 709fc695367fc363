//! Works out from the agent's log what the model still has.

use std::collections::HashMap;
use std::time::Instant;

use base::event::Event;

use super::opening::Session;
use crate::agent::Agent;
use crate::logs::{Expected, Pages, Reading};

impl Session<'_> {
    pub async fn catch_up(&mut self) {
        let Some(path) = self.input.log(self.agent) else { return };
        let Reading { pages, replies, has_new_reply, has_compaction, has_branch } =
            self.state.log.read(self.agent, &path);
        match pages {
            _ if self.state.log.expected == Some(Expected::Compaction) => {}
            Pages::Added(ids) if ids.iter().all(|id| self.state.ledger.knows(id)) => {
                self.state.ledger.confirm(&ids)
            }
            Pages::Added(_) => self.take_pages(&self.state.log.all_pages(self.agent)).await,
            Pages::All(ids) => self.take_pages(&ids).await,
        }
        if self.state.ledger.drop_lost(self.context.now()) || has_compaction || has_branch {
            self.note_loss().await;
        }
        if has_new_reply {
            self.request_leaves();
        }
        for text in replies.iter().filter(|text| !text.is_empty()) {
            self.engine.send(Event::Replied(text), &self.context).await;
        }
    }

    /// The same before a call, which must not be judged by a log that has yet to show a rewind or a compaction.
    pub async fn catch_up_fully(&mut self) {
        let began = Instant::now();
        self.catch_up().await;
        while self.state.log.expected.is_some() && self.state.log.wait_for_more(began) {
            self.catch_up().await;
        }
        // A subagent's compaction may have been taken for ours.
        if self.state.log.expected.take() == Some(Expected::Compaction) && self.agent == Agent::Claude {
            self.take_pages(&self.state.log.all_pages(self.agent)).await;
        }
    }

    /// Whatever the log shows by now, and also without one.
    pub async fn hear_of_compaction(&mut self) {
        let was_legible = self.state.ledger.trusts_log;
        if self.agent == Agent::Claude {
            // Its newest round may survive, so that round's rules wait for the log, as if they had been answered.
            self.engine.send(Event::Replied(""), &self.context).await;
        }
        self.catch_up().await;
        self.state.ledger.clear();
        self.note_loss().await;
        if was_legible && self.agent == Agent::Claude {
            self.state.log.expected = Some(Expected::Compaction);
        }
    }

    async fn take_pages(&mut self, ids: &[String]) {
        let unknown: Vec<_> = ids.iter().filter(|id| !self.state.ledger.knows(id)).collect();
        let found = self.store.map_or_else(HashMap::new, |store| store.records(&unknown));
        let mut entries = self.context.branch.entries();
        let known_entries = entries.len();
        for entry in found.values().flat_map(|record| &record.entries) {
            if !entries.contains(entry) {
                entries.push(entry.clone());
            }
        }
        if entries.len() > known_entries {
            self.context.branch.replace(entries);
            self.engine.send(Event::EntriesAdded, &self.context).await;
        }
        self.is_plan_outdated |= !found.is_empty();
        if self.state.ledger.replace(ids, found, self.context.now()) {
            self.note_loss().await;
        }
    }

    async fn note_loss(&mut self) {
        self.engine.send(Event::Compacted, &self.context).await;
        self.state.announcer.forget_states();

        self.is_plan_outdated = true;
    }
}
