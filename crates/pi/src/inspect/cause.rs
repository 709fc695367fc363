//! Names the first block in which a request differs from the one before.

use serde::{Deserialize, Serialize};

use super::parts::{Author, author_of};
use super::sections::{PREAMBLE, UNTAGGED, sections};

use base::text::{ENVELOPE_TAG, excerpt, one_line};
use engine::trace::{Place, Placed, Trace};

const CONTEXT_BYTES: usize = 20;
const DIFF_BYTES: usize = 66;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Block {
    Tool,
    System,
    Message,
}

/// One block in both versions. A long one is cut to the part around the first difference.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Change {
    pub block: Block,
    /// The tool's name, or the message's role.
    pub name: String,
    pub index: usize,
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Explanation {
    pub cause: String,
    #[serde(skip_serializing_if = "is_absent_or_private")]
    pub diff: Option<Diff>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Diff {
    /// The old and the new text around the change.
    pub lines: [String; 2],
    /// It may show a private value, which must stay out of the session.
    #[serde(skip)]
    is_private: bool,
}

fn is_absent_or_private(diff: &Option<Diff>) -> bool {
    diff.as_ref().is_none_or(|diff| diff.is_private)
}

impl Explanation {
    pub fn plain(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), diff: None }
    }
}

impl Change {
    /// `traces` are those of the two requests.
    pub fn explain(&self, traces: [&Trace; 2], own_sections: &[&str]) -> Explanation {
        let placed: Vec<&Placed> = traces.iter().flat_map(|trace| &trace.placed).collect();
        let offset = self.first_difference();
        let cause = match self.block {
            Block::Tool => format!("the tool \"{}\" changed, came or went", self.name),
            Block::System => self.cause_in_system_prompt(offset, &placed, own_sections),
            Block::Message => self.cause_in_message(offset, &placed),
        };
        Explanation { cause, diff: Some(self.diff(offset)) }
    }

    fn versions(&self) -> [&str; 2] {
        [&self.before, &self.after]
    }

    fn first_difference(&self) -> usize {
        let shared = self.before.bytes().zip(self.after.bytes()).take_while(|(a, b)| a == b).count();
        self.before.floor_char_boundary(shared)
    }

    fn cause_in_system_prompt(&self, offset: usize, placed: &[&Placed], own_sections: &[&str]) -> String {
        for ours in placed.iter().filter(|placed| placed.place == Place::SystemPrompt) {
            if self.versions().iter().any(|system| covers(system, &ours.text, offset)) {
                return format!("pi-brief's {} changed", ours.name);
            }
        }
        // Where a section came or went, the two versions disagree; the one that is not Pi's moved.
        let names = [&self.after, &self.before].into_iter().filter_map(|system| section_at(system, offset));
        let name = names.min_by_key(|name| author_of(name, own_sections) == Author::Pi);
        let Some(name) = name.filter(|name| ![PREAMBLE, UNTAGGED].contains(name)) else {
            return "another extension rewrote the system prompt".to_owned();
        };
        let owner = match author_of(name, own_sections) {
            Author::Us => "pi-brief",
            Author::Pi => "Pi",
            _ => "another extension",
        };
        format!("{owner}'s section <{name}> changed")
    }

    fn cause_in_message(&self, offset: usize, placed: &[&Placed]) -> String {
        let Self { name, index, .. } = self;
        if self.touches_our_block(offset) {
            if placed.iter().any(|placed| placed.place == Place::Tail) {
                return "pi-brief's unsaved tail moved".to_owned();
            }
            return format!("a pi-brief record in message {index} changed");
        }
        let versions = self.versions().map(str::trim);
        let mut examples = placed.iter().filter(|placed| placed.place == Place::BeforeConversation);
        if examples.any(|example| versions.contains(&example.text.as_str())) {
            return "pi-brief's example changed".to_owned();
        }
        format!("Pi or another extension changed or removed message {index} ({name})")
    }

    /// The difference lies inside one of our blocks, or is a block that only one version has.
    fn touches_our_block(&self, offset: usize) -> bool {
        let open = format!("<{ENVELOPE_TAG} ");
        let close = format!("</{ENVELOPE_TAG}>");
        let shared = &self.before[..offset];
        let is_inside = shared.rfind(&open) > shared.rfind(&close);
        let has_extra_block = |long: &str, short: &str| {
            let is_at_an_end = offset == 0 || short[offset..].trim().is_empty();
            is_at_an_end && long[offset..].trim_start().starts_with(&open)
        };
        is_inside || has_extra_block(&self.before, &self.after) || has_extra_block(&self.after, &self.before)
    }

    fn diff(&self, offset: usize) -> Diff {
        let line_start = self.before[..offset].rfind('\n').map_or(0, |at| at + 1);
        let start = self.before.ceil_char_boundary(line_start.max(offset.saturating_sub(CONTEXT_BYTES)));
        let has_our_block = self.versions().iter().any(|text| text.contains(ENVELOPE_TAG));
        Diff {
            lines: self.versions().map(|text| one_line(excerpt(&text[start..], DIFF_BYTES))),
            is_private: self.block == Block::Message && has_our_block,
        }
    }
}

fn covers(system: &str, text: &str, offset: usize) -> bool {
    system.find(text).is_some_and(|start| (start..=start + text.len()).contains(&offset))
}

fn section_at(system: &str, offset: usize) -> Option<&str> {
    let section = sections(system).into_iter().find(|section| offset < section.range.end)?;
    Some(section.name)
}
