//! What the last request was given, as delivery placed it. Reports read this and compute nothing again.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;

use base::brief::{Example, Key, Lifetime, Origin, Quoted, Skipped, Text};
use base::text::sha256;

use crate::block::Part;
use crate::visible::{Position, VisibleValues};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Trace {
    pub placed: Vec<Placed>,
    pub skipped: Vec<Skipped>,
    /// The provider refused the request, or could not be reached.
    #[serde(skip)]
    pub is_refused: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Placed {
    pub name: String,
    #[serde(flatten)]
    pub origin: Origin,
    pub place: Place,
    /// The exact text to look for in the payload.
    pub text: String,
    /// If `text` has only changed lines: the last whole copy, and the changes between the two.
    #[serde(rename = "buildsOn", skip_serializing_if = "Vec::is_empty")]
    pub builds_on: Vec<String>,
    /// In a dry run: the ledger already holds it.
    #[serde(skip)]
    pub was_sent_earlier: bool,
    #[serde(skip)]
    pub key: Key,
    #[serde(skip)]
    pub news: News,
}

/// When the user should hear that a text was delivered.
#[derive(Debug, Clone, PartialEq)]
pub enum News {
    /// It is boilerplate, or only the time.
    Never,
    /// When this state differs from the last. A repeat of the same state is no news.
    IfChanged(String),
    /// Something has set it off.
    EachCopy,
}

impl News {
    pub fn of(text: &Text) -> Self {
        let (Some(value), Some(_)) = (&text.value, &text.origin.title) else { return Self::Never };
        match &value.body {
            _ if text.lifetime == Lifetime::Note => Self::EachCopy,
            Some(body) if body.has_clock && body.besides_clock.is_empty() => Self::Never,
            Some(body) if body.has_clock => Self::IfChanged(body.besides_clock.clone()),
            _ => Self::IfChanged(value.fingerprint.clone()),
        }
    }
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
    ToolResult,
    /// Another agent places it.
    Hook,
}

impl Placed {
    pub fn title(&self) -> &str {
        self.origin.title.as_deref().unwrap_or(&self.name)
    }

    /// Each passage that the model needs for this value, in reading order.
    pub fn passages(&self) -> impl Iterator<Item = &str> {
        self.builds_on.iter().chain([&self.text]).map(String::as_str)
    }

    pub fn whole_text(&self) -> String {
        self.passages().collect::<Vec<_>>().join("\n")
    }
}

impl Trace {
    pub fn add_quoted(&mut self, quoted: Vec<Quoted>) {
        for Quoted { key, text, origin } in quoted {
            self.placed.push(Placed {
                name: key.tag.clone(),
                origin,
                place: Place::ToolResult,
                text,
                builds_on: Vec::new(),
                was_sent_earlier: false,
                key,
                news: News::Never,
            });
        }
    }

    pub fn add_example(&mut self, example: &Example) {
        for (exchange, number) in example.exchanges.iter().zip(1..) {
            for (role, text) in [("user", &exchange.user), ("assistant", &exchange.assistant)] {
                let (name, origin) = (format!("example {role} {number}"), example.origin.clone());
                self.placed.push(Placed {
                    key: Key::new(&name),
                    news: News::IfChanged(sha256(text)),
                    name,
                    origin,
                    place: Place::BeforeConversation,
                    text: text.trim().to_owned(),
                    builds_on: Vec::new(),
                    was_sent_earlier: false,
                });
            }
        }
    }

    pub fn new(texts: &[Text], skipped: Vec<Skipped>, visible: &VisibleValues, tail: &[Part]) -> Self {
        let mut trace = Self { placed: Vec::new(), skipped, is_refused: false };
        let tail: HashMap<_, _> = tail.iter().map(|part| (part.key, part.markup)).collect();
        for text in texts {
            let (name, origin) = (text.key.tag.clone(), text.origin.clone());
            let mut builds_on = Vec::new();
            let (place, markup) = match (tail.get(&text.key), visible.current(text)) {
                (Some(markup), _) => (Place::Tail, *markup),
                (None, Some(seen)) => {
                    builds_on.extend(seen.builds_on.iter().map(|markup| markup.to_string()));
                    let in_ledger = |at: Position| Place::Ledger {
                        message: at.message,
                        as_system: at.is_system_message,
                        stand_in: at.is_stand_in,
                    };
                    (seen.position.map_or(Place::SystemPrompt, in_ledger), seen.markup)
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
                builds_on,
                was_sent_earlier: false,
                key: text.key.clone(),
                news: News::of(text),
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
            Self::ToolResult => f.write_str("in a refused call's result"),
            Self::Tail => f.write_str("unsaved tail"),
            Self::Hook => f.write_str("added by a hook"),
            Self::Ledger { message, as_system, stand_in } => {
                write!(f, "{} message {message}", if as_system { "after" } else { "in" })?;
                f.write_str(if stand_in { ", as another extension replaced the prompt" } else { "" })
            }
        }
    }
}
