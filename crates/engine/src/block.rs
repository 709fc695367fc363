//! The `<pi_context>` block, and the legend that tells the model how to read it.

use std::ops::Range;

use base::brief::{Key, LEGEND_SECTION, Lifetime, Origin, Text, Value};
use base::text::ENVELOPE_TAG;

use crate::texts;

pub fn legend(mark: &str) -> Text {
    Text {
        key: Key::in_section(LEGEND_SECTION, LEGEND_SECTION),
        value: Some(Value::new(texts::legend(mark))),
        lifetime: Lifetime::Standing,
        origin: Origin::built_in("delivery", "explains the mark"),
    }
}

pub struct Block {
    pub text: String,
    /// Where each part's markup lies in `text`.
    pub spans: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub key: &'a Key,
    pub markup: &'a str,
    pub is_fact: bool,
}

impl Block {
    /// Parts that belong to a prompt section are nested in its tag, which names what they update.
    pub fn new(mark: &str, parts: &[Part]) -> Self {
        let mut text = format!("<{ENVELOPE_TAG} mark=\"{mark}\">\n");
        let mut spans = Vec::new();
        for group in parts.chunk_by(|a, b| a.key.section == b.key.section) {
            let section = group[0].key.section.as_ref();
            text.extend(section.map(|name| format!("<{name}>\n")));
            for Part { markup, .. } in group {
                spans.push(text.len()..text.len() + markup.len());
                text.extend([markup, "\n"]);
            }
            text.extend(section.map(|name| format!("</{name}>\n")));
        }
        if text.ends_with(">\n") && parts.iter().any(|part| part.is_fact) {
            text.extend([texts::AFTER_TAGGED_FACTS, "\n"]);
        }
        text.extend(["</", ENVELOPE_TAG, ">"]);
        Self { text, spans }
    }
}
