//! What the last request was given, as delivery placed it. Reports read this and compute nothing again.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;

use super::lead::Example;
use super::planner::Sight;
use super::text::{Key, Origin, Skipped, Text};
use crate::host::{Host, Question};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Trace {
    pub placed: Vec<Placed>,
    pub skipped: Vec<Skipped>,
    /// The provider refused the request, or could not be reached.
    #[serde(skip)]
    pub is_refused: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Placed {
    pub name: String,
    #[serde(flatten)]
    pub origin: Origin,
    pub place: Place,
    /// The exact text to look for in the payload.
    pub text: String,
    /// In a dry run: the ledger already holds it.
    #[serde(skip)]
    pub was_sent_earlier: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Place {
    SystemPrompt,
    BeforeConversation,
    /// On or after the message with this index.
    Ledger {
        message: usize,
        as_system: bool,
        stand_in: bool,
    },
    Tail,
}

/// Whether a text was found in a payload that the provider accepted, as our hook saw it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Presence {
    #[serde(rename = "delivered")]
    Delivered,
    #[serde(rename = "not delivered")]
    NotDelivered,
    /// The provider refused the request, or could not be reached.
    #[serde(rename = "not accepted")]
    NotAccepted,
    /// The provider showed no payload.
    #[serde(rename = "unverified")]
    Unverified,
}

impl Presence {
    pub async fn of(placed: Vec<&Placed>, host: &dyn Host) -> Vec<Self> {
        let texts = placed.iter().map(|placed| placed.text.clone()).collect();
        match host.answer::<Vec<bool>>(Question::FindInPayload { texts }).await {
            Some(found) => found
                .into_iter()
                .map(|found| if found { Self::Delivered } else { Self::NotDelivered })
                .collect(),
            None => vec![Self::Unverified; placed.len()],
        }
    }
}

impl fmt::Display for Presence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Trace {
    pub(super) fn add_example(&mut self, example: &Example) {
        for (exchange, number) in example.exchanges.iter().zip(1..) {
            for (role, text) in [("user", &exchange.user), ("assistant", &exchange.assistant)] {
                let (name, origin) = (format!("example {role} {number}"), example.origin.clone());
                self.placed.push(Placed {
                    name,
                    origin,
                    place: Place::BeforeConversation,
                    text: text.trim().to_owned(),
                    was_sent_earlier: false,
                });
            }
        }
    }

    pub(super) fn new(
        texts: &[Text],
        skipped: Vec<Skipped>,
        sight: &Sight,
        tail: &[(&Key, &str)],
        as_system: bool,
    ) -> Self {
        let mut trace = Self { placed: Vec::new(), skipped, is_refused: false };
        let tail: HashMap<_, _> = tail.iter().copied().collect();
        for text in texts {
            let (name, origin) = (text.key.tag.clone(), text.origin.clone());
            let (place, markup) = match (tail.get(&text.key), sight.current(text)) {
                (Some(markup), _) => (Place::Tail, *markup),
                (None, Some(seen)) => {
                    let in_ledger = |message| Place::Ledger { message, as_system, stand_in: seen.stand_in };
                    (seen.message.map_or(Place::SystemPrompt, in_ledger), seen.markup)
                }
                (None, None) => {
                    let reason = if text.value.is_some() { "held back for now" } else { "no value yet" };
                    trace.skipped.push(Skipped { name, origin: Origin { reason: reason.into(), ..origin } });
                    continue;
                }
            };
            trace.placed.push(Placed {
                name,
                origin,
                place,
                text: markup.to_owned(),
                was_sent_earlier: false,
            });
        }
        trace
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::SystemPrompt => f.write_str("system prompt"),
            Self::BeforeConversation => f.write_str("before the conversation"),
            Self::Tail => f.write_str("unsaved tail"),
            Self::Ledger { message, as_system, stand_in } => {
                write!(f, "{} message {message}", if as_system { "after" } else { "in" })?;
                f.write_str(if stand_in { ", as another extension replaced the prompt" } else { "" })
            }
        }
    }
}
