//! Divides the last payload among those who wrote it.

use serde::{Deserialize, Serialize};

use engine::trace::{Place, Trace};

use super::sections::{PREAMBLE, sections};

const PI_SECTIONS: [&str; 9] =
    [PREAMBLE, "tools", "rules", "docs", "addendum", "project_context", "skills", "model", "cwd"];

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PayloadParts {
    pub system: String,
    pub tool_chars: usize,
    pub conversation_chars: usize,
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
}

pub fn author_of(section: &str, own_sections: &[&str]) -> Author {
    if PI_SECTIONS.contains(&section) {
        Author::Pi
    } else if own_sections.contains(&section) {
        Author::Us
    } else {
        Author::Others
    }
}

impl Part {
    fn new(author: Author, name: &str, characters: usize) -> Self {
        Self { author, name: name.to_owned(), estimated_tokens: characters.div_ceil(4) }
    }
}

impl PayloadParts {
    pub fn divide(&self, trace: &Trace, own_sections: &[&str]) -> Vec<Part> {
        let mut system = self.system.clone();
        let mut conversation_chars = self.conversation_chars;
        for placed in &trace.placed {
            if placed.place == Place::SystemPrompt {
                system = system.replacen(&placed.text, "", 1);
            } else {
                conversation_chars = conversation_chars.saturating_sub(placed.whole_text().len());
            }
        }

        let mut parts = Vec::new();
        for section in sections(system.trim_start()) {
            let author = author_of(section.name, own_sections);
            if author != Author::Us {
                parts.push(Part::new(author, section.name, section.range.len()));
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
