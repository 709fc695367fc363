//! Divides a payload among those who wrote it.

use serde::{Deserialize, Serialize};

use engine::trace::{Place, Trace};

use super::sections::{PREAMBLE, sections};
use crate::drawing::{RequestId, Tone};
use crate::link::{Link, Question};

/// Each with what it holds.
const PI_SECTIONS: [(&str, &str); 11] = [
    (PREAMBLE, "the opening words, or your SYSTEM.md"),
    ("tools", "a line on each tool"),
    ("rules", "Pi's own guidelines"),
    ("docs", "where Pi's documentation is"),
    ("addendum", "your APPEND_SYSTEM.md"),
    ("project_context", "your AGENTS.md and other context files"),
    ("skills", "each skill's name and description"),
    ("model", "the model's name"),
    ("cwd", "the working directory"),
    ("codemode", "the tools that a script can call"),
    ("mcp_servers", "your MCP servers"),
];

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PayloadParts {
    pub system: String,
    pub tool_chars: usize,
    pub conversation_chars: usize,
    pub message_count: usize,
    /// The request has not been made, so its messages lack our texts.
    #[serde(skip)]
    is_draft: bool,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct ToolDefinition {
    pub name: String,
    /// Laid out for reading.
    pub text: String,
    /// As it was sent.
    pub chars: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Author {
    #[serde(rename = "Pi's prompt")]
    Pi,
    #[serde(rename = "tools")]
    Tools,
    #[serde(rename = "other extensions")]
    Others,
    #[serde(rename = "pi-brief")]
    Us,
    #[serde(rename = "conversation")]
    Conversation,
}

impl Author {
    /// In the order of the bar.
    pub const ALL: [Self; 5] = [Self::Us, Self::Others, Self::Conversation, Self::Pi, Self::Tools];

    pub fn glyph(self) -> char {
        match self {
            Self::Us => '█',
            Self::Others => '▆',
            Self::Conversation => '░',
            Self::Pi => '▓',
            Self::Tools => '▒',
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Us => Tone::Us,
            Self::Others => Tone::Others,
            Self::Conversation => Tone::Conversation,
            Self::Pi => Tone::Pi,
            Self::Tools => Tone::Tools,
        }
    }

    /// For a legend that has one line of 80 columns.
    pub fn short_name(self) -> &'static str {
        match self {
            Self::Us => "pi-brief",
            Self::Others => "others",
            Self::Conversation => "messages",
            Self::Pi => "Pi",
            Self::Tools => "tools",
        }
    }
}

impl std::fmt::Display for Author {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Part {
    pub author: Author,
    pub name: String,
    pub estimated_tokens: usize,
    /// Of a section of the system prompt.
    #[serde(skip)]
    pub text: String,
}

/// `None` for a section that is not Pi's.
pub fn purpose_of(section: &str) -> Option<&'static str> {
    PI_SECTIONS.iter().find(|(name, _)| *name == section).map(|(_, purpose)| *purpose)
}

pub fn author_of(section: &str, own_sections: &[&str]) -> Author {
    if purpose_of(section).is_some() {
        Author::Pi
    } else if own_sections.contains(&section) {
        Author::Us
    } else {
        Author::Others
    }
}

impl Part {
    fn new(author: Author, name: &str, characters: usize) -> Self {
        Self { author, name: name.to_owned(), estimated_tokens: characters.div_ceil(4), text: String::new() }
    }
}

impl PayloadParts {
    /// `None` if the payload was not seen, or is no longer kept.
    pub async fn ask(request: RequestId, link: &dyn Link) -> Option<Self> {
        let parts = link.answer(Question::PayloadParts { request }).await?;
        Some(Self { is_draft: request == RequestId::Next, ..parts })
    }

    pub fn divide(&self, trace: &Trace, own_sections: &[&str]) -> Vec<Part> {
        let mut system = self.system.clone();
        let mut conversation_chars = self.conversation_chars;
        for placed in &trace.placed {
            if placed.place == Place::SystemPrompt {
                system = system.replacen(&placed.text, "", 1);
            } else if !self.is_draft {
                conversation_chars = conversation_chars.saturating_sub(placed.whole_text().len());
            }
        }

        let mut parts = Vec::new();
        let system = system.trim_start();
        for section in sections(system) {
            let author = author_of(section.name, own_sections);
            if author != Author::Us {
                let text = &system[section.range];
                parts.push(Part { text: text.to_owned(), ..Part::new(author, section.name, text.len()) });
            }
        }
        parts.push(Part::new(Author::Tools, "definitions", self.tool_chars));
        for placed in &trace.placed {
            parts.push(Part::new(Author::Us, &placed.name, placed.whole_text().len()));
        }
        parts.push(Part::new(Author::Conversation, "messages", conversation_chars));
        parts
    }
}
