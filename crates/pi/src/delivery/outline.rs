//! A request's messages without their text, and the anchors that name them.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use engine::planner::RECENT_TOKENS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    User,
    Custom,
    ToolResult,
    Assistant,
    CompactionSummary,
    #[serde(other)]
    Other,
}

impl Role {
    /// Whether such a message has content blocks that ours can join.
    fn can_anchor(self) -> bool {
        matches!(self, Self::User | Self::Custom | Self::ToolResult)
    }
}

/// A message's role and timestamp.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Stamp(#[cfg_attr(feature = "describe", ts(type = "string"))] pub Role, pub i64);

/// Names one message in every later request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Anchor {
    role: Role,
    timestamp: i64,
    /// Counts messages that share a role and a millisecond.
    nth: usize,
}

/// An [`Outline`] as it differs from the last request's, so that a long session costs no more than a short one.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct OutlineChange {
    /// How many messages begin both requests.
    kept: usize,
    /// These three describe each of the others.
    #[cfg_attr(feature = "describe", ts(type = "string[]"))]
    roles: Vec<Role>,
    timestamps: Vec<i64>,
    tokens: Vec<usize>,
    unsent: Vec<Stamp>,
}

#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// The request's own list, which other extensions may have changed.
    pub messages: Vec<Stamp>,
    /// What the session gained since the model's last reply or error, oldest first.
    pub unsent: Vec<Stamp>,
    /// Of each message, when it was first seen.
    pub(super) tokens: Vec<usize>,
    /// The index from which the messages lie within [`RECENT_TOKENS`] of the end.
    pub recent_from: usize,
}

/// Where this request may carry something new.
#[derive(Debug, PartialEq)]
pub enum Attachment {
    At(usize),
    /// Every message was sent before, so the request must go out as it did then.
    Retry,
    /// Another extension replaced the new messages.
    Missing,
}

impl Outline {
    /// As it would be after one more prompt.
    pub fn with_prompt(mut self) -> Self {
        let prompt = Stamp(Role::User, 0);
        if self.messages.is_empty() {
            self.messages.push(Stamp(Role::Other, 0));
        }
        self.messages.push(prompt);
        self.unsent = vec![prompt];
        self
    }

    pub fn followed_by(mut self, change: OutlineChange) -> Self {
        let OutlineChange { kept, roles, timestamps, tokens, unsent } = change;
        self.messages.truncate(kept);
        self.messages
            .extend(roles.into_iter().zip(timestamps).map(|(role, timestamp)| Stamp(role, timestamp)));
        self.tokens.truncate(kept);
        self.tokens.extend(tokens);
        let mut behind = 0;
        let too_far = self.tokens.iter().rposition(|tokens| {
            behind += tokens;
            behind >= RECENT_TOKENS
        });
        Self { unsent, recent_from: too_far.unwrap_or(0), ..self }
    }

    pub fn anchor(&self, index: usize) -> Anchor {
        let stamp @ Stamp(role, timestamp) = self.messages[index];
        Anchor {
            role,
            timestamp,
            nth: self.messages[..index].iter().filter(|other| **other == stamp).count(),
        }
    }

    /// The index of each anchor's message, if this request has it.
    pub fn locate(
        &self,
        anchors: impl Iterator<Item = Anchor> + Clone,
    ) -> impl Iterator<Item = Option<usize>> {
        let stamp = |anchor: Anchor| Stamp(anchor.role, anchor.timestamp);
        let mut indices: FxHashMap<_, _> =
            anchors.clone().map(|anchor| (stamp(anchor), Vec::new())).collect();
        for (index, message) in self.messages.iter().enumerate() {
            if let Some(indices) = indices.get_mut(message) {
                indices.push(index);
            }
        }
        anchors.map(move |anchor| indices[&stamp(anchor)].get(anchor.nth).copied())
    }

    pub fn begins_prompt(&self) -> bool {
        self.unsent.iter().any(|stamp| stamp.0 == Role::User)
    }

    /// Whether a new prompt comes in the middle of the model's work.
    pub fn follows_tools(&self) -> bool {
        self.messages[self.after_reply()..].iter().any(|stamp| stamp.0 == Role::ToolResult)
    }

    pub(super) fn after_reply(&self) -> usize {
        self.messages.iter().rposition(|stamp| stamp.0 == Role::Assistant).map_or(0, |at| at + 1)
    }

    /// A compaction may leave nothing but its summary.
    pub fn last_with_content(&self) -> Option<usize> {
        self.messages.iter().rposition(|stamp| stamp.0.can_anchor() || stamp.0 == Role::CompactionSummary)
    }

    /// The list's last message will not do: it may be another extension's throwaway, or already sent.
    pub fn attachment(&self) -> Attachment {
        let (mut from, mut newest, mut any_unsent) = (self.after_reply(), None, false);
        for unsent in self.unsent.iter().filter(|stamp| stamp.0.can_anchor()) {
            any_unsent = true;
            if let Some(offset) = self.messages[from..].iter().position(|stamp| stamp == unsent) {
                newest = Some(from + offset);
                from += offset + 1;
            }
        }
        // After a compaction the head is new, so no message counts as sent.
        let compacted = self.unsent.iter().any(|stamp| stamp.0 == Role::CompactionSummary);
        match newest.or_else(|| self.last_with_content().filter(|_| compacted)) {
            Some(index) => Attachment::At(index),
            None if any_unsent || compacted => Attachment::Missing,
            None => Attachment::Retry,
        }
    }
}
