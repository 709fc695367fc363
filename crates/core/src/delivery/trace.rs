//! What the last request was given, as delivery placed it. Reports read this and compute nothing again.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;

use super::planner::Sight;
use super::text::{Key, Origin, Skipped, Text};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Trace {
    pub placed: Vec<Placed>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Placed {
    pub name: String,
    #[serde(flatten)]
    pub origin: Origin,
    pub place: Place,
    /// The exact text to look for in the payload.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Place {
    SystemPrompt,
    /// On or after the message with this index.
    Ledger {
        message: usize,
        as_system: bool,
        stand_in: bool,
    },
    Tail,
}

impl Trace {
    pub(super) fn new(
        texts: &[Text],
        skipped: Vec<Skipped>,
        sight: &Sight,
        tail: &[(&Key, &str)],
        as_system: bool,
    ) -> Self {
        let mut trace = Self { placed: Vec::new(), skipped };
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
            trace.placed.push(Placed { name, origin, place, text: markup.to_owned() });
        }
        trace
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::SystemPrompt => f.write_str("system prompt"),
            Self::Tail => f.write_str("unsaved tail"),
            Self::Ledger { message, as_system, stand_in } => {
                write!(f, "{} message {message}", if as_system { "after" } else { "in" })?;
                f.write_str(if stand_in { ", as another extension replaced the prompt" } else { "" })
            }
        }
    }
}
