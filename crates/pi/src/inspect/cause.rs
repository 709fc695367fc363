//! Names the first block in which a request differs from the one before.

use serde::{Deserialize, Serialize};

use super::parts::{Author, author_of, sections};
use base::brief::ENVELOPE_TAG;
use base::text::{excerpt, one_line};
use engine::trace::{Place, Trace};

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
    /// The old and the new text around the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<[String; 2]>,
    /// The diff may show a fact's value, which must stay out of the session.
    #[serde(skip)]
    pub is_private: bool,
}

impl Explanation {
    pub fn plain(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), diff: None, is_private: false }
    }
}

impl Change {
    pub fn explain(&self, traces: [&Trace; 2], own_sections: &[&str]) -> Explanation {
        let Self { block, name, index, before, after } = self;
        let offset =
            before.floor_char_boundary(before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count());
        let placed = || traces.iter().flat_map(|trace| &trace.placed);
        let (open, close) = (format!("<{ENVELOPE_TAG} "), format!("</{ENVELOPE_TAG}>"));
        let is_inside = before[..offset].rfind(&open) > before[..offset].rfind(&close);
        let is_extra = |long: &str, short: &str| {
            long[offset..].trim_start().starts_with(&open)
                && (offset == 0 || short[offset..].trim().is_empty())
        };
        let cause = match block {
            Block::Tool => format!("the tool \"{name}\" changed, came or went"),
            Block::System => {
                let covers = |system: &str, text: &str| {
                    system.find(text).is_some_and(|at| (at..=at + text.len()).contains(&offset))
                };
                let ours = placed().find(|it| {
                    it.place == Place::SystemPrompt && (covers(before, &it.text) || covers(after, &it.text))
                });
                let around = |system| {
                    sections(system).into_iter().find(|(_, range)| offset < range.end).map(|(name, _)| name)
                };
                // Where a section came or went, the two versions disagree; the one that is not Pi's moved.
                let mut names: Vec<_> = [around(after), around(before)].into_iter().flatten().collect();
                names.sort_by_key(|name| author_of(name, own_sections) == Author::Pi);
                match (ours, names.first().map(|name| (author_of(name, own_sections), name))) {
                    (Some(placed), _) => format!("pi-brief's {} changed", placed.name),
                    (_, Some((Author::Us, name))) => format!("pi-brief's section <{name}> changed"),
                    (_, Some((Author::Pi, name))) if *name != "preamble" => {
                        format!("Pi's section <{name}> changed")
                    }
                    (_, Some((Author::Others, name))) if *name != "untagged" => {
                        format!("another extension's section <{name}> changed")
                    }
                    _ => "another extension rewrote the system prompt".to_owned(),
                }
            }
            Block::Message if is_inside || is_extra(before, after) || is_extra(after, before) => {
                match placed().any(|it| it.place == Place::Tail) {
                    true => "pi-brief's unsaved tail moved".to_owned(),
                    false => format!("a pi-brief record in message {index} changed"),
                }
            }
            Block::Message
                if placed().any(|it| {
                    it.place == Place::BeforeConversation
                        && [before.trim(), after.trim()].contains(&it.text.as_str())
                }) =>
            {
                "pi-brief's example changed".to_owned()
            }
            Block::Message => format!("Pi or another extension changed or removed message {index} ({name})"),
        };
        let line_start = before[..offset].rfind('\n').map_or(0, |at| at + 1);
        let start = before.ceil_char_boundary(line_start.max(offset.saturating_sub(CONTEXT_BYTES)));
        let diff = [before, after].map(|text| one_line(excerpt(&text[start..], DIFF_BYTES)));
        Explanation {
            cause,
            diff: Some(diff),
            is_private: *block == Block::Message
                && [before, after].iter().any(|text| text.contains(ENVELOPE_TAG)),
        }
    }
}
