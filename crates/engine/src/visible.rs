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
    /// The lines by which one value differs from another, each named by its fingerprint.
    Changes {
        from: String,
        to: String,
    },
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
    /// It follows its message as one of its own.
    pub is_system_message: bool,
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
    /// If `markup` has only changed lines: the last whole copy, and the changes between the two.
    pub builds_on: Vec<&'a str>,
    is_whole_copy_recent: bool,
}

impl<'a> Seen<'a> {
    pub fn fingerprint(&self) -> Option<&'a str> {
        if let Content::Fingerprint(fingerprint) = self.content { Some(fingerprint) } else { None }
    }

    /// Of the changed lines since the last whole copy and in `next`, without the sentence above each lot.
    pub fn changes_tokens(&self, next: &str) -> usize {
        let changes = self.builds_on.iter().chain([&self.markup, &next]).skip(1);
        changes.filter_map(|markup| markup.split_once('\n')).map(|(_, lines)| estimate_tokens(lines)).sum()
    }

    pub fn is_far_behind(&self) -> bool {
        self.position.is_some() && !self.is_whole_copy_recent
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content<'a> {
    Fingerprint(&'a str),
    /// It has changed lines, but not the value that they change.
    Incomplete,
    Outdated,
    Withdrawn,
}

impl<'a> VisibleValues<'a> {
    pub fn add_from_system_prompt(&mut self, key: &'a Key, value: &'a Value) {
        let seen = Seen {
            markup: &value.markup,
            position: None,
            content: Content::Fingerprint(&value.fingerprint),
            is_note: false,
            recent_tokens: 0,
            builds_on: Vec::new(),
            is_whole_copy_recent: false,
        };
        self.0.insert(key, seen);
    }

    /// To be called in reading order.
    pub fn add_update(&mut self, key: &'a Key, said: &'a Said, markup: &'a str, position: Position) {
        let earlier = self.0.remove(key);
        let mut seen = Seen {
            markup,
            position: Some(position),
            content: Content::Incomplete,
            is_note: matches!(said, Said::Note(_)),
            recent_tokens: earlier.as_ref().map_or(0, |earlier| earlier.recent_tokens),
            builds_on: Vec::new(),
            is_whole_copy_recent: position.is_recent,
        };
        if position.is_recent {
            seen.recent_tokens += estimate_tokens(markup);
        }
        match said {
            Said::Value(fingerprint) | Said::Note(fingerprint) => {
                seen.content = Content::Fingerprint(fingerprint)
            }
            Said::Changes { from, to } => {
                if let Some(earlier) = earlier.filter(|earlier| earlier.fingerprint() == Some(from)) {
                    seen.content = Content::Fingerprint(to);
                    seen.builds_on = earlier.builds_on;
                    seen.builds_on.push(earlier.markup);
                    seen.is_whole_copy_recent = earlier.is_whole_copy_recent;
                }
            }
            Said::Outdated => seen.content = Content::Outdated,
            Said::Withdrawn => seen.content = Content::Withdrawn,
        }
        self.0.insert(key, seen);
    }

    /// The notes that the model has, each with its fingerprint.
    pub fn notes(&self) -> impl Iterator<Item = (Key, String)> {
        self.0.iter().filter_map(|(&key, seen)| match seen.content {
            Content::Fingerprint(fingerprint) if seen.is_note => Some((key.clone(), fingerprint.to_owned())),
            _ => None,
        })
    }

    pub fn has(&self, text: &Text) -> bool {
        self.current(text).is_some()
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
        let fingerprint = seen.fingerprint()?;
        text.value.as_ref().is_none_or(|value| value.is_met_by(fingerprint)).then_some(seen)
    }
}
