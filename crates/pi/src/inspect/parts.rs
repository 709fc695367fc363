//! Divides the last payload among those who wrote it.

use serde::{Deserialize, Serialize};

use engine::trace::{Place, Trace};

const PI_SECTIONS: [&str; 9] =
    ["preamble", "tools", "rules", "docs", "addendum", "project_context", "skills", "model", "cwd"];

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
    match section {
        _ if PI_SECTIONS.contains(&section) => Author::Pi,
        _ if own_sections.contains(&section) => Author::Us,
        _ => Author::Others,
    }
}

/// Splits a system prompt at Pi's `<name>` blocks. Text between or after them is "untagged".
pub fn sections(system: &str) -> Vec<(&str, std::ops::Range<usize>)> {
    let (mut sections, mut loose, mut offset) = (Vec::new(), 0, 0);
    let push_loose = |sections: &mut Vec<_>, range: std::ops::Range<usize>| {
        if !system[range.clone()].trim().is_empty() {
            sections.push((if range.start == 0 { "preamble" } else { "untagged" }, range));
        }
    };
    for line in system.split_inclusive('\n') {
        let start = offset;
        offset += line.len();
        let name =
            line.strip_prefix('<').and_then(|line| line.strip_suffix(">\n")).filter(|_| start >= loose);
        let name = name.filter(|name| {
            name.bytes().all(|byte| byte.is_ascii_lowercase() || b"0123456789_-".contains(&byte))
        });
        if let Some((name, length)) =
            name.and_then(|name| Some((name, system[start..].find(&format!("\n</{name}>"))?)))
        {
            push_loose(&mut sections, loose..start);
            loose = start + length + name.len() + 4;
            sections.push((name, start..loose));
        }
    }
    push_loose(&mut sections, loose..system.len());
    sections
}

impl PayloadParts {
    pub fn divide(&self, trace: &Trace, own_sections: &[&str]) -> Vec<Part> {
        let part = |author, name: &str, chars: usize| Part {
            author,
            name: name.to_owned(),
            estimated_tokens: chars.div_ceil(4),
        };
        let in_head = trace.placed.iter().filter(|placed| placed.place == Place::SystemPrompt);
        let others_text =
            in_head.fold(self.system.clone(), |system, placed| system.replacen(&placed.text, "", 1));
        let theirs = sections(others_text.trim_start())
            .into_iter()
            .filter(|(name, _)| author_of(name, own_sections) != Author::Us);
        let mut parts: Vec<_> =
            theirs.map(|(name, range)| part(author_of(name, own_sections), name, range.len())).collect();
        parts.push(part(Author::Tools, "definitions", self.tool_chars));
        parts.extend(trace.placed.iter().map(|placed| part(Author::Us, &placed.name, placed.text.len())));
        let ours_inside: usize = trace
            .placed
            .iter()
            .filter(|placed| placed.place != Place::SystemPrompt)
            .map(|placed| placed.text.len())
            .sum();
        parts.push(part(
            Author::Conversation,
            "messages",
            self.conversation_chars.saturating_sub(ours_inside),
        ));
        parts
    }
}
