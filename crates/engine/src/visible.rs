//! What the model can still see: the latest word on each key among what a request already holds.

use std::collections::BTreeMap;

use base::brief::{Key, Text, Value};
use base::text::estimate_tokens;
use serde::{Deserialize, Serialize};

/// What one update said about its key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Said {
    /// Holds the value's fingerprint.
    Value(String),
    /// The same, for a [`base::brief::Lifetime::Note`].
    Note(String),
    /// The model knows that its value is stale.
    Outdated,
    Withdrawn,
}

/// Where an update stands in the conversation.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    /// The index of the message that carries it.
    pub message: usize,
    /// It lies within [`crate::planner::RECENT_TOKENS`] of the end.
    pub is_recent: bool,
    /// It stands in for a section that another extension removed from the system prompt.
    pub is_stand_in: bool,
}

#[derive(Default)]
pub struct VisibleValues<'a>(BTreeMap<&'a Key, Seen<'a>>);

pub(crate) struct Seen<'a> {
    pub markup: &'a str,
    /// `None` in the system prompt.
    pub position: Option<Position>,
    pub content: Content<'a>,
    is_note: bool,
    /// Of all recent copies together.
    pub recent_tokens: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content<'a> {
    Fingerprint(&'a str),
    Outdated,
    Withdrawn,
}

impl<'a> VisibleValues<'a> {
    pub fn add_from_system_prompt(&mut self, key: &'a Key, value: &'a Value) {
        let content = Content::Fingerprint(&value.fingerprint);
        self.0.insert(
            key,
            Seen { markup: &value.markup, position: None, content, is_note: false, recent_tokens: 0 },
        );
    }

    /// To be called in reading order.
    pub fn add_update(&mut self, key: &'a Key, said: &'a Said, markup: &'a str, position: Position) {
        let content = match said {
            Said::Value(fingerprint) | Said::Note(fingerprint) => Content::Fingerprint(fingerprint),
            Said::Outdated => Content::Outdated,
            Said::Withdrawn => Content::Withdrawn,
        };
        let mut recent_tokens = self.0.get(key).map_or(0, |seen| seen.recent_tokens);
        if position.is_recent {
            recent_tokens += estimate_tokens(markup);
        }
        let is_note = matches!(said, Said::Note(_));
        self.0.insert(key, Seen { markup, position: Some(position), content, is_note, recent_tokens });
    }

    /// The notes that the model has, each with its fingerprint.
    pub fn notes(&self) -> impl Iterator<Item = (Key, String)> {
        self.0.iter().filter_map(|(&key, seen)| match seen.content {
            Content::Fingerprint(fingerprint) if seen.is_note => Some((key.clone(), fingerprint.to_owned())),
            _ => None,
        })
    }

    pub(crate) fn get(&self, key: &Key) -> Option<&Seen<'a>> {
        self.0.get(key)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'a Key, &Seen<'a>)> {
        self.0.iter().map(|(&key, seen)| (key, seen))
    }

    /// Where the model has this text, if what it has is up to date.
    pub(crate) fn current(&self, text: &Text) -> Option<&Seen<'a>> {
        let seen = self.0.get(&text.key)?;
        let Content::Fingerprint(fingerprint) = seen.content else { return None };
        text.value.as_ref().is_none_or(|value| value.is_met_by(fingerprint)).then_some(seen)
    }
}
